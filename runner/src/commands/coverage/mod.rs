//! Commands that measure structural coverage.

mod build;
mod mcdc;
mod measure;
mod tables;

use crate::exit::Exit;
pub use measure::Measured;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Measure MC/DC, and function, statement, branch and condition coverage
    Mcdc(Box<mcdc::Args>),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Mcdc(args) => args.run(),
        }
    }
}
