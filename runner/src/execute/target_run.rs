//! One test target of a rebuilt mutant, run as cargo runs it.

use std::collections::{HashSet, VecDeque};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use mutants_os::{End, Finished, Lane};
use mutants_report::{Mutant, TestName};

use super::policy::{Attempt, Purpose, Run};
use super::session::Session;
use super::switched::Request;
use super::target::Target;
use crate::build::Invocation;
use crate::cache::{Outcome, Steadiness, Trace};
use crate::suite::{Stack, Temporary, transcript};

/// A target that fails this soon after its usual time has not waited for a clock to run out.
const PROMPT: Duration = Duration::from_secs(1);
/// With fewer doctests than this, compiling them all costs little more than compiling one.
const MANY_DOCTESTS: usize = 10;
/// How many are compiled before the rest: if those are compiled one by one, and if together.
const LONE_DOCTESTS: [usize; 2] = [2, 1];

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
    /// Of all targets.
    pub likeliest: &'a [usize],
    /// For the woven build, with no switch on.
    pub control_lane: &'a Mutex<Lane>,
    pub lane: &'a mut Lane,
    /// The target in the edited build, and all of that build.
    pub edited: (&'a Invocation, &'a [Invocation]),
    pub result: TargetResult,
}

/// What one process runs.
#[derive(Clone, Copy)]
enum Part<'a> {
    Test(usize),
    Batch(&'a [usize]),
    /// All doctests, compiled together. Only a pass counts.
    Merged,
    Whole,
}

