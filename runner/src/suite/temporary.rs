//! What a test does in the system's temporary folder.
//!
//! With a folder of its own, a test that only keeps scratch files there meets no other test, and
//! leaves nothing that a later run could find. It is then judged like one that writes nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use mutants_os::Access;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Temporary {
    Unused,
    /// It writes nowhere else, and needs nothing that is there already.
    Scratch,
    /// It needs the one that `cargo test` gives it, or that is not known.
    #[default]
    Shared,
}

impl Temporary {
    /// `read` is without what the test made itself. `build` may lie in `temporary`, and is no part of it.
    pub(super) fn of(
        access: &Access,
        read: &BTreeSet<PathBuf>,
        [temporary, build]: [&Path; 2],
    ) -> Self {
        let is_inside = |path: &PathBuf| {
            path.starts_with(temporary) && path != temporary && !path.starts_with(build)
        };
        if access.network || read.iter().any(|path| is_inside(path) && path.exists()) {
            Self::Shared
        } else if access.written.is_empty() {
            Self::Unused
        } else if access.written.iter().all(is_inside) {
            Self::Scratch
        } else {
            Self::Shared
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_test_that_needs_nothing_in_the_folder_can_do_without_it() {
        let folder = tempfile::tempdir().unwrap();
        let (temporary, build) = (folder.path(), folder.path().join("build"));
        std::fs::create_dir(&build).unwrap();
        std::fs::write(temporary.join("old"), "").unwrap();
        let of = |read: &[&str], written: &[&str], network| {
            let paths = |names: &[&str]| names.iter().map(|it| temporary.join(it)).collect();
            let access = Access {
                written: paths(written),
                network,
                ..Access::default()
            };
            Temporary::of(&access, &paths(read), [temporary, &build])
        };
        assert_eq!(of(&["", "build", "absent"], &[], false), Temporary::Unused);
        assert_eq!(of(&["", "build"], &["new"], false), Temporary::Scratch);
        assert_eq!(of(&["old"], &["new"], false), Temporary::Shared);
        assert_eq!(of(&[], &["new", "build/new"], false), Temporary::Shared);
        assert_eq!(of(&[], &["new"], true), Temporary::Shared);
    }
}
