//! A verdict for every mutant that is still open.

mod court;
mod memory;
mod rebuilds;
mod rebuilt;
mod ruling;
mod switched;
mod trial;

use anyhow::Result;
use mutants_os::Lane;
use mutants_report::Verdict;

use crate::discover::{Catalog, Entry};
use crate::exit::Failure;
use crate::terminal::Progress;
use crate::timings::Stopwatch;
use crate::weaving::{Fate, Weaver, Woven};
pub use court::Court;
use memory::{Archive, Present};
pub use ruling::{Outcome, Ruling};
use switched::Case;
pub use trial::{Findings, Trial};

/// After an interrupt, the mutants that were not reached stay pending.
pub fn judge(
    court: &Court,
    weaver: &Weaver,
    woven: &Woven,
    lanes: &mut [Lane],
    catalog: &mut Catalog,
    stopwatch: &mut Stopwatch,
) -> Result<()> {
    let (present, mut archive) = (
        Present::new(court, &woven.units, weaver.frames()),
        Archive::open(court.context),
    );
    let (mut switched, mut cases, mut rebuilt) = (Vec::new(), Vec::new(), Vec::new());
    for (index, entry) in catalog
        .entries
        .iter_mut()
        .enumerate()
        .filter(|(_, entry)| entry.is_open())
    {
        let is_built = woven
            .units
            .hold(entry.at.file, &entry.at.get(&court.context.sources).cfgs);
        let ruling = match weaver.fate(woven, entry.at) {
            Fate::Switched(switches)
                if is_built || !court.reaching(entry.at, &switches).is_empty() =>
            {
                cases.push(Case {
                    mutant: entry.at,
                    switches,
                    earlier: archive.switched.get(&entry.mutant.id),
                });
                switched.push(index);
                continue;
            }
            Fate::Rebuild if is_built => match archive.rebuilt.get(&entry.mutant.id) {
                Some((basis, ruling)) if *basis == present.everything && !court.is_verbose => {
                    catalog.run.reused += 1;
                    ruling.clone()
                }
                _ => {
                    rebuilt.push(index);
                    continue;
                }
            },
            Fate::Unviable(error) if is_built => Ruling::unviable(error),
            Fate::SameValue if is_built => {
                Ruling::unrun(Verdict::Missed, "the constant keeps its value")
            }
            _ => Ruling::unrun(
                Verdict::NotBuilt,
                "a `cfg` or a feature leaves this code out of the build",
            ),
        };
        ruling.enter_in(&mut entry.mutant);
    }
    let progress = Progress::start(switched.len() + rebuilt.len());
    let entries: Vec<&Entry> = rebuilt
        .iter()
        .map(|&index| &catalog.entries[index])
        .collect();
    let (decisions, (rulings, builds)) = std::thread::scope(|scope| -> Result<_> {
        let rebuild = || rebuilds::decide(court, weaver, &archive, &entries, &progress);
        // A build leaves cores idle much of the time.
        let background = (lanes.len() > 1).then(|| scope.spawn(rebuild));
        let decisions = switched::decide(court, &present, lanes, &cases, &progress)?;
        stopwatch.lap("switched mutants");
        let joined = background.map(|thread| {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        Ok((decisions, joined.unwrap_or_else(rebuild)?))
    })?;
    stopwatch.lap("rebuilt mutants");
    catalog.run.builds += builds;
    for (index, decision) in switched.into_iter().zip(decisions) {
        let (mutant, Some(mut decision)) = (&mut catalog.entries[index].mutant, decision) else {
            continue;
        };
        catalog.run.reused += usize::from(decision.is_reused);
        archive
            .switched
            .insert(mutant.id.clone(), decision.evidence);
        decision.ruling.output = decision
            .ruling
            .output
            .map(|text| weaver.workshop.unshadowed(&text));
        decision.ruling.enter_in(mutant);
    }
    for (index, ruling) in rebuilt.into_iter().zip(rulings) {
        let (mutant, Some(ruling)) = (&mut catalog.entries[index].mutant, ruling) else {
            continue;
        };
        if ruling.verdict != Verdict::Flaky {
            archive
                .rebuilt
                .insert(mutant.id.clone(), (present.everything, ruling.clone()));
        }
        ruling.enter_in(mutant);
    }
    archive.save(court.context, catalog)
}

pub fn unless_interrupted<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if matches!(error.downcast_ref(), Some(Failure::Interrupted)) => Ok(None),
        other => other.map(Some),
    }
}
