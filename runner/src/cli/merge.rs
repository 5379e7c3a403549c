//! `cargo mutate merge`.

use std::path::PathBuf;

use anyhow::Result;

use super::args::{GateArgs, OutputArgs};
use super::flags::RunArgs;
use super::settings;
use crate::analyses;
use crate::exit::{Exit, Failure};
use crate::report::Folder;

/// Join the reports of a run's shards into the report of the whole run, and judge it
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo mutate merge shard-0 shard-1 shard-2 -o whole
  cargo mutate merge shards/* --min-score 80")]
pub struct Args {
    /// The output folder of each shard, in any order
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    gate: GateArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let load =
        |folder: &PathBuf| Ok((folder.display().to_string(), Folder(folder.clone()).load()?));
    let parts = args.shards.iter().map(load).collect::<Result<_>>()?;
    let mut whole =
        mutants_report::merge(parts).map_err(|error| Failure::Usage(error.to_string()))?;
    analyses::add_derived(&mut whole);
    let mut settled = RunArgs {
        gate: args.gate,
        ..RunArgs::default()
    };
    if let Some(workspace) = args.output.workspace()? {
        settings::apply(&mut settled, &workspace.metadata)?;
    }
    let gate = settled.gate.gate(&args.output.root()?);
    gate.conclude(&mut whole, &args.output.folder()?)
}
