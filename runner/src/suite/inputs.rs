//! What tests depend on besides code: files and the environment.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::files;
use crate::ids::Digest;
use crate::workshop::Workshop;

/// These differ from one shell or one test runner to the next, with nothing else changed.
const INCIDENTAL: &[&str] = &["_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES"];

pub struct Inputs {
    /// Of the environment, and of the flags for cargo and the tests.
    pub settings: Digest,
    shadow: PathBuf,
    workshop: PathBuf,
    known: Mutex<HashMap<PathBuf, Digest>>,
}

impl Inputs {
    pub fn new(workshop: &Workshop) -> Self {
        let is_incidental = |name: &str| INCIDENTAL.contains(&name) || name.starts_with("NEXTEST_");
        let environment: BTreeMap<_, _> = std::env::vars_os()
            .filter(|(name, _)| !name.to_str().is_some_and(is_incidental))
            .collect();
        let context = workshop.context;
        let cargo = &context.project.args.cargo;
        let flags = (
            cargo.for_cargo_and_tests(),
            cargo.is_nextest(),
            &context.toolchain.runner,
            &context.toolchain.variables,
        );
        Self {
            settings: Digest::of((environment, flags)),
            shadow: workshop.shadow.base.clone(),
            workshop: workshop.folder.clone(),
            known: Mutex::default(),
        }
    }

    pub fn is_in_project(&self, path: &Path) -> bool {
        path.starts_with(&self.shadow)
    }

    pub fn digest<'a>(&self, paths: impl IntoIterator<Item = &'a PathBuf>) -> Digest {
        let mut known = self.known.lock().expect("no holder panics");
        // What was built is accounted for by the code that it was built from.
        let paths = paths
            .into_iter()
            .filter(|path| self.is_in_project(path) || !path.starts_with(&self.workshop));
        Digest::of_each(paths.map(|path| {
            (
                path,
                *known
                    .entry(path.clone())
                    .or_insert_with(|| self.state(path)),
            )
        }))
    }

    fn state(&self, path: &Path) -> Digest {
        let is_built = path
            .canonicalize()
            .is_ok_and(|real| real.starts_with(self.workshop.join("target")));
        match std::fs::read_dir(path) {
            _ if is_built => Digest::default(),
            Ok(entries) if self.is_in_project(path) => Digest::of(
                entries
                    .flatten()
                    .map(|entry| entry.file_name())
                    .collect::<std::collections::BTreeSet<_>>(),
            ),
            Ok(_) => Digest::default(),
            Err(_) if self.is_in_project(path) && path.is_file() => {
                Digest::of(files::content(path).ok())
            }
            Err(_) => files::stamp(path),
        }
    }
}
