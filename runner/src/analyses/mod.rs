//! What is found out beyond verdicts. Each is a client of the stages, which do not know of it.

mod debug;
mod derived;
pub mod estimate;
pub mod last_run;
pub mod mcdc;
pub mod minimize;
pub mod pairs;
pub mod settle;
pub mod verify;
pub mod why;

pub use debug::debug;
pub use derived::add_derived;
