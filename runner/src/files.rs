//! Small operations on files that several steps need.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::Context;

use filetime::FileTime;

use crate::exit::Failure;
use crate::ids::Digest;
use crate::terminal;

pub use mutants_os::remove;

pub fn empty_folder(path: &Path) -> io::Result<()> {
    remove(path)?;
    fs::create_dir_all(path)
}

/// Systems differ in the time that a copy gets, and cargo goes by it.
pub fn copy(from: &Path, to: &Path, modified: FileTime) -> io::Result<()> {
    fs::copy(from, to)?;
    let permissions = fs::metadata(to)?.permissions();
    mutants_os::open_up(to)?;
    filetime::set_file_mtime(to, modified)?;
    fs::set_permissions(to, permissions)
}

/// Copies `part` of one target folder to the same place in another. Cargo goes by the times of
/// files, so those are kept; a newer shadow has the members built again.
pub fn copy_built(part: &Path, from: &Path, to: &Path) -> anyhow::Result<()> {
    let entries = walkdir::WalkDir::new(part).into_iter();
    for entry in (entries.filter_entry(|it| it.file_name() != "incremental")).flatten() {
        let copy = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
            continue;
        }
        fs::create_dir_all(copy.parent().unwrap_or(to))?;
        if entry.path_is_symlink() {
            let end = fs::read_link(entry.path())?;
            let moved = end.strip_prefix(from).map(|inner| to.join(inner));
            mutants_os::symlink(moved.as_ref().unwrap_or(&end), copy)?;
        } else if entry.file_type().is_file() {
            self::copy(entry.path(), &copy, entry.metadata()?.modified()?.into())?;
        }
    }
    Ok(())
}

/// A path as reports and names have it, which is the same on every system.
pub fn with_slashes(path: impl AsRef<Path>) -> String {
    path.as_ref()
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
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

/// Locks a file, once the other run in `place` has let go of it.
pub fn wait_for(lock: &File, place: &str) -> anyhow::Result<()> {
    let mut is_announced = false;
    // A blocking call would not return on Ctrl-C.
    while !mutants_os::interrupted() {
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(20)),
            other => return other.with_context(|| format!("cannot take the lock for {place}")),
        }
        if !std::mem::replace(&mut is_announced, true) {
            terminal::status("Waiting", &format!("for another run in {place}"));
        }
    }
    anyhow::bail!(Failure::Interrupted)
}
