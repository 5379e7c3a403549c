//! What tests depend on besides code: files and the environment.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use super::environment::Environment;
use super::keys::{Trace, Unseen};
use crate::files;
use crate::ids::Digest;

pub struct Inputs {
    /// Of the environment, and of the flags for cargo and the tests.
    pub settings: Digest,
    pub environment: Environment,
    pub flags: Digest,
    /// Of the project's files other than its sources.
    other_files: Digest,
    shadow: PathBuf,
    dir: PathBuf,
    began: SystemTime,
    /// The state of each file, and whether it is a program.
    known: Mutex<HashMap<PathBuf, (Digest, bool)>>,
}

impl Inputs {
    /// `shadow` lies in the build folder `dir`. `flags` stand for all else that tests are started with.
    pub fn new(
        dir: &Path,
        shadow: &Path,
        other_files: Digest,
        flags: Digest,
        environment: Environment,
    ) -> Self {
        Self {
            other_files,
            settings: Digest::of((Digest::of_each(environment.read(false)), flags)),
            environment,
            flags,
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
        // With a tracer, only the network hides everything, and a peer may be told any variable.
        let mut hands_on = trace.unseen == Unseen::Everything && mutants_os::has_tracer();
        let seen = Digest::of_each(paths.map(|path| {
            let known = known.entry(path.clone());
            let (state, is_program) =
                *known.or_insert_with(|| (self.state(path), self.is_program(path)));
            hands_on |= is_program;
            (path, state)
        }));
        let unseen = (trace.unseen != Unseen::Nothing).then_some(self.other_files);
        let variables = hands_on.then(|| Digest::of_each(self.environment.read(true)));
        Digest::of((seen, unseen, variables))
    }

    /// One that was not built here, and so may read any variable.
    fn is_program(&self, path: &Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_library = name.ends_with(".so") || name.contains(".so.");
        let mut start = [0; 4];
        let mut read = || File::open(path)?.read_exact(&mut start);
        !(is_library || self.is_built(path))
            && path.is_file()
            && read().is_ok()
            && (start == *b"\x7fELF" || start.starts_with(b"#!/"))
    }

    fn is_built(&self, path: &Path) -> bool {
        dunce::canonicalize(path).is_ok_and(|real| real.starts_with(self.dir.join("target")))
    }

    fn state(&self, path: &Path) -> Digest {
        let modified = path
            .metadata()
            .ok()
            .filter(|it| it.is_file())
            .and_then(|it| it.modified().ok());
        let is_newer =
            |than| modified.is_some_and(|time| (than..SystemTime::now()).contains(&time));
        match std::fs::read_dir(path) {
            _ if self.is_built(path) => Digest::default(),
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
