//! Puts the rules to work on a real build: the lanes, the rebuilders and the cache on disk.

use std::sync::Mutex;

use anyhow::Result;
use mutants_report::{Report, Verdict, Via, count};

use super::keys::{identities, keys};
use super::lanes::{LaneRunner, Launcher, Mode};
use super::queue::{WorkQueue, reaching};
use super::rebuilt::{Rebuilds, RebuiltCase};
use super::scheduler::{Rules, Scheduler};
use super::settle::until_settled;
use super::switched::{SwitchedCase, SwitchedRun, heard};
use super::target::Target;
use super::verdict::Decision;
use crate::build::{Binaries, BuildResult, Rebuilder, Weaver};
use crate::cache::{Inputs, Outcome, Trace, VerdictCache};
use crate::discover::{Catalog, Entry};
use crate::parallel;
use crate::suite::Suite;
use crate::terminal::Progress;
use crate::timings::Stopwatch;

/// A further build folder starts with a cold build, which fewer mutants than this do not repay.
const REBUILDS_PER_FOLDER: usize = 4;

/// A decision, and the outcomes that it rests on.
type Judged = (Decision, Vec<(usize, Outcome)>);

/// A woven build whose tests pass, ready to judge mutants.
pub struct Session<'a> {
    pub weaver: Weaver<'a>,
    pub binaries: Binaries,
    pub suite: Suite,
    inputs: Inputs,
    /// A mutant did something that the guard could not see, and so could not undo.
    has_blind_spots: bool,
}

impl<'a> Session<'a> {
    pub fn new(weaver: Weaver<'a>, binaries: Binaries, suite: Suite, inputs: Inputs) -> Self {
        Self {
            weaver,
            binaries,
            suite,
            inputs,
            has_blind_spots: false,
        }
    }

    /// Adds the tests, the builds and what a reader should know of both.
    pub fn describe(&self, report: &mut Report) {
        let Self {
            weaver,
            binaries,
            suite,
            ..
        } = self;
        report.tests = suite.described(&weaver.dir.context.project, &binaries.build.invocations);
        report.run.builds += weaver.dir.builds;
        if self.has_blind_spots {
            report.notes.push("the tests' use of files and ports could not be watched here, so each test that failed was run again by itself".to_owned());
        }
        if let unseen @ 1.. = binaries.units.unseen_files {
            let files = count(unseen, "file");
            (report.notes).push(format!(
                "no mutants are made in {files} that a macro or a build script brings in"
            ));
        }
    }

    /// Gives each open mutant its verdict. After an interrupt, some stay pending.
    pub fn execute(
        &mut self,
        catalog: &mut Catalog,
        mode: Mode,
        stopwatch: &mut Stopwatch,
    ) -> Result<()> {
        let (decisions, builds) =
            self.schedule(catalog, mode, |session, scheduler, launcher| {
                session.decide(catalog, scheduler, launcher, stopwatch)
            })?;
        catalog.run.builds += builds;
        for (index, mut decision) in decisions {
            catalog.run.reused += usize::from(decision.is_reused);
            decision.output = (decision.output).map(|text| self.weaver.dir.unshadowed(&text));
            decision.enter_in(&mut catalog.entries[index].mutant);
        }
        Ok(())
    }

    /// The verdict of each group of switched mutants, all on at once. Nothing is reused or saved.
    pub fn execute_together(
        &mut self,
        catalog: &Catalog,
        groups: &[Vec<&Entry>],
    ) -> Result<Vec<Verdict>> {
        self.schedule(catalog, Mode::Quiet, |session, scheduler, launcher| {
            let Self {
                weaver, binaries, ..
            } = session;
            let (progress, mut results) = (Progress::start(groups.len()), Vec::new());
            let judge = |runner: &mut LaneRunner, group: &Vec<&Entry>| {
                let switches =
                    group
                        .iter()
                        .flat_map(|entry| match weaver.result(binaries, entry.at) {
                            BuildResult::Switched(switches) => switches,
                            _ => unreachable!("only switched mutants are grouped"),
                        });
                let switches = Vec::from_iter(switches);
                let tests = reaching(
                    launcher.context,
                    binaries,
                    scheduler,
                    group[0].at,
                    &switches,
                );
                let mut run = SwitchedRun::new(scheduler, runner, &switches, false);
                run.try_tests(tests, group[0].mutant.killed_by.first())?;
                let decision =
                    Decision::of(Via::Switch, Vec::new(), &heard(scheduler, &run.outcomes));
                progress.advance(decision.verdict);
                Ok((decision, run.outcomes))
            };
            let stands = |(_, outcomes): &Judged| scheduler.upholds(outcomes);
            until_settled(
                &mut session.runners(launcher)?,
                groups,
                &mut results,
                judge,
                stands,
            )?;
            let verdict = |result: Option<Judged>| {
                result.map_or(Verdict::Pending, |(decision, _)| decision.verdict)
            };
            Ok(results.into_iter().map(verdict).collect())
        })
    }

