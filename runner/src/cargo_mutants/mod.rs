//! A run as cargo-mutants lists, prints and stores it. It changes no verdict.

mod console;
mod differences;
mod folder;
mod listing;
mod mutant;
mod outcome;

pub use console::Console;
pub use differences::differences;
pub use folder::OutputFolder;
pub use listing::{files, mutants};
pub use mutant::{Listed, as_json};
pub use outcome::{Outcome, Phase, Totals};

/// The release whose behaviour this follows.
pub const VERSION: &str = "27.1.0";
