//! Commands that analyse which tests kill which mutants.

mod demands;
mod estimate;
mod last_run;
mod matrix;
mod minimize;
mod rerun;

use crate::exit::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    Matrix(matrix::Args),
    Minimize(minimize::Args),
    Estimate(estimate::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Matrix(args) => matrix::run(&args),
            Self::Minimize(args) => minimize::run(&args),
            Self::Estimate(args) => estimate::run(&args),
        }
    }
}
