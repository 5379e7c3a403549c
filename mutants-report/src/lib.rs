//! The report of a run and its formats, internal to cargo-mutate.

mod model;
mod tally;

pub use model::*;
pub use tally::Tally;
