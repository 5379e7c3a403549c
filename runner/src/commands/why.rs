//! `cargo mutate why`.

use anyhow::{Result, bail};
use mutants_report::{Mutant, Report, Verdict};
use serde_json::{Value, json};

use crate::discover::Catalog;
use crate::exit::{Exit, Failure};
use crate::limits::LimitArgs;
use crate::outcome::{self, OutputDir};
use crate::timings::Stopwatch;
use crate::why::{self, summary};
use crate::workshop::Context;
use crate::{pipeline, terminal};

/// Say why each mutant of the last run survived, and what test to write
#[derive(clap::Args)]
#[command(after_help = "\
If the code or its tests have changed since the last run, that run is repeated first.

Examples:
  cargo mutate why         Every survivor, and the weak score
  cargo mutate why 3f9c    One survivor")]
pub struct Args {
    /// A survivor's id, or the start of it [default: all survivors]
    id: Option<String>,
    /// Print the reasons as JSON
    #[arg(long, help_heading = "Output")]
    json: bool,
    #[command(flatten)]
    limits: LimitArgs,
    #[command(flatten)]
    output: OutputDir,
}

pub fn run(args: Args) -> Result<Exit> {
    let last = args.output.load()?;
    let id = args.id.as_ref().map(|id| outcome::find(&last, id));
    let id = id.transpose()?.map(|mutant| mutant.id.clone());
    let mut flags = pipeline::repeat(&last, &args.output)?;
    flags.limits = args.limits.or(flags.limits);
    let (context, catalog) = pipeline::prepare(&flags)?;
    let mut report = up_to_date(last, &context, catalog)?;
    args.output.save(&report)?;
    if let Some(id) = &id {
        let Mutant { verdict, .. } = outcome::find(&report, &id.0)?;
        if !verdict.is_undetected() {
            bail!(Failure::Usage(format!(
                "{id} is no survivor: its verdict is {verdict}; `cargo mutate show {id}` has the details"
            )));
        }
    }
    let is_asked = |mutant: &Mutant| {
        mutant.verdict.is_undetected() && id.as_ref().is_none_or(|id| mutant.id == *id)
    };
    let open = report.mutants.iter().enumerate();
    let open = open.filter(|(_, mutant)| is_asked(mutant) && mutant.why.is_none());
    let open: Vec<usize> = open.map(|(index, _)| index).collect();
    why::explain(&context, &mut report, &open)?;
    if id.is_none() {
        report.set_analysis(summary::analysis(&report));
    }
    args.output.save(&report)?;
    let mut asked = report.mutants.iter().filter(|mutant| is_asked(mutant));
    if args.json {
        let scores = id.is_none().then(|| summary::Scores::of(&report));
        let survivors: Vec<Value> = asked.map(entry).collect();
        terminal::json(&json!({ "scores": scores, "survivors": survivors }))?;
    } else if id.is_some() {
        asked.try_for_each(|mutant| terminal::details(&report, mutant).print())?;
    } else {
        terminal::survivors(&report).print()?;
        terminal::analysis(&summary::overview(&report))?;
    }
    Ok(Exit::Success)
}

/// The last run, repeated if it was cut short or the sources are no longer the same.
fn up_to_date(last: Report, context: &Context, catalog: Catalog) -> Result<Report> {
    let is_finished =
        |report: &Report| (report.mutants.iter()).all(|mutant| mutant.verdict != Verdict::Pending);
    if catalog.run.selection == last.run.selection && is_finished(&last) {
        return Ok(last);
    }
    let mut report = pipeline::measure(context, catalog, &mut Stopwatch::start())?;
    if !is_finished(&report) {
        bail!(Failure::Interrupted);
    }
    report.run.changed_lines_only = last.run.changed_lines_only;
    (report.run.shard, report.run.scope) = (last.run.shard, last.run.scope);
    let accepted = last.mutants.iter().filter(|mutant| mutant.accepted);
    let accepted: Vec<_> = accepted.map(|mutant| &mutant.id).collect();
    for mutant in &mut report.mutants {
        mutant.accepted = mutant.verdict.is_undetected() && accepted.contains(&&mutant.id);
    }
    Ok(report)
}

fn entry(mutant: &Mutant) -> Value {
    let why = mutant.why.clone().unwrap_or_default();
    json!({
        "id": mutant.id,
        "name": mutant.name,
        "operator": mutant.operator,
        "reason": why.reason,
        "advice": why.advice,
        "samples": why.samples,
        "infected_by": mutant.infected_by,
    })
}
