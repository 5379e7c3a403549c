//! Verdicts in the terms of `outcomes.json`.

use std::time::Duration;

use mutants_report::{Verdict, some_of};
use serde::Serialize;

use super::mutant::Listed;
use crate::config::Cargo;
use crate::discover::Entry;
use crate::exit::Exit;

/// What cargo exits with when a build or a test fails.
const CARGO_FAILURE: i32 = 101;
const TESTS_NAMED: usize = 20;

#[derive(Serialize)]
pub struct Outcome<'a> {
    pub scenario: Scenario<'a>,
    pub summary: Summary,
    /// Both are from the output folder, and known once the files are written.
    pub(super) log_path: String,
    pub(super) diff_path: Option<String>,
    pub phase_results: Vec<PhaseResult>,
    /// What the tests or the compiler said.
    #[serde(skip)]
    remarks: String,
}

#[derive(Clone, Copy, Serialize)]
pub enum Scenario<'a> {
    Baseline,
    Mutant(&'a Listed),
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Summary {
    Success,
    CaughtMutant,
    MissedMutant,
    Unviable,
    Failure,
    Timeout,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Phase {
    Build,
    Test,
}

#[derive(Serialize)]
pub struct PhaseResult {
    pub phase: Phase,
    /// In seconds.
    pub duration: f64,
    process_status: Status,
    /// The command that gives this result on the edited source.
    argv: Vec<String>,
}

#[derive(Clone, Copy, Serialize)]
enum Status {
    Success,
    Failure(i32),
    Timeout,
}

/// Of the mutants.
#[derive(Serialize)]
pub struct Totals {
    pub total_mutants: usize,
    pub missed: usize,
    pub caught: usize,
    pub timeout: usize,
    pub unviable: usize,
    /// Only a check with no tests gives these.
    success: usize,
}

/// How a scenario went: the phases that it got to, each with its time.
type Phases<'a> = &'a [(Phase, Duration)];

impl<'a> Outcome<'a> {
    /// With an error, it failed in the last of the phases.
    pub fn of_baseline(cargo: &Cargo, phases: Phases, error: Option<String>) -> Self {
        let summary = (error.as_ref()).map_or(Summary::Success, |_| Summary::Failure);
        let remarks = error.unwrap_or_default();
        Self::new(Scenario::Baseline, summary, cargo, phases, remarks)
    }

    /// None for a mutant that was not judged.
    pub fn of_mutant(cargo: &Cargo, listed: &'a Listed, entry: &Entry) -> Option<Self> {
        let mutant = &entry.mutant;
        let summary = match mutant.verdict {
            Verdict::Caught => Summary::CaughtMutant,
            Verdict::Timeout => Summary::Timeout,
            Verdict::Missed | Verdict::Uncovered | Verdict::Flaky => Summary::MissedMutant,
            Verdict::Unviable => Summary::Unviable,
            Verdict::NotBuilt | Verdict::Skipped | Verdict::Pending => return None,
        };
        let phases: Phases = match summary {
            Summary::Unviable => &[(Phase::Build, entry.time)],
            _ => &[(Phase::Build, Duration::ZERO), (Phase::Test, entry.time)],
        };
        let mut remarks = vec![format!("{}[{}]", mutant.verdict, mutant.id)];
        remarks.extend(mutant.remarks());
        if !mutant.reached_by.is_empty() {
            let tests = some_of(&mutant.reached_by, TESTS_NAMED);
            remarks.push(format!("reached by {tests}"));
        }
        remarks.extend(mutant.output.clone());
        let scenario = Scenario::Mutant(listed);
        Some(Self::new(
            scenario,
            summary,
            cargo,
            phases,
            remarks.join("\n"),
        ))
    }

    fn new(
        scenario: Scenario<'a>,
        summary: Summary,
        cargo: &Cargo,
        phases: Phases,
        remarks: String,
    ) -> Self {
        let result = |&(phase, time): &(Phase, Duration)| PhaseResult {
            phase,
            duration: time.as_secs_f64(),
            process_status: Status::Success,
            argv: command(cargo, scenario, phase),
        };
        let mut phase_results = Vec::from_iter(phases.iter().map(result));
        if let Some(last) = phase_results.last_mut() {
            last.process_status = match summary {
                Summary::Success | Summary::MissedMutant => Status::Success,
                Summary::Timeout => Status::Timeout,
                _ => Status::Failure(CARGO_FAILURE),
            };
        }
        Self {
            scenario,
            summary,
            log_path: String::new(),
            diff_path: None,
            phase_results,
            remarks,
        }
    }

    pub fn log(&self) -> String {
        let head = match self.scenario {
            Scenario::Baseline => "*** baseline".to_owned(),
            Scenario::Mutant(mutant) => {
                format!(
                    "*** {}\n\n*** mutation diff:\n{}",
                    mutant.name,
                    mutant.diff()
                )
            }
        };
        format!("\n{head}\n{}\n", self.remarks)
    }
}

fn command(cargo: &Cargo, scenario: Scenario, phase: Phase) -> Vec<String> {
    let mut words = vec!["cargo".to_owned()];
    words.extend(cargo.subcommand().iter().map(ToString::to_string));
    words.extend((phase == Phase::Build).then(|| "--no-run".to_owned()));
    if let Scenario::Mutant(mutant) = scenario {
        words.push(format!("--package={}", mutant.package));
    }
    [words, cargo.arguments()].concat()
}

impl Totals {
    pub fn of(outcomes: &[Outcome]) -> Self {
        let count = |wanted| outcomes.iter().filter(|it| it.summary == wanted).count();
        let (missed, caught) = (count(Summary::MissedMutant), count(Summary::CaughtMutant));
        let (timeout, unviable) = (count(Summary::Timeout), count(Summary::Unviable));
        Self {
            total_mutants: missed + caught + timeout + unviable,
            missed,
            caught,
            timeout,
            unviable,
            success: 0,
        }
    }

    pub fn exit(&self) -> Exit {
        match self.timeout {
            0 => Exit::passing_if(self.missed == 0),
            _ => Exit::Timeout,
        }
    }
}
