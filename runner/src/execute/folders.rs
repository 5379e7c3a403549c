//! How many build folders work on the rebuilt mutants, and when each begins.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use anyhow::Result;
use mutants_os::Lane;

use super::builder::Builder;
use super::settle::Worker;
use crate::build::{Context, Rebuilder, StepCounters};

/// A new folder starts with a cold build, which fewer mutants than this do not repay.
const REBUILDS_PER_NEW_FOLDER: usize = 4;

/// While switched mutants keep every core busy, a second folder would only add its cold build.
pub struct Folders<'a> {
    context: &'a Context,
    counters: Option<&'a StepCounters>,
    /// For the woven build, with no switch on.
    pub control_lane: Mutex<Lane>,
    cores: Mutex<()>,
    open: AtomicUsize,
}

pub struct Folder<'a> {
    all: &'a Folders<'a>,
    number: usize,
    builder: Option<Builder<'a>>,
}

impl<'a> Folders<'a> {
    pub fn new(context: &'a Context, counters: Option<&'a StepCounters>, control: Lane) -> Self {
        Self {
            context,
            counters,
            control_lane: Mutex::new(control),
            cores: Mutex::default(),
            open: AtomicUsize::new(0),
        }
    }

    /// The first is opened at once, since it is copied from the shadow in which tests will run.
    pub fn for_mutants(&'a self, count: usize) -> Result<Vec<Folder<'a>>> {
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

    /// The others do not begin while this is held.
    pub fn keep_the_cores(&self) -> MutexGuard<'_, ()> {
        self.cores.lock().expect("no holder panics")
    }

    fn open(&self, number: usize) -> Result<Builder<'a>> {
        let _no_test_runs = self.control_lane.lock().expect("no holder panics");
        let rebuilder = Rebuilder::open(self.context, number, self.counters)?;
        self.open.fetch_add(1, Relaxed);
        Ok(Builder::new(rebuilder))
    }
}

impl<'a> Folder<'a> {
    pub fn builder(&mut self) -> &mut Builder<'a> {
        let builder = self.builder.as_mut().expect("it takes part");
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // With no more than its share, a build that fails has started less in vain.
        let open = self.all.open.load(Relaxed);
        builder.rebuilder.dir.compilers = (open > 1).then(|| cores.div_ceil(open));
        builder
    }

    pub fn builds(&self) -> u32 {
        self.builder
            .as_ref()
            .map_or(0, |it| it.rebuilder.dir.builds)
    }
}

impl Worker for Folder<'_> {
    fn takes_part(&mut self, left: &dyn Fn() -> usize) -> Result<bool> {
        if self.builder.is_none() {
            let Folders {
                context, counters, ..
            } = *self.all;
            drop(self.all.cores.lock());
            let is_new = !Rebuilder::exists(context, self.number, counters);
            let each = if is_new { REBUILDS_PER_NEW_FOLDER } else { 1 };
            let repays = left() >= self.number * each && !mutants_os::interrupted();
            self.builder = repays.then(|| self.all.open(self.number)).transpose()?;
        }
        Ok(self.builder.is_some())
    }
}
