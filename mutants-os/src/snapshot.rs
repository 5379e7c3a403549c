//! A copy of the restored folders, to put them back from where no tracer shows what a job writes.

use crate::error::while_trying;
use crate::job::Guard;
use crate::sys::{self, CLOCK_GRAIN};
use filetime::FileTime;
use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{ffi::OsString, io};
use tempfile::TempDir;

/// What was at a path.
enum Node {
    Absent,
    Folder(Metadata, BTreeMap<OsString, Node>),
    /// With the place of its copy.
    File(Metadata, PathBuf),
    Link(Metadata, PathBuf),
    /// A pipe or a socket, which is left as it is.
    Special,
}

pub struct Snapshot {
    roots: Vec<(PathBuf, Node)>,
    _copies: TempDir,
}

impl Snapshot {
    pub fn take(guard: &Guard) -> io::Result<Snapshot> {
        sys::create_private_dir(&guard.locks)?;
        let copies = tempfile::tempdir_in(&guard.locks)?;
        let mut places = (0u64..).map(|number| copies.path().join(number.to_string()));
        let save = |root: &PathBuf| {
            let node = Node::save(root, &mut places).map_err(while_trying("save", root))?;
            Ok((root.clone(), node))
        };
        Ok(Snapshot {
            roots: guard.restored.iter().map(save).collect::<io::Result<_>>()?,
            _copies: copies,
        })
    }

    pub fn is_intact(&self) -> bool {
        self.roots.iter().all(|(path, node)| node.is_at(path))
    }

    /// Tells whether there was anything to put back. No job may be running.
    pub fn restore(&self) -> io::Result<bool> {
        let mut was_changed = false;
        for (path, node) in self.roots.iter().filter(|(path, node)| !node.is_at(path)) {
            node.restore(path).map_err(while_trying("restore", path))?;
            was_changed = true;
        }
        Ok(was_changed)
    }
}

impl Node {
    fn save(path: &Path, places: &mut impl Iterator<Item = PathBuf>) -> io::Result<Node> {
        let Ok(found) = path.symlink_metadata() else {
            return Ok(Node::Absent);
        };
        Ok(if found.is_dir() {
            let mut entries = BTreeMap::new();
            for entry in fs::read_dir(path)? {
                let entry = entry?;
                entries.insert(entry.file_name(), Node::save(&entry.path(), places)?);
            }
            let settled = FileTime::from(SystemTime::now() - CLOCK_GRAIN);
            if FileTime::from_last_modification_time(&found) > settled {
                filetime::set_file_mtime(path, settled)?;
            }
            Node::Folder(path.metadata()?, entries)
        } else if found.is_symlink() {
            Node::Link(found, fs::read_link(path)?)
        } else if let Some(place) = places.next().filter(|_| found.is_file()) {
            fs::copy(path, &place)?;
            Node::File(found, place)
        } else {
            Node::Special
        })
    }

    /// A folder's time tells of every entry that came or went, even of one that did both.
    fn is_at(&self, path: &Path) -> bool {
        let is_like = |then: &Metadata| {
            let stamp = |it: &Metadata| {
                let length = it.is_file().then_some(it.len());
                (it.file_type(), length, it.modified().ok(), it.permissions())
            };
            path.symlink_metadata()
                .is_ok_and(|now| stamp(&now) == stamp(then))
        };
        match self {
            Node::Absent => path.symlink_metadata().is_err(),
            Node::Folder(then, entries) => {
                is_like(then) && entries.iter().all(|(name, it)| it.is_at(&path.join(name)))
            }
            Node::File(then, _) | Node::Link(then, _) => is_like(then),
            Node::Special => true,
        }
    }

    /// Follows no link, and puts times back too: cargo goes by them.
    fn restore(&self, path: &Path) -> io::Result<()> {
        let then = match self {
            Node::Folder(then, entries) => {
                if !path.symlink_metadata().is_ok_and(|now| now.is_dir()) {
                    remove(path)?;
                    fs::create_dir_all(path)?;
                }
                remove_entries(path, |name| !entries.contains_key(name))?;
                for (name, entry) in entries {
                    entry.restore(&path.join(name))?;
                }
                then
            }
            _ if self.is_at(path) => return Ok(()),
            Node::File(then, copy) => {
                remove(path)?;
                fs::copy(copy, path)?;
                then
            }
            Node::Link(then, target) => {
                remove(path)?;
                sys::symlink(target, path)?;
                let time = FileTime::from_last_modification_time(then);
                return filetime::set_symlink_file_times(path, time, time);
            }
            Node::Absent | Node::Special => return remove(path),
        };
        sys::open_up(path)?;
        filetime::set_file_mtime(path, FileTime::from_last_modification_time(then))?;
        fs::set_permissions(path, then.permissions())
    }
}

/// Removes whatever is there, whatever its permissions, and follows no link.
pub fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => {
            remove_entries(path, |_| true).and_then(|()| fs::remove_dir(path))
        }
        // To Windows, a link to a folder is a folder.
        Ok(found) if found.is_symlink() => fs::remove_file(path).or_else(|_| fs::remove_dir(path)),
        Ok(_) => fs::remove_file(path)
            .or_else(|_| sys::open_up(path).and_then(|()| fs::remove_file(path))),
        Err(_) => Ok(()),
    }
}

fn remove_entries(folder: &Path, is_unwanted: impl Fn(&OsString) -> bool) -> io::Result<()> {
    sys::open_up(folder)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if is_unwanted(&entry.file_name()) {
            remove(&entry.path())?;
        }
    }
    Ok(())
}
