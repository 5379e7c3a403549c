//! `cargo mutate mcdc`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use mutants_coverage::coverage::Coverage;
use mutants_coverage::lcov;
use mutants_coverage::logic::Form;
use mutants_report::{Analysis, Language, Link, Mutant, Report, Verdict};

use super::{Measured, tables};
use crate::discover::SourceFile;
use crate::exit::Exit;
use crate::options::{CargoArgs, RunArgs};
use crate::outcome::{self, OutputDir};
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
    output: OutputDir,
    /// Print only JSON on stdout
    #[arg(long, help_heading = "Output")]
    json: bool,
    /// Fail if less than this percentage of the conditions is shown to be independent
    #[arg(long, value_name = "N", value_parser = outcome::percentage, help_heading = "Output")]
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

impl Args {
    pub fn run(self) -> Result<Exit> {
        let (context, catalog) = pipeline::prepare(&self.run_args()?)?;
        let measured = Measured::of(&context, &catalog)?;
        let Measured {
            functions,
            recording,
            ..
        } = &measured;
        let coverage = Coverage::new(functions, recording, self.form, self.plan);
        let analysis = tables::analysis(&coverage, &measured.scope);
        match self.json {
            true => terminal::json(&coverage)?,
            false => terminal::analysis(&analysis)?,
        }
        // Its mutants are pending, so that no other command takes it for a run without survivors.
        let untested = || Report {
            notes: vec!["no mutant has been tested yet; `cargo mutate` does that".to_owned()],
            ..catalog.into_report(&context.sources)
        };
        let mut report = last_run(&context.project.args.output)?.unwrap_or_else(untested);
        add_to(&mut report, analysis, &context.sources);
        context.project.args.output.save(&report)?;
        if let Some(file) = &self.lcov {
            outcome::write_file(file, &lcov::tracefile(functions, recording).to_string())?;
        }
        let mcdc = coverage.totals.mcdc;
        Ok(match self.min.zip(mcdc.percent()) {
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
    fn run_args(&self) -> Result<RunArgs> {
        let mut args = RunArgs {
            no_config: self.no_config,
            output: self.output.clone(),
            cargo: self.cargo.clone(),
            ..RunArgs::default()
        };
        let scope = &mut args.scope;
        (scope.all, scope.workspace) = (self.all, self.workspace);
        scope.package.clone_from(&self.package);
        scope.file.clone_from(&self.file);
        scope.exclude.clone_from(&self.exclude);
        let is_bare = !self.no_config && args.arguments() == RunArgs::default().arguments();
        let last = last_run(&self.output)?;
        if let Some(last) = last.filter(|last| is_bare && last.run.language == Language::Rust) {
            args = pipeline::repeat(&last, &self.output)?;
        }
        args.limits.jobs = self.jobs;
        Ok(args)
    }
}

/// A report in which nothing was tested does not count.
fn last_run(output: &OutputDir) -> Result<Option<Report>> {
    let folder = output.folder()?;
    let exists = outcome::report_file(&folder).exists();
    let report = exists.then(|| outcome::load(&folder)).transpose()?;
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
