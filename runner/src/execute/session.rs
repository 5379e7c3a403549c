//! A woven build whose tests pass, ready to judge mutants.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use mutants_os::{Finished, Job, Lane};
use mutants_report::{Report, count, some_of};

use super::keys::{basis, identities, keys};
use super::policy::{Attempt, Purpose, Run};
use super::scheduler::{Rules, Scheduler};
use crate::build::{Binaries, Context, Invocation, Units, Weaver};
use crate::cache::{Basis, Inputs, VerdictCache};
use crate::suite::{self, Suite, Test};
use crate::{files, terminal};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Quiet,
    /// The tests are run whatever is remembered, and their output is shown.
    Verbose,
}

pub struct Session<'a> {
    pub context: &'a Context,
    pub weaver: Weaver<'a>,
    pub(super) binaries: Binaries,
    pub(super) scheduler: Scheduler,
    pub(super) mode: Mode,
    /// A mutant did something that the guard could not see, and so could not undo.
    has_blind_spots: AtomicBool,
    /// What has changed since the last run, if it is known.
    pub(super) change: Option<String>,
}

impl<'a> Session<'a> {
    pub fn new(
        weaver: Weaver<'a>,
        binaries: Binaries,
        suite: Suite,
        inputs: Inputs,
        mode: Mode,
    ) -> Result<Self> {
        let context = weaver.dir.context;
        let config = &context.project.config;
        let rules = Rules {
            is_matrix: config.matrix,
            shares_processes: !config.cargo.is_nextest(),
            reuses: mode == Mode::Quiet,
            counts_steps: config.limits.clock.is_none(),
        };
        let identities = identities(context, &binaries, &suite);
        let had_run = Basis::is_in(&context.cache);
        let change = basis(context, &binaries, &inputs).replace(&context.cache)?;
        if had_run && change.is_none() && !config.fresh {
            terminal::note("no verdict is reused: the cache is from another build of cargo-mutate");
        }
        let keys = keys(&weaver, &binaries, &suite, inputs);
        let mutants = context.sources.iter().map(|file| file.survey.mutants.len());
        let cache = VerdictCache::open(&context.cache, config.fresh, mutants.sum())?;
        let scheduler = Scheduler::new(suite, &identities, rules, keys, cache);
        Ok(Self {
            context,
            weaver,
            binaries,
            scheduler,
            mode,
            has_blind_spots: false.into(),
            change,
        })
    }

    pub fn suite(&self) -> &Suite {
        &self.scheduler.suite
    }

    pub fn units(&self) -> &Units {
        &self.binaries.units
    }

    pub fn invocations(&self) -> &[Invocation] {
        &self.binaries.build.invocations
    }

    /// Adds the tests, the builds and what a reader should know of both.
    pub fn close(mut self, report: &mut Report) {
        report.tests = (self.suite()).described(&self.context.project, self.invocations());
        for (index, test) in report.tests.iter_mut().enumerate() {
            test.flaky = self.scheduler.is_flaky(index);
        }
        report.run.builds += self.weaver.dir.builds;
        if self.has_blind_spots.into_inner() {
            self.weaver.dir.distrust();
            report.notes.push("the tests' use of files and ports could not be watched here, so each test that failed was run again by itself".to_owned());
        }
        if let checks @ [_, ..] = &self.scheduler.suite.text_checks[..] {
            let names = some_of(checks, 3);
            report.notes.push(format!("no mutant is judged by {names}, which runs no mutated code and passes only on source text with no switches in it"));
        }
        let hidden = Vec::from_iter(
            self.scheduler
                .suite
                .hiding_the_switch()
                .map(|test| &test.name),
        );
        if !hidden.is_empty() {
            let names = some_of(&hidden, 3);
            report.notes.push(format!("the switches cannot be reached from {names}, as under a runner that starts tests in a sandbox, so mutants were rebuilt, which is slow"));
        }
        if let unseen @ 1.. = self.binaries.units.unseen_files {
            let files = count(unseen, "file");
            (report.notes).push(format!(
                "no mutants are made in {files} that a macro or a build script brings in"
            ));
        }
    }

    /// Runs a job of the woven build or of a rebuilt one, as the policy asks.
    pub(super) fn start(
        &self,
        lane: &mut Lane,
        mut job: Job,
        test: Option<(&Test, &Invocation)>,
        attempt: Attempt,
        passed: impl Fn(&Finished) -> bool,
    ) -> Result<Run> {
        job.alone |= attempt.is_alone;
        job.record_access &= attempt.purpose == Purpose::First;
        let finished = match test {
            Some((test, invocation)) => test.run(lane, &job, invocation)?,
            None => suite::run(lane, &job)?,
        };
        if attempt.purpose == Purpose::First && self.mode == Mode::Verbose {
            terminal::print(&finished.output)?;
        }
        (self.has_blind_spots).fetch_or(!finished.isolated, Ordering::Relaxed);
        if !passed(&finished) {
            files::check_room(&self.context.cache.folder)?;
        }
        let trace = suite::trace(&job, &finished, lane.board().seen());
        Ok(Run::new(passed(&finished), finished, trace))
    }
}
