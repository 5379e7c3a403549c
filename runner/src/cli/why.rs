//! `cargo mutate why`.

use anyhow::Result;
use mutants_report::Mutant;
use serde_json::{Value, json};

use super::last_run::LastRun;
use crate::analyses::last_run;
use crate::analyses::why::{self, summary};
use crate::exit::Exit;
use crate::report::{analysis, details, find, survivors};
use crate::terminal;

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
    #[command(flatten)]
    last: LastRun,
}

pub fn run(args: &Args) -> Result<Exit> {
    let folder = args.last.output.folder()?;
    let last = folder.latest()?;
    let id = args.id.as_ref().map(|id| find(&last.mutants, id));
    let id = id.transpose()?.map(|mutant| mutant.id.clone());
    let (context, mut report) = args.last.current(Some(last), false)?;
    folder.save(&report)?;
    id.iter()
        .try_for_each(|id| last_run::survivor(&report, id))?;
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
    folder.save(&report)?;
    let mut asked = report.mutants.iter().filter(|mutant| is_asked(mutant));
    if args.last.json {
        let scores = id.is_none().then(|| summary::Scores::of(&report));
        let survivors: Vec<Value> = asked.map(entry).collect();
        terminal::json(&json!({ "scores": scores, "survivors": survivors }))?;
    } else if id.is_some() {
        asked.try_for_each(|mutant| details(&report, mutant).print())?;
    } else {
        survivors(&report).print()?;
        analysis(&summary::overview(&report))?;
    }
    Ok(Exit::Success)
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
