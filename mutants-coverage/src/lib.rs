//! MC/DC and structural coverage, internal to cargo-mutate.
//!
//! [`instrument`] turns source into source that marks slots, and a [`map`] of those slots. With a
//! [`Recording`] of each test's marks, [`coverage`] says what is covered and what is missing.

pub mod coverage;
pub mod instrument;
pub mod lcov;
pub mod logic;
pub mod map;
mod recording;
mod totals;

pub use mutants_runtime::COVERAGE_SOURCE as RUNTIME;
pub use recording::Recording;
