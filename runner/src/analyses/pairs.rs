//! `--order 2`: pairs of mutants that mask each other.

use std::num::NonZeroUsize;

use anyhow::Result;
use mutants_analysis::pairs;
use mutants_report::{Pair, SecondOrder, Via, count};

use crate::discover::{Catalog, Entry};
use crate::execute::Session;
use crate::terminal;

const DEFAULT_BUDGET: usize = 1000;

/// Judges a sample of the pairs of detected mutants. An interrupt leaves the rest of it pending.
pub fn judge(
    session: &Session,
    catalog: &Catalog,
    budget: Option<NonZeroUsize>,
    seed: Option<u64>,
) -> Result<SecondOrder> {
    let enclosed = |entry: &Entry| {
        let is_switched = entry.mutant.via == Some(Via::Switch);
        is_switched.then(|| session.weaver.enclosed(entry.at))?
    };
    let enclosed: Vec<_> = catalog.entries.iter().map(enclosed).collect();
    // A switch that is on runs a copy with no switches in it, so neither may enclose the other.
    let can_combine = |[a, b]: [usize; 2]| match (&enclosed[a], &enclosed[b]) {
        (Some(a), Some(b)) => pairs::are_separate(a, b),
        _ => false,
    };
    let mutants: Vec<_> = catalog.entries.iter().map(|entry| &entry.mutant).collect();
    let budget = budget.map_or(DEFAULT_BUDGET, NonZeroUsize::get);
    let sample = pairs::sample(&mutants, can_combine, budget, seed.unwrap_or(0));
    terminal::status("Testing", &count(sample.pairs.len(), "pair"));
    let entries = |pair: &[usize; 2]| pair.map(|index| &catalog.entries[index]).to_vec();
    let groups: Vec<_> = sample.pairs.iter().map(entries).collect();
    let verdicts = session.execute_together(&groups)?;
    let judged = sample
        .pairs
        .iter()
        .zip(verdicts)
        .map(|(pair, verdict)| Pair {
            mutants: pair.map(|index| mutants[index].id.clone()),
            verdict,
        });
    Ok(SecondOrder {
        eligible: sample.eligible,
        inseparable: sample.inseparable,
        pairs: judged.collect(),
    })
}
