//! From what the tests did under a mutant to its verdict.

use mutants_os::{End, Finished, Limit};
use mutants_report::{Mutant, TestName, Verdict, Via, abridged};
use serde::{Deserialize, Serialize};

use crate::suite::transcript;

const KEPT_OUTPUT: usize = 1500;

/// What one test did under a mutant.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Outcome {
    Passed,
    /// It called `exit(0)`.
    Exited,
    /// It failed, but not reliably or not only under the mutant.
    Doubtful,
    Killed(Box<Kill>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Kill {
    limit: Option<Limit>,
    signal: Option<i32>,
    output: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ruling {
    pub verdict: Verdict,
    pub via: Option<Via>,
    pub reached_by: Vec<TestName>,
    pub killed_by: Vec<TestName>,
    pub note: Option<String>,
    pub output: Option<String>,
}

impl Outcome {
    pub fn killed(finished: &Finished) -> Self {
        let (limit, signal) = match finished.end {
            End::Exceeded(limit) => (Some(limit), None),
            End::Signalled(signal) => (None, Some(signal)),
            _ => (None, None),
        };
        let output = if limit.is_some() {
            ""
        } else {
            transcript::gist(&finished.output)
        };
        Self::Killed(Box::new(Kill {
            limit,
            signal,
            output: abridged(output, KEPT_OUTPUT),
        }))
    }

    pub fn edit_output(&mut self, edit: impl Fn(&str) -> String) {
        if let Self::Killed(kill) = self {
            kill.output = edit(&kill.output);
        }
    }

    pub fn kill(&self) -> Option<&Kill> {
        match self {
            Self::Killed(kill) => Some(kill),
            _ => None,
        }
    }
}

impl Ruling {
    pub fn unrun(verdict: Verdict, note: &str) -> Self {
        Self {
            verdict,
            note: Some(note.to_owned()),
            ..Self::default()
        }
    }

    pub fn unviable(error: String) -> Self {
        Self {
            output: Some(error),
            ..Self::unrun(Verdict::Unviable, "the edit does not compile")
        }
    }

    pub fn of(via: Via, reached_by: Vec<TestName>, outcomes: &[(TestName, Outcome)]) -> Self {
        let mut kills: Vec<_> = outcomes
            .iter()
            .filter_map(|(test, outcome)| Some((test, outcome.kill()?)))
            .collect();
        kills.sort_by_key(|(test, kill)| (kill.limit.is_some(), *test));
        let first = |is_wanted: fn(&Outcome) -> bool| {
            outcomes
                .iter()
                .find(|(_, outcome)| is_wanted(outcome))
                .map(|(test, _)| test)
        };
        let (verdict, note) = if let Some((test, kill)) = kills.first() {
            match kill.limit {
                Some(limit) => (Verdict::Timeout, Some(format!("{test} {limit}"))),
                None => (
                    Verdict::Caught,
                    kill.signal
                        .map(|signal| format!("{test} was ended by signal {signal}")),
                ),
            }
        } else if let Some(test) = first(|outcome| matches!(outcome, Outcome::Doubtful)) {
            (
                Verdict::Flaky,
                Some(format!(
                    "only {test} failed, and it does not fail reliably or also fails with no mutant"
                )),
            )
        } else {
            let exited = first(|outcome| matches!(outcome, Outcome::Exited));
            (
                Verdict::Missed,
                exited.map(|test| {
                    format!(
                        "{test} ends its process with exit(0), which `cargo test` takes for a pass"
                    )
                }),
            )
        };
        let output = kills
            .first()
            .map(|(_, kill)| kill.output.clone())
            .filter(|output| !output.is_empty());
        let killed_by = kills.iter().map(|(test, _)| (*test).clone()).collect();
        Self {
            verdict,
            via: Some(via),
            reached_by,
            killed_by,
            note,
            output,
        }
    }

    pub fn enter_in(self, mutant: &mut Mutant) {
        let Self {
            verdict,
            via,
            reached_by,
            killed_by,
            note,
            output,
        } = self;
        (mutant.verdict, mutant.via, mutant.note, mutant.output) = (verdict, via, note, output);
        (mutant.reached_by, mutant.killed_by) = (reached_by, killed_by);
    }
}
