//! All that the tool prints: results on stdout, the rest on stderr, and colour only on a terminal.

mod output;
mod progress;

pub use output::*;
pub use progress::Progress;
