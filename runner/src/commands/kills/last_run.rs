//! The last run's report, with whatever it lacks recorded first.

use std::collections::HashMap;

use anyhow::{Result, bail};
use mutants_report::{Analysis, Report};

use crate::exit::{Exit, Failure};
use crate::limits::LimitArgs;
use crate::options::RunArgs;
use crate::outcome::{self, OutputDir};
use crate::timings::Stopwatch;
use crate::{pipeline, terminal};

#[derive(clap::Args)]
pub struct LastRun {
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    pub output: OutputDir,
    /// Print only JSON on stdout
    #[arg(long, help_heading = "Output")]
    pub json: bool,
}

impl LastRun {
    pub fn report(&self) -> Result<Option<Report>> {
        let folder = self.output.folder()?;
        let exists = outcome::report_file(&folder).exists();
        exists.then(|| outcome::load(&folder)).transpose()
    }

    /// The flags of that run or, if there was none, of a plain `cargo mutate`.
    pub fn arguments(&self, last: Option<&Report>) -> Result<RunArgs> {
        let mut args = match last {
            Some(last) => pipeline::repeat(last, &self.output)?,
            None => RunArgs {
                output: self.output.clone(),
                ..RunArgs::default()
            },
        };
        args.limits = self.limits.clone().or(args.limits);
        Ok(args)
    }

    /// With a verdict for every mutant.
    pub fn verdicts(&self) -> Result<Report> {
        match self.report()? {
            Some(last) if is_finished(&last) => Ok(last),
            last => {
                let matrix = last.as_ref().is_some_and(|last| last.run.matrix);
                self.record(last, matrix)
            }
        }
    }

    /// With every killer of every mutant, in the sources as they are now.
    pub fn matrix(&self) -> Result<Report> {
        match self.report()? {
            Some(last) if last.run.matrix && is_finished(&last) && self.is_current(&last)? => {
                Ok(last)
            }
            last => self.record(last, true),
        }
    }

    /// Prints an analysis, or with `--json` the data behind it.
    pub fn show(&self, analysis: &Analysis, data: &impl serde::Serialize) -> Result<Exit> {
        if self.json {
            terminal::json(data)?;
        } else {
            terminal::analysis(analysis)?;
        }
        Ok(Exit::Success)
    }

    /// Keeps an analysis in the report, for the HTML page.
    pub fn keep(&self, mut report: Report, analysis: &Analysis) -> Result<()> {
        report.set_analysis(analysis.clone());
        self.output.save(&report)
    }

    fn is_current(&self, last: &Report) -> Result<bool> {
        let (.., catalog) = pipeline::discover(&self.arguments(Some(last))?)?;
        Ok(catalog.run.selection == last.run.selection)
    }

    fn record(&self, last: Option<Report>, matrix: bool) -> Result<Report> {
        let args = self.arguments(last.as_ref())?;
        let lacking = if matrix { "the kill matrix" } else { "a run" };
        terminal::status("Recording", lacking);
        let (context, catalog) = pipeline::prepare(&RunArgs { matrix, ..args })?;
        let mut report = pipeline::measure(&context, catalog, &mut Stopwatch::start())?;
        if mutants_os::interrupted() {
            bail!(Failure::Interrupted);
        }
        if let Some(last) = last {
            inherit(&mut report, last);
        }
        pipeline::analyse(&mut report);
        Ok(report)
    }
}

/// A report with no mutants may hold only a measurement of coverage.
fn is_finished(report: &Report) -> bool {
    !report.mutants.is_empty() && !report.is_interrupted()
}

/// Carries over what is still true of the report that `report` replaces.
fn inherit(report: &mut Report, last: Report) {
    let is_unchanged = report.run.selection == last.run.selection && !last.is_interrupted();
    let mut earlier: HashMap<_, _> = (last.mutants.into_iter())
        .map(|mutant| (mutant.id.clone(), mutant))
        .collect();
    for mutant in &mut report.mutants {
        if let Some(old) = earlier.remove(&mutant.id)
            && mutant.verdict.is_undetected()
        {
            mutant.accepted = old.accepted;
            mutant.why = mutant.why.take().or(old.why.filter(|_| is_unchanged));
        }
    }
    if is_unchanged {
        let new = std::mem::replace(&mut report.analyses, last.analyses);
        new.into_iter().for_each(|new| report.set_analysis(new));
        report.second_order = last.second_order;
    }
    // Such a run is repeated by its mutants' ids, and must not pass for a whole one.
    if last.run.changed_lines_only || last.run.shard.is_some() {
        let (new, old) = (&mut report.run, last.run);
        (new.scope, new.selection) = (old.scope, old.selection);
        (new.changed_lines_only, new.shard) = (old.changed_lines_only, old.shard);
    }
}
