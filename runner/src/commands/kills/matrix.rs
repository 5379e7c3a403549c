//! `cargo mutate matrix`.

use anyhow::Result;
use mutants_analysis::matrix;

use super::last_run::LastRun;
use crate::exit::Exit;
use crate::terminal;

/// Show which tests kill which mutants, and which of either add nothing
#[derive(clap::Args)]
#[command(after_help = "\
If the last run was not made with --matrix, or the sources have changed, it is repeated with it.

Examples:
  cargo mutate matrix
  cargo mutate matrix --csv > matrix.csv")]
pub struct Args {
    #[command(flatten)]
    last: LastRun,
    /// Print the matrix itself as CSV, with a row for each mutant and a column for each test
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    csv: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let report = args.last.matrix()?;
    let findings = matrix::analyse(&report);
    let analysis = findings.analysis();
    args.last.keep(report.clone(), &analysis)?;
    if !args.csv {
        return args.last.show(&analysis, &findings);
    }
    let mut csv = Vec::new();
    matrix::write_csv(&report, &mut csv)?;
    terminal::print_exact(str::from_utf8(&csv)?)?;
    Ok(Exit::Success)
}
