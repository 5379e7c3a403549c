//! Judging until no result rests on a test that has since come into doubt.

use std::sync::Mutex;

use anyhow::Result;

use crate::exit::unless_interrupted;
use crate::parallel;

/// Judges each case that has no result, or whose result no longer `stands`. After an interrupt,
/// some still have none.
pub fn until_settled<W: Send, C: Sync, R: Send>(
    workers: &mut [W],
    cases: &[C],
    results: &mut Vec<Option<R>>,
    judge: impl Fn(&mut W, &C) -> Result<R> + Sync,
    stands: impl Fn(&R) -> bool,
) -> Result<()> {
    results.resize_with(cases.len(), || None);
    let mut is_interrupted = false;
    loop {
        let mut open = Vec::new();
        for (index, result) in results.iter_mut().enumerate() {
            result.take_if(|result| !stands(result));
            open.extend(result.is_none().then_some(index));
        }
        if open.is_empty() || is_interrupted {
            return Ok(());
        }
        let results = Mutex::new(&mut *results);
        let judged = parallel::map(workers, &open, |worker, &index| {
            let result = judge(worker, &cases[index])?;
            results.lock().expect("no holder panics")[index] = Some(result);
            Ok(())
        });
        is_interrupted = unless_interrupted(judged)?.is_none();
    }
}
