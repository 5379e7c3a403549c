//! Commands that read a finished run's report, and shell completions.

mod accept;
mod completions;
mod merge;
mod report;
mod show;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    Show(show::Args),
    Report(report::Args),
    Accept(accept::Args),
    Merge(merge::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Show(args) => show::run(args),
            Self::Report(args) => report::run(args),
            Self::Accept(args) => accept::run(args),
            Self::Merge(args) => merge::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
