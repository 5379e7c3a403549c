//! All that differs between systems. Each offers the same names:
//!
//! - `SharedMemory`, which a supervisor creates, and others find by its process id;
//! - `ProcessTree`, the processes of a supervisor's job;
//! - `Tracer`, which sees the files and ports that a job uses, where that is possible;
//! - a few functions for links, pipes, permissions and signals.

mod linux;
mod unix;
mod usage;

pub use linux::{ProcessTree, SharedMemory, Trace, Tracer, own_executable};
pub use unix::{
    Source, create_private_dir, exec, input_pipe, is_closed, keeping_nohup, open_up, output_pipe,
    pipe_source, read_ready, ready, set_apart, symlink,
};
pub use usage::Usage;
