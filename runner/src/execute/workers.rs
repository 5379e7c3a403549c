//! How the jobs are shared between lanes and build folders.
//!
//! While there are mutants of both kinds, one job rebuilds and the others switch: a second folder
//! would only add its cold build. When one kind is done, its jobs go to the other.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use anyhow::Result;
use mutants_os::Lane;

use super::builder::Builder;
use super::settle::Worker;
use crate::build::{Context, Rebuilder, StepCounters};

/// A new folder starts with a cold build, which fewer mutants than this do not repay.
const REBUILDS_PER_NEW_FOLDER: usize = 4;
const PATIENCE: Duration = Duration::from_millis(10);

pub struct Workers<'a> {
    context: &'a Context,
    counters: Option<&'a StepCounters>,
    /// For the woven build, with no switch on.
    pub control_lane: Mutex<Lane>,
    pub is_switching: Phase,
    pub is_rebuilding: Phase,
    open: AtomicUsize,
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
    all: &'a Workers<'a>,
    number: usize,
    builder: Option<Builder<'a>>,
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

impl<'a> Workers<'a> {
    pub fn new(context: &'a Context, counters: Option<&'a StepCounters>, control: Lane) -> Self {
        Self {
            context,
            counters,
            control_lane: Mutex::new(control),
            is_switching: Phase::default(),
            is_rebuilding: Phase::default(),
            open: AtomicUsize::new(0),
        }
    }

    /// The first is opened at once, since it is copied from the shadow in which tests will run.
    pub fn folders(&'a self, count: usize) -> Result<Vec<Folder<'a>>> {
        let folder = |number| {
            Ok(Folder {
                all: self,
                number,
                builder: (number == 0).then(|| self.open(number)).transpose()?,
            })
        };
        let jobs = self.context.project.config.limits.jobs;
        (0..jobs.min(count)).map(folder).collect()
    }

    pub fn lanes(&self, lanes: Vec<Lane>) -> Vec<SharedLane<'_>> {
        let shared = |(index, lane)| SharedLane {
            lane,
            is_lent: (index == 1).then_some(&self.is_rebuilding),
        };
        lanes.into_iter().enumerate().map(shared).collect()
    }

    fn open(&self, number: usize) -> Result<Builder<'a>> {
        let _no_test_runs = self.control_lane.lock().expect("no holder panics");
        let rebuilder = Rebuilder::open(self.context, number, self.counters)?;
        self.open.fetch_add(1, SeqCst);
        Ok(Builder::new(rebuilder))
    }
}

impl<'a> Folder<'a> {
    pub fn builder(&mut self) -> &mut Builder<'a> {
        let builder = self.builder.as_mut().expect("it takes part");
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // With no more than its share, a build that fails has started less in vain.
        let open = self.all.open.load(SeqCst);
        builder.rebuilder.dir.compilers = (open > 1).then(|| cores.div_ceil(open));
        builder
    }

    pub fn builds(&self) -> u32 {
        self.builder
            .as_ref()
            .map_or(0, |it| it.rebuilder.dir.builds)
    }
}

impl Worker for SharedLane<'_> {
    fn takes_part(&mut self, left: &dyn Fn() -> usize) -> Result<bool> {
        self.is_lent.inspect(|phase| phase.wait_for_end(left));
        Ok(true)
    }
}

impl Worker for Folder<'_> {
    fn takes_part(&mut self, left: &dyn Fn() -> usize) -> Result<bool> {
        if self.builder.is_none() {
            let Workers {
                context, counters, ..
            } = *self.all;
            self.all.is_switching.wait_for_end(left);
            let is_new = !Rebuilder::exists(context, self.number, counters);
            let each = if is_new { REBUILDS_PER_NEW_FOLDER } else { 1 };
            let repays = left() >= self.number * each && !mutants_os::interrupted();
            self.builder = repays.then(|| self.all.open(self.number)).transpose()?;
        }
        Ok(self.builder.is_some())
    }
}
