//! The verdicts of mutants that cannot be switched: each is built, and its tests run as cargo runs them.

use std::collections::HashMap;
use std::sync::Mutex;

use anyhow::Result;
use mutants_os::{End, Finished, Job, Lane};
use mutants_report::{TestName, Verdict, Via};

use super::trial::QUICK;
use super::{Court, Outcome, Ruling};
use crate::discover::Entry;
use crate::limits::Cost;
use crate::suite::{self, transcript};
use crate::terminal;
use crate::workshop::{Built, Invocation, Plain};

pub struct Rebuilder<'a> {
    court: &'a Court<'a>,
    /// A lane for the woven build, and whether each of its invocations passes as a whole.
    control: Mutex<(Lane, HashMap<usize, bool>)>,
}

/// A target of the edited build, with the tests that it had unedited.
struct Target<'a> {
    invocation: &'a Invocation,
    unedited: usize,
    tests: Vec<usize>,
    cost: Cost,
}

type Outcomes = Vec<(TestName, Outcome)>;

impl<'a> Rebuilder<'a> {
    pub fn new(court: &'a Court<'a>, lane: Lane) -> Self {
        Self {
            court,
            control: Mutex::new((lane, HashMap::new())),
        }
    }

    pub fn decide<'c>(
        &self,
        plain: &mut Plain<'c>,
        entry: &Entry,
        last_killer: Option<&TestName>,
    ) -> Result<Ruling> {
        let build = match plain.build(
            &plain.workshop.context.sources[entry.at.file],
            &entry.mutant,
        )? {
            Built::Tests(build) => build,
            Built::Unviable(error) => return Ok(Ruling::unviable(error)),
            Built::Runaway(limit) => {
                return Ok(Ruling {
                    via: Some(Via::Rebuild),
                    ..Ruling::unrun(Verdict::Timeout, &format!("the build {limit}"))
                });
            }
        };
        let court = self.court;
        let mut targets: Vec<_> = build
            .invocations
            .iter()
            .filter_map(|invocation| self.target(invocation))
            .collect();
        targets.sort_by_key(|target| {
            (
                !target
                    .tests
                    .iter()
                    .any(|&test| Some(&court.name(test)) == last_killer),
                target.invocation.is_rustdoc(),
                target.cost.wall,
            )
        });
        let mut outcomes = Outcomes::new();
        for target in &targets {
            if !self.is_settled(&outcomes) {
                self.try_target(&mut plain.lane, target, &mut outcomes)?;
            }
        }
        outcomes
            .iter_mut()
            .for_each(|(_, outcome)| outcome.edit_output(|text| plain.workshop.unshadowed(text)));
        let tests: Vec<_> = (0..court.suite.tests.len())
            .filter(court.eligible(entry.at))
            .map(|test| court.name(test))
            .collect();
        let ruling = Ruling::of(Via::Rebuild, tests, &outcomes);
        let is_untested = ruling.verdict == Verdict::Missed && ruling.reached_by.is_empty();
        Ok(if is_untested {
            Ruling {
                verdict: Verdict::Uncovered,
                ..ruling
            }
        } else {
            ruling
        })
    }

    fn is_settled(&self, outcomes: &Outcomes) -> bool {
        !self.court.context.project.args.matrix
            && outcomes.iter().any(|(_, outcome)| outcome.kill().is_some())
    }

    fn target<'b>(&self, invocation: &'b Invocation) -> Option<Target<'b>> {
        let suite = self.court.suite;
        let unedited = self
            .court
            .invocations
            .iter()
            .position(|other| other.is_same_target(invocation))?;
        let tests: Vec<usize> = (0..suite.tests.len())
            .filter(|&test| suite.tests[test].invocation == unedited)
            .collect();
        let start = if invocation.is_rustdoc() {
            suite.doctest_build
        } else {
            Cost::default()
        };
        let cost = tests
            .iter()
            .map(|&test| suite.baselines[test].cost)
            .fold(start, Cost::and);
        Some(Target {
            invocation,
            unedited,
            tests,
            cost,
        })
    }

    fn try_target(&self, lane: &mut Lane, target: &Target, outcomes: &mut Outcomes) -> Result<()> {
        let (args, suite) = (&self.court.context.project.args, self.court.suite);
        let has_names = target
            .tests
            .iter()
            .all(|&test| suite.tests[test].libtest_name().is_some())
            && target.invocation.is_libtest;
        if has_names && (args.matrix || args.cargo.is_nextest()) {
            return self.one_by_one(lane, target, &target.tests, outcomes);
        }
        // A whole target does not stop at its first failure, so its quick tests get a turn before the slow ones.
        let quick: Vec<usize> = target
            .tests
            .iter()
            .copied()
            .filter(|&test| suite.baselines[test].is_cheap())
            .collect();
        if has_names && quick.len() < target.tests.len() {
            self.one_by_one(lane, target, &quick, outcomes)?;
        }
        if self.is_settled(outcomes) {
            return Ok(());
        }
        let finished = self.run(lane, target.invocation.whole(), target.cost)?;
        if finished.end == End::Exited(0) {
            let has_exited =
                target.invocation.is_libtest && !transcript::is_complete(&finished.output);
            outcomes.extend(
                has_exited.then(|| (target.invocation.target.as_str().into(), Outcome::Exited)),
            );
        } else if has_names && !self.is_green_unedited(target.unedited)? {
            self.one_by_one(lane, target, &target.tests, outcomes)?;
        } else {
            // After a crash or a runaway libtest names nobody. Asking again is cheap unless a clock ran out.
            let (before, is_anonymous) = (
                outcomes.len(),
                transcript::culprits(&finished.output).is_empty(),
            );
            if has_names && is_anonymous && finished.wall < target.cost.wall + QUICK * 10 {
                self.one_by_one(lane, target, &target.tests, outcomes)?;
            }
            if outcomes.len() == before {
                outcomes.extend(self.culprits(target, &finished));
            }
        }
        Ok(())
    }

    fn one_by_one(
        &self,
        lane: &mut Lane,
        target: &Target,
        tests: &[usize],
        outcomes: &mut Outcomes,
    ) -> Result<()> {
        let suite = self.court.suite;
        for &test in tests {
            if self.is_settled(outcomes) {
                break;
            }
            let finished = self.run(
                lane,
                target.invocation.named(suite.tests[test].libtest_name()),
                suite.baselines[test].cost,
            )?;
            outcomes
                .extend((finished.end != End::Exited(0)).then(|| self.failure(test, &finished)));
        }
        Ok(())
    }

    fn culprits(&self, target: &Target, finished: &Finished) -> Outcomes {
        let tests = &self.court.suite.tests;
        let blame = |name: Option<&str>| match target
            .tests
            .iter()
            .find(|&&test| tests[test].bare_name.as_deref() == name)
        {
            Some(&test) => self.failure(test, finished),
            None => (
                name.unwrap_or(&target.invocation.target).into(),
                Outcome::killed(finished),
            ),
        };
        let is_unit = target
            .tests
            .iter()
            .any(|&test| tests[test].bare_name.is_none());
        let names = transcript::culprits(&finished.output);
        if is_unit || names.is_empty() {
            vec![blame(None)]
        } else {
            names.into_iter().map(Some).map(blame).collect()
        }
    }

    fn failure(&self, test: usize, finished: &Finished) -> (TestName, Outcome) {
        let is_flaky = self.court.experience().flaky.contains(&test);
        (
            self.court.name(test),
            if is_flaky {
                Outcome::Doubtful
            } else {
                Outcome::killed(finished)
            },
        )
    }

    fn is_green_unedited(&self, invocation: usize) -> Result<bool> {
        let (lane, known) = &mut *self.control.lock().expect("no holder panics");
        if let Some(&is_green) = known.get(&invocation) {
            return Ok(is_green);
        }
        let is_green =
            suite::run(lane, &self.court.invocations[invocation].whole())?.end == End::Exited(0);
        known.insert(invocation, is_green);
        Ok(is_green)
    }

    fn run(&self, lane: &mut Lane, job: Job, usual: Cost) -> Result<Finished> {
        let limits = self.court.context.project.args.limits.rebuilt(usual);
        let job = Job { limits, ..job };
        let mut finished = suite::run(lane, &job)?;
        // A quick failure must repeat.
        if matches!(finished.end, End::Exited(1..) | End::Signalled(_)) && finished.wall < QUICK {
            finished = suite::run(lane, &job)?;
        }
        if self.court.is_verbose {
            terminal::print(&finished.output)?;
        }
        Ok(finished)
    }
}
