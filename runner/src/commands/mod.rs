//! The subcommands, in groups.

pub mod coverage;
pub mod fronts;
pub mod kills;
pub mod reports;
pub mod running;
pub mod why;
