//! Judging until no result rests on a test that has since come into doubt.

use std::sync::Mutex;
use std::time::Instant;

use anyhow::Result;

use super::verdict::Decision;
use crate::exit::unless_interrupted;
use crate::parallel::{self, Left};
use crate::terminal::Progress;

/// Judges each case that has no result, or whose result no longer `stands`. After an interrupt,
/// some still have none. `turn` is as for [`parallel::map_in_turns`].
pub fn until_settled<W: Send, C: Sync, Turn>(
    workers: &mut [W],
    turn: impl Fn(&mut W, Left) -> Option<Turn> + Sync,
    cases: &[C],
    results: &mut Vec<Option<Decision>>,
    progress: &Progress,
    judge: impl Fn(&mut W, &C) -> Result<Decision> + Sync,
    stands: impl Fn(&Decision) -> bool,
) -> Result<()> {
    results.resize_with(cases.len(), || None);
    let mut is_interrupted = false;
    loop {
        let mut open = Vec::new();
        for (index, result) in results.iter_mut().enumerate() {
            if let Some(void) = result.take_if(|result| !stands(result)) {
                progress.take_back(void.verdict);
            }
            open.extend(result.is_none().then_some(index));
        }
        if open.is_empty() || is_interrupted {
            return Ok(());
        }
        let results = Mutex::new(&mut *results);
        let judged = parallel::map_in_turns(workers, &turn, &open, |worker, &index| {
            let started = Instant::now();
            let mut result = judge(worker, &cases[index])?;
            result.time = started.elapsed();
            progress.advance(result.verdict);
            results.lock().expect("no holder panics")[index] = Some(result);
            Ok(())
        });
        is_interrupted = unless_interrupted(judged)?.is_none();
    }
}