    /// Lends `work` a scheduler, and keeps what that learns of the tests.
    fn schedule<T>(
        &mut self,
        catalog: &Catalog,
        mode: Mode,
        work: impl FnOnce(&Self, &Scheduler, &Launcher) -> Result<T>,
    ) -> Result<T> {
        let Self {
            weaver,
            binaries,
            suite,
            inputs,
            ..
        } = &*self;
        let (context, files) = (weaver.dir.context, |trace: &Trace| inputs.of(trace));
        let config = &context.project.config;
        let keys = keys(
            context,
            binaries,
            suite,
            &weaver.frames(),
            inputs.settings,
            &files,
        );
        let wanted = Vec::from_iter(catalog.entries.iter().map(|entry| &entry.mutant.id));
        let cache = VerdictCache::open(&context.cache, &wanted)?;
        let rules = Rules {
            is_matrix: config.matrix,
            shares_processes: !config.cargo.is_nextest(),
            reuses: mode == Mode::Quiet,
        };
        let scheduler = Scheduler::new(
            suite,
            &identities(context, binaries, suite),
            rules,
            &keys,
            &cache,
        );
        let (invocations, has_blind_spots) = (&binaries.build.invocations, false.into());
        let launcher = Launcher {
            context,
            suite,
            invocations,
            mode,
            has_blind_spots,
        };
        let result = work(self, &scheduler, &launcher);
        let flaky = Vec::from_iter((0..suite.tests.len()).map(|test| scheduler.is_flaky(test)));
        if launcher.has_blind_spots.into_inner() {
            self.has_blind_spots = true;
            self.weaver.dir.distrust();
        }
        for (baseline, is_flaky) in self.suite.baselines.iter_mut().zip(flaky) {
            baseline.is_flaky = is_flaky;
        }
        result
    }

    /// With the number of builds that it took.
    fn decide(
        &self,
        catalog: &Catalog,
        scheduler: &Scheduler,
        launcher: &Launcher,
        stopwatch: &mut Stopwatch,
    ) -> Result<(Vec<(usize, Decision)>, u32)> {
        let (weaver, jobs) = (&self.weaver, launcher.context.project.config.limits.jobs);
        let targets = Target::all(scheduler, launcher.invocations);
        let WorkQueue {
            mut decided,
            switched,
            rebuilt,
        } = WorkQueue::new(catalog, weaver, &self.binaries, scheduler, &targets);
        let counters = weaver.counters().filter(|_| !rebuilt.1.is_empty());
        let folders = 0..jobs.min(rebuilt.1.len().div_ceil(REBUILDS_PER_FOLDER));
        let rebuilders =
            folders.map(|number| Rebuilder::open(launcher.context, number, counters.as_ref()));
        let mut rebuilders = rebuilders.collect::<Result<Vec<_>>>()?;
        let woven_lane = Mutex::new(weaver.dir.lanes(1, 0)?.remove(0));
        let rebuilds = Rebuilds {
            scheduler,
            launcher,
            woven: &weaver.dir,
            woven_lane,
        };
        let mut runners = self.runners(launcher)?;

        let progress = Progress::start(switched.0.len() + rebuilt.0.len());
        let counted = |judged: Result<Judged>| {
            judged.inspect(|(decision, _)| progress.advance(decision.verdict))
        };
        let stands = |(_, outcomes): &Judged| scheduler.upholds(outcomes);
        let (mut by_switch, mut by_rebuild) = (Vec::new(), Vec::new());
        let mut switch = || {
            let judge = |runner: &mut LaneRunner, case: &SwitchedCase| {
                counted(case.decide(scheduler, runner))
            };
            until_settled(&mut runners, &switched.1, &mut by_switch, judge, stands)
        };
        let mut rebuild = || {
            let judge = |rebuilder: &mut Rebuilder, case: &RebuiltCase| {
                counted(case.decide(&rebuilds, rebuilder))
            };
            until_settled(&mut rebuilders, &rebuilt.1, &mut by_rebuild, judge, stands)
        };
        std::thread::scope(|scope| {
            // A build leaves cores idle much of the time.
            let background = (jobs > 1).then(|| scope.spawn(&mut rebuild));
            let switched = switch();
            stopwatch.lap("switched mutants");
            switched.and(background.map_or(Ok(()), parallel::join))
        })?;
        // Each kind may bring a test into doubt that the other has relied on.
        let mut known = None;
        while known.replace(scheduler.steadiness()) != Some(scheduler.steadiness()) {
            rebuild().and_then(|()| switch())?;
        }
        stopwatch.lap("rebuilt mutants");
        let judged =
            (switched.0.into_iter().zip(by_switch)).chain(rebuilt.0.into_iter().zip(by_rebuild));
        decided.extend(judged.filter_map(|(index, result)| Some((index, result?.0))));
        Ok((
            decided,
            rebuilders
                .iter()
                .map(|rebuilder| rebuilder.dir.builds)
                .sum(),
        ))
    }

    fn runners<'l>(&self, launcher: &'l Launcher<'l>) -> Result<Vec<LaneRunner<'l>>> {
        let lanes = (self.weaver.dir).lanes(
            launcher.context.project.config.limits.jobs,
            self.weaver.slots(),
        )?;
        Ok((lanes.into_iter().map(|lane| LaneRunner { launcher, lane })).collect())
    }
}
