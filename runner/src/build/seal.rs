//! Cargo trusts its target folder, so a change to that between runs must be noticed here.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::runtime;
use crate::files;
use crate::ids::Digest;

/// Where a build folder keeps compiled doctests.
pub const DOCTESTS: &str = "doctests";

const FILE: &str = "seal";
/// How much of each end of a file is read.
const SAMPLE: u64 = 256;

#[derive(PartialEq, Eq)]
pub enum State {
    Intact,
    /// The last run did not end in order, but what it built looks whole.
    Open,
    Damaged,
}

pub fn close(folder: &Path) -> io::Result<()> {
    fs::write(folder.join(FILE), digest(folder))
}

/// Until it is closed again, the folder counts as left by a crash.
pub fn open(folder: &Path) -> io::Result<State> {
    // A machine that goes down can keep a file's length and lose its content.
    let is_zeroed = |path: PathBuf| {
        let (length, head, _) = sample(&path).unwrap_or_default();
        length >= SAMPLE && head.iter().all(|&byte| byte == 0)
    };
    let state = match fs::read_to_string(folder.join(FILE)) {
        Ok(seal) if seal == digest(folder) => State::Intact,
        Err(_) if !built(folder).any(is_zeroed) => State::Open,
        _ => State::Damaged,
    };
    files::remove(&folder.join(FILE)).map(|()| state)
}

fn built(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let parts = ["target", runtime::FOLDER, DOCTESTS].into_iter();
    let files = parts.flat_map(|name| files::under(&folder.join(name)));
    files.map(walkdir::DirEntry::into_path)
}

fn digest(folder: &Path) -> String {
    let samples = built(folder).map(|path| (sample(&path).ok(), path));
    format!("{:?}", Digest::of_each(samples))
}

/// A file's length, head and tail. Its time would not do, since restoring a CI cache rounds that.
fn sample(path: &Path) -> io::Result<(u64, Vec<u8>, Vec<u8>)> {
    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    let mut head = vec![0; length.min(SAMPLE) as usize];
    let mut tail = head.clone();
    file.read_exact(&mut head)?;
    file.seek(SeekFrom::Start(length - tail.len() as u64))?;
    file.read_exact(&mut tail)?;
    Ok((length, head, tail))
}
