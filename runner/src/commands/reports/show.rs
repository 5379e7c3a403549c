//! `cargo mutate show`.

use anyhow::{Result, bail};

use crate::exit::{Exit, Failure};
use crate::outcome::{self, OutputDir};
use crate::terminal;

/// Show one mutant of the last run: its edit, the tests that reached it, and any failure
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo mutate show 3f9c
  cargo mutate show 3f9c --diff | git apply    Make the edit in your own tree")]
pub struct Args {
    /// The mutant's id, or the start of it
    id: String,
    /// Print only a patch, for `git apply` in the workspace root
    #[arg(long, help_heading = "Output")]
    diff: bool,
    /// Print the mutant's entry in report.json
    #[arg(long, conflicts_with = "diff", help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    output: OutputDir,
}

pub fn run(args: Args) -> Result<Exit> {
    let report = args.output.load()?;
    let mutant = outcome::find(&report, &args.id)?;
    if args.json {
        terminal::json(mutant)?;
    } else if args.diff {
        let Some(source) = report.source(mutant) else {
            bail!(Failure::Usage(format!(
                "the report lacks the text of {}; run `cargo mutate` again",
                mutant.file
            )));
        };
        terminal::print_exact(&mutant.patch(source))?;
    } else {
        terminal::details(&report, mutant).print()?;
    }
    Ok(Exit::Success)
}
