//! Starts switched tests for real: on a lane, under limits, with the switches set.

use std::cell::Cell;

use anyhow::{Result, ensure};
use mutants_os::{End, Lane};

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
        let mut start = || (self.session, &mut *self.lane).start(request);
        match self.session.suite().only_sleeps(request.tests) {
            true => self.jobs.lend(start),
            false => start(),
        }
    }
}

impl Runner for (&Session<'_>, &mut Lane) {
    fn start(&mut self, request: &Request) -> Result<Run> {
        let (session, lane) = self;
        let (suite, invocations) = (session.suite(), session.invocations());
        let (tests, first) = (request.tests.iter(), &suite.tests[request.tests[0]]);
        let names = tests.flat_map(|&test| suite.tests[test].libtest_name());
        let mut job = match request.tests {
            [_] => first.job(invocations),
            _ => invocations[first.invocation].named(names),
        };
        if session.mode == Mode::Verbose && first.libtest_name().is_some() {
            job.args.push("--show-output".into());
        }
        let usual = suite.cost(request.tests);
        let limits = session.context.project.config.limits;
        job.limits = match request.is_brief {
            true => limits.brief(usual),
            false => limits.given(usual),
        };
        job.record_access = true;
        job.has_own_temporary = suite.temporary(request.tests) == Temporary::Scratch;
        Switch::set(request.switches, lane.board());
        let has_handshake = Cell::new(false);
        let run = session.start(
            lane,
            job,
            Some((first, &invocations[first.invocation])),
            request.attempt,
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
