//! Runs tests under limits and keeps them apart, internal to cargo-mutate. Linux only.
//!
//! A [`Lane`] is a supervisor process that runs one [`Job`] at a time and leaves no process of
//! it behind. Its [`Board`] switches mutants on and records what a job reached. Lanes that share
//! a [`Guard`] never see each other's files and ports, nor what an earlier job left.

mod board;
mod guard;
mod interrupt;
mod job;
mod lane;
mod supervisor;
mod system;
mod wire;

pub use board::Board;
pub use interrupt::{interrupted, watch_interrupts};
pub use job::{Access, End, Finished, Guard, Job, Limit, Limits};
pub use lane::Lane;
pub use std::os::unix::fs::symlink;
pub use supervisor::serve_if_supervisor;
pub use system::{create_private_dir, exec, own_executable};
