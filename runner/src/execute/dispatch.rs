//! Hands the work queue to lanes and rebuilders, and enters the verdicts.

use std::collections::BTreeMap;

use anyhow::Result;
use mutants_os::Lane;
use mutants_report::{Verdict, count};

use super::jobs::Jobs;
use super::lanes::Lending;
use super::queue::{WorkQueue, switched_case};
use super::session::Session;
use super::settle::until_settled;
use super::switched::SwitchedCase;
use super::target::Target;
use super::verdict::Decision;
use super::workers::{Folder, Workers};
use crate::discover::{Catalog, Entry};
use crate::parallel::{self, Left};
use crate::terminal::{self, Progress};
use crate::timings::Stopwatch;

/// Each lane is a process, and a test that sleeps still needs a processor to start.
const LANES_PER_JOB: usize = 3;

impl Session<'_> {
    /// Gives each open mutant its verdict. After an interrupt, some stay pending.
    pub fn execute(&self, catalog: &mut Catalog, stopwatch: &mut Stopwatch) -> Result<()> {
        let (targets, jobs) = (Target::all(self), self.context.project.config.limits.jobs);
        let mut queue = WorkQueue::new(self, catalog, &targets);
        let (switched, rebuilt) = (queue.switched.1.len(), queue.rebuilt.1.len());
        // Counters take stack too.
        let may_count = (rebuilt > 0 || queue.has_partial()) && !self.suite().has_larger_stacks();
        let counters = may_count.then(|| self.weaver.counters()).flatten();
        let mut lanes =
            (self.weaver.dir).lanes(self.useful_lanes(switched) + 1, self.weaver.slots())?;
        let workers = Workers::new(self.context, counters.as_ref(), lanes.remove(0));
        queue.order_rebuilds(catalog, &workers.last_mutants());
        let mut folders = workers.folders(rebuilt)?;

        let progress = Progress::start(switched + rebuilt);
        let (mut by_switch, mut by_rebuild) = (Vec::new(), Vec::new());
        let shared = Jobs::new(jobs);
        let mut switch = |queue: &WorkQueue, decisions: &mut Vec<_>| {
            self.switch(&mut lanes, &shared, &queue.switched.1, decisions, &progress)
        };
        let stands = |decision: &Decision| self.scheduler.upholds(decision);
        let mut rebuild = |queue: &WorkQueue| {
            until_settled(
                &mut folders,
                |folder, left| {
                    (workers.takes_part(folder, left, queue.rebuilt.1.len())).then_some(())
                },
                &queue.rebuilt.1,
                &mut by_rebuild,
                &progress,
                |folder, case| {
                    workers.in_folder(folder, |it| case.decide(self, it, &workers.control_lane))
                },
                stands,
            )
        };
        std::thread::scope(|scope| {
            let switching = workers.switching.begin();
            let background = (jobs > 1).then(|| {
                let held = shared.take_if_free();
                scope.spawn(|| {
                    let _held = held;
                    rebuild(&queue)
                })
            });
            let switched = switch(&queue, &mut by_switch);
            drop(switching);
            stopwatch.lap("switched mutants");
            switched.and(background.map_or(Ok(()), parallel::join))
        })?;
        // Each kind may bring a test into doubt that the other has relied on.
        let mut known = None;
        while known.replace(self.scheduler.steadiness()) != Some(self.scheduler.steadiness()) {
            switch(&queue, &mut by_switch)?;
            for _ in 0..queue.add_handed_on((self, catalog, &targets), &by_switch) {
                progress.take_back(Verdict::Pending);
            }
            rebuild(&queue)?;
        }
        stopwatch.lap("rebuilt mutants");

        catalog.run.builds += folders.iter().map(Folder::builds).sum::<u32>();
        self.enter(catalog, queue.into_decisions(by_switch, by_rebuild));
        Ok(())
    }

    /// Also says why verdicts of an earlier run were not reused.
    fn enter(&self, catalog: &mut Catalog, decisions: BTreeMap<usize, Decision>) {
        let mut dropped = 0;
        for (index, mut decision) in decisions {
            let entry = &mut catalog.entries[index];
            let was_run = decision.via.is_some() && !decision.is_reused;
            dropped += usize::from(was_run && self.scheduler.remembers(&entry.mutant.id));
            entry.time = decision.time;
            catalog.run.reused += usize::from(decision.is_reused);
            decision.output = (decision.output).map(|text| self.weaver.dir.unshadowed(&text));
            decision.enter_in(&mut entry.mutant);
        }
        if let (1.., Some(change)) = (dropped, &self.change) {
            terminal::note(&format!(
                "{} not reused: {change}",
                count(dropped, "earlier verdict")
            ));
        }
    }

    /// The verdict of each group of switched mutants, all on at once.
    pub fn execute_together(&self, groups: &[Vec<&Entry>]) -> Result<Vec<Verdict>> {
        let cases = Vec::from_iter(groups.iter().map(|group| switched_case(self, group)));
        let jobs = Jobs::new(self.context.project.config.limits.jobs);
        let mut lanes = self
            .weaver
            .dir
            .lanes(self.useful_lanes(cases.len()), self.weaver.slots())?;
        let (mut decisions, progress) = (Vec::new(), Progress::start(cases.len()));
        self.switch(&mut lanes, &jobs, &cases, &mut decisions, &progress)?;
        let verdict = |decision: Option<Decision>| decision.unwrap_or_default().verdict;
        Ok(decisions.into_iter().map(verdict).collect())
    }

    /// Further lanes use the jobs of those whose tests sleep. `-j1` still means one test at a time.
    fn useful_lanes(&self, cases: usize) -> usize {
        let jobs = self.context.project.config.limits.jobs;
        let sleeps = |test| self.suite().only_sleeps(&[test]);
        match jobs > 1 && (0..self.suite().tests.len()).any(sleeps) {
            true => cases.clamp(jobs, jobs * LANES_PER_JOB),
            false => jobs,
        }
    }

    fn switch(
        &self,
        lanes: &mut [Lane],
        jobs: &Jobs,
        cases: &[SwitchedCase],
        decisions: &mut Vec<Option<Decision>>,
        progress: &Progress,
    ) -> Result<()> {
        let scheduler = &self.scheduler;
        let turn = |_: &mut Lane, left: Left| jobs.take(left);
        let judge = |lane: &mut Lane, case: &SwitchedCase| {
            case.decide(
                scheduler,
                &mut Lending {
                    session: self,
                    lane,
                    jobs,
                },
            )
        };
        let stands = |decision: &Decision| scheduler.upholds(decision);
        until_settled(lanes, turn, cases, decisions, progress, judge, stands)
    }
}
