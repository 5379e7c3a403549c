//! What becomes of a run's verdicts: the terminal, the formats, and the gates of CI.

mod accept;
mod changes;
pub mod fixture;
mod formats;
mod harness;
mod merge;
mod outside_checks;
mod page;
mod settings;
mod show;
mod skips;
mod terminal;
mod walkthrough;