impl TargetRun<'_> {
    pub fn run(mut self) -> Result<TargetResult> {
        let (suite, rules) = (self.session.suite(), self.session.scheduler.rules);
        let tests = &self.target.tests;
        let is_named = |&test: &usize| suite.tests[test].libtest_name().is_some();
        let has_names =
            (self.edited.0.is_libtest || !rules.shares_processes) && tests.iter().all(is_named);
        let fails_together = self.target.policy.steadiness() == Steadiness::Flaky;
        if has_names && (rules.is_matrix || !rules.shares_processes || fails_together) {
            self.one_by_one(tests, false)?;
            return Ok(self.result);
        }
        let has_kill = self.one_by_one(&self.likeliest(has_names), false)?
            || has_names && self.quick_ones()?;
        let is_decided = has_kill || self.target.is_merged && self.merged()?;
        if !is_decided {
            self.whole(has_names)?;
        }
        Ok(self.result)
    }

    /// A whole target does not stop at its first failure, so its quick tests get a turn before the
    /// slow ones. Tells whether one of them killed.
    fn quick_ones(&mut self) -> Result<bool> {
        let (scheduler, tests) = (&self.session.scheduler, &self.target.tests);
        let is_quick = |&test: &usize| scheduler.suite.baselines[test].cost.is_cheap();
        let mut queue = VecDeque::from_iter(tests.iter().copied().filter(is_quick));
        if queue.len() == tests.len() {
            return Ok(false);
        }
        while let Some(first) = queue.pop_front() {
            let mut suspects = scheduler.batch(first, &mut queue, Duration::MAX);
            if suspects.len() > 1 {
                let run = self.start(Part::Batch(&suspects), Attempt::FIRST)?;
                let (tests, names) = (&scheduler.suite.tests, transcript::culprits(&run.output));
                suspects.retain(|&it| {
                    tests[it]
                        .libtest_name()
                        .is_some_and(|it| names.contains(&it))
                });
            }
            if self.one_by_one(&suspects, false)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Its line, if it is a doctest that rustdoc can be asked for.
    fn doctest_line(&self, test: usize) -> Option<usize> {
        let (_, line) = self.session.suite().tests[test].item_and_line()?;
        let is_matrix = self.session.scheduler.rules.is_matrix;
        (self.edited.0.takes_doctest_filter() && !is_matrix).then_some(line)
    }

    /// The mutant's own choice, and the test that killed last. Of doctests also the one next above
    /// the edit, which is often its item's.
    fn likeliest(&self, has_names: bool) -> Vec<usize> {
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
        let chosen = self
            .likeliest
            .iter()
            .copied()
            .filter(|it| tests.contains(it));
        let lone_doctests = LONE_DOCTESTS[usize::from(self.target.is_merged)];
        let mut likeliest = Vec::new();
        for test in above.into_iter().chain(chosen).chain(last) {
            let is_worth_it = match self.doctest_line(test) {
                Some(_) if tests.len() < MANY_DOCTESTS => Some(test) == last,
                Some(_) => likeliest.len() < lone_doctests,
                None => has_names && suite.baselines[test].cost.is_cheap(),
            };
            likeliest.extend((is_worth_it && !likeliest.contains(&test)).then_some(test));
        }
        likeliest
    }

    /// Tells whether that has decided the target.
    fn merged(&mut self) -> Result<bool> {
        let run = self.start(Part::Merged, Attempt::FIRST)?;
        self.result.trace.add(run.trace.clone());
        Ok(run.passed || self.finds_killer(&run, false)?)
    }

    /// After a failure of the whole target, tries by itself each test that may be the cause.
    fn finds_killer(&mut self, run: &Run, has_names: bool) -> Result<bool> {
        let (tests, target) = (&self.session.suite().tests, self.target);
        let names = transcript::culprits(&run.output);
        let mut suspects = self.named(&names);
        // After a crash or a runaway libtest names nobody. Asking each is cheap unless a clock ran out.
        let is_prompt = has_names && run.wall < target.cost.wall + PROMPT;
        // The whole target has a far longer limit than its merged form.
        let has_overrun = target.is_merged && matches!(run.end, End::Exceeded(_));
        if names.is_empty() && (is_prompt || has_overrun) {
            let done = HashSet::<_>::from_iter(transcript::lines(&run.output).map(|it| it.name));
            let is_left = |&it: &usize| tests[it].bare_name.iter().any(|it| !done.contains(&**it));
            suspects = target.tests.iter().copied().filter(is_left).collect();
        }
        suspects.retain(|&test| has_names || self.doctest_line(test).is_some());
        let have_failed = !names.is_empty() && transcript::is_complete(&run.output);
        self.one_by_one(&suspects, have_failed)
    }

    fn test_named(&self, name: Option<&str>) -> Option<usize> {
        let mut tests = self.target.tests.iter().copied();
        tests.find(|&test| self.session.suite().tests[test].bare_name.as_deref() == name)
    }

    fn named(&self, names: &[&str]) -> Vec<usize> {
        (names.iter().filter_map(|name| self.test_named(Some(name)))).collect()
    }

    fn whole(&mut self, has_names: bool) -> Result<()> {
        let (scheduler, target) = (&self.session.scheduler, self.target);
        let run = Attempt::FIRST.run(&mut |attempt| self.start(Part::Whole, attempt))?;
        self.result.trace.add(run.trace.clone());
        if !run.passed && self.finds_killer(&run, has_names)? {
            return Ok(());
        }
        let has_exited = self.edited.0.is_libtest && !transcript::is_complete(&run.output);
        let outcome = match target
            .policy
            .outcome(&run, |it| self.start(Part::Whole, it))?
        {
            Outcome::Passed if has_exited => Outcome::Exited,
            Outcome::Passed => return Ok(()),
            Outcome::Flaky if has_names => return self.one_by_one(&target.tests, false).map(drop),
            other => other,
        };
        let names = transcript::culprits(&run.output);
        let blamed = (self.test_named(None)).map_or(self.named(&names), |unit| vec![unit]);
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
            self.earn_trust_if_doctest(test)?;
            let (policy, start) = (scheduler.policy(test), |it| {
                self.start(Part::Test(test), it)
            });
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

    /// A repeat would compile the doctest again, which takes longer than many runs of the baseline's.
    fn earn_trust_if_doctest(&self, test: usize) -> Result<()> {
        let (session, baseline) = (self.session, &self.session.suite().baselines[test]);
        let is_steady =
            !(baseline.has_effects || baseline.is_unsteady || baseline.hides_the_switch);
        if session.suite().tests[test].doctest.is_none() || !baseline.cost.is_cheap() || !is_steady
        {
            return Ok(());
        }
        let mut lane = self.control_lane.lock().expect("no holder panics");
        session.scheduler.policy(test).earn_trust(|attempt| {
            let request = Request {
                tests: &[test],
                switches: &[],
                attempt,
                is_brief: false,
            };
            request.start(session, &mut lane, None)
        })
    }

    fn start(&mut self, part: Part, attempt: Attempt) -> Result<Run> {
        let (session, suite) = (self.session, self.session.suite());
        let is_control = attempt.purpose == Purpose::Control;
        let test = match part {
            Part::Test(test) => Some(test),
            Part::Batch(_) | Part::Merged | Part::Whole => None,
        };
        let line = test.and_then(|test| self.doctest_line(test));
        let mut locked = is_control.then(|| self.control_lane.lock().expect("no holder panics"));
        let (lane, (invocation, all)) = match &mut locked {
            Some(lane) => (&mut **lane, (self.target.invocation, session.invocations())),
            None => (&mut *self.lane, self.edited),
        };
        let is_verbatim = (self.target.tests.iter()).any(|&test| suite.tests[test].is_verbatim);
        let named = match &part {
            Part::Test(test) if line.is_none() => Some(std::slice::from_ref(test)),
            Part::Batch(tests) => Some(*tests),
            Part::Test(_) | Part::Merged | Part::Whole => None,
        };
        let mut job = match (named, line) {
            (Some(tests), _) => {
                invocation.named(tests.iter().flat_map(|&it| suite.tests[it].libtest_name()))
            }
            (None, Some(line)) => invocation.doctest_at(line),
            (None, None) if let (Part::Merged, Some(merging)) = (part, invocation.merging()) => {
                merging.whole()
            }
            (None, None) if is_verbatim => invocation.verbatim(all),
            (None, None) => invocation.whole(),
        };
        let usual = match (named, part) {
            (Some(tests), _) => suite.cost(tests),
            (None, Part::Whole) => self.target.cost_apart(),
            (None, _) => self.target.cost,
        };
        let tests = named.unwrap_or(&self.target.tests);
        let stack = suite.stack(tests).filter(|_| is_control);
        job.env.extend(stack.map(Stack::variable));
        job.has_own_temporary = suite.temporary(tests) == Temporary::Scratch;
        job.limits = session.context.project.config.limits.rebuilt(usual);
        // Tests that run side by side count each other's steps.
        job.limits.call_steps.take_if(|_| named.is_none());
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
        Ok(Run {
            has_compiled: invocation.is_rustdoc(),
            ..session.start(lane, job, test, attempt, passed)?
        })
    }
}
