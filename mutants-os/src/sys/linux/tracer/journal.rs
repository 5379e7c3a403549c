//! Saves the state of each path before a job first writes it, and puts it back afterwards.
//!
//! Nothing is removed recursively and no link is followed, so only paths that the job itself
//! named are ever changed.

use super::resolve::Resolver;
use crate::sys::common::CLOCK_GRAIN;
use crate::{
    error::while_trying,
    sys::unix::{change_stamp, open_up, symlink},
};
use filetime::FileTime;
use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

enum Before {
    Absent,
    Folder(Metadata),
    Link(Metadata, PathBuf),
    File(Metadata, Stashed),
    /// Whatever the job does here stays.
    Left,
}

struct Stashed {
    offset: u64,
    length: u64,
    /// The file is so old that any change to it shows in its change time.
    settled: bool,
}

pub struct Journal<'a> {
    stash: &'a File,
    /// It was empty when the job began.
    emptied: Option<PathBuf>,
    /// A folder sorts before what it holds.
    paths: BTreeMap<PathBuf, Before>,
    /// Folders that gained or lost entries. Cargo watches their times, and rebuilds if jobs that
    /// overlap leave a later one.
    times: BTreeMap<PathBuf, Metadata>,
}

impl<'a> Journal<'a> {
    pub fn new(stash: &'a File, emptied: Option<PathBuf>) -> Journal<'a> {
        Journal {
            stash,
            emptied,
            paths: BTreeMap::new(),
            times: BTreeMap::new(),
        }
    }

    pub fn save(&mut self, path: &Path) -> io::Result<()> {
        if !self.paths.contains_key(path) {
            let before = self.capture(path).map_err(while_trying("save", path))?;
            self.paths.insert(path.into(), before);
        }
        Ok(())
    }

    /// Notes a write that is not to be undone, so that the path never passes for a new one.
    pub fn leave(&mut self, path: &Path) {
        self.paths.entry(path.into()).or_insert(Before::Left);
    }

    pub fn save_time(&mut self, folder: &Path) {
        if !self.times.contains_key(folder)
            && !self.paths.contains_key(folder)
            && let Ok(metadata) = folder.symlink_metadata()
        {
            self.times.insert(folder.into(), metadata);
        }
    }

    /// Saves all that a rename moves, once both of its ends are saved or left.
    pub fn save_move(&mut self, from: &Path, to: &Path) -> io::Result<()> {
        let is_undone = |path| !matches!(self.paths.get(path), None | Some(Before::Left));
        let (from_undone, to_undone) = (is_undone(from), is_undone(to));
        if to_undone && !from_undone {
            // Undoing the arrival must not destroy the only copy.
            self.paths.remove(from);
            self.save(from)?;
        }
        if !(from_undone || to_undone) || !from.symlink_metadata().is_ok_and(|it| it.is_dir()) {
            return Ok(());
        }
        for entry in fs::read_dir(from).into_iter().flatten() {
            let name = entry?.file_name();
            let (from, to) = (from.join(&name), to.join(&name));
            self.save(&from)?;
            if to_undone {
                self.save(&to)?;
            }
            self.save_move(&from, &to)?;
        }
        Ok(())
    }

    /// Whether the path is in the folder that the supervisor empties after the job.
    pub fn is_emptied(&self, path: &Path) -> bool {
        self.emptied.iter().any(|folder| path.starts_with(folder))
    }

    fn capture(&mut self, path: &Path) -> io::Result<Before> {
        if self.is_emptied(path) {
            // The folder itself must stay.
            let is_folder = self.emptied.as_deref() == Some(path);
            return Ok(if is_folder {
                Before::Left
            } else {
                Before::Absent
            });
        }
        let metadata = match path.symlink_metadata() {
            Ok(metadata) => metadata,
            Err(error) if is_absence(&error) => return Ok(Before::Absent),
            Err(_) => return Ok(Before::Left),
        };
        Ok(if metadata.is_dir() {
            Before::Folder(metadata)
        } else if metadata.is_symlink() {
            Before::Link(metadata, fs::read_link(path)?)
        } else if metadata.is_file()
            && let Ok(mut file) = File::open(path)
        {
            let changed = UNIX_EPOCH + Duration::from_secs(metadata.ctime().unsigned_abs() + 1);
            let stashed = Stashed {
                offset: self.stash.seek(SeekFrom::End(0))?,
                length: io::copy(&mut file, &mut self.stash)?,
                settled: changed + CLOCK_GRAIN < SystemTime::now(),
            };
            Before::File(metadata, stashed)
        } else {
            Before::Left
        })
    }

    pub fn undo(self) -> io::Result<()> {
        if self.paths.is_empty() {
            return Ok(());
        }
        self.restore().and(self.stash.set_len(0))
    }

    /// Puts back all that it can, and returns the first failure.
    fn restore(&self) -> io::Result<()> {
        let undone = |(_, before): &(_, &Before)| !matches!(before, Before::Left);
        let saved = || self.paths.iter().filter(undone);
        saved().for_each(|(path, _)| unlock(path));
        for (path, before) in saved().rev() {
            clear(path, before);
        }
        let mut outcome = Ok(());
        for (path, before) in saved() {
            let result = self.put_back(path, before);
            outcome = outcome.and(result.map_err(while_trying("restore", path)));
        }
        for (path, before) in saved().rev() {
            if let Before::Folder(metadata)
            | Before::File(metadata, _)
            | Before::Link(metadata, _) = before
            {
                let result = set_attributes(path, metadata);
                outcome = outcome.and(result.map_err(while_trying("restore", path)));
            }
        }
        for (folder, metadata) in &self.times {
            _ = set_time(folder, metadata);
        }
        outcome
    }

    fn put_back(&self, path: &Path, before: &Before) -> io::Result<()> {
        match (before, current(path)) {
            (Before::Absent | Before::Left, _) => Ok(()),
            _ if !is_direct(path) => Err(io::Error::other("its folder has become a link")),
            (Before::Folder(_), None) => fs::create_dir_all(path),
            (Before::Link(_, target), None) => symlink(target, path),
            (Before::Folder(_) | Before::Link(..), Some(_)) => Ok(()),
            (Before::File(then, stashed), now) => {
                if let Some(now) = now {
                    if self.is_intact(path, then, &now, stashed)? {
                        return Ok(());
                    }
                    _ = open_up(path);
                }
                io::copy(&mut self.contents(stashed)?, &mut File::create(path)?).map(drop)
            }
        }
    }

    fn is_intact(
        &self,
        path: &Path,
        then: &Metadata,
        now: &Metadata,
        stashed: &Stashed,
    ) -> io::Result<bool> {
        if stashed.settled && change_stamp(then) == change_stamp(now) {
            return Ok(true);
        }
        let (true, Ok(file)) = (now.len() == stashed.length, File::open(path)) else {
            return Ok(false);
        };
        Ok(bytes(file).eq(bytes(self.contents(stashed)?)))
    }

    fn contents(&self, stashed: &Stashed) -> io::Result<io::Take<&'a File>> {
        let mut stash = self.stash;
        stash.seek(SeekFrom::Start(stashed.offset))?;
        Ok(stash.take(stashed.length))
    }
}

