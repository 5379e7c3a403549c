//! The `-j` jobs. Whoever keeps a processor busy holds one.

use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;

use crate::parallel::Left;

/// How often one who waits looks whether there is still work.
const PATIENCE: Duration = Duration::from_millis(10);

pub struct Jobs {
    counts: Mutex<Counts>,
    freed: Condvar,
}

struct Counts {
    free: usize,
    /// Those who have lent theirs and want one back. They come before any new work.
    returning: usize,
}

/// Frees its job when it is dropped, by a panic too.
pub struct Held<'a>(&'a Jobs);

impl Jobs {
    pub fn new(free: usize) -> Self {
        Self {
            counts: Mutex::new(Counts { free, returning: 0 }),
            freed: Condvar::new(),
        }
    }

    /// Waits for a job. None once no work is left that it could be used for.
    pub fn take(&self, left: Left) -> Option<Held<'_>> {
        let mut counts = self.counts();
        while counts.free <= counts.returning {
            if left() == 0 {
                return None;
            }
            counts = self.wait(counts);
        }
        counts.free -= 1;
        Some(Held(self))
    }

    pub fn take_if_free(&self) -> Option<Held<'_>> {
        self.take(&|| 0)
    }

    /// Lets another have the caller's job during `idle`.
    pub fn lend<T>(&self, idle: impl FnOnce() -> T) -> T {
        self.free_one();
        let result = idle();
        let mut counts = self.counts();
        counts.returning += 1;
        while counts.free == 0 {
            counts = self.wait(counts);
        }
        (counts.free, counts.returning) = (counts.free - 1, counts.returning - 1);
        result
    }

    fn free_one(&self) {
        self.counts().free += 1;
        self.freed.notify_all();
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().expect("no holder panics")
    }

    fn wait<'a>(&self, counts: MutexGuard<'a, Counts>) -> MutexGuard<'a, Counts> {
        let waited = self.freed.wait_timeout(counts, PATIENCE);
        waited.expect("no holder panics").0
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.0.free_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_that_is_lent_can_be_taken_and_comes_back_before_any_new_work() {
        let jobs = Jobs::new(1);
        let _own = jobs.take(&|| 1).unwrap();
        assert!(jobs.take_if_free().is_none());
        std::thread::scope(|scope| {
            let borrower = jobs.lend(|| {
                let borrowed = jobs.take_if_free().unwrap();
                scope.spawn(|| {
                    while jobs.counts().returning == 0 {
                        std::thread::yield_now();
                    }
                    drop(borrowed);
                    jobs.take_if_free().is_some()
                })
            });
            assert!(!borrower.join().unwrap());
        });
    }
}
