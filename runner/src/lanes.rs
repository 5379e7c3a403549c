//! Work spread over lanes, one thread each.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use anyhow::Result;

/// Calls `work` on each item, in order, with whichever lane is free. The first error ends all of it.
/// After an interrupt, the items that were not begun have no result.
pub fn for_each<L: Send, T: Sync, R: Send>(
    lanes: &mut [L],
    items: &[T],
    work: impl Fn(&mut L, &T) -> Result<R> + Sync,
) -> Result<Vec<Option<R>>> {
    let (next, failed) = (AtomicUsize::new(0), AtomicBool::new(false));
    let drain = |lane: &mut L| -> Result<Vec<(usize, R)>> {
        let mut done = Vec::new();
        while !failed.load(Ordering::Relaxed) && !mutants_os::interrupted() {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            let result = work(lane, item).inspect_err(|_| failed.store(true, Ordering::Relaxed))?;
            done.push((index, result));
        }
        Ok(done)
    };
    let mut results: Vec<Option<R>> = items.iter().map(|_| None).collect();
    std::thread::scope(|scope| {
        let threads: Vec<_> = lanes
            .iter_mut()
            .map(|lane| scope.spawn(|| drain(lane)))
            .collect();
        for thread in threads {
            let done = thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            for (index, result) in done {
                results[index] = Some(result);
            }
        }
        Ok(results)
    })
}
