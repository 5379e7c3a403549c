//! One test target of an edited build, run as cargo runs it.

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;

use anyhow::Result;
use mutants_os::{End, Finished, Job, Lane};
use mutants_report::TestName;

use super::Target;
use crate::judge::trial::QUICK;
use crate::judge::{Court, Outcome};
use crate::limits::Cost;
use crate::suite::{self, transcript};
use crate::terminal;
use crate::workshop::Invocation;

/// Tells whether the targets of the woven build pass when each runs as a whole.
pub struct Control(Mutex<(Lane, HashMap<usize, bool>)>);

#[derive(Default)]
pub struct Minutes {
    /// Of the tests that did not simply pass.
    pub outcomes: Vec<(TestName, Outcome)>,
    /// The test that killed in a process of its own, if that ended the sitting.
    pub lone_killer: Option<usize>,
    /// The slots of the functions that ran: in that process, or else in all.
    pub entered: BTreeSet<u32>,
}

pub struct Sitting<'a> {
    pub court: &'a Court<'a>,
    pub control: &'a Control,
    pub lane: &'a mut Lane,
    pub target: &'a Target,
    pub edited: &'a Invocation,
    /// All of the edited build.
    pub invocations: &'a [Invocation],
    pub minutes: Minutes,
}

impl Control {
    pub fn new(lane: Lane) -> Self {
        Self(Mutex::new((lane, HashMap::new())))
    }

    fn is_green(&self, court: &Court, invocation: usize) -> Result<bool> {
        let (lane, known) = &mut *self.0.lock().expect("no holder panics");
        if let Some(&is_green) = known.get(&invocation) {
            return Ok(is_green);
        }
        let is_green = suite::run_isolated(lane, &court.invocations[invocation].whole())?.end
            == End::Exited(0);
        known.insert(invocation, is_green);
        Ok(is_green)
    }
}

impl Sitting<'_> {
    pub fn hold(mut self) -> Result<Minutes> {
        let (args, suite, tests) = (
            &self.court.context.project.args,
            self.court.suite,
            &self.target.tests,
        );
        let has_names = self.edited.is_libtest
            && tests
                .iter()
                .all(|&test| suite.tests[test].libtest_name().is_some());
        if has_names && (args.matrix || args.cargo.is_nextest()) {
            self.one_by_one(tests)?;
            return Ok(self.minutes);
        }
        // A whole target does not stop at its first failure, so its quick tests get a turn before the slow ones.
        let quick: Vec<usize> = tests
            .iter()
            .copied()
            .filter(|&test| suite.baselines[test].is_cheap())
            .collect();
        if !(has_names && quick.len() < tests.len() && self.one_by_one(&quick)?) {
            self.whole(has_names)?;
        }
        Ok(self.minutes)
    }

    fn whole(&mut self, has_names: bool) -> Result<()> {
        let (tests, target) = (&self.court.suite.tests, self.target);
        let is_verbatim = target.tests.iter().any(|&test| tests[test].is_verbatim);
        let job = if is_verbatim {
            self.edited.verbatim(self.invocations)
        } else {
            self.edited.whole()
        };
        let finished = self.run(&job, target.cost)?;
        if finished.end == End::Exited(0) {
            let has_exited = self.edited.is_libtest && !transcript::is_complete(&finished.output);
            self.minutes
                .outcomes
                .extend(has_exited.then(|| (self.edited.target.as_str().into(), Outcome::Exited)));
            return Ok(());
        }
        let names = transcript::culprits(&finished.output);
        let culprits: Vec<usize> = names
            .iter()
            .filter_map(|name| self.test_named(Some(name)))
            .collect();
        if has_names {
            // After a crash or a runaway libtest names nobody. Asking each is cheap unless a clock ran out.
            let asks_all = names.is_empty() && finished.wall < target.cost.wall + QUICK * 10;
            if self.one_by_one(if asks_all { &target.tests } else { &culprits })? {
                return Ok(());
            }
            if !self.control.is_green(self.court, target.invocation)? {
                return self.one_by_one(&target.tests).map(drop);
            }
        }
        let holds = self.repeats(&job, target.cost, &finished)?;
        let blamed: Vec<usize> = self.test_named(None).map_or(culprits, |unit| vec![unit]);
        if blamed.is_empty() {
            let outcome = if holds {
                Outcome::killed(&finished)
            } else {
                Outcome::Doubtful
            };
            self.minutes.outcomes.push((
                names.first().copied().unwrap_or(&self.edited.target).into(),
                outcome,
            ));
        }
        blamed
            .into_iter()
            .for_each(|test| _ = self.blame(test, holds, &finished));
        Ok(())
    }

    /// Tells whether it stopped at a kill.
    fn one_by_one(&mut self, tests: &[usize]) -> Result<bool> {
        let suite = self.court.suite;
        for &test in tests {
            let (job, cost) = (
                self.edited.named(suite.tests[test].libtest_name()),
                suite.baselines[test].cost,
            );
            let finished = self.run(&job, cost)?;
            if finished.end == End::Exited(0) {
                continue;
            }
            let entered = self.lane.board().seen();
            let holds = self.repeats(&job, cost, &finished)?;
            if self.blame(test, holds, &finished) && !self.court.context.project.args.matrix {
                (self.minutes.lone_killer, self.minutes.entered) =
                    (Some(test), entered.into_iter().collect());
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn test_named(&self, name: Option<&str>) -> Option<usize> {
        self.target
            .tests
            .iter()
            .copied()
            .find(|&test| self.court.suite.tests[test].bare_name.as_deref() == name)
    }

    /// Tells whether it is a kill.
    fn blame(&mut self, test: usize, holds: bool, failure: &Finished) -> bool {
        let is_kill = holds && !self.court.experience().flaky.contains(&test);
        let outcome = if is_kill {
            Outcome::killed(failure)
        } else {
            Outcome::Doubtful
        };
        self.minutes.outcomes.push((self.court.name(test), outcome));
        is_kill
    }

    /// A slow failure is taken at its word.
    fn repeats(&mut self, job: &Job, usual: Cost, failure: &Finished) -> Result<bool> {
        let is_quick = failure.wall < QUICK && !matches!(failure.end, End::Exceeded(_));
        Ok(!is_quick
            || suite::run_isolated(self.lane, &self.limited(job, usual))?.end != End::Exited(0))
    }

    fn run(&mut self, job: &Job, usual: Cost) -> Result<Finished> {
        let finished = suite::run_isolated(self.lane, &self.limited(job, usual))?;
        self.minutes.entered.extend(self.lane.board().seen());
        if self.court.is_verbose {
            terminal::print(&finished.output)?;
        }
        Ok(finished)
    }

    fn limited(&self, job: &Job, usual: Cost) -> Job {
        Job {
            limits: self.court.context.project.args.limits.rebuilt(usual),
            ..job.clone()
        }
    }
}
