//! Where the chain from a site to a failing test broke: at reach, infection, propagation or the check.
//!
//! One more build has a probe at each site. Each test runs once with the probes on and no mutant.
//! A survivor that may infect is then switched on, to see whether its function's result changes.

mod advice;
mod findings;
mod probe_runner;
mod probes;
mod study;
pub mod summary;

pub use study::{explain, fill_infections};
