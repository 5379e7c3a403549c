//! The inputs as files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use super::listing::Entry;
use crate::ids::digest;

/// Writes `valid-0001-DIGEST` and the like, in place of what an earlier run wrote.
pub fn write(folder: &Path, entries: &mut [Entry]) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    for file in fs::read_dir(folder)? {
        let file = file?;
        let name = file.file_name().to_string_lossy().into_owned();
        let is_labelled = name.starts_with("valid-") || name.starts_with("invalid-");
        // The digest proves that the file is ours, and that nobody has edited it.
        if is_labelled && fs::read(file.path()).is_ok_and(|bytes| name.ends_with(&suffix(&bytes))) {
            fs::remove_file(file.path())?;
        }
    }
    for (number, entry) in (1..).zip(entries) {
        let bytes = entry.input.text.as_bytes();
        let name = format!("{}-{number:04}{}", entry.label(), suffix(bytes));
        let file = File::create_new(folder.join(&name));
        file.map_err(|error| edited(&name, error))?
            .write_all(bytes)?;
        entry.file = Some(name);
    }
    Ok(())
}

fn edited(name: &str, error: io::Error) -> io::Error {
    match error.kind() {
        io::ErrorKind::AlreadyExists => io::Error::other(format!(
            "{name} was edited since it was written; rename or remove it"
        )),
        _ => error,
    }
}

fn suffix(contents: &[u8]) -> String {
    format!("-{}", &digest([contents])[..8])
}
