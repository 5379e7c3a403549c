//! A mutant that is behind a switch: what is reused of its tests, and the order of the rest.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use anyhow::Result;
use mutants_os::{End, Limit};
use mutants_report::{Verdict, Via};

use super::policy::{Attempt, KillPolicy, Purpose, Run, Traits};
use super::scheduler::{Scheduler, Subject};
use super::verdict::Decision;
use crate::build::Switch;
use crate::cache::{Outcome, Steadiness, Trace};

use crate::suite::transcript;

/// The work of the tests that are tried before a runaway is waited for, which takes several times as long.
const BEFORE_A_RUNAWAY: Duration = Duration::from_millis(20);

/// Starts tests of the woven build.
pub trait Runner {
    /// Several tests share one process, and have passed only if all have.
    fn start(&mut self, request: &Request) -> Result<Run>;
}

pub struct Request<'a> {
    pub tests: &'a [usize],
    /// Empty for a control.
    pub switches: &'a [Switch],
    pub attempt: Attempt,
    /// On a small budget of steps and CPU time, which decides nothing by being exceeded.
    pub is_brief: bool,
}

pub struct SwitchedCase {
    pub subject: Subject,
    pub switches: Vec<Switch>,
    /// Those that reach it and have a say.
    pub tests: Vec<usize>,
    /// A kill is not the last word, since another test may end the process with success first.
    pub may_exit: bool,
    pub rebuild: Rebuild,
}

/// When a switched mutant that no test has killed is rebuilt.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rebuild {
    /// It is several mutants at once.
    Never,
    /// If a test with a larger stack may have gone deeper than usual.
    IfInDoubt,
    /// Further tests have a say, which the switch does not serve.
    Always,
}

struct SwitchedRun<'a, R> {
    scheduler: &'a Scheduler,
    runner: &'a mut R,
    case: &'a SwitchedCase,
    outcomes: Vec<(usize, Outcome)>,
    has_kill: bool,
    /// What the tests got to only under the mutant.
    trace: &'a mut Trace,
}

impl SwitchedCase {
    pub fn decide(&self, scheduler: &Scheduler, runner: &mut impl Runner) -> Result<Decision> {
        if self.tests.is_empty() && self.rebuild != Rebuild::Always {
            return Ok(Decision {
                verdict: Verdict::Uncovered,
                ..Decision::default()
            });
        }
        let mut cached = scheduler.recall(&self.subject);
        let known = cached
            .outcomes
            .drain(..)
            .map(|(key, _, outcome)| (key, outcome));
        let (mut known, mut untried) = (HashMap::<_, _>::from_iter(known), Vec::new());
        let mut run = SwitchedRun {
            scheduler,
            runner,
            case: self,
            outcomes: Vec::new(),
            has_kill: false,
            trace: &mut cached.trace,
        };
        for &test in &self.tests {
            let outcome = known.remove(&scheduler.key(test));
            match outcome.filter(|outcome| scheduler.policy(test).upholds(outcome)) {
                Some(outcome) => run.note(test, outcome),
                None => untried.push(test),
            }
        }
        let (id, is_reused) = (&self.subject.id, untried.is_empty() || !run.goes_on());
        tracing::debug!(%id, is_reused, new_or_changed_tests = untried.len(), "judging");
        let mut outcomes = run.try_tests(untried)?;
        if !is_reused {
            let keyed = |(test, outcome)| (scheduler.key(test), scheduler.name(test), outcome);
            cached.outcomes = outcomes.iter().cloned().map(keyed).collect();
            scheduler.save(&self.subject, cached)?;
        }
        outcomes.retain(|(_, outcome)| *outcome != Outcome::Passed);
        let reached_by = self.tests.iter().map(|&test| scheduler.name(test));
        let heard = heard(scheduler, &outcomes)
            .map(|(test, outcome)| (scheduler.name(*test), outcome.clone()));
        let mut decision = Decision::of(Via::Switch, reached_by.collect(), &Vec::from_iter(heard));
        let is_open = decision.killed_by.is_empty() || scheduler.rules.is_matrix;
        let is_in_doubt = outcomes.iter().any(|(_, it)| *it == Outcome::Unknown);
        if is_open && (is_in_doubt || self.rebuild == Rebuild::Always) {
            return Ok(Decision {
                verdict: Verdict::Pending,
                ..Decision::default()
            });
        }
        (decision.is_reused, decision.rests_on) = (is_reused, outcomes);
        Ok(decision)
    }
}

