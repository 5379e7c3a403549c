//! One test target of a rebuilt mutant, run as cargo runs it.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use mutants_os::{Job, Lane};
use mutants_report::TestName;

use super::lanes::{Launcher, is_success};
use super::policy::{Attempt, Purpose, Run};
use super::scheduler::Scheduler;
use super::target::Target;
use crate::build::Invocation;
use crate::cache::{Outcome, Steadiness, Trace};

use crate::suite::transcript;

/// A target that fails this soon after its usual time has not waited for a clock to run out.
const PROMPT: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct TargetResult {
    /// Of the tests that did not simply pass.
    pub outcomes: Vec<(TestName, Outcome)>,
    /// The test that killed in a process of its own, if that ended the run.
    pub lone_killer: Option<usize>,
    /// What ran and was read: in that process, or else in all.
    pub trace: Trace,
}

pub struct TargetRun<'a> {
    pub scheduler: &'a Scheduler<'a>,
    pub launcher: &'a Launcher<'a>,
    pub target: &'a Target<'a>,
    /// For controls, which run the woven build with no switch on.
    pub woven_lane: &'a Mutex<Lane>,
    pub lane: &'a mut Lane,
    /// The target in the edited build, and all of that build.
    pub edited: (&'a Invocation, &'a [Invocation]),
    pub result: TargetResult,
}

impl TargetRun<'_> {
    pub fn run(mut self) -> Result<TargetResult> {
        let (Scheduler { suite, rules, .. }, tests) = (self.scheduler, &self.target.tests);
        let has_names = self.edited.0.is_libtest
            && (tests.iter()).all(|&test| suite.tests[test].libtest_name().is_some());
        let fails_together = self.target.policy.steadiness() == Steadiness::Flaky;
        // A whole target does not stop at its first failure, so its quick tests get a turn before the slow ones.
        let is_quick = |test: &usize| suite.baselines[*test].cost.is_cheap();
        let quick: Vec<usize> = tests.iter().copied().filter(is_quick).collect();
        if has_names && (rules.is_matrix || !rules.shares_processes || fails_together) {
            self.one_by_one(tests)?;
        } else if !(has_names && quick.len() < tests.len() && self.one_by_one(&quick)?) {
            self.whole(has_names)?;
        }
        Ok(self.result)
    }

    fn whole(&mut self, has_names: bool) -> Result<()> {
        let (scheduler, target) = (self.scheduler, self.target);
        let run = Attempt::FIRST.run(&mut |attempt| self.start(None, attempt))?;
        self.result.trace.add(run.trace.clone());
        let own_name = TestName::from(&*target.invocation.target);
        if run.passed {
            let has_exited = self.edited.0.is_libtest && !transcript::is_complete(&run.output);
            (self.result.outcomes).extend(has_exited.then_some((own_name, Outcome::Exited)));
            return target
                .policy
                .outcome(&run, |attempt| self.start(None, attempt))
                .map(drop);
        }
        let named = |name| {
            (target.tests.iter().copied())
                .find(|&test| scheduler.suite.tests[test].bare_name.as_deref() == name)
        };
        let names = transcript::culprits(&run.output);
        let culprits: Vec<usize> = names.iter().filter_map(|name| named(Some(name))).collect();
        // After a crash or a runaway libtest names nobody. Asking each is cheap unless a clock ran out.
        let asks_all = names.is_empty() && run.wall < target.cost.wall + PROMPT;
        if has_names && self.one_by_one(if asks_all { &target.tests } else { &culprits })? {
            return Ok(());
        }
        let outcome = target
            .policy
            .outcome(&run, |attempt| self.start(None, attempt))?;
        if has_names && outcome == Outcome::Flaky {
            return self.one_by_one(&target.tests).map(drop);
        }
        let blamed = named(None).map_or(culprits, |unit| vec![unit]);
        if blamed.is_empty() {
            let name = names.first().map_or(own_name, |&name| name.into());
            self.result.outcomes.push((name, outcome.clone()));
        }
        for test in blamed {
            let outcome = if scheduler.is_flaky(test) {
                Outcome::Flaky
            } else {
                outcome.clone()
            };
            self.result.outcomes.push((scheduler.name(test), outcome));
        }
        Ok(())
    }

    /// Tells whether it stopped at a kill.
    fn one_by_one(&mut self, tests: &[usize]) -> Result<bool> {
        let scheduler = self.scheduler;
        for &test in tests {
            let (outcome, run) = scheduler
                .policy(test)
                .judge(|attempt| self.start(Some(test), attempt))?;
            scheduler.learn(&[], &[(test, outcome.clone())])?;
            let is_last = outcome.kill().is_some() && !scheduler.rules.is_matrix;
            (self.result.outcomes)
                .extend((outcome != Outcome::Passed).then(|| (scheduler.name(test), outcome)));
            if is_last {
                (self.result.lone_killer, self.result.trace) = (Some(test), run.trace);
                return Ok(true);
            }
            self.result.trace.add(run.trace);
        }
        Ok(false)
    }

    /// One test, or else the whole target.
    fn start(&mut self, test: Option<usize>, attempt: Attempt) -> Result<Run> {
        let (suite, limits) = (
            self.launcher.suite,
            self.launcher.context.project.config.limits,
        );
        let is_control = attempt.purpose == Purpose::Control;
        let (invocation, all) = match is_control {
            true => (self.target.invocation, self.launcher.invocations),
            false => self.edited,
        };
        let is_verbatim = (self.target.tests.iter()).any(|&test| suite.tests[test].is_verbatim);
        let (job, usual) = match test {
            Some(test) => (
                invocation.named(suite.tests[test].libtest_name()),
                suite.baselines[test].cost,
            ),
            None if is_verbatim => (invocation.verbatim(all), self.target.cost),
            None => (invocation.whole(), self.target.cost),
        };

        // Watching rustdoc would slow it down by half.
        let job = Job {
            limits: limits.rebuilt(usual),
            record_access: !invocation.is_rustdoc(),
            ..job
        };
        if is_control {
            let lane = &mut self.woven_lane.lock().expect("no holder panics");
            return self.launcher.start(lane, job, attempt, is_success);
        }
        self.launcher.start(self.lane, job, attempt, is_success)
    }
}
