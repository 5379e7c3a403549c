//! Stands in for the journal where the kernel will not show us what a job writes.

use super::journal::Journal;
use std::collections::{BTreeMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The inode and change time of each path.
type Stamps = BTreeMap<PathBuf, (u64, i64, i64)>;

/// The restored folders as they were when the lane started.
pub struct Snapshot<'a> {
    roots: &'a HashSet<PathBuf>,
    journal: Journal<'a>,
    intact: Stamps,
}

impl<'a> Snapshot<'a> {
    pub fn take(roots: &'a HashSet<PathBuf>, stash: &'a fs::File) -> io::Result<Snapshot<'a>> {
        let (mut journal, intact) = (Journal::new(stash), stamps(roots));
        intact.keys().try_for_each(|path| journal.save(path))?;
        Ok(Snapshot {
            roots,
            journal,
            intact,
        })
    }

    /// No job may be running.
    pub fn restore(&mut self) -> io::Result<()> {
        let present = stamps(self.roots);
        if present != self.intact {
            present
                .keys()
                .for_each(|path| self.journal.save_as_new(path));
            self.journal.restore()?;
            self.intact = stamps(self.roots);
        }
        Ok(())
    }
}

fn stamps(roots: &HashSet<PathBuf>) -> Stamps {
    fn add(path: &Path, stamps: &mut Stamps) {
        let Ok(found) = path.symlink_metadata() else {
            return;
        };
        stamps.insert(
            path.into(),
            (found.ino(), found.ctime(), found.ctime_nsec()),
        );
        let entries = found.is_dir().then(|| fs::read_dir(path).ok()).flatten();
        entries
            .into_iter()
            .flatten()
            .flatten()
            .for_each(|entry| add(&entry.path(), stamps));
    }
    let mut stamps = Stamps::new();
    roots.iter().for_each(|root| add(root, &mut stamps));
    stamps
}
