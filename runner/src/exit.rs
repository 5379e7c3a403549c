//! Exit codes, and the errors that have one of their own.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Success = 0,
    Usage = 1,
    /// Undetected mutants, a score below the minimum, or any other finding that fails a check.
    Undetected = 2,
    /// Only in the place of cargo-mutants.
    Timeout = 3,
    Baseline = 4,
    DiffMismatch = 5,
    NotADiff = 6,
    Internal = 70,
    Interrupted = 130,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Baseline(String),
    #[error("{0}")]
    DiffMismatch(String),
    #[error("{0}")]
    NotADiff(String),
    #[error("interrupted")]
    Interrupted,
}

impl Exit {
    pub fn passing_if(has_passed: bool) -> Self {
        if has_passed {
            Self::Success
        } else {
            Self::Undetected
        }
    }

    pub fn of(error: &anyhow::Error) -> Self {
        match error.downcast_ref() {
            Some(Failure::Usage(_)) => Self::Usage,
            Some(Failure::Baseline(_)) => Self::Baseline,
            Some(Failure::DiffMismatch(_)) => Self::DiffMismatch,
            Some(Failure::NotADiff(_)) => Self::NotADiff,
            Some(Failure::Interrupted) => Self::Interrupted,
            None => Self::Internal,
        }
    }
}

/// None after Ctrl-C, for the steps that still have something to save then.
pub fn unless_interrupted<T>(result: anyhow::Result<T>) -> anyhow::Result<Option<T>> {
    match result {
        Err(error) if Exit::of(&error) == Exit::Interrupted => Ok(None),
        other => other.map(Some),
    }
}
