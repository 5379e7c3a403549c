//! `cargo mutate matrix`, `minimize` and `estimate`.

use anyhow::Result;
use mutants_analysis::matrix;
use mutants_coverage::logic::Form;
use mutants_report::Report;

use super::last_run::LastRun;
use crate::analyses::minimize::{self, Demands};
use crate::analyses::{estimate, last_run};
use crate::exit::Exit;
use crate::{pipeline, terminal};

/// Show which tests kill which mutants, and which of either add nothing
#[derive(clap::Args)]
#[command(after_help = "\
If the last run was not made with --matrix, or the sources have changed, it is repeated with it.

Examples:
  cargo mutate matrix
  cargo mutate matrix --csv > matrix.csv")]
pub struct MatrixArgs {
    #[command(flatten)]
    last: LastRun,
    /// Print the matrix itself as CSV, with a row for each mutant and a column for each test
    #[arg(long, conflicts_with = "json", help_heading = "Output")]
    csv: bool,
}

/// Find the cheapest set of tests that kills or covers all that the whole suite does
#[derive(clap::Args)]
#[command(after_help = "\
It works with the preset and scope of the last run, and records what that lacks. It deletes nothing.

Examples:
  cargo mutate minimize
  cargo mutate minimize --keep mcdc --cost count")]
pub struct MinimizeArgs {
    /// What the smaller suite must keep
    #[arg(long, value_name = "WHAT", default_value = "kills")]
    keep: Goal,
    /// What to make small
    #[arg(long, value_name = "WHAT", default_value = "time")]
    cost: Cost,
    /// With `--keep mcdc`: what shows that a condition is independent
    #[arg(long, default_value_t)]
    form: Form,
    /// The same seed makes the same search
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    last: LastRun,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Goal {
    /// A killer for each detected mutant
    Kills,
    /// Each entry, exit, statement, branch and condition value that is covered
    Coverage,
    /// That, and each condition that is shown to be independent
    Mcdc,
}

#[derive(clap::ValueEnum, Clone, Copy)]
enum Cost {
    /// The time that the tests take
    Time,
    /// Their number
    Count,
}

/// Estimate how many real faults are left, from the last run's score
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  cargo mutate estimate --found 12")]
pub struct EstimateArgs {
    /// How many real faults these tests have found
    #[arg(long, value_name = "N")]
    found: u32,
    #[command(flatten)]
    last: LastRun,
}

pub fn matrix(MatrixArgs { last, csv }: &MatrixArgs) -> Result<Exit> {
    let (_, mut report) = last.current(last.report()?, true)?;
    let findings = matrix::analyse(&report);
    if !csv {
        return last.conclude(report.clone(), findings.analysis(), &findings);
    }
    report.set_analysis(findings.analysis());
    last.output.folder()?.save(&report)?;
    let mut csv = Vec::new();
    matrix::write_csv(&report, &mut csv)?;
    terminal::print_exact(str::from_utf8(&csv)?)?;
    Ok(Exit::Success)
}

pub fn minimize(args: &MinimizeArgs) -> Result<Exit> {
    let last = args.last.report()?;
    let (context, demands, report) = if let Goal::Kills = args.keep {
        let (context, report) = args.last.current(last, true)?;
        (context, Demands::of_kills(&report), report)
    } else {
        let (context, catalog) = pipeline::prepare(args.last.project(last.as_ref())?)?;
        let form = matches!(args.keep, Goal::Mcdc).then_some(args.form);
        let demands = Demands::of_coverage(&context, &catalog, form)?;
        let empty = Report {
            format: mutants_report::FORMAT,
            run: catalog.run,
            ..Report::default()
        };
        (context, demands, last.unwrap_or(empty))
    };
    let cost = match args.cost {
        Cost::Time => minimize::Cost::Time,
        Cost::Count => minimize::Cost::Count,
    };
    let answer = minimize::search(&demands, cost, args.seed, &context.project)?;
    args.last
        .conclude(report, answer.analysis(&demands), &answer)
}

pub fn estimate(EstimateArgs { found, last }: &EstimateArgs) -> Result<Exit> {
    let report = match last.report()? {
        Some(report) if last_run::is_finished(&report) => report,
        other => {
            let is_matrix = other.as_ref().is_some_and(|report| report.run.matrix);
            last.current(other, is_matrix)?.1
        }
    };
    let (analysis, answer) = estimate::estimate(&report, *found)?;
    last.conclude(report, analysis, &answer)
}
