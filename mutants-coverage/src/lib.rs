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

pub use recording::Recording;

/// The functions that instrumented code calls, to be appended to the runtime's source.
pub const RUNTIME: &str = include_str!("instrument/runtime.rs");
