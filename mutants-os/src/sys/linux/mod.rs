//! Linux: memory with no name, `/proc`, and the tracer.

mod call;
mod deadlock;
mod memory;
mod table;
mod tracer;

pub use memory::SharedMemory;
pub use tracer::{Trace, Tracer};

pub type ProcessTree = super::unix::tree::Tree<table::Table>;

/// A path to this program that holds while this process lives, even if the file is replaced.
pub fn own_executable() -> std::path::PathBuf {
    format!("/proc/{}/exe", std::process::id()).into()
}
