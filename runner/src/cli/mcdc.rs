//! `cargo mutate mcdc`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use mutants_coverage::coverage::Coverage;
use mutants_coverage::lcov;
use mutants_coverage::logic::Form;
use mutants_report::{Analysis, Language, Link, Mutant, Report, Verdict};

use super::args::{LimitArgs, OutputArgs, percentage};
use super::flags::{CargoArgs, RunArgs};
use super::resolve;
use crate::analyses::mcdc::{self, Measured};
use crate::build::Context;
use crate::discover::{Project, SourceFile};
use crate::exit::Exit;
use crate::report::{self, Folder, write_file};
use crate::{pipeline, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// What shows that a condition is independent
    #[arg(long, default_value_t)]
    form: Form,
    /// Add each decision's truth table, and a smallest set of vectors that covers it
    #[arg(long)]
    plan: bool,
    /// How many tests to run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Read no settings file
    #[arg(long)]
    no_config: bool,
    #[command(flatten)]
    output: OutputArgs,
    /// Print only JSON on stdout
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Fail if less than this percentage of the conditions is shown to be independent
    #[arg(long, value_name = "N", value_parser = percentage, help_heading = "Output")]
    min: Option<f64>,
    /// Write function, line and branch coverage to this file, as lcov
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    lcov: Option<PathBuf>,
    /// Measure all code, even if some is marked with #[mutate] or the last run took less
    #[arg(long, help_heading = "Filters")]
    all: bool,
    /// Measure this package [default: the one in the current folder]
    #[arg(
        short,
        long,
        value_name = "NAME",
        value_delimiter = ',',
        help_heading = "Filters"
    )]
    package: Vec<String>,
    /// Measure every package of the workspace
    #[arg(long, help_heading = "Filters")]
    workspace: bool,
    /// Measure only the files that match this glob
    #[arg(short, long, value_name = "GLOB", help_heading = "Filters")]
    file: Vec<String>,
    /// Leave out the files that match this glob
    #[arg(short, long, value_name = "GLOB", help_heading = "Filters")]
    exclude: Vec<String>,
    #[command(flatten)]
    cargo: CargoArgs,
}

pub fn run(args: &Args) -> Result<Exit> {
    let folder = args.output.folder()?;
    let project = project(args, last_run(&folder)?)?;
    // Code with no mutant is measured too, so every package is tested.
    let (sources, catalog) = pipeline::find(&project)?;
    let context = Context::new(project, sources)?;
    let measured = Measured::of(&context, &catalog)?;
    let Measured {
        functions,
        recording,
        ..
    } = &measured;
    let coverage = Coverage::new(functions, recording, args.form, args.plan);
    let analysis = mcdc::analysis(&coverage, &measured.scope);
    match args.json {
        true => terminal::json(&coverage)?,
        false => report::analysis(&analysis)?,
    }
    // Its mutants are pending, so that no other command takes it for a run without survivors.
    let untested = || Report {
        notes: vec!["no mutant has been tested yet; `cargo mutate` does that".to_owned()],
        ..catalog.into_report(&context.sources)
    };
    let mut report = last_run(&folder)?.unwrap_or_else(untested);
    add_to(&mut report, analysis, &context.sources);
    folder.save(&report)?;
    if let Some(file) = &args.lcov {
        write_file(file, &lcov::tracefile(functions, recording).to_string())?;
    }
    let mcdc = coverage.totals.mcdc;
    Ok(match args.min.zip(mcdc.percent()) {
        Some((minimum, percent)) if mcdc.is_below(minimum) => {
            terminal::error(&format!(
                "MC/DC of {percent:.1}% is below the minimum of {minimum}%"
            ));
            Exit::Undetected
        }
        _ => Exit::Success,
    })
}

/// With no flag that selects code or tests, those of the last run.
fn project(args: &Args, last: Option<Report>) -> Result<Project> {
    let mut own = RunArgs {
        no_config: args.no_config,
        output: args.output.clone(),
        cargo: args.cargo.clone(),
        limits: LimitArgs {
            jobs: args.jobs,
            ..LimitArgs::default()
        },
        ..RunArgs::default()
    };
    let scope = &mut own.scope;
    (scope.all, scope.workspace) = (args.all, args.workspace);
    scope.package.clone_from(&args.package);
    scope.file.clone_from(&args.file);
    scope.exclude.clone_from(&args.exclude);
    let is_bare = !args.no_config && own.arguments() == RunArgs::default().arguments();
    match last.filter(|last| is_bare && last.run.language == Language::Rust) {
        Some(last) => resolve::again(Some(&last), &own.limits, &args.output),
        None => resolve::project(&mut own),
    }
}

/// A report in which nothing was tested does not count.
fn last_run(folder: &Folder) -> Result<Option<Report>> {
    let report = folder.last()?;
    let was_tested =
        |mutant: &Mutant| !matches!(mutant.verdict, Verdict::Pending | Verdict::Skipped);
    Ok(report.filter(|report| report.mutants.iter().any(was_tested)))
}

/// Keeps a link only if the report's copy of the file is the one that was measured.
fn add_to(report: &mut Report, mut analysis: Analysis, sources: &[SourceFile]) {
    for row in analysis.tables.iter_mut().flat_map(|table| &mut table.rows) {
        if let Some(Link::Line { file, .. }) = &row.link
            && let Some(source) = sources.iter().find(|source| source.name == *file)
            && *report
                .files
                .entry(file.clone())
                .or_insert_with(|| source.text.clone())
                != source.text
        {
            row.link = None;
        }
    }
    report.set_analysis(analysis);
}
