//! How mutants and tests are referred to.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Names a mutant by what it changes, so it survives edits elsewhere in the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MutantId(pub String);

impl fmt::Display for MutantId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// libtest's name, with the target in front only where two would clash.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TestName(pub Arc<str>);

impl From<&str> for TestName {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl fmt::Display for TestName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
