//! Saves and shows a report, and decides the exit code.

use std::io::Write;

use anyhow::Result;
use mutants_report::{
    Accepted, Language, Mutant, MutantId, Report, Tally, Verdict, count, formats,
};

use super::accepted::AcceptedFile;
use super::folder::Folder;
use super::{summary::summary, survivors::survivors};
use crate::exit::Exit;
use crate::terminal;

/// What a run must show to pass.
pub struct Gate {
    pub min_score: Option<f64>,
    /// Changed code with no verdict fails the run.
    pub is_strict: bool,
    pub accepted: AcceptedFile,
    /// Print only JSON on stdout.
    pub json: bool,
}

impl Gate {
    pub fn conclude(&self, report: &mut Report, folder: &Folder) -> Result<Exit> {
        let accepted = self.accepted.read();
        let listed = accepted.as_ref().ok().and_then(Option::as_ref);
        let outgrown = listed.unwrap_or(&Accepted::default()).mark(report);
        // A bad accepted file must not cost the run's verdicts.
        folder.save(report)?;
        let accepted = accepted?;
        show(report, self)?;
        if outgrown > 0 {
            let mutants = count(outgrown, "accepted mutant");
            terminal::warn(&format!(
                "the tests now detect {mutants}; run `cargo mutate accept` to keep it so"
            ));
        }
        if let excused @ 1.. = report
            .mutants
            .iter()
            .filter(|mutant| mutant.excused)
            .count()
        {
            terminal::note(&format!(
                "the accepted file is older than the mutants inside macros and the bodies of more types, so it takes \
                 a `cargo mutate accept` for their survivors to fail a run; there are {excused}"
            ));
        }
        let exit = judge(report, self.min_score, accepted.as_ref());
        if exit != Exit::Interrupted && self.is_strict && !report.unjudged.is_empty() {
            terminal::error("some changed code got no verdict, which --strict does not allow");
            return Ok(Exit::Undetected);
        }
        Ok(exit)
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

fn judge(report: &Report, min_score: Option<f64>, accepted: Option<&Accepted>) -> Exit {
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
    let counted =
        |mutant: &&Mutant| !(mutant.extended && accepted.is_some_and(|file| !file.is_extended()));
    let shortfall = |mutants: Vec<&Mutant>| Shortfall::of(&mutants, min_score, accepted.is_some());
    match shortfall(report.mutants.iter().filter(counted).collect()) {
        Some(Shortfall::Score(text)) => terminal::error(&text),
        Some(Shortfall::Survivor(id)) => {
            let text = format!("`cargo mutate show {id}`, or a function's name, for details");
            terminal::status("Next", &text);
            if report.run.language == Language::Rust {
                terminal::status(
                    "",
                    "`cargo mutate settle` to have the missing tests written",
                );
            }
            terminal::status(
                "",
                "`cargo mutate report --open` for all of it in a browser",
            );
        }
        None => return Exit::Success,
    }
    if shortfall(
        report
            .mutants
            .iter()
            .filter(|mutant| !mutant.extended)
            .collect(),
    )
    .is_none()
    {
        terminal::note(
            "the run fails only because of the extended set: mutants inside macros, and bodies of more types; \
             `mutant_set = \"basic\"` in .cargo/mutate.toml, or `--mutant-set basic`, leaves them out",
        );
    }
    Exit::Undetected
}

enum Shortfall {
    Score(String),
    Survivor(MutantId),
}

impl Shortfall {
    /// A minimum score tolerates survivors, unless an accepted file says exactly which.
    fn of(mutants: &[&Mutant], min_score: Option<f64>, has_accepted_file: bool) -> Option<Self> {
        let tally = Tally::of(mutants.iter().copied());
        if let Some(minimum) =
            min_score.filter(|&minimum| tally.score().is_some_and(|score| score < minimum))
        {
            let score = tally.percentage().unwrap_or_default();
            return Some(Self::Score(format!(
                "the score of {score} is below the minimum of {minimum}%"
            )));
        }
        let survivor = mutants.iter().find(|mutant| mutant.is_new_survivor())?;
        (min_score.is_none() || has_accepted_file).then(|| Self::Survivor(survivor.id.clone()))
    }
}
