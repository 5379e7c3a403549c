//! Spreads the mutants that must be rebuilt over workshops.

use anyhow::Result;

use super::memory::Archive;
use super::rebuilt::Rebuilder;
use super::{Court, Ruling, unless_interrupted};
use crate::discover::Entry;
use crate::lanes;
use crate::terminal::Progress;
use crate::weaving::Weaver;
use crate::workshop::Plain;

/// A further workshop starts with a cold build, which fewer mutants than this do not repay.
const REBUILDS_PER_WORKSHOP: usize = 4;

/// A ruling for each entry, or none if the run was interrupted first; and the number of builds.
pub fn decide(
    court: &Court,
    weaver: &Weaver,
    archive: &Archive,
    entries: &[&Entry],
    progress: &Progress,
) -> Result<(Vec<Option<Ruling>>, u32)> {
    if entries.is_empty() {
        return Ok(Default::default());
    }
    let (context, counters) = (court.context, weaver.counters());
    let count = context
        .project
        .args
        .limits
        .jobs()
        .min(entries.len().div_ceil(REBUILDS_PER_WORKSHOP));
    let opened = (0..count)
        .map(|number| Plain::open(context, number, counters.as_ref()))
        .collect();
    let Some::<Vec<Plain>>(mut workshops) = unless_interrupted(opened)? else {
        return Ok(Default::default());
    };
    let rebuilder = Rebuilder::new(court, weaver.workshop.lanes(1, 0)?.remove(0));
    let rulings = lanes::for_each(&mut workshops, entries, |plain, entry| {
        let last_killer = archive
            .rebuilt
            .get(&entry.mutant.id)
            .and_then(|(_, ruling)| ruling.killed_by.first());
        let ruling = unless_interrupted(rebuilder.decide(plain, entry, last_killer))?;
        Ok(ruling.inspect(|ruling| progress.advance(ruling.verdict)))
    })?;
    Ok((
        rulings.into_iter().map(Option::flatten).collect(),
        workshops.iter().map(|plain| plain.builds).sum(),
    ))
}
