//! The fourth stage: a verdict for each open mutant.
//!
//! `policy`, `scheduler`, `switched` and `verdict` are rules over plain values, and start nothing.

mod absent;
mod builder;
mod dispatch;
mod jobs;
mod keys;
mod lanes;
mod policy;
mod queue;
mod rebuilt;
mod scheduler;
mod session;
mod settle;
mod switched;
mod target;
mod target_run;

#[cfg(test)]
mod tests;
mod verdict;
mod workers;

pub use policy::{Attempt, KillPolicy, Purpose, Run, Traits};
pub use session::{Mode, Session};
pub use settle::until_settled;
pub use verdict::Decision;
