//! Work spread over workers, one thread each.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::ScopedJoinHandle;

use anyhow::{Result, bail};

use crate::exit::Failure;

/// Tells how many items will still be taken.
pub type Left<'a> = &'a dyn Fn() -> usize;

/// Calls `work` on each item, in order, with whichever worker is free. The first error ends all of
/// it, and so does an interrupt.
pub fn map<W: Send, T: Sync, R: Send>(
    workers: &mut [W],
    items: &[T],
    work: impl Fn(&mut W, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    map_in_turns(workers, |_, _| Some(()), items, work)
}

/// The same, where a worker needs a `turn` for each item, which may wait and is kept meanwhile.
/// One that gets none stops. Not all may be refused while items are left.
pub fn map_in_turns<W: Send, T: Sync, R: Send, Turn>(
    workers: &mut [W],
    turn: impl Fn(&mut W, Left) -> Option<Turn> + Sync,
    items: &[T],
    work: impl Fn(&mut W, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let (next, failed) = (AtomicUsize::new(0), AtomicBool::new(false));
    let drain = |worker: &mut W| -> Result<Vec<(usize, R)>> {
        let mut done = Vec::new();
        let fail = |_: &anyhow::Error| failed.store(true, Ordering::Relaxed);
        let left = || match failed.load(Ordering::Relaxed) || mutants_os::interrupted() {
            true => 0,
            false => items.len().saturating_sub(next.load(Ordering::Relaxed)),
        };
        while let Some(_turn) = turn(worker, &left).filter(|_| !failed.load(Ordering::Relaxed)) {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            if mutants_os::interrupted() {
                bail!(Failure::Interrupted);
            }
            done.push((index, work(worker, item).inspect_err(fail)?));
        }
        Ok(done)
    };
    let mut done = Vec::new();
    std::thread::scope(|scope| {
        let start = |worker| scope.spawn(move || drain(worker));
        let threads: Vec<_> = workers.iter_mut().map(start).collect();
        (threads.into_iter()).try_for_each(|thread| join(thread).map(|more| done.extend(more)))
    })?;
    // Those who waited for a turn have given up.
    if done.len() < items.len() {
        bail!(Failure::Interrupted);
    }
    done.sort_by_key(|(index, _)| *index);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}

/// How many threads the machine runs at once.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    (thread.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn after_an_error_no_item_is_left_to_wait_for() {
        let turn = |waits: &mut bool, left: Left| {
            while *waits && left() > 0 {
                std::thread::yield_now();
            }
            Some(())
        };
        let work = |_: &mut bool, _: &u8| -> Result<()> { bail!("no room") };
        assert!(map_in_turns(&mut [false, true], turn, &[0; 9], work).is_err());
    }
}
