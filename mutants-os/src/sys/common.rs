//! What all systems share.

use std::time::{Duration, Instant};
use std::{io, thread};

/// A file system may not tell changes apart that are closer than this.
pub const CLOCK_GRAIN: Duration = Duration::from_secs(2);
/// How long processes may take to die once they are killed.
const PATIENCE: Duration = Duration::from_secs(60);

/// Pauses between two rounds of killing.
pub fn wait_for_deaths(began: Instant) -> io::Result<()> {
    if began.elapsed() > PATIENCE {
        return Err(io::Error::other(
            "a test left a process that cannot be ended",
        ));
    }
    thread::sleep(Duration::from_micros(200) + began.elapsed() / 8);
    Ok(())
}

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
