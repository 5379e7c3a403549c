//! What a look at the processes of a job shows.

use std::time::Duration;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// Since the job started.
    pub cpu: Duration,
    /// Resident bytes.
    pub memory: u64,
}

/// What the threads did since the last look. The default is for a system that does not tell.
#[derive(Default)]
pub struct Waits {
    /// The longest that one of them waited for a processor.
    pub queued: Duration,
    /// None of them ran, and all wait for each other.
    pub is_stuck: bool,
}
