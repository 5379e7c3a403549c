//! A mutant that is behind a switch: what is reused of its tests, and the order of the rest.

use std::collections::{HashMap, VecDeque};

use anyhow::Result;
use mutants_os::End;
use mutants_report::{MutantId, TestName, Verdict, Via};

use super::policy::{Attempt, KillPolicy, Purpose, Run, Traits};
use super::scheduler::Scheduler;
use super::verdict::Decision;
use crate::build::Switch;
use crate::cache::{CachedMutant, Outcome, Steadiness, Trace};
use crate::ids::Digest;
use crate::suite::transcript;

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
    /// On a small step budget. For a batch, whose tests are tried one by one if it fails.
    pub is_brief: bool,
}

pub struct SwitchedCase<'a> {
    pub id: &'a MutantId,
    /// Of the functions that hold its switches.
    pub own: Digest,
    pub switches: Vec<Switch>,
    /// Those that reach it and have a say.
    pub tests: Vec<usize>,
    /// A kill is not the last word, since another test may end the process with success first.
    pub may_exit: bool,
}

pub struct SwitchedRun<'a, R> {
    scheduler: &'a Scheduler<'a>,
    runner: &'a mut R,
    switches: &'a [Switch],
    is_exhaustive: bool,
    pub outcomes: Vec<(usize, Outcome)>,
    /// What the tests got to only under the mutant.
    trace: Trace,
}

impl SwitchedCase<'_> {
    /// With the outcomes that the decision rests on.
    pub fn decide(
        &self,
        scheduler: &Scheduler,
        runner: &mut impl Runner,
    ) -> Result<(Decision, Vec<(usize, Outcome)>)> {
        let Scheduler {
            cache, keys, rules, ..
        } = scheduler;
        if self.tests.is_empty() {
            return Ok((
                Decision {
                    verdict: Verdict::Uncovered,
                    ..Decision::default()
                },
                Vec::new(),
            ));
        }
        let mut cached = match rules.reuses {
            true => cache.recall(self.id, self.own, keys),
            false => CachedMutant::default(),
        };
        let mut known: HashMap<_, _> = (cached.outcomes.drain(..))
            .map(|(key, _, outcome)| (key, outcome))
            .collect();
        let (mut outcomes, mut untried) = (Vec::new(), Vec::new());
        for &test in &self.tests {
            let (key, policy) = &scheduler.tests[test];
            match known.remove(key).filter(|outcome| policy.upholds(outcome)) {
                Some(outcome) => outcomes.push((test, outcome)),
                None => untried.push(test),
            }
        }
        let is_exhaustive = rules.is_matrix || self.may_exit;
        let is_reused = untried.is_empty() || !is_exhaustive && has_kill(&outcomes);
        tracing::debug!(id = %self.id, is_reused, unchanged_tests = outcomes.len(), new_or_changed_tests = untried.len(), "judging");
        if !is_reused {
            let mut run = SwitchedRun::new(scheduler, runner, &self.switches, is_exhaustive);
            run.try_tests(untried, cache.last_killer(self.id))?;
            outcomes.append(&mut run.outcomes);
            cached.trace.add(run.trace);
            // A doubt is no result, and is tried again next time.
            let certain = outcomes
                .iter()
                .filter(|(_, outcome)| !matches!(outcome, Outcome::Sometimes | Outcome::Flaky));
            let keyed = |(test, outcome): &(usize, Outcome)| {
                (
                    scheduler.tests[*test].0,
                    scheduler.name(*test),
                    outcome.clone(),
                )
            };
            cached.outcomes = certain.map(keyed).collect();
            cache.save(self.id, self.own, keys, cached)?;
        }
        let reached_by = self.tests.iter().map(|&test| scheduler.name(test));
        let decision = Decision::of(
            Via::Switch,
            reached_by.collect(),
            &heard(scheduler, &outcomes),
        );
        outcomes.retain(|(_, outcome)| *outcome != Outcome::Passed);
        Ok((
            Decision {
                is_reused,
                ..decision
            },
            outcomes,
        ))
    }
}

impl<'a, R: Runner> SwitchedRun<'a, R> {
    pub fn new(
        scheduler: &'a Scheduler<'a>,
        runner: &'a mut R,
        switches: &'a [Switch],
        is_exhaustive: bool,
    ) -> Self {
        let (outcomes, trace) = Default::default();
        Self {
            scheduler,
            runner,
            switches,
            is_exhaustive,
            outcomes,
            trace,
        }
    }

