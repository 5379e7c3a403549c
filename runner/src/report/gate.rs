//! Saves and shows a report, and decides the exit code.

use std::io::Write;

use anyhow::Result;
use mutants_report::{Mutant, Report, Tally, Verdict, count, formats};

use super::accepted::AcceptedFile;
use super::folder::Folder;
use super::{summary::summary, survivors::survivors};
use crate::exit::Exit;
use crate::terminal;

/// What a run must show to pass.
pub struct Gate {
    pub min_score: Option<f64>,
    pub accepted: AcceptedFile,
    /// Print only JSON on stdout.
    pub json: bool,
}

impl Gate {
    pub fn conclude(&self, report: &mut Report, folder: &Folder) -> Result<Exit> {
        let accepted = self.accepted.read();
        let listed = accepted.as_ref().ok().and_then(Option::as_ref);
        let outgrown = listed.unwrap_or(&Default::default()).mark(report);
        // A bad accepted file must not cost the run's verdicts.
        folder.save(report)?;
        let has_accepted_file = accepted?.is_some();
        show(report, self)?;
        if outgrown > 0 {
            let mutants = count(outgrown, "accepted mutant");
            terminal::warn(&format!(
                "the tests now detect {mutants}; run `cargo mutate accept` to keep it so"
            ));
        }
        Ok(judge(report, self.min_score, has_accepted_file))
    }
}

fn show(report: &Report, gate: &Gate) -> Result<()> {
    let annotations = terminal::in_github_actions().then(|| formats::github(report));
    let annotations = annotations.unwrap_or_default();
    if gate.json {
        terminal::json(report)?;
        // The Actions runner reads both streams.
        std::io::stderr().write_all(annotations.as_bytes())?;
        summary(report).eprint();
        return Ok(());
    }
    survivors(report).print()?;
    terminal::print_exact(&annotations)?;
    summary(report).print()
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
