//! From what the tests did under a mutant to its verdict.

use std::time::Duration;

use mutants_report::{Mutant, TestName, Verdict, Via};

use crate::cache::{Outcome, Unbuilt};

#[derive(Clone, Debug, Default)]
pub struct Decision {
    pub verdict: Verdict,
    pub via: Option<Via>,
    pub reached_by: Vec<TestName>,
    pub killed_by: Vec<TestName>,
    pub note: Option<String>,
    pub output: Option<String>,
    /// An earlier run spared this one all its tests.
    pub is_reused: bool,
    pub time: Duration,
    /// What a later doubt about a test may void, by the index of each test.
    pub rests_on: Vec<(usize, Outcome)>,
}

impl Decision {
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

    pub fn unbuilt(unbuilt: Unbuilt) -> Self {
        let verdict = unbuilt.verdict();
        match unbuilt {
            Unbuilt::Unviable(error) => Self::unviable(error),
            Unbuilt::Unreached => Self::unrun(verdict, "no use of the macro and no test gets here"),
            Unbuilt::Runaway(limit) => Self {
                via: Some(Via::Rebuild),
                ..Self::unrun(verdict, &format!("the build {limit}"))
            },
        }
    }

    /// A kill decides, and a failure counts before a runaway. Without one, a doubt does.
    pub fn of(via: Via, reached_by: Vec<TestName>, outcomes: &[(TestName, Outcome)]) -> Self {
        let kills = outcomes
            .iter()
            .filter_map(|(test, outcome)| Some((test, outcome.kill()?)));
        let mut kills = Vec::from_iter(kills);
        kills.sort_by_key(|(test, kill)| (kill.limit.is_some(), *test));
        let first = |wanted| {
            outcomes
                .iter()
                .find(|(_, outcome)| *outcome == wanted)
                .map(|(test, _)| test)
        };
        let (verdict, note) = if let Some((test, kill)) = kills.first() {
            let signalled = |signal| format!("{test} was ended by signal {signal}");
            match kill.limit {
                Some(limit) => (Verdict::Timeout, Some(format!("{test} {limit}"))),
                None => (Verdict::Caught, kill.signal.map(signalled)),
            }
        } else if let Some(test) = first(Outcome::Sometimes) {
            let note = format!("{test} catches it only sometimes, and never failed with no mutant");
            (Verdict::Flaky, Some(note))
        } else if let Some(test) = first(Outcome::Flaky) {
            (
                Verdict::Flaky,
                Some(format!(
                    "only {test} failed, and it also fails with no mutant"
                )),
            )
        } else {
            let exited = |test| {
                format!("{test} ends its process with exit(0), which `cargo test` takes for a pass")
            };
            (Verdict::Missed, first(Outcome::Exited).map(exited))
        };
        let output = kills.first().map(|(_, kill)| kill.output.clone());
        Self {
            verdict,
            via: Some(via),
            reached_by,
            killed_by: kills.iter().map(|(test, _)| (*test).clone()).collect(),
            note,
            output: output.filter(|output| !output.is_empty()),
            ..Self::default()
        }
    }

    /// Its switch could not decide it, so this is no verdict yet.
    pub fn awaits_rebuild(&self) -> bool {
        self.verdict == Verdict::Pending
    }

    pub fn enter_in(self, mutant: &mut Mutant) {
        (mutant.verdict, mutant.via) = (self.verdict, self.via);
        (mutant.reached_by, mutant.killed_by) = (self.reached_by, self.killed_by);
        (mutant.note, mutant.output) = (self.note, self.output);
    }
}
