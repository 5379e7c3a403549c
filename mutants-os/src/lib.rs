//! Runs tests under limits and keeps them apart, internal to cargo-mutate.
//!
//! A [`Lane`] is a supervisor process that runs one [`Job`] at a time and leaves no process of
//! it behind. Its [`Board`] switches mutants on and records what a job reached. Lanes that share
//! a [`Guard`] never see each other's files and ports, nor what an earlier job left.
//!
//! All that differs between systems is in `sys`.

mod board;
mod error;
mod interrupt;
mod job;
mod lane;
mod snapshot;
mod supervisor;
mod sys;
mod temporary;
mod untraced;
mod wire;

pub use board::Board;
pub use interrupt::{interrupted, watch_interrupts};
pub use job::{Access, End, Finished, Guard, Job, LANE_VARIABLES, Limit, Limits};
pub use lane::{Lane, has_tracer};
pub use snapshot::remove;
pub use supervisor::serve_if_supervisor;
pub use sys::{change_stamp, create_private_dir, exec, open_up, own_executable, symlink};
