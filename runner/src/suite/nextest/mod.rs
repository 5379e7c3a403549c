//! Tests under nextest.
//!
//! Nextest says which tests there are, and shows once how it starts each. They are then started in
//! that way with no nextest, which takes a fraction of the time. It runs a test itself whenever it
//! would do more than start it and look at the exit code.

mod list;
mod start;

pub use list::list;
pub use start::NextestTest;

/// In a build folder: what nextest would otherwise ask cargo for each time.
const BINARIES: &str = "nextest-binaries.json";
const PACKAGES: &str = "nextest-packages.json";