    /// Runs the tests, likeliest killer first: up to the first kill, or all of them.
    pub fn try_tests(
        &mut self,
        mut tests: Vec<usize>,
        last_killer: Option<&TestName>,
    ) -> Result<()> {
        self.scheduler.rank(&mut tests, self.switches, last_killer);
        let mut queue = VecDeque::from(tests);
        while let Some(test) = queue.pop_front().filter(|_| self.goes_on()) {
            // The likeliest killer gets a process of its own.
            let batch = match self.outcomes[..] {
                [] => vec![test],
                _ => self.scheduler.batch(test, &mut queue),
            };
            match batch[..] {
                [test] => self.alone(test)?,
                _ => self.together(&batch)?,
            }
        }
        self.scheduler.learn(self.switches, &self.outcomes)
    }

    fn goes_on(&self) -> bool {
        self.is_exhaustive || !has_kill(&self.outcomes)
    }

    fn alone(&mut self, test: usize) -> Result<()> {
        let (outcome, run) =
            (self.scheduler.policy(test)).judge(|attempt| self.start(&[test], attempt, false))?;
        let is_libtest = self.scheduler.suite.tests[test].libtest_name().is_some();
        let has_exited = run.passed && is_libtest && !transcript::is_complete(&run.output);
        self.outcomes
            .push((test, if has_exited { Outcome::Exited } else { outcome }));
        Ok(())
    }

    fn together(&mut self, batch: &[usize]) -> Result<()> {
        let (suite, run) = (
            self.scheduler.suite,
            self.start(batch, Attempt::FIRST, true)?,
        );
        let is_among = |test: &usize, names: &[&str]| {
            (suite.tests[*test].libtest_name()).is_some_and(|name| names.contains(&name))
        };
        let is_green = run.end == End::Exited(0) && transcript::is_complete(&run.output);
        let passed = transcript::lines(&run.output).filter(|line| line.result == "ok");
        let passed: Vec<&str> = passed.map(|line| line.name).collect();
        let (passed, mut rest): (Vec<_>, Vec<_>) = batch
            .iter()
            .partition(|test| is_green || is_among(test, &passed));
        (self.outcomes).extend(passed.into_iter().map(|test| (test, Outcome::Passed)));
        let (culprits, before) = (transcript::culprits(&run.output), self.outcomes.len());
        rest.sort_by_key(|test| !is_among(test, &culprits));
        for &test in &rest {
            if self.goes_on() {
                self.alone(test)?;
            }
        }
        if is_green
            || self.outcomes[before..]
                .iter()
                .any(|(_, outcome)| *outcome != Outcome::Passed)
        {
            return Ok(());
        }
        // They may fail only in one process, which is how `cargo test` runs them.
        let suspect = rest.first().copied().unwrap_or(batch[0]);
        let policy = KillPolicy::new(Traits::default(), Steadiness::Doubted);
        match policy.judge(|attempt| self.start(batch, attempt, false))?.0 {
            Outcome::Flaky => self.scheduler.never_batch(suite.tests[suspect].invocation),
            outcome if self.scheduler.policy(suspect).upholds(&outcome) => {
                self.outcomes.retain(|(test, _)| *test != suspect);
                self.outcomes.push((suspect, outcome));
            }
            _ => {}
        }
        Ok(())
    }

    fn start(&mut self, tests: &[usize], attempt: Attempt, is_brief: bool) -> Result<Run> {
        let switches = if attempt.purpose != Purpose::Control {
            self.switches
        } else {
            &[]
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

fn has_kill(outcomes: &[(usize, Outcome)]) -> bool {
    outcomes.iter().any(|(_, outcome)| outcome.kill().is_some())
}

/// Under `cargo test`, one test's `exit(0)` hides the failures of the others in its process.
pub fn heard(scheduler: &Scheduler, outcomes: &[(usize, Outcome)]) -> Vec<(TestName, Outcome)> {
    let process = |test: &usize| scheduler.suite.tests[*test].invocation;
    let exited = outcomes
        .iter()
        .filter(|(_, outcome)| *outcome == Outcome::Exited);
    let exited: Vec<usize> = exited.map(|(test, _)| process(test)).collect();
    let is_hidden = |test| scheduler.rules.shares_processes && exited.contains(&process(test));
    let heard = outcomes
        .iter()
        .filter(|(test, outcome)| outcome.kill().is_none() || !is_hidden(test));
    heard
        .map(|(test, outcome)| (scheduler.name(*test), outcome.clone()))
        .collect()
}
