//! `cargo mutate settle`.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use mutants_report::{Mutant, MutantId, RECORDS_THE_PRESENT, Report, Settlement};
use serde_json::json;

use super::last_run::LastRun;
use crate::analyses::last_run;
use crate::analyses::settle::{self, Effort, summary};
use crate::exit::{Exit, Failure};
use crate::report::{details, find, write_file};
use crate::terminal;

/// Write a test that catches each survivor of the last run, or prove that none can
#[derive(clap::Args)]
#[command(after_help = "\
If the code or its tests have changed since the last run, that run is repeated first.
Your functions are called with invented input, except those that are unsafe or may reach files,
processes or the network.

Examples:
  cargo mutate settle --patch tests.diff    Every survivor; then `git apply tests.diff`
  cargo mutate settle 3f9c --budget 60      One survivor, for longer
  cargo mutate accept --equivalent          Afterwards, accept those that were proved")]
pub struct Args {
    /// Survivors, each named by its id or the start of it [default: all survivors]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Seconds to search for inputs; builds come on top. With 0, only proofs are looked for
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = budget)]
    budget: Duration,
    /// Where the search's random choices start
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Write the tests to this file, as a diff for `git apply` in the workspace root
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    patch: Option<PathBuf>,
    #[command(flatten)]
    last: LastRun,
}

fn budget(text: &str) -> Result<Duration, &'static str> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds| (0.0..1e9).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or("give a number of seconds, 0 or more")
}

#[derive(serde::Serialize)]
struct Entry<'a> {
    id: &'a MutantId,
    name: &'a str,
    #[serde(flatten)]
    settled: &'a Option<Settlement>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let folder = args.last.output.folder()?;
    let last = folder.load()?;
    let ids = args
        .ids
        .iter()
        .map(|id| Ok(find(&last.mutants, id)?.id.clone()));
    let ids: BTreeSet<MutantId> = ids.collect::<Result<_>>()?;
    if let Some(path) = args.patch.as_ref().filter(|path| !is_for_a_diff(path)) {
        bail!(Failure::Usage(format!(
            "--patch would put a diff in the place of {}; name a file such as tests.diff",
            path.display()
        )));
    }
    let (context, mut report) = args.last.current(Some(last), false)?;
    folder.save(&report)?;
    let asked = asked(&report, &ids)?;
    let effort = Effort {
        budget: args.budget,
        seed: args.seed,
    };
    let patch = settle::settle(context, &mut report, &asked, effort)?;
    report.set_analysis(summary::analysis(&report));
    folder.save(&report)?;
    if let Some(path) = &args.patch {
        write_file(path, &patch)?;
    }
    let asked: Vec<&Mutant> = asked.iter().map(|&index| &report.mutants[index]).collect();
    if args.last.json {
        let entries = asked.iter().map(
            |Mutant {
                 id, name, settled, ..
             }| Entry { id, name, settled },
        );
        terminal::json(&json!({ "survivors": Vec::from_iter(entries) }))?;
        return Ok(Exit::Success);
    }
    match ids.is_empty() {
        true => summary::outcomes(&asked).print()?,
        false => asked
            .iter()
            .try_for_each(|mutant| details(&report, mutant).plain("\n").print())?,
    }
    summary::totals(&asked).print()?;
    next_steps(args, &asked, &patch);
    Ok(Exit::Success)
}

/// A slip must not cost the user a file.
fn is_for_a_diff(path: &Path) -> bool {
    let is_diff = |text: Vec<u8>| text.is_empty() || text.starts_with(b"--- ");
    !path.is_dir()
        && path.extension() != Some("rs".as_ref())
        && (!path.is_file() || fs::read(path).is_ok_and(is_diff))
}

/// The positions of the survivors with these ids, or of all.
fn asked(report: &Report, ids: &BTreeSet<MutantId>) -> Result<Vec<usize>> {
    ids.iter()
        .try_for_each(|id| last_run::survivor(report, id))?;
    let is_asked = |mutant: &Mutant| {
        mutant.verdict.is_undetected() && (ids.is_empty() || ids.contains(&mutant.id))
    };
    Ok((0..report.mutants.len())
        .filter(|&index| is_asked(&report.mutants[index]))
        .collect())
}

fn next_steps(args: &Args, asked: &[&Mutant], patch: &str) {
    match (&args.patch, patch.is_empty()) {
        (Some(path), true) => terminal::note(&format!(
            "no test was found, so {} is empty",
            path.display()
        )),
        (Some(path), false) => terminal::status(
            "Next",
            &format!(
                "`git apply {}` in the workspace root adds the tests",
                path.display()
            ),
        ),
        (None, false) => terminal::status(
            "Next",
            "`--patch FILE` writes the tests as a diff for `git apply`",
        ),
        (None, true) => {}
    }
    if !patch.is_empty() {
        terminal::status("", &format!("Read each test. {RECORDS_THE_PRESENT}"));
    }
    if asked.iter().any(|mutant| {
        !mutant.accepted && matches!(mutant.settled, Some(Settlement::Equivalent { .. }))
    }) {
        terminal::status(
            if patch.is_empty() { "Next" } else { "" },
            "`cargo mutate accept --equivalent` accepts the proved ones",
        );
    }
}
