//! What `cargo mutate settle` made of a survivor. Its verdict stays as it was.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What a reader must know of every test that was found.
pub const RECORDS_THE_PRESENT: &str =
    "It records what the code does now: check that this is right.";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
pub enum Settlement {
    /// It passes on a plain build of the original, and fails on one of the edit.
    Test(FoundTest),
    /// No program can tell the edit from the original.
    Equivalent { reason: String },
    /// Neither a test nor a proof was found.
    Open { tried: String },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FoundTest {
    /// Where it belongs, relative to the workspace root.
    pub file: String,
    /// The name of its function.
    pub test: String,
    /// The whole function, with the imports that it needs inside.
    pub code: String,
}

/// On one line, so without the test's code.
impl fmt::Display for Settlement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Test(found) => write!(f, "test: the new test `{}` catches it", found.test),
            Self::Equivalent { reason } => write!(f, "equivalent: {reason}"),
            Self::Open { tried } => write!(f, "open: {tried}"),
        }
    }
}
