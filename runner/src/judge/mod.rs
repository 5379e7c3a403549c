//! A verdict for every mutant that is still open.

mod court;
mod memory;
mod rebuilt;
mod ruling;
mod switched;
mod trial;

use anyhow::Result;
use mutants_os::Lane;
use mutants_report::Verdict;

use crate::discover::Catalog;
use crate::exit::Failure;
use crate::terminal::Progress;
use crate::timings::Stopwatch;
use crate::weaving::{Fate, Weaver, Woven};
pub use court::Court;
use memory::{Archive, Dossier, Present};
pub use ruling::{Outcome, Ruling};
pub use trial::{Findings, Trial};

/// The open mutants, each under its index in the catalog, by what it takes to judge them.
#[derive(Default)]
struct Docket<'a> {
    ruled: Vec<(usize, Ruling)>,
    remembered: Vec<(usize, Dossier)>,
    switched: (Vec<usize>, Vec<switched::Case<'a>>),
    rebuilt: (Vec<usize>, Vec<rebuilt::Case<'a>>),
}

/// After an interrupt, the mutants that were not reached stay pending.
pub fn judge(
    court: &Court,
    weaver: &Weaver,
    woven: &Woven,
    lanes: &mut [Lane],
    catalog: &mut Catalog,
    stopwatch: &mut Stopwatch,
) -> Result<()> {
    let present = Present::new(court, &woven.units, weaver.frames());
    let mut archive = Archive::open(court.context);
    let Docket {
        mut ruled,
        mut remembered,
        switched,
        rebuilt,
    } = Docket::new(court, &present, &archive, weaver, woven, catalog);
    let progress = Progress::start(switched.0.len() + rebuilt.0.len());
    let (decisions, (dossiers, builds)) = std::thread::scope(|scope| -> Result<_> {
        let rebuild = || rebuilt::decide(court, &present, weaver, &rebuilt.1, &progress);
        // A build leaves cores idle much of the time.
        let background = (lanes.len() > 1).then(|| scope.spawn(rebuild));
        let decisions = switched::decide(court, &present, lanes, &switched.1, &progress)?;
        stopwatch.lap("switched mutants");
        let joined = background.map(|thread| {
            thread
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        });
        Ok((decisions, joined.unwrap_or_else(rebuild)?))
    })?;
    stopwatch.lap("rebuilt mutants");
    let (switched, rebuilt) = (switched.0, rebuilt.0);
    catalog.run.builds += builds;
    catalog.run.reused += remembered.len();
    remembered.extend(finished(rebuilt, dossiers));
    for (index, dossier) in remembered {
        ruled.push((index, dossier.ruling.clone()));
        archive
            .rebuilt
            .insert(catalog.entries[index].mutant.id.clone(), dossier);
    }
    for (index, mut decision) in finished(switched, decisions) {
        catalog.run.reused += usize::from(decision.is_reused);
        archive
            .switched
            .insert(catalog.entries[index].mutant.id.clone(), decision.evidence);
        decision.ruling.output = decision
            .ruling
            .output
            .map(|text| weaver.workshop.unshadowed(&text));
        ruled.push((index, decision.ruling));
    }
    ruled
        .into_iter()
        .for_each(|(index, ruling)| ruling.enter_in(&mut catalog.entries[index].mutant));
    archive.save(court.context, catalog)
}

fn finished<T>(indices: Vec<usize>, results: Vec<Option<T>>) -> impl Iterator<Item = (usize, T)> {
    indices
        .into_iter()
        .zip(results)
        .filter_map(|(index, result)| Some((index, result?)))
}

impl<'a> Docket<'a> {
    fn new(
        court: &Court,
        present: &Present,
        archive: &'a Archive,
        weaver: &Weaver,
        woven: &Woven,
        catalog: &'a Catalog,
    ) -> Self {
        let mut docket = Self::default();
        for (index, entry) in catalog
            .entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| entry.is_open())
        {
            let (mutant, id) = (entry.at, &entry.mutant.id);
            let is_built = woven
                .units
                .hold(mutant.file, &mutant.get(&court.context.sources).cfgs);
            let unrun = |verdict, note| (index, Ruling::unrun(verdict, note));
            match weaver.fate(woven, mutant) {
                Fate::Switched(switches)
                    if is_built || !court.reaching(mutant, &switches).is_empty() =>
                {
                    let earlier = archive.switched.get(id);
                    docket.switched.extend([(
                        index,
                        switched::Case {
                            mutant,
                            switches,
                            earlier,
                        },
                    )]);
                }
                Fate::Rebuild if is_built => {
                    match rebuilt::Case::open(court, present, entry, archive.rebuilt.get(id)) {
                        Ok(case) => docket.rebuilt.extend([(index, case)]),
                        Err(dossier) => docket.remembered.push((index, *dossier)),
                    }
                }
                Fate::Unviable(error) if is_built => {
                    docket.ruled.push((index, Ruling::unviable(error)))
                }
                Fate::SameValue if is_built => docket
                    .ruled
                    .push(unrun(Verdict::Missed, "the constant keeps its value")),
                _ => docket.ruled.push(unrun(
                    Verdict::NotBuilt,
                    "a `cfg` or a feature leaves this code out of the build",
                )),
            }
        }
        docket
    }
}

pub fn unless_interrupted<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if matches!(error.downcast_ref(), Some(Failure::Interrupted)) => Ok(None),
        other => other.map(Some),
    }
}
