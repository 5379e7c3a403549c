//! What a test did under a mutant, and what is known of the test itself.

use mutants_os::Limit;
use mutants_report::Verdict;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    Passed,
    /// It called `exit(0)`.
    Exited,
    Killed(Box<Kill>),
    /// It both failed and passed under the mutant, and never failed without.
    Sometimes,
    /// It failed, and also does with no mutant.
    Flaky,
    /// The woven build cannot show what it does with the plain edit.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kill {
    pub limit: Option<Limit>,
    pub signal: Option<i32>,
    pub output: String,
    /// How often it was tried again, and failed again.
    pub repeats: u32,
}

/// Why a mutant has no tests to run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Unbuilt {
    /// With the error.
    Unviable(String),
    Runaway(Limit),
    /// It is in a procedural macro, where neither the build nor a test gets to it.
    Unreached,
}

/// How far a test's failures can be believed. It only ever goes down.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Steadiness {
    #[default]
    Steady,
    /// A failure of it did not repeat.
    Doubted,
    /// It has failed with no mutant.
    Flaky,
}

impl Unbuilt {
    pub fn verdict(&self) -> Verdict {
        match self {
            Self::Unviable(_) => Verdict::Unviable,
            Self::Runaway(_) => Verdict::Timeout,
            Self::Unreached => Verdict::Uncovered,
        }
    }
}

impl Outcome {
    pub fn is_doubt(&self) -> bool {
        matches!(self, Self::Sometimes | Self::Flaky)
    }

    pub fn kill(&self) -> Option<&Kill> {
        match self {
            Self::Killed(kill) => Some(kill),
            _ => None,
        }
    }
}
