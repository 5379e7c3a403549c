//! How the jobs are shared between lanes and build folders.
//!
//! While there are mutants of both kinds, one job rebuilds and the others switch: a second folder
//! would only add its cold build. When one kind is done, its jobs go to the other.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use anyhow::Result;
use mutants_os::Lane;
use mutants_report::MutantId;

use super::builder::Builder;
use crate::build::{Context, Rebuilder, StepCounters};
use crate::parallel::{self, Left};

/// A further folder may start with a cold build, which fewer mutants than this do not repay.
const REBUILDS_PER_FOLDER: usize = 3;
/// One folder keeps most of two cores busy, so the work that a further one takes must be this many
/// times its cold build.
const WORK_PER_COLD_BUILD: u32 = 2;
const PATIENCE: Duration = Duration::from_millis(10);

pub struct Workers<'a> {
    pub switching: Phase,
    /// For the controls of rebuilt mutants, which run in the woven build.
    pub control_lane: Mutex<Lane>,
    context: &'a Context,
    counters: Option<&'a StepCounters>,
    busy_folders: AtomicUsize,
    /// What each mutant has taken in the first folder.
    times: Mutex<Vec<Duration>>,
}

#[derive(Default)]
pub struct Phase(AtomicBool);

/// Ends its phase when it is dropped, by a panic too.
pub struct Begun<'a>(&'a Phase);

pub struct Folder<'a> {
    number: usize,
    /// Once it is needed.
    builder: Option<Builder<'a>>,
}

impl<'a> Workers<'a> {
    pub fn new(context: &'a Context, counters: Option<&'a StepCounters>, control: Lane) -> Self {
        Self {
            switching: Phase::default(),
            control_lane: Mutex::new(control),
            context,
            counters,
            busy_folders: AtomicUsize::new(0),
            times: Mutex::default(),
        }
    }

    /// A folder is copied from the woven one, where no test may run meanwhile. So the first is opened
    /// now, and the others when the switched mutants are done.
    pub fn folders(&self, mutants: usize) -> Result<Vec<Folder<'a>>> {
        let jobs = self.context.project.config.limits.jobs;
        let folder = |number| {
            let builder = (number == 0 && mutants > 0)
                .then(|| self.open(number, mutants > 1))
                .transpose()?;
            Ok(Folder { number, builder })
        };
        (0..jobs).map(folder).collect()
    }

    /// What the folders were left with, in their order.
    pub fn last_mutants(&self) -> Vec<MutantId> {
        let numbers = 0..self.context.project.config.limits.jobs;
        let last = |number| Rebuilder::last_mutant(self.context, number, self.counters);
        numbers.filter_map(last).collect()
    }

    /// A folder that has begun goes on to the end. `left` of `all` mutants are not yet taken.
    pub fn takes_part(&self, folder: &Folder, left: Left, all: usize) -> bool {
        if folder.number > 0 {
            self.switching.wait_for_end(left);
        }
        // Each earlier folder takes one, though its thread may not have got to that yet.
        let left = || left().min(all.saturating_sub(folder.number));
        let times = self.times.lock().expect("no holder panics");
        let repays = folder.builder.is_some()
            || repays(folder.number, left(), &times)
            || left() > 0 && Rebuilder::is_warm(self.context, folder.number, self.counters);
        if repays {
            self.busy_folders.fetch_max(folder.number + 1, SeqCst);
        }
        repays
    }

    /// Does the work for one mutant in a folder.
    pub fn in_folder<T>(
        &self,
        folder: &mut Folder<'a>,
        work: impl FnOnce(&mut Builder<'a>) -> Result<T>,
    ) -> Result<T> {
        let builder = match &mut folder.builder {
            Some(builder) => builder,
            none => none.insert(self.open(folder.number, true)?),
        };
        // With no more than its share, a build that fails has started less in vain.
        let busy = self.busy_folders.load(SeqCst);
        builder.rebuilder.dir.compilers = (busy > 1).then(|| parallel::cores().div_ceil(busy));
        let started = Instant::now();
        let result = work(builder);
        let mut times = self.times.lock().expect("no holder panics");
        times.extend((folder.number == 0).then(|| started.elapsed()));
        result
    }

    fn open(&self, number: usize, builds_again: bool) -> Result<Builder<'a>> {
        let _no_control_runs = self.control_lane.lock().expect("no holder panics");
        let mut rebuilder = Rebuilder::open(self.context, number, self.counters)?;
        rebuilder.dir.is_incremental |= builds_again;
        Ok(Builder::new(rebuilder))
    }
}

/// Whether to use one more folder beside `others`. The first of `times` holds a cold build, if one is needed.
fn repays(others: usize, left: usize, times: &[Duration]) -> bool {
    let is_long_enough = match times {
        [first, later @ ..] if !later.is_empty() => {
            let usual = later.iter().sum::<Duration>() / later.len() as u32;
            usual * left as u32 >= *first * WORK_PER_COLD_BUILD * others as u32
        }
        _ => true,
    };
    is_long_enough && left >= others * REBUILDS_PER_FOLDER
}

impl Phase {
    pub fn begin(&self) -> Begun<'_> {
        self.0.store(true, SeqCst);
        Begun(self)
    }

    /// Or until no work is left that the caller could do afterwards.
    fn wait_for_end(&self, left: Left) {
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

impl Folder<'_> {
    pub fn builds(&self) -> u32 {
        self.builder
            .as_ref()
            .map_or(0, |it| it.rebuilder.dir.builds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_further_folder_is_used_only_if_the_work_that_is_left_outweighs_its_cold_build() {
        let [cold, warm] = [[20, 2, 4], [3, 2, 4]].map(|times| times.map(Duration::from_secs));
        assert!(repays(0, 1, &cold));
        assert!(!repays(1, 13, &cold) && repays(1, 14, &cold));
        assert!(!repays(1, 2, &warm) && repays(1, 3, &warm));
        assert!(!repays(2, 5, &[]) && repays(2, 6, &[]));
    }
}
