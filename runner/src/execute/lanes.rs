//! Starts tests for real: on a lane, under limits, with the switches set.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use mutants_os::{End, Finished, Job, Lane};

use super::policy::{Attempt, Purpose, Run};
use super::switched::{Request, Runner};
use crate::build::{Context, Invocation};
use crate::limits::Cost;
use crate::suite::{self, Suite};
use crate::terminal;

const BRIEF_DISCOUNT: u64 = 25;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Quiet,
    /// The tests are run whatever is remembered, and their output is shown.
    Verbose,
}

/// The tests of the woven build, and how they are started.
pub struct Launcher<'a> {
    pub context: &'a Context,
    pub suite: &'a Suite,
    pub invocations: &'a [Invocation],
    pub mode: Mode,
    /// A mutant did something that the guard could not see, and so could not undo.
    pub has_blind_spots: AtomicBool,
}

pub struct LaneRunner<'a> {
    pub launcher: &'a Launcher<'a>,
    pub lane: Lane,
}

impl Launcher<'_> {
    /// Runs a job of the woven build or of a rebuilt one.
    pub fn start(
        &self,
        lane: &mut Lane,
        job: Job,
        attempt: Attempt,
        passed: impl Fn(&Finished) -> bool,
    ) -> Result<Run> {
        let is_first = attempt.purpose == Purpose::First;
        let job = &Job {
            alone: job.alone || attempt.is_alone,
            record_access: job.record_access && is_first,
            ..job
        };
        let finished = suite::run(lane, job)?;
        if is_first && self.mode == Mode::Verbose {
            terminal::print(&finished.output)?;
        }
        (self.has_blind_spots).fetch_or(!finished.isolated, Ordering::Relaxed);
        let (passed, trace) = (
            passed(&finished),
            suite::trace(job, &finished, lane.board().seen()),
        );
        Ok(Run::new(finished, passed, trace))
    }
}

impl Runner for LaneRunner<'_> {
    fn start(&mut self, request: &Request) -> Result<Run> {
        let Launcher {
            context,
            suite,
            invocations,
            mode,
            ..
        } = *self.launcher;
        let (tests, first) = (request.tests.iter(), &suite.tests[request.tests[0]]);
        let mut job = match request.tests {
            [_] => first.job(invocations),
            _ => invocations[first.invocation].named(
                tests
                    .clone()
                    .flat_map(|&test| suite.tests[test].libtest_name()),
            ),
        };
        if mode == Mode::Verbose && first.libtest_name().is_some() {
            job.args.push("--show-output".into());
        }
        let mut usual =
            (tests.map(|&test| suite.baselines[test].cost)).fold(Cost::default(), Cost::and);
        usual.steps /= if request.is_brief { BRIEF_DISCOUNT } else { 1 };
        job.limits = context.project.config.limits.given(usual);

        job.record_access = true;
        let board = self.lane.board();
        board.reset();
        for switch in request.switches {
            board.arm(switch.frame, switch.slot);
        }
        self.launcher
            .start(&mut self.lane, job, request.attempt, |finished| {
                first.passed(finished)
            })
    }
}

pub fn is_success(finished: &Finished) -> bool {
    finished.end == End::Exited(0)
}
