//! Where the loader needs to search for a test's shared libraries.
//!
//! It tries dozens of paths in each folder that cargo names, in every process of a test. Showing
//! those to the tracer takes longer than most tests do.

use std::collections::HashMap;
use std::env::{join_paths, split_paths};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use cargo_metadata::Artifact;

use super::dir::BuildDir;

pub const LIBRARY_PATH: &str = "LD_LIBRARY_PATH";
const STANDARD: &str = "libstd-";
/// Only a program that also has a shared standard library links these.
const COMPILERS_OWN: [&str; 3] = [STANDARD, "librustc_driver-", "libLLVM"];
/// A program names its libraries near its start.
const HEAD_BYTES: u64 = 256 << 10;

/// Of one build.
pub struct Libraries<'a> {
    target: PathBuf,
    artifacts: &'a [Artifact],
    /// Nothing but the loader looks at the variable.
    may_narrow: bool,
    narrowed: HashMap<OsString, Option<OsString>>,
}

impl<'a> Libraries<'a> {
    pub fn new(dir: &BuildDir, artifacts: &'a [Artifact]) -> Self {
        let context = dir.context;
        Self {
            target: dir.target(),
            artifacts,
            may_narrow: !context.mentions(LIBRARY_PATH)
                && !context.may_start_cargo()
                && !context.toolchain.has_runner(),
            narrowed: HashMap::new(),
        }
    }

    /// What a test program, or with none a doctest, needs of cargo's `path`. None if it may need all.
    pub fn needed(&mut self, path: &OsStr, program: Option<&Path>) -> Option<OsString> {
        if !self.may_narrow || program.is_some_and(has_shared_standard_library) {
            return None;
        }
        let narrow = || narrowed(path, &self.target, self.artifacts);
        self.narrowed
            .entry(path.into())
            .or_insert_with(narrow)
            .clone()
    }
}

/// `path` without the folders that hold only the compiler's libraries and procedural macros.
/// None if the build has made another library, which may need those.
fn narrowed(path: &OsStr, target: &Path, artifacts: &[Artifact]) -> Option<OsString> {
    let macros = artifacts.iter().filter(|it| it.target.is_proc_macro());
    let names = macros.map(|it| format!("lib{}", it.target.name.replace('-', "_")));
    let names = Vec::from_iter(names);
    let is_for_tests = |file: &str| {
        let stem = file.split(['-', '.']).next();
        file.contains(".so")
            && !COMPILERS_OWN.iter().any(|start| file.starts_with(start))
            && !names.iter().any(|name| stem == Some(name))
    };
    let is_needed = |folder: &PathBuf| {
        let mut files = folder.read_dir().into_iter().flatten().flatten();
        !folder.is_absolute() || files.any(|it| is_for_tests(&it.file_name().to_string_lossy()))
    };
    let needed = Vec::from_iter(split_paths(path).filter(is_needed));
    let is_built = needed.iter().any(|folder| folder.starts_with(target));
    join_paths(needed).ok().filter(|_| !is_built)
}

/// As the unit tests of a procedural macro have, and all under `-C prefer-dynamic`.
fn has_shared_standard_library(program: &Path) -> bool {
    let mut head = Vec::new();
    let read = File::open(program).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    read.is_err() || memchr::memmem::find(&head, STANDARD.as_bytes()).is_some()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_folders_with_a_library_for_tests_are_searched() {
        let scratch = tempfile::tempdir().unwrap();
        let holding = |folder: &str, file: &str| {
            let folder = scratch.path().join(folder);
            std::fs::create_dir_all(&folder).unwrap();
            std::fs::write(folder.join(file), "").unwrap();
            folder
        };
        let path = join_paths([
            holding("target/debug", "program"),
            holding("toolchain", "libstd-1234.so"),
            holding("users", "libz.so.1"),
        ]);
        let narrow = || narrowed(path.as_ref().unwrap(), &scratch.path().join("target"), &[]);
        assert_eq!(narrow(), Some(scratch.path().join("users").into()));
        holding("target/debug", "libplugin.so");
        assert_eq!(narrow(), None);
    }
}
