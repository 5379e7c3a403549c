//! The end of a run: its report is saved and shown, and decides the exit code.

mod accepted;
mod folder;

use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};
use mutants_report::{Mutant, Report, Tally, Verdict, count, formats, one_line};

use crate::exit::{Exit, Failure};
use crate::terminal;

pub use accepted::AcceptedFile;
pub use folder::{OutputDir, load, report_file, write_file};

const CANDIDATES_NAMED: usize = 10;

#[derive(clap::Args, Clone, Debug, Default)]
pub struct Gate {
    /// Print only JSON on stdout
    #[arg(long, help_heading = "Output")]
    pub json: bool,
    /// Pass if at least this percentage of mutants is detected
    #[arg(long, value_name = "N", value_parser = percentage, help_heading = "Output")]
    pub min_score: Option<f64>,
    #[command(flatten)]
    pub accepted: AcceptedFile,
}

impl Gate {
    /// Finds a bad accepted file before a run rather than after it.
    pub fn check(&self, root: &Path) -> Result<()> {
        self.accepted.read(root).map(drop)
    }
}

pub fn percentage(text: &str) -> Result<f64, String> {
    let number = text.trim_end_matches('%').parse().ok();
    let number = number.filter(|number| (0.0..=100.0).contains(number));
    number.ok_or("give a percentage from 0 to 100, such as 80 or 92.5".into())
}

pub fn conclude(report: &Report, root: &Path, output: &OutputDir, gate: &Gate) -> Result<Exit> {
    let mut report = report.clone();
    let accepted = gate.accepted.read(root);
    let listed = accepted.as_ref().ok().and_then(Option::as_ref);
    let outgrown = listed.unwrap_or(&Default::default()).mark(&mut report);
    // A bad accepted file must not cost the run's verdicts.
    output.save(&report)?;
    let has_accepted_file = accepted?.is_some();
    show(&report, gate)?;
    if outgrown > 0 {
        let mutants = count(outgrown, "accepted mutant");
        terminal::warn(&format!(
            "the tests now detect {mutants}; run `cargo mutate accept` to keep it so"
        ));
    }
    Ok(judge(&report, gate.min_score, has_accepted_file))
}

fn show(report: &Report, gate: &Gate) -> Result<()> {
    let annotations = terminal::in_github_actions().then(|| formats::github(report));
    let annotations = annotations.unwrap_or_default();
    if gate.json {
        terminal::json(report)?;
        // The Actions runner reads both streams.
        std::io::stderr().write_all(annotations.as_bytes())?;
        terminal::summary(report).eprint();
        return Ok(());
    }
    terminal::survivors(report).print()?;
    terminal::print_exact(&annotations)?;
    terminal::summary(report).print()
}

/// A minimum score tolerates survivors, unless an accepted file says exactly which.
fn judge(report: &Report, min_score: Option<f64>, has_accepted_file: bool) -> Exit {
    let tally = Tally::of(&report.mutants);
    if let pending @ 1.. = tally.count(Verdict::Pending) {
        terminal::warn(&format!(
            "the run was interrupted with {} pending",
            count(pending, "mutant")
        ));
    }
    if report.is_interrupted() {
        return Exit::Interrupted;
    }
    if let (Some(minimum), Some(score)) = (min_score, tally.score())
        && score < minimum
    {
        let score = tally.percentage().unwrap_or_default();
        terminal::error(&format!(
            "the score of {score} is below the minimum of {minimum}%"
        ));
        return Exit::Undetected;
    }
    let survivor = report
        .mutants
        .iter()
        .find(|mutant| mutant.is_new_survivor());
    match survivor.filter(|_| min_score.is_none() || has_accepted_file) {
        Some(Mutant { id, .. }) => {
            let text = format!("`cargo mutate show {id}`, or a function's name, for details");
            terminal::status("Next", &text);
            terminal::status(
                "",
                "`cargo mutate report --open` for all of it in a browser",
            );
            Exit::Undetected
        }
        None => Exit::Success,
    }
}

/// The one mutant whose id starts with `prefix`.
pub fn find<'a>(report: &'a Report, prefix: &str) -> Result<&'a Mutant> {
    let lowercase = prefix.to_ascii_lowercase();
    let mutants = report.mutants.iter();
    let found: Vec<&Mutant> = mutants
        .filter(|mutant| mutant.id.0.starts_with(&lowercase))
        .collect();
    bail!(Failure::Usage(match found[..] {
        [mutant] => return Ok(mutant),
        [] => format!(
            "the last run has no mutant whose id starts with `{prefix}`; ids stand in brackets in its output, and in report.json"
        ),
        _ => {
            let shown = found.iter().take(CANDIDATES_NAMED);
            let lines: String = shown
                .map(|mutant| format!("\n  {} {}", mutant.id, one_line(&mutant.name)))
                .collect();
            format!(
                "{} ids start with `{prefix}`; give more of one:{lines}",
                found.len()
            )
        }
    }))
}
