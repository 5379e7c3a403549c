//! MC/DC and structural coverage.

mod counters;
mod measure;
mod tables;

pub use measure::Measured;
pub use tables::analysis;
