//! All that differs between systems. Each offers the same names:
//!
//! - `SharedMemory`, which a supervisor creates, and others find by its process id;
//! - `ProcessTree`, the processes of a supervisor's job;
//! - `Tracer`, which sees the files and ports that a job uses, where that is possible;
//! - a few functions for links, pipes, permissions and signals.

mod common;

pub use common::{CLOCK_GRAIN, Usage};

#[cfg(unix)]
mod unix;
#[cfg(unix)]
use unix as family;
#[cfg(windows)]
mod windows;
#[cfg(windows)]
use windows as family;

pub use family::{
    Source, change_stamp, create_private_dir, exec, input_pipe, is_closed, keeping_nohup, open_up,
    output_pipe, pipe_source, read_ready, ready, set_apart, symlink,
};

#[cfg(all(target_os = "linux", not(feature = "portable")))]
mod linux;
#[cfg(all(target_os = "linux", not(feature = "portable")))]
pub use linux::{ProcessTree, SharedMemory, Trace, Tracer, own_executable};

#[cfg(all(unix, any(not(target_os = "linux"), feature = "portable")))]
mod posix;
#[cfg(all(unix, any(not(target_os = "linux"), feature = "portable")))]
pub use posix::{ProcessTree, SharedMemory};

#[cfg(windows)]
pub use windows::{ProcessTree, SharedMemory};

#[cfg(any(not(target_os = "linux"), feature = "portable"))]
mod portable;
#[cfg(any(not(target_os = "linux"), feature = "portable"))]
pub use portable::{Trace, Tracer, own_executable};