fn bytes(source: impl Read) -> impl Iterator<Item = Option<u8>> {
    io::BufReader::new(source).bytes().map(Result::ok)
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// Whether the way to a path is still free of links.
fn is_direct(path: &Path) -> bool {
    let resolved = Resolver::default().resolve(path, false);
    resolved.is_some_and(|resolved| resolved.links.is_empty())
}

fn current(path: &Path) -> Option<Metadata> {
    path.symlink_metadata().ok().filter(|_| is_direct(path))
}

/// Lets us into a folder whose permissions the job took away.
fn unlock(path: &Path) {
    if current(path).is_some_and(|now| now.is_dir()) {
        _ = open_up(path);
    }
}

/// Removes what is at a path, unless it is what was there before. A folder stays if somebody else
/// has put something into it.
fn clear(path: &Path, before: &Before) {
    let Some(now) = current(path) else { return };
    let stays = match before {
        Before::Absent => false,
        Before::Left => true,
        Before::Folder(_) => now.is_dir(),
        Before::Link(_, target) => fs::read_link(path).is_ok_and(|now| now == *target),
        Before::File(then, _) => now.is_file() && now.ino() == then.ino(),
    };
    if !stays {
        _ = fs::remove_file(path).or_else(|_| fs::remove_dir(path));
    }
}

fn set_attributes(path: &Path, then: &Metadata) -> io::Result<()> {
    let Some(now) = current(path).filter(|now| now.file_type() == then.file_type()) else {
        return Err(io::Error::other("something else is in its place"));
    };
    if now.mode() != then.mode() {
        fs::set_permissions(path, then.permissions())?;
    }
    // Only its owner may set a file's time, and a later time costs no more than a rebuild.
    _ = set_time(path, then);
    Ok(())
}

fn set_time(path: &Path, then: &Metadata) -> io::Result<()> {
    if current(path).is_some_and(|now| now.modified().ok() != then.modified().ok()) {
        let accessed = FileTime::from_last_access_time(then);
        filetime::set_symlink_file_times(
            path,
            accessed,
            FileTime::from_last_modification_time(then),
        )?;
    }
    Ok(())
}
