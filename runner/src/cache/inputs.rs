//! What tests depend on besides code: files and the environment.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use super::keys::{Trace, Unseen};
use crate::files;
use crate::ids::Digest;

/// These differ from one shell or one test runner to the next, with nothing else changed.
const INCIDENTAL: &[&str] = &[
    "_",
    "PWD",
    "OLDPWD",
    "SHLVL",
    "COLUMNS",
    "LINES",
    "CARGO_MUTATE_LOG",
];

pub struct Inputs {
    /// Of the environment, and of the flags for cargo and the tests.
    pub settings: Digest,
    /// Of the project's files other than its sources.
    other_files: Digest,
    shadow: PathBuf,
    dir: PathBuf,
    began: SystemTime,
    known: Mutex<HashMap<PathBuf, Digest>>,
}

impl Inputs {
    /// `shadow` lies in the build folder `dir`. `flags` stand for all else that tests are started with.
    pub fn new(dir: &Path, shadow: &Path, other_files: Digest, flags: Digest) -> Self {
        let is_incidental = |name: &str| INCIDENTAL.contains(&name) || name.starts_with("NEXTEST_");
        let environment: BTreeMap<_, _> = std::env::vars_os()
            .filter(|(name, _)| !name.to_str().is_some_and(is_incidental))
            .collect();
        Self {
            other_files,
            settings: Digest::of((environment, flags)),
            shadow: shadow.to_owned(),
            dir: dir.to_owned(),
            began: SystemTime::now(),
            known: Mutex::default(),
        }
    }

    fn is_in_project(&self, path: &Path) -> bool {
        path.starts_with(&self.shadow)
    }

    /// Of the files that a trace has read or may have.
    pub fn of(&self, trace: &Trace) -> Digest {
        let mut known = self.known.lock().expect("no holder panics");
        // What was built is accounted for by the code that it was built from.
        let paths = trace
            .files
            .iter()
            .filter(|path| self.is_in_project(path) || !path.starts_with(&self.dir));
        let seen = paths.map(|path| {
            (
                path,
                *known
                    .entry(path.clone())
                    .or_insert_with(|| self.state(path)),
            )
        });
        let unseen = (trace.unseen != Unseen::Nothing).then_some(self.other_files);
        Digest::of((Digest::of_each(seen), unseen))
    }

    fn state(&self, path: &Path) -> Digest {
        let is_built =
            dunce::canonicalize(path).is_ok_and(|real| real.starts_with(self.dir.join("target")));
        let modified = path
            .metadata()
            .ok()
            .filter(|it| it.is_file())
            .and_then(|it| it.modified().ok());
        let is_newer =
            |than| modified.is_some_and(|time| (than..SystemTime::now()).contains(&time));
        match std::fs::read_dir(path) {
            _ if is_built => Digest::default(),
            Ok(entries) if self.is_in_project(path) => Digest::of(
                entries
                    .flatten()
                    .map(|entry| entry.file_name())
                    .collect::<BTreeSet<_>>(),
            ),
            Ok(_) => Digest::default(),
            Err(_) if self.is_in_project(path) && path.is_file() => {
                Digest::of(files::content(path).ok())
            }
            // It has changed since the tests began, so nobody knows which state they saw.
            Err(_) if is_newer(self.began) => Digest::of(SystemTime::now()),
            Err(_) => files::stamp(path),
        }
    }
}
