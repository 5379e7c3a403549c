//! The tests run against switches that are on, until one of them is shown to kill.

use std::collections::{BTreeSet, VecDeque};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use mutants_os::{End, Finished, Job, Lane};

use super::{Court, Outcome};
use crate::limits::Cost;
use crate::suite::{self, transcript};
use crate::terminal;
use crate::weaving::Switch;

/// Libtest cannot stop at the first failure, so a batch holds only this much work.
const BATCH_TIME: Duration = Duration::from_millis(60);
const BATCH_SIZE: usize = 200;
/// A failure this quick is always confirmed.
pub(super) const QUICK: Duration = Duration::from_millis(100);
/// How often a cheap test is run with no mutant once it has both failed and passed under one.
const CONTROLS: usize = 5;
const BRIEF_DISCOUNT: u64 = 25;

#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Usual,
    /// On a small step budget. For a batch, whose tests are tried one by one if it fails.
    Brief,
}

#[derive(Default)]
pub struct Findings {
    pub outcomes: Vec<(usize, Outcome)>,
    /// The slots and files that the tests got to only under the mutant.
    pub strayed_to: BTreeSet<u32>,
    pub also_read: BTreeSet<PathBuf>,
}

pub struct Trial<'a> {
    court: &'a Court<'a>,
    lane: &'a mut Lane,
    switches: &'a [Switch],
    findings: Findings,
}

impl<'a> Trial<'a> {
    pub fn new(court: &'a Court<'a>, lane: &'a mut Lane, switches: &'a [Switch]) -> Self {
        Self {
            court,
            lane,
            switches,
            findings: Findings::default(),
        }
    }

    /// Runs `tests` in about that order: up to the first kill, or all of them.
    pub fn hold(mut self, tests: Vec<usize>, is_exhaustive: bool) -> Result<Findings> {
        let mut queue = VecDeque::from(tests);
        while let Some(test) = queue
            .pop_front()
            .filter(|_| is_exhaustive || !self.has_kill())
        {
            // The likeliest killer gets a process of its own.
            let batch = if self.findings.outcomes.is_empty() {
                vec![test]
            } else {
                self.batch(test, &mut queue)
            };
            match batch[..] {
                [test] => self.alone(test)?,
                _ => self.together(&batch, is_exhaustive)?,
            }
        }
        let results = self
            .findings
            .outcomes
            .iter()
            .map(|(test, outcome)| (*test, outcome.kill().is_some()));
        self.court.score(self.switches, results);
        Ok(self.findings)
    }

    /// Runs a test with no mutant active, and has it known as flaky if it fails.
    pub fn control(&mut self, test: usize) -> Result<bool> {
        let finished = self.run(&[test], &[], Manner::Usual)?;
        let passed = self.court.suite.tests[test].passed(&finished);
        self.court
            .experience()
            .flaky
            .extend((!passed).then_some(test));
        Ok(passed)
    }

    fn has_kill(&self) -> bool {
        self.findings
            .outcomes
            .iter()
            .any(|(_, outcome)| outcome.kill().is_some())
    }

    /// Takes from the queue the tests that can share a process with `first`.
    fn batch(&self, first: usize, queue: &mut VecDeque<usize>) -> Vec<usize> {
        let (suite, experience) = (self.court.suite, self.court.experience());
        let invocation = suite.tests[first].invocation;
        let (mut batch, mut time) = (Vec::new(), Duration::ZERO);
        let mut admit = |test: usize| {
            let baseline = &suite.baselines[test];
            let fits = suite.tests[test].invocation == invocation
                && suite.tests[test].libtest_name().is_some()
                && !(baseline.has_effects || experience.flaky.contains(&test))
                && time + baseline.cost.cpu <= BATCH_TIME
                && batch.len() < BATCH_SIZE;
            if fits {
                time += baseline.cost.cpu;
                batch.push(test);
            }
            fits
        };
        if self.court.context.project.args.cargo.is_nextest()
            || experience.unbatchable.contains(&invocation)
            || !admit(first)
        {
            return vec![first];
        }
        queue.retain(|&test| !admit(test));
        batch
    }

    fn together(&mut self, batch: &[usize], is_exhaustive: bool) -> Result<()> {
        let is_green = |finished: &Finished| {
            finished.end == End::Exited(0) && transcript::is_complete(&finished.output)
        };
        let (suite, finished) = (self.court.suite, self.attempt(batch)?);
        let is_named = |test: &usize, names: &[&str]| {
            suite.tests[*test]
                .libtest_name()
                .is_some_and(|name| names.contains(&name))
        };
        let passed: Vec<&str> = transcript::lines(&finished.output)
            .filter(|line| line.result == "ok")
            .map(|line| line.name)
            .collect();
        let (passed, mut rest): (Vec<_>, Vec<_>) = batch
            .iter()
            .partition(|test| is_green(&finished) || is_named(test, &passed));
        self.findings
            .outcomes
            .extend(passed.into_iter().map(|test| (test, Outcome::Passed)));
        if is_green(&finished) {
            return Ok(());
        }
        let culprits = transcript::culprits(&finished.output);
        rest.sort_by_key(|test| !is_named(test, &culprits));
        let before = self.findings.outcomes.len();
        for &test in &rest {
            if is_exhaustive || !self.has_kill() {
                self.alone(test)?;
            }
        }
        if self.findings.outcomes[before..]
            .iter()
            .any(|(_, outcome)| !matches!(outcome, Outcome::Passed))
        {
            return Ok(());
        }
        // They fail only in one process, which is how `cargo test` runs them.
        let suspect = rest.first().copied().unwrap_or(batch[0]);
        if !is_green(&self.run(batch, &[], Manner::Usual)?) {
            self.court
                .experience()
                .unbatchable
                .insert(suite.tests[suspect].invocation);
            return Ok(());
        }
        let again = self.run(batch, self.switches, Manner::Usual)?;
        if again.end != End::Exited(0) {
            self.findings.outcomes.retain(|(test, _)| *test != suspect);
            self.findings
                .outcomes
                .push((suspect, Outcome::killed(&again)));
        }
        Ok(())
    }

