//! Mutants of something other than Rust source: clients of `execute` and `report`.

mod common;
pub mod grammar;
pub mod shell;

pub use common::read_text;
