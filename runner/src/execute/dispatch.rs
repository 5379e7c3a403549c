//! Hands the work queue to lanes and rebuilders, and enters the verdicts.

use std::sync::Mutex;

use anyhow::Result;
use mutants_report::{Verdict, count};

use super::queue::{WorkQueue, switched_case};
use super::rebuilt::RebuiltCase;
use super::session::Session;
use super::settle::until_settled;
use super::switched::SwitchedCase;
use super::target::Target;
use super::verdict::Decision;
use super::workers::{Folder, SharedLane, Workers};
use crate::discover::{Catalog, Entry};
use crate::parallel;
use crate::terminal::{self, Progress};
use crate::timings::Stopwatch;

impl Session<'_> {
    /// Gives each open mutant its verdict. After an interrupt, some stay pending.
    pub fn execute(&self, catalog: &mut Catalog, stopwatch: &mut Stopwatch) -> Result<()> {
        let (targets, jobs) = (Target::all(self), self.context.project.config.limits.jobs);
        let queue = WorkQueue::new(self, catalog, &targets);
        let (switched, rebuilt) = (&queue.switched.1, &queue.rebuilt.1);
        let counters = self.weaver.counters().filter(|_| !rebuilt.is_empty());
        let workers = Workers::default();
        let mut folders = workers.folders(self.context, counters.as_ref(), rebuilt.len())?;
        let mut lanes = self.weaver.dir.lanes(jobs + 1, self.weaver.slots())?;
        let control_lane = Mutex::new(lanes.remove(0));
        let mut lanes = workers.lanes(lanes);

        let progress = Progress::start(switched.len() + rebuilt.len());
        let (mut by_switch, mut by_rebuild) = (Vec::new(), Vec::new());
        let mut switch = || self.switch(&mut lanes, switched, &mut by_switch, &progress);
        let judge = |folder: &mut Folder, case: &RebuiltCase| {
            case.decide(self, folder.builder(), &control_lane)
        };
        let stands = |decision: &Decision| self.scheduler.upholds(decision);
        let mut rebuild = || {
            until_settled(
                &mut folders,
                rebuilt,
                &mut by_rebuild,
                &progress,
                judge,
                stands,
            )
        };
        std::thread::scope(|scope| {
            let (switching, rebuilding) = (workers.switching.begin(), workers.rebuilding.begin());
            let background = (jobs > 1).then(|| {
                scope.spawn(|| {
                    let _rebuilding = rebuilding;
                    rebuild()
                })
            });
            let switched = switch();
            drop(switching);
            stopwatch.lap("switched mutants");
            switched.and(background.map_or(Ok(()), parallel::join))
        })?;
        // Each kind may bring a test into doubt that the other has relied on.
        let mut known = None;
        while known.replace(self.scheduler.steadiness()) != Some(self.scheduler.steadiness()) {
            rebuild().and_then(|()| switch())?;
        }
        stopwatch.lap("rebuilt mutants");

        catalog.run.builds += folders.iter().map(Folder::builds).sum::<u32>();
        let indices = queue.switched.0.into_iter().chain(queue.rebuilt.0);
        let judged = indices.zip(by_switch.into_iter().chain(by_rebuild));
        let judged = judged.filter_map(|(index, decision)| Some((index, decision?)));
        let mut dropped = 0;
        for (index, mut decision) in judged.chain(queue.decided) {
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
        Ok(())
    }

    /// The verdict of each group of switched mutants, all on at once.
    pub fn execute_together(&self, groups: &[Vec<&Entry>]) -> Result<Vec<Verdict>> {
        let cases = Vec::from_iter(groups.iter().map(|group| switched_case(self, group)));
        let jobs = self.context.project.config.limits.jobs;
        let lanes = self.weaver.dir.lanes(jobs, self.weaver.slots())?;
        let mut lanes = Vec::from_iter(lanes.into_iter().map(SharedLane::from));
        let (mut decisions, progress) = (Vec::new(), Progress::start(cases.len()));
        self.switch(&mut lanes, &cases, &mut decisions, &progress)?;
        let verdict = |decision: Option<Decision>| decision.unwrap_or_default().verdict;
        Ok(decisions.into_iter().map(verdict).collect())
    }

    fn switch(
        &self,
        lanes: &mut [SharedLane],
        cases: &[SwitchedCase],
        decisions: &mut Vec<Option<Decision>>,
        progress: &Progress,
    ) -> Result<()> {
        let scheduler = &self.scheduler;
        let judge = |shared: &mut SharedLane, case: &SwitchedCase| {
            case.decide(scheduler, &mut (self, &mut shared.lane))
        };
        let stands = |decision: &Decision| scheduler.upholds(decision);
        until_settled(lanes, cases, decisions, progress, judge, stands)
    }
}
