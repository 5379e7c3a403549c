//! What a test does with no mutant active.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, bail};
use mutants_os::{End, Finished, Job, Lane, Limit, Limits};
use serde::{Deserialize, Serialize};

use super::Test;
use crate::exit::Failure;
use crate::limits::Cost;
use crate::workshop::Invocation;

/// A test this cheap is run once more whenever that can show it to be unsteady.
const CHEAP: Duration = Duration::from_millis(100);
/// A test is red if it fails this often and never passes.
const ATTEMPTS: usize = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Baseline {
    pub cost: Cost,
    /// Slots, in order.
    pub reached: Vec<u32>,
    /// Two runs of it did different things.
    pub is_unsteady: bool,
    /// It has both passed and failed.
    pub is_flaky: bool,
    pub reads: BTreeSet<PathBuf>,
    /// It writes files or uses the network, or we could not see whether it does.
    pub has_effects: bool,
    /// It depends on more than the files that we saw it read.
    pub is_opaque: bool,
}

/// The last run of a test that never passes.
#[derive(Default)]
pub struct Symptoms {
    pub output: String,
    /// Slots, in order.
    pub reached: Vec<u32>,
}

impl Baseline {
    pub fn record(
        lane: &mut Lane,
        test: &Test,
        invocations: &[Invocation],
        patience: Option<Duration>,
    ) -> Result<Result<Self, Symptoms>> {
        let limits = Limits {
            wall: patience.filter(|_| test.libtest_name().is_some()),
            deadlock: true,
            ..Limits::default()
        };
        let mut job = Job {
            limits,
            record_access: true,
            ..test.job(invocations)
        };
        let (mut baseline, mut failures) = (None::<Self>, Vec::new());
        lane.board().record();
        let mut attempts = if test.is_verbatim { 1 } else { ATTEMPTS };
        while failures.len() < attempts {
            let finished = run(lane, &job)?;
            if !test.passed(&finished) {
                if finished.end == End::Exceeded(Limit::Wall) {
                    attempts = 1;
                }
                // If the guard was blind, a neighbour may be to blame.
                let was_fair = finished.isolated || job.alone;
                failures.extend(was_fair.then(|| Symptoms {
                    output: finished.output,
                    reached: lane.board().seen(),
                }));
                job.alone = true;
                continue;
            }
            let threads = finished.access.as_ref().map_or(0, |access| access.threads);
            let mut latest = Self::of(&job, finished, lane.board().seen());
            // Libtest starts one thread itself.
            latest.cost.has_threads = threads > u32::from(test.libtest_name().is_some());
            latest.is_flaky = !failures.is_empty();
            match baseline.take() {
                Some(first) => return Ok(Ok(first.merged(latest))),
                None if latest.is_cheap() => {
                    // Watching its reads takes longer than a cheap test does.
                    job.record_access = false;
                    baseline = Some(latest);
                }
                None => return Ok(Ok(latest)),
            }
        }
        Ok(baseline
            .map(|baseline| Self {
                is_flaky: true,
                ..baseline
            })
            .ok_or(failures.pop().unwrap_or_default()))
    }

    pub fn is_cheap(&self) -> bool {
        self.cost.wall < CHEAP
    }

    fn of(job: &Job, finished: Finished, reached: Vec<u32>) -> Self {
        let cost = Cost::from(&finished);
        let is_opaque = finished.access.as_ref().is_none_or(|access| access.network);
        let access = finished.access.unwrap_or_default();
        let is_own = |path: &PathBuf| {
            path.ancestors().any(|made| access.written.contains(made)) && !path.exists()
        };
        // The loader looks in dozens of places there, and all of them are part of the build.
        let search_path = job
            .env
            .iter()
            .filter(|(name, _)| name == "LD_LIBRARY_PATH")
            .flat_map(|(_, value)| value);
        let searched: Vec<PathBuf> = search_path
            .flat_map(std::env::split_paths)
            .filter(|folder| folder.is_absolute())
            .collect();
        let is_sought = |path: &PathBuf| {
            searched.iter().any(|folder| path.starts_with(folder)) && !path.is_file()
        };
        let reads = access
            .read
            .iter()
            .filter(|path| !is_sought(path) && !is_own(path))
            .cloned()
            .collect();
        Self {
            cost,
            reached,
            reads,
            has_effects: is_opaque || !access.written.is_empty(),
            is_opaque,
            ..Self::default()
        }
    }

    fn merged(mut self, other: Self) -> Self {
        self.is_unsteady = self.reached != other.reached || self.cost.steps != other.cost.steps;
        self.is_flaky |= other.is_flaky;
        self.reached.extend(other.reached);
        self.reached.sort_unstable();
        self.reached.dedup();
        self.cost.steps = self.cost.steps.max(other.cost.steps);
        self
    }
}

/// Like [`Lane::run`], with an interrupt as an error.
pub fn run(lane: &mut Lane, job: &Job) -> Result<Finished> {
    let finished = lane.run(job)?;
    if finished.end == End::Interrupted {
        bail!(Failure::Interrupted);
    }
    Ok(finished)
}

/// Like [`run`], and again alone if the guard was blind, so that the job neither meets another nor leaves anything behind.
pub fn run_isolated(lane: &mut Lane, job: &Job) -> Result<Finished> {
    let finished = run(lane, job)?;
    if finished.isolated {
        return Ok(finished);
    }
    run(
        lane,
        &Job {
            alone: true,
            ..job.clone()
        },
    )
}
