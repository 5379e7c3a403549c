//! Keeps jobs apart where no tracer shows what they do.
//!
//! Jobs run side by side for as long as the restored folders stay as they were. A result counts
//! only if they still are when the job ends: nothing is put back while any job runs, so then the
//! job has met no change. Otherwise it runs again alone, between two restorations.

use crate::job::{End, Finished, Guard, Job};
use crate::snapshot::Snapshot;
use crate::temporary::Temporary;
use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

/// Shared by running jobs, or held by one that runs alone. Ports belong to no one guard.
static FLOOR: RwLock<()> = RwLock::new(());

/// What the lanes of one guard have in common.
pub struct Shared {
    snapshot: Snapshot,
    hasher: RandomState,
    /// The jobs that have written, or have failed beside others and then passed alone.
    loners: Mutex<HashSet<u64>>,
}

impl Shared {
    pub fn new(guard: &Guard) -> io::Result<Arc<Shared>> {
        Ok(Arc::new(Shared {
            snapshot: Snapshot::take(guard)?,
            hasher: RandomState::new(),
            loners: Mutex::default(),
        }))
    }

    fn loners(&self) -> MutexGuard<'_, HashSet<u64>> {
        self.loners.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One lane's part of a guard.
pub struct Untraced {
    shared: Arc<Shared>,
    temporary: Temporary,
    /// The last job, if it failed beside others.
    last_failure: Option<u64>,
}

impl Untraced {
    pub fn new(shared: Arc<Shared>) -> io::Result<Untraced> {
        Ok(Untraced {
            shared,
            temporary: Temporary::new()?,
            last_failure: None,
        })
    }

    pub fn run(
        &mut self,
        job: &Job,
        mut attempt: impl FnMut(&Job) -> io::Result<Finished>,
    ) -> io::Result<Finished> {
        let Shared {
            snapshot, hasher, ..
        } = &*self.shared;
        let key = hasher.hash_one((&job.program, &job.args, &job.env, &job.stdin));
        let temporary = self.temporary.path();
        let mut job = job.clone();
        let names = ["TMPDIR", "TMP", "TEMP"];
        job.env
            .splice(..0, names.map(|name| (name.into(), Some(temporary.into()))));
        let mut attempt = |job: &Job| {
            let finished = attempt(job);
            self.temporary.empty().and(finished)
        };
        let passed = |finished: &io::Result<Finished>| matches!(finished, Ok(it) if it.end == End::Exited(0));
        let had_failed = self.last_failure.take() == Some(key);
        if !job.alone && !self.shared.loners().contains(&key) {
            let _floor = FLOOR.read().unwrap_or_else(PoisonError::into_inner);
            let finished = attempt(&job);
            if snapshot.is_intact() {
                self.last_failure = (!passed(&finished)).then_some(key);
                return finished;
            }
        }
        let _floor = FLOOR.write().unwrap_or_else(PoisonError::into_inner);
        snapshot.restore()?;
        let finished = attempt(&Job { alone: true, ..job });
        let has_written = snapshot.restore()?;
        if has_written || had_failed && passed(&finished) {
            self.shared.loners().insert(key);
        }
        Ok(Finished {
            has_written,
            ..finished?
        })
    }
}