    fn alone(&mut self, index: usize) -> Result<()> {
        let (test, finished) = (&self.court.suite.tests[index], self.attempt(&[index])?);
        let outcome = if !test.passed(&finished) {
            if self.holds(index, &finished)? {
                Outcome::killed(&finished)
            } else {
                Outcome::Doubtful
            }
        } else if test.libtest_name().is_some() && !transcript::is_complete(&finished.output) {
            Outcome::Exited
        } else {
            Outcome::Passed
        };
        self.findings.outcomes.push((index, outcome));
        Ok(())
    }

    /// Whether a failure is the mutant's doing.
    fn holds(&mut self, index: usize, failure: &Finished) -> Result<bool> {
        let (test, baseline) = (
            &self.court.suite.tests[index],
            &self.court.suite.baselines[index],
        );
        if self.court.experience().flaky.contains(&index) {
            return Ok(false);
        }
        let is_suspect = baseline.is_unsteady || baseline.has_effects;
        let is_runaway = matches!(failure.end, End::Exceeded(_));
        if (is_suspect && !is_runaway || failure.wall < QUICK && (is_suspect || !is_runaway))
            && test.passed(&self.run(&[index], self.switches, Manner::Usual)?)
        {
            let controls = if baseline.is_cheap() { CONTROLS } else { 1 };
            for _ in 0..controls {
                self.control(index)?;
            }
            return Ok(false);
        }
        Ok(!(is_suspect && baseline.is_cheap()) || self.control(index)?)
    }

    /// A first run under the mutant, of which we keep what it depended on.
    fn attempt(&mut self, tests: &[usize]) -> Result<Finished> {
        let finished = self.run(
            tests,
            self.switches,
            if tests.len() > 1 {
                Manner::Brief
            } else {
                Manner::Usual
            },
        )?;
        let baselines = || tests.iter().map(|&test| &self.court.suite.baselines[test]);
        let is_new =
            |slot: &u32| baselines().any(|baseline| baseline.reached.binary_search(slot).is_err());
        self.findings
            .strayed_to
            .extend(self.lane.board().seen().into_iter().filter(is_new));
        let read = finished.access.iter().flat_map(|access| &access.read);
        let read = read.filter(|path| {
            self.court.inputs.is_in_project(path)
                && baselines().any(|baseline| !baseline.reads.contains(*path))
        });
        self.findings.also_read.extend(read.cloned());
        if self.court.is_verbose {
            terminal::print(&finished.output)?;
        }
        Ok(finished)
    }

    fn run(&mut self, tests: &[usize], switches: &[Switch], manner: Manner) -> Result<Finished> {
        let Court {
            suite,
            invocations,
            context,
            inputs,
            ..
        } = self.court;
        let first = &suite.tests[tests[0]];
        let mut job = match tests {
            [_] => first.job(invocations),
            _ => invocations[first.invocation].named(
                tests
                    .iter()
                    .flat_map(|&test| suite.tests[test].libtest_name()),
            ),
        };
        if self.court.is_verbose && first.libtest_name().is_some() {
            job.args.push("--show-output".into());
        }
        let baselines = || tests.iter().map(|&test| &suite.baselines[test]);
        let mut usual = baselines()
            .map(|baseline| baseline.cost)
            .fold(Cost::default(), Cost::and);
        usual.steps /= if manner == Manner::Brief {
            BRIEF_DISCOUNT
        } else {
            1
        };
        let limits = context.project.args.limits.given(usual);
        let record_access = baselines()
            .flat_map(|baseline| &baseline.reads)
            .any(|path| inputs.is_in_project(path));
        let board = self.lane.board();
        board.reset();
        switches
            .iter()
            .for_each(|switch| board.arm(switch.frame, switch.slot));
        let job = Job {
            limits,
            record_access,
            ..job
        };
        let finished = suite::run(self.lane, &job)?;
        self.court.experience().has_blind_spots |= !finished.isolated;
        if finished.isolated || first.passed(&finished) {
            return Ok(finished);
        }
        // The failure may be the doing of a neighbour, or of what one left behind.
        suite::run(self.lane, &Job { alone: true, ..job })
    }
}
