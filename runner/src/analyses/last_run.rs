//! The last run's report, recorded again if it is not of the sources as they are now.

use std::collections::HashMap;

use anyhow::{Result, bail};
use mutants_report::{Mutant, MutantId, Report};

use super::derived::add_derived;
use crate::build::Context;
use crate::discover::Project;
use crate::exit::Failure;
use crate::report::find;
use crate::timings::Stopwatch;
use crate::{pipeline, terminal};

/// A report with every verdict, and with every killer if the project's config asks for the matrix.
pub fn current(project: Project, last: Option<Report>) -> Result<(Context, Report)> {
    let needs_matrix = project.config.matrix;
    let (context, mut catalog) = pipeline::prepare(project)?;
    let is_current = |last: &Report| {
        last.run.selection == catalog.run.selection
            && (last.run.matrix || !needs_matrix)
            && is_finished(last)
    };
    let last = match last {
        Some(last) if is_current(&last) => return Ok((context, last)),
        other => other,
    };
    terminal::status(
        "Recording",
        if needs_matrix {
            "the kill matrix"
        } else {
            "a run"
        },
    );
    let mut stopwatch = Stopwatch::start();
    let session = pipeline::run(&context, &mut catalog, &mut stopwatch)?;
    let mut report = pipeline::report(&context, catalog, session, &stopwatch);
    if mutants_os::interrupted() {
        bail!(Failure::Interrupted);
    }
    if let Some(last) = last {
        inherit(&mut report, last);
    }
    add_derived(&mut report);
    Ok((context, report))
}

/// Refuses the id of a mutant that the tests detect, or that was not judged.
pub fn survivor(report: &Report, id: &MutantId) -> Result<()> {
    let Mutant { verdict, .. } = find(&report.mutants, &id.0)?;
    if !verdict.is_undetected() {
        bail!(Failure::Usage(format!(
            "{id} is no survivor: its verdict is {verdict}; `cargo mutate show {id}` has the details"
        )));
    }
    Ok(())
}

/// A report with no mutants may hold only a measurement of coverage.
pub fn is_finished(report: &Report) -> bool {
    !(report.mutants.is_empty() || report.is_interrupted() || report.is_superseded)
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
            (mutant.accepted, mutant.excused) = (old.accepted, old.excused);
            mutant.settled = old.settled.filter(|_| is_unchanged);
            mutant.why = mutant.why.take().or(old.why.filter(|_| is_unchanged));
        }
    }
    if is_unchanged {
        let new = std::mem::replace(&mut report.analyses, last.analyses);
        new.into_iter().for_each(|new| report.set_analysis(new));
        report.second_order = last.second_order;
    }
    // A run on part of the mutants is repeated by their ids, and must not pass for a whole one.
    let (new, old) = (&mut report.run, last.run);
    new.filtered = old.filtered;
    if old.changed_lines_only || old.shard.is_some() {
        (new.scope, new.changed_lines_only, new.shard) =
            (old.scope, old.changed_lines_only, old.shard);
        report.unjudged = last.unjudged;
    }
}
