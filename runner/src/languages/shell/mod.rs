//! Mutants of shell scripts, each judged by a test command.

mod baseline;
mod discover;
mod judge;
mod script_runner;
mod tree;

pub use discover::scripts;
pub use judge::judge;
