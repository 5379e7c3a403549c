//! One test target of a rebuilt mutant, run as cargo runs it.

use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use mutants_os::{End, Finished, Lane};
use mutants_report::{Mutant, TestName};

use super::policy::{Attempt, Purpose, Run};
use super::session::Session;
use super::target::Target;
use crate::build::Invocation;
use crate::cache::{Outcome, Steadiness, Trace};
use crate::suite::{Temporary, transcript};

/// A target that fails this soon after its usual time has not waited for a clock to run out.
const PROMPT: Duration = Duration::from_secs(1);
/// With fewer doctests than this, compiling them all costs little more than compiling one.
const MANY_DOCTESTS: usize = 10;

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
    pub session: &'a Session<'a>,
    pub target: &'a Target<'a>,
    pub mutant: &'a Mutant,
    /// For the woven build, with no switch on.
    pub control_lane: &'a Mutex<Lane>,
    pub lane: &'a mut Lane,
    /// The target in the edited build, and all of that build.
    pub edited: (&'a Invocation, &'a [Invocation]),
    pub result: TargetResult,
}

impl TargetRun<'_> {
    pub fn run(mut self) -> Result<TargetResult> {
        let (suite, rules) = (self.session.suite(), self.session.scheduler.rules);
        let (tests, mut quick) = (&self.target.tests, self.target.tests.clone());
        let is_named = |&test: &usize| suite.tests[test].libtest_name().is_some();
        let has_names =
            (self.edited.0.is_libtest || !rules.shares_processes) && tests.iter().all(is_named);
        let fails_together = self.target.policy.steadiness() == Steadiness::Flaky;
        // A whole target does not stop at its first failure, so its quick tests get a turn before the slow ones.
        quick.retain(|&test| suite.baselines[test].cost.is_cheap());
        if has_names && (rules.is_matrix || !rules.shares_processes || fails_together) {
            self.one_by_one(tests, false)?;
            return Ok(self.result);
        }
        if !has_names || quick.len() == tests.len() {
            quick = self.likeliest_doctests();
        }
        if !self.one_by_one(&quick, false)? {
            self.whole(has_names)?;
        }
        Ok(self.result)
    }

    /// Its line, if it is a doctest that rustdoc can be asked for.
    fn doctest_line(&self, test: usize) -> Option<usize> {
        let (_, line) = self.session.suite().tests[test].item_and_line()?;
        let is_matrix = self.session.scheduler.rules.is_matrix;
        (self.edited.0.takes_doctest_filter() && !is_matrix).then_some(line)
    }

    /// The one next above the edit, which is often its item's, and the one that killed last.
    fn likeliest_doctests(&self) -> Vec<usize> {
        let (suite, tests) = (self.session.suite(), &self.target.tests);
        let is_above = |&test: &usize| {
            let place = suite.tests[test].item_and_line();
            place.is_some_and(|(item, line)| {
                item.starts_with(&self.mutant.file) && line < self.mutant.line
            })
        };
        let above =
            (tests.iter().copied().filter(is_above)).max_by_key(|&it| self.doctest_line(it));
        let last = *self.target.last_killer.lock().expect("no holder panics");
        let mut likeliest = Vec::from_iter(above.into_iter().chain(last));
        likeliest.dedup();
        likeliest.retain(|&test| tests.len() >= MANY_DOCTESTS && self.doctest_line(test).is_some());
        likeliest
    }

    fn whole(&mut self, has_names: bool) -> Result<()> {
        let (scheduler, target) = (&self.session.scheduler, self.target);
        let run = Attempt::FIRST.run(&mut |attempt| self.start(None, attempt))?;
        self.result.trace.add(run.trace.clone());
        let named = |name| {
            let mut tests = target.tests.iter().copied();
            tests.find(|&test| scheduler.suite.tests[test].bare_name.as_deref() == name)
        };
        let names = transcript::culprits(&run.output);
        let culprits: Vec<usize> = names.iter().filter_map(|name| named(Some(name))).collect();
        // After a crash or a runaway libtest names nobody. Asking each is cheap unless a clock ran out.
        let asks_all = names.is_empty() && run.wall < target.cost.wall + PROMPT;
        let mut suspects = if asks_all && has_names {
            target.tests.clone()
        } else {
            culprits.clone()
        };
        suspects.retain(|&test| has_names || self.doctest_line(test).is_some());
        let have_failed = !names.is_empty() && transcript::is_complete(&run.output);
        if !run.passed && self.one_by_one(&suspects, have_failed)? {
            return Ok(());
        }
        let has_exited = self.edited.0.is_libtest && !transcript::is_complete(&run.output);
        let outcome = match target.policy.outcome(&run, |it| self.start(None, it))? {
            Outcome::Passed if has_exited => Outcome::Exited,
            Outcome::Passed => return Ok(()),
            Outcome::Flaky if has_names => return self.one_by_one(&target.tests, false).map(drop),
            other => other,
        };
        let blamed = named(None).map_or(culprits, |unit| vec![unit]);
        if blamed.is_empty() {
            let name = names.first().copied().unwrap_or(&target.invocation.target);
            self.result.outcomes.push((name.into(), outcome.clone()));
        }
        for test in blamed {
            let unless_flaky = Some(outcome.clone()).filter(|_| !scheduler.is_flaky(test));
            let outcome = unless_flaky.unwrap_or(Outcome::Flaky);
            self.result.outcomes.push((scheduler.name(test), outcome));
        }
        Ok(())
    }

    /// Tells whether it stopped at a kill.
    fn one_by_one(&mut self, tests: &[usize], have_failed: bool) -> Result<bool> {
        let scheduler = &self.session.scheduler;
        for &test in tests {
            let (policy, start) = (scheduler.policy(test), |it| self.start(Some(test), it));
            let (outcome, run) = match have_failed {
                true => policy.confirm(start)?,
                false => policy.judge(start)?,
            };
            scheduler.learn(&[], &[(test, outcome.clone())])?;
            if outcome.kill().is_some() && !scheduler.rules.is_matrix {
                self.result.outcomes = vec![(scheduler.name(test), outcome)];
                (self.result.lone_killer, self.result.trace) = (Some(test), run.trace);
                *self.target.last_killer.lock().expect("no holder panics") = Some(test);
                return Ok(true);
            }
            if outcome != Outcome::Passed {
                self.result.outcomes.push((scheduler.name(test), outcome));
            }
            self.result.trace.add(run.trace);
        }
        Ok(false)
    }

    /// One test, or else the whole target.
    fn start(&mut self, test: Option<usize>, attempt: Attempt) -> Result<Run> {
        let (session, suite) = (self.session, self.session.suite());
        let is_control = attempt.purpose == Purpose::Control;
        let line = test.and_then(|test| self.doctest_line(test));
        let mut locked = is_control.then(|| self.control_lane.lock().expect("no holder panics"));
        let (lane, (invocation, all)) = match &mut locked {
            Some(lane) => (&mut **lane, (self.target.invocation, session.invocations())),
            None => (&mut *self.lane, self.edited),
        };
        let is_verbatim = (self.target.tests.iter()).any(|&test| suite.tests[test].is_verbatim);
        let mut job = match test {
            _ if let Some(line) = line => invocation.doctest_at(line),
            Some(test) => invocation.named(suite.tests[test].libtest_name()),
            None if is_verbatim => invocation.verbatim(all),
            None => invocation.whole(),
        };
        let alone = test.filter(|_| line.is_none());
        let usual = alone.map_or(self.target.cost, |test| suite.baselines[test].cost);
        let tests = alone
            .as_ref()
            .map_or(&self.target.tests[..], std::slice::from_ref);
        job.has_own_temporary = suite.temporary(tests) == Temporary::Scratch;
        job.limits = session.context.project.config.limits.rebuilt(usual);
        // Watching rustdoc would slow it down by half.
        job.record_access = !invocation.is_rustdoc();
        let test = test.map(|test| (&suite.tests[test], invocation));
        let name = line
            .and(test)
            .and_then(|(test, _)| test.bare_name.as_deref());
        let passed = |ran: &Finished| {
            let mut lines = transcript::lines(&ran.output);
            ran.end == End::Exited(0) || lines.any(|it| Some(it.name) == name && it.result == "ok")
        };
        session.start(lane, job, test, attempt, passed)
    }
}
