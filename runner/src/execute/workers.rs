//! How the jobs are shared between lanes and build folders.
//!
//! While there are mutants of both kinds, one job rebuilds and the others switch: a second folder
//! would only add its cold build. When one kind is done, its jobs go to the other.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use anyhow::Result;
use mutants_os::Lane;

use super::builder::Builder;
use super::settle::Worker;
use crate::build::{Context, Rebuilder, StepCounters};

/// A further folder may start with a cold build, which fewer mutants than this do not repay.
const REBUILDS_PER_FOLDER: usize = 4;
const PATIENCE: Duration = Duration::from_millis(10);

#[derive(Default)]
pub struct Workers {
    pub switching: Phase,
    pub rebuilding: Phase,
    busy_folders: AtomicUsize,
}

#[derive(Default)]
pub struct Phase(AtomicBool);

/// Ends its phase when it is dropped, by a panic too.
pub struct Begun<'a>(&'a Phase);

pub struct SharedLane<'a> {
    pub lane: Lane,
    /// Its job is that of the first folder for so long.
    is_lent: Option<&'a Phase>,
}

pub struct Folder<'a> {
    all: &'a Workers,
    number: usize,
    builder: Builder<'a>,
}

impl Workers {
    pub fn lanes(&self, lanes: Vec<Lane>) -> Vec<SharedLane<'_>> {
        let shared = |(index, lane)| SharedLane {
            lane,
            is_lent: (index == 1).then_some(&self.rebuilding),
        };
        lanes.into_iter().enumerate().map(shared).collect()
    }

    /// All are opened at once, since they are copied from the shadow in which tests will run.
    pub fn folders<'a>(
        &'a self,
        context: &'a Context,
        counters: Option<&'a StepCounters>,
        mutants: usize,
    ) -> Result<Vec<Folder<'a>>> {
        let folder = |number| {
            Ok(Folder {
                all: self,
                number,
                builder: Builder::new(Rebuilder::open(context, number, counters)?),
            })
        };
        let jobs = context.project.config.limits.jobs;
        (0..jobs.min(mutants.div_ceil(REBUILDS_PER_FOLDER)))
            .map(folder)
            .collect()
    }
}

impl Phase {
    pub fn begin(&self) -> Begun<'_> {
        self.0.store(true, SeqCst);
        Begun(self)
    }

    /// Or until no work is left that the caller could do afterwards.
    fn wait_for_end(&self, left: &dyn Fn() -> usize) {
        while self.0.load(SeqCst) && left() > 0 {
            std::thread::sleep(PATIENCE);
        }
    }
}

impl Drop for Begun<'_> {
    fn drop(&mut self) {
        self.0.0.store(false, SeqCst);
    }
}

impl From<Lane> for SharedLane<'_> {
    fn from(lane: Lane) -> Self {
        let is_lent = None;
        Self { lane, is_lent }
    }
}

impl Worker for SharedLane<'_> {
    fn takes_part(&mut self, left: &dyn Fn() -> usize) -> bool {
        self.is_lent.inspect(|phase| phase.wait_for_end(left));
        true
    }
}

impl<'a> Folder<'a> {
    pub fn builder(&mut self) -> &mut Builder<'a> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // With no more than its share, a build that fails has started less in vain.
        let busy = self.all.busy_folders.load(SeqCst);
        self.builder.rebuilder.dir.compilers = (busy > 1).then(|| cores.div_ceil(busy));
        &mut self.builder
    }

    pub fn builds(&self) -> u32 {
        self.builder.rebuilder.dir.builds
    }
}

impl Worker for Folder<'_> {
    fn takes_part(&mut self, left: &dyn Fn() -> usize) -> bool {
        if self.number > 0 {
            self.all.switching.wait_for_end(left);
        }
        let repays = left() >= self.number * REBUILDS_PER_FOLDER;
        if repays {
            self.all.busy_folders.fetch_max(self.number + 1, SeqCst);
        }
        repays
    }
}