impl<R: Runner> SwitchedRun<'_, R> {
    /// Runs the tests, likeliest killer first: up to the first kill, or all of them.
    fn try_tests(mut self, mut tests: Vec<usize>) -> Result<Vec<(usize, Outcome)>> {
        let (scheduler, case) = (self.scheduler, self.case);
        let is_spared = |test: &mut usize| {
            scheduler.rules.reuses
                && !case.may_exit
                && scheduler.is_unchanged(*test, &case.switches)
                && !scheduler.is_slight(*test)
        };
        (self.outcomes).extend((tests.extract_if(.., is_spared)).map(|it| (it, Outcome::Passed)));
        let known = self.outcomes.len();
        scheduler.rank(&mut tests, &case.switches, &case.subject);
        let (mut queue, mut spent) = (VecDeque::from(tests), Duration::ZERO);
        // The likeliest killer gets a process of its own.
        if let Some(test) = queue.pop_front().filter(|_| self.goes_on()) {
            self.likeliest(test, &mut queue)?;
            spent = scheduler.work(test);
        }
        while let Some(test) = queue.pop_front().filter(|_| self.goes_on()) {
            let batch = scheduler.batch(test, &mut queue, spent);
            spent += batch.iter().map(|&test| scheduler.work(test)).sum();
            self.try_batch(&batch)?;
        }
        scheduler.learn(&case.switches, &self.outcomes[known..])?;
        Ok(self.outcomes)
    }

    /// If it seems to run away, a few other tests get a turn before it gets its whole budget: one of
    /// them may fail at once.
    fn likeliest(&mut self, test: usize, queue: &mut VecDeque<usize>) -> Result<()> {
        let scheduler = self.scheduler;
        let may_be_brief = |test: &usize| scheduler.suite.baselines[*test].may_be_cut_short();
        let may_be_spared = scheduler.rules.counts_steps && !scheduler.rules.is_matrix;
        if !(may_be_spared && may_be_brief(&test) && queue.front().is_some_and(may_be_brief)) {
            return self.alone(test, false);
        }
        if self.briefly(test)? {
            return Ok(());
        }
        let mut runaways = vec![test];
        if let Some(next) = queue.pop_front() {
            match scheduler.batch(next, queue, BEFORE_A_RUNAWAY)[..] {
                [next] => runaways.extend((!self.briefly(next)?).then_some(next)),
                ref batch => self.try_batch(batch)?,
            }
        }
        // A budget grows with a test's work, as does the time that a property test takes to shrink its input.
        runaways.sort_by_key(|&test| scheduler.work(test));
        for test in runaways {
            if self.goes_on() {
                self.alone(test, false)?;
            }
        }
        Ok(())
    }

    /// Tells whether a small budget was enough for an outcome.
    fn briefly(&mut self, test: usize) -> Result<bool> {
        let run = Attempt::FIRST.run(&mut |attempt| self.start(&[test], attempt, true))?;
        if matches!(run.end, End::Exceeded(Limit::Steps | Limit::Cpu)) {
            return Ok(false);
        }
        let policy = self.scheduler.policy(test);
        let outcome = policy.outcome(&run, |attempt| self.start(&[test], attempt, false))?;
        self.note_run(test, outcome, &run);
        Ok(true)
    }

    fn try_batch(&mut self, batch: &[usize]) -> Result<()> {
        match batch {
            [test] => self.alone(*test, false),
            _ => self.together(batch, self.outcomes.len(), true),
        }
    }

    fn note(&mut self, test: usize, outcome: Outcome) {
        self.has_kill |= outcome.kill().is_some();
        self.outcomes.push((test, outcome));
    }

    fn goes_on(&self) -> bool {
        self.scheduler.rules.is_matrix || self.case.may_exit || !self.has_kill
    }

    fn alone(&mut self, test: usize, has_failed: bool) -> Result<()> {
        let policy = self.scheduler.policy(test);
        let start = |attempt| self.start(&[test], attempt, false);
        let (outcome, run) = if has_failed {
            policy.confirm(start)?
        } else {
            policy.judge(start)?
        };
        self.note_run(test, outcome, &run);
        Ok(())
    }

    fn note_run(&mut self, test: usize, outcome: Outcome, run: &Run) {
        let suite = &self.scheduler.suite;
        let is_libtest = suite.tests[test].libtest_name().is_some();
        let has_exited = run.passed && is_libtest && !transcript::is_complete(&run.output);
        // On another path it may go deeper than the usual stack lets the plain edit go.
        let may_be_deeper = match run.passed {
            true => run.steps != suite.baselines[test].cost.steps,
            false => transcript::has_overflowed(&run.output),
        };
        let may_be_rebuilt = self.case.rebuild != Rebuild::Never;
        let outcome = match outcome {
            _ if may_be_deeper && may_be_rebuilt && suite.tests[test].stack.is_some() => {
                Outcome::Unknown
            }
            _ if has_exited => Outcome::Exited,
            outcome => outcome,
        };
        self.note(test, outcome);
    }

    /// The outcomes from `first` on are of this batch.
    fn together(&mut self, batch: &[usize], first: usize, is_brief: bool) -> Result<()> {
        let (suite, run) = (
            &self.scheduler.suite,
            self.start(batch, Attempt::FIRST, is_brief)?,
        );
        let is_among = |test: &usize, names: &[&str]| {
            (suite.tests[*test].libtest_name()).is_some_and(|name| names.contains(&name))
        };
        let is_green = run.end == End::Exited(0) && transcript::is_complete(&run.output);
        let culprits = transcript::culprits(&run.output);
        if is_brief && matches!(run.end, End::Exceeded(_)) {
            // The test that was running gets its whole budget. If that is enough, so does the batch.
            for &test in batch.iter().filter(|test| is_among(test, &culprits)) {
                if self.goes_on() {
                    self.alone(test, false)?;
                }
            }
            return if self.goes_on() {
                self.together(batch, first, false)
            } else {
                Ok(())
            };
        }
        let is_new = |test: &usize| self.outcomes[first..].iter().all(|(it, _)| it != test);
        let new = Vec::from_iter(batch.iter().copied().filter(is_new));
        let passed = transcript::lines(&run.output).filter(|line| line.result == "ok");
        let passed: Vec<&str> = passed.map(|line| line.name).collect();
        let (passed, mut rest): (Vec<_>, Vec<_>) = new
            .into_iter()
            .partition(|test| is_green || is_among(test, &passed));
        (self.outcomes).extend(passed.into_iter().map(|test| (test, Outcome::Passed)));
        rest.sort_by_key(|test| !is_among(test, &culprits));
        for &test in &rest {
            if self.goes_on() {
                self.alone(
                    test,
                    transcript::is_complete(&run.output) && is_among(&test, &culprits),
                )?;
            }
        }
        let explains = |(_, outcome): &_| *outcome != Outcome::Passed;
        if is_green || self.outcomes[first..].iter().any(explains) {
            return Ok(());
        }
        // They may fail only in one process, which is how `cargo test` runs them.
        let culprit = batch.iter().find(|test| is_among(test, &culprits));
        let suspect = *culprit.or(rest.first()).unwrap_or(&batch[0]);
        let policy = KillPolicy::new(Traits::default(), Steadiness::Doubted);
        match policy.judge(|attempt| self.start(batch, attempt, false))?.0 {
            Outcome::Flaky => self.scheduler.never_batch(suite.tests[suspect].invocation),
            outcome if self.scheduler.policy(suspect).upholds(&outcome) => {
                self.outcomes.retain(|(test, _)| *test != suspect);
                self.note(suspect, outcome);
            }
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, tests: &[usize], attempt: Attempt, is_brief: bool) -> Result<Run> {
        let is_control = attempt.purpose == Purpose::Control;
        let switches = if is_control {
            &[][..]
        } else {
            &self.case.switches
        };
        let mut run = self.runner.start(&Request {
            tests,
            switches,
            attempt,
            is_brief,
        })?;
        let trace = std::mem::take(&mut run.trace);
        // Each test's outcome may be reused without the others'.
        for &test in tests.iter().filter(|_| attempt.purpose == Purpose::First) {
            let mut news = trace.clone();
            news.subtract(&self.scheduler.suite.baselines[test].trace);
            self.trace.add(news);
        }
        Ok(run)
    }
}

/// Under `cargo test`, one test's `exit(0)` hides the failures of the others in its process.
fn heard<'a>(
    scheduler: &Scheduler,
    outcomes: &'a [(usize, Outcome)],
) -> impl Iterator<Item = &'a (usize, Outcome)> {
    let process = |test: &usize| scheduler.suite.tests[*test].invocation;
    let exited = outcomes
        .iter()
        .filter(|(_, outcome)| *outcome == Outcome::Exited && scheduler.rules.shares_processes);
    let exited: Vec<usize> = exited.map(|(test, _)| process(test)).collect();
    outcomes
        .iter()
        .filter(move |(test, outcome)| outcome.kill().is_none() || !exited.contains(&process(test)))
}
