//! Small operations on files that several steps need.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use crate::ids::Digest;

/// Removes whatever is there, read-only folders included, and follows no link.
pub fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => {
            mutants_os::open_up(path)?;
            fs::read_dir(path)?.try_for_each(|child| remove(&child?.path()))?;
            fs::remove_dir(path)
        }
        Ok(_) => fs::remove_file(path),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}

pub fn empty_folder(path: &Path) -> io::Result<()> {
    remove(path)?;
    fs::create_dir_all(path)
}

pub fn content(path: &Path) -> io::Result<Digest> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(File::open(path)?)?;
    Ok(Digest::of(hasher.finalize().as_bytes()))
}

/// Changes when the file is written, and costs no reading.
pub fn stamp(path: &Path) -> Digest {
    Digest::of(
        fs::metadata(path)
            .ok()
            .map(|found| (found.len(), found.modified().ok())),
    )
}

/// Every file under `folder`, in a fixed order.
pub fn under(folder: &Path) -> impl Iterator<Item = walkdir::DirEntry> + use<> {
    let entries = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten();
    entries.filter(|entry| entry.file_type().is_file())
}

/// For after a failure, which a full disk explains better than anything that failed can.
pub fn check_room(folder: &Path) -> anyhow::Result<()> {
    // A linker that runs out of room removes what it has written.
    const ENOUGH: u64 = 16 << 20;
    anyhow::ensure!(
        fs4::available_space(folder).unwrap_or(u64::MAX) >= ENOUGH,
        "no space is left on the disk that holds {}; free some and run again",
        folder.display()
    );
    Ok(())
}
