//! What a run knows of the selected packages that it does not test.

use std::sync::atomic::{AtomicBool, Ordering};

use once_cell::sync::OnceCell;

/// Whose features depend on the selected packages that are not tested.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Affected {
    Nobody,
    /// More features seldom change what a dependency does, so the build first tries without.
    Dependencies,
    Project,
}

#[derive(Default)]
pub struct Untested {
    pub(super) affected: OnceCell<Affected>,
    pub(super) are_built: AtomicBool,
}

impl Untested {
    /// After a failure with no mutant. Tells whether building them too could help.
    pub fn build_too(&self) -> bool {
        self.affected.get() == Some(&Affected::Dependencies)
            && !self.are_built.swap(true, Ordering::Relaxed)
    }
}
