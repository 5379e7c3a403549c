//! What to run, and what came of it.

use crate::wire;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeSet, ffi::OsString, fmt, path::PathBuf, process::Command, time::Duration,
};

/// A lane sets these to its own id for every job. By the first the runtime finds the board. The
/// second keeps Microsoft's linker from sharing a server, which ends with the job, with other builds.
pub const LANE_VARIABLES: [&str; 2] = [mutants_runtime::LANE_VARIABLE, "_MSPDBSRV_ENDPOINT_"];

/// A program to run. The job ends when that first process does.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Job {
    #[serde(with = "wire::path")]
    pub program: PathBuf,
    pub args: Vec<OsString>,
    /// Changes to the environment that the lane was started in; `None` removes a variable.
    pub env: Vec<(OsString, Option<OsString>)>,
    /// Empty for the folder that the lane was started in.
    #[serde(with = "wire::path")]
    pub cwd: PathBuf,
    pub stdin: Vec<u8>,
    pub limits: Limits,
    /// Whether to fill in [`Finished::access`].
    pub record_access: bool,
    /// No other job under the same [`Guard`] runs meanwhile.
    pub alone: bool,
    /// It gets an empty `TMPDIR`, unless `env` names one. What it writes there is no [`Access`].
    pub has_own_temporary: bool,
}

impl Job {
    /// Its program, arguments, environment and folder.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args);
        if !self.cwd.as_os_str().is_empty() {
            command.current_dir(&self.cwd);
        }
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}

/// Each limit is on the sum over all processes of a job.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Limits {
    /// Does not count time spent waiting for a processor or for another lane, nor pauses.
    pub wall: Option<Duration>,
    pub cpu: Option<Duration>,
    /// Resident bytes.
    pub memory: Option<u64>,
    /// Bytes on stdout and stderr.
    pub output: Option<u64>,
    /// Calls and loop turns in woven code.
    pub steps: Option<u64>,
    /// Steps of one call that is still in a loop of its own.
    pub call_steps: Option<u64>,
    /// Fewer steps, which count as too many once the job has also used this much CPU time.
    pub slow_steps: Option<(u64, Duration)>,
    /// Whether to end a job whose threads all wait for each other.
    pub deadlock: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Finished {
    pub end: End,
    /// Stdout and stderr as they were written; only the head and tail if over 256 KiB.
    pub output: String,
    pub wall: Duration,
    pub cpu: Duration,
    pub peak_memory: u64,
    pub output_bytes: u64,
    pub steps: u64,
    /// The most that one call took up to a turn of a loop of its own.
    pub call_steps: u64,
    /// `None` if it was not asked for, or cannot be known here.
    pub access: Option<Access>,
    /// The [`Guard`] saw all that the job did, or the job ran alone.
    pub isolated: bool,
    /// The runtime found the board in some process of the job.
    pub has_handshake: bool,
    /// With no tracer: it changed the restored folders. That has been undone.
    pub has_written: bool,
    /// The clock jumped while it ran, as in a paused container. A guarded lane has tried again.
    pub was_paused: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum End {
    Exited(i32),
    Signalled(i32),
    /// Also for a job that went past its steps or output and then ended by itself, so that the
    /// result does not depend on when the supervisor happened to look.
    Exceeded(Limit),
    #[default]
    Interrupted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Limit {
    Wall,
    Cpu,
    Memory,
    Output,
    Steps,
    Deadlock,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Limit::Wall => "ran past its time limit",
            Limit::Cpu => "ran past its CPU time limit",
            Limit::Memory => "went past its memory limit",
            Limit::Output => "printed past its output limit",
            Limit::Steps => "ran past its step budget",
            Limit::Deadlock => "deadlocked",
        })
    }
}

/// What a job touched, apart from devices, `/proc`, `/sys` and the `TMPDIR` that [`Job::env`]
/// sets. Paths are absolute. One that leads through a symlink is listed in both forms.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Access {
    /// Opened, executed, listed or looked for.
    #[serde(with = "wire::paths")]
    pub read: BTreeSet<PathBuf>,
    #[serde(with = "wire::paths")]
    pub written: BTreeSet<PathBuf>,
    /// It bound or connected a socket.
    pub network: bool,
    /// How many threads it started.
    pub threads: u32,
}

/// Keeps the jobs of several lanes from colliding over a file or a port.
///
/// A job that is about to collide is ended, undone and started again once the way is clear.
/// What a job creates in a temporary folder is removed after it.
///
/// With no tracer, a job that meets or makes a change in the restored folders runs again alone, and
/// they are put back as they were when its lane started. It has a temporary folder of its own. It
/// can still collide over a port or a file elsewhere, so it is isolated only if it ran alone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Guard {
    /// Writes to these files, under these folders or through symlinks in them, are undone after each job.
    #[serde(with = "wire::paths")]
    pub restored: Vec<PathBuf>,
    /// A private folder, the same for all lanes. With no tracer it must not be in a restored one.
    #[serde(with = "wire::path")]
    pub locks: PathBuf,
}
