//! Starts switched tests for real: on a lane, under limits, with the switches set.

use std::cell::Cell;
use std::time::Duration;

use anyhow::{Result, ensure};
use mutants_os::{End, Lane, Limit};

use super::jobs::Jobs;
use super::policy::Run;
use super::session::{Mode, Session};
use super::switched::{Request, Runner};
use crate::build::Switch;
use crate::suite::Temporary;

/// A lane that lets another have its job while its test sleeps.
pub struct Lending<'a> {
    pub session: &'a Session<'a>,
    pub lane: &'a mut Lane,
    pub jobs: &'a Jobs,
}

impl Runner for Lending<'_> {
    fn start(&mut self, request: &Request) -> Result<Run> {
        let suite = self.session.suite();
        if suite.only_sleeps(request.tests) {
            // A mutant may keep it busy, and then it would make its neighbours late.
            let cpu = Some(suite.cost(request.tests).most_cpu_when_idle());
            let run = (self.jobs).lend(|| request.start(self.session, self.lane, cpu))?;
            if run.end != End::Exceeded(Limit::Cpu) {
                return Ok(run);
            }
        }
        request.start(self.session, self.lane, None)
    }
}

impl Request<'_> {
    /// `cpu` takes the place of the usual limit.
    pub fn start(&self, session: &Session, lane: &mut Lane, cpu: Option<Duration>) -> Result<Run> {
        let (suite, invocations) = (session.suite(), session.invocations());
        let (tests, first) = (self.tests.iter(), &suite.tests[self.tests[0]]);
        let names = tests.flat_map(|&test| suite.tests[test].libtest_name());
        let mut job = match self.tests {
            [_] => first.job(invocations),
            _ => invocations[first.invocation].named(names),
        };
        if session.mode == Mode::Verbose && first.libtest_name().is_some() {
            job.args.push("--show-output".into());
        }
        let usual = suite.cost(self.tests);
        let limits = session.context.project.config.limits;
        job.limits = match self.is_brief {
            true => limits.brief(usual),
            false => limits.given(usual),
        };
        job.limits.cpu = cpu.or(job.limits.cpu);
        job.record_access = true;
        job.has_own_temporary = suite.temporary(self.tests) == Temporary::Scratch;
        Switch::set(self.switches, lane.board());
        let has_handshake = Cell::new(false);
        let run = session.start(
            lane,
            job,
            Some((first, &invocations[first.invocation])),
            self.attempt,
            |ran| {
                has_handshake.set(ran.has_handshake);
                first.passed(ran)
            },
        )?;
        let is_unheard = run.end == End::Exited(0) && !has_handshake.get();
        ensure!(
            !is_unheard || !first.holds_runtime(invocations),
            "{} found the switches before and not now, so its pass shows nothing; is the machine out of memory or file descriptors?",
            first.name
        );
        Ok(run)
    }
}
