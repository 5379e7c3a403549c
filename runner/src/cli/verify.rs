//! `cargo mutate verify`.

use anyhow::Result;

use super::last_run::LastRun;
use crate::analyses::verify::{sample, verify};
use crate::build::Context;
use crate::exit::Exit;
use crate::{discover, terminal};

/// Check the last run's verdicts by making each edit, rebuilding and running `cargo test`
#[derive(clap::Args)]
#[command(after_help = "\
The exit code is 2 if any verdict differs.

Examples:
  cargo mutate verify --sample 50
  cargo mutate verify --all")]
pub struct Args {
    /// How many verdicts to check
    #[arg(long, value_name = "N", default_value = "20")]
    sample: std::num::NonZeroUsize,
    /// Check every verdict
    #[arg(long, conflicts_with = "sample")]
    all: bool,
    /// The same seed picks the same sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    last: LastRun,
}

pub fn run(args: &Args) -> Result<Exit> {
    let report = args.last.output.folder()?.latest()?;
    let project = args.last.project(Some(&report))?;
    let sources = discover::sources(&project)?;
    let context = Context::new(project, sources)?;
    let size = if args.all {
        usize::MAX
    } else {
        args.sample.get()
    };
    let verification = verify(
        &context,
        &sample(&report, &context.sources, size, args.seed)?,
    )?;
    match args.last.json {
        true => terminal::json(&verification)?,
        false => terminal::print(&verification.text())?,
    }
    Ok(Exit::passing_if(verification.agrees()))
}
