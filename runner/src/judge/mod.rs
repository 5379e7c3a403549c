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
use crate::lanes;
use crate::terminal::Progress;
use crate::timings::Stopwatch;
use crate::weaving::{Fate, Weaver, Woven};
use crate::workshop::Plain;
pub use court::Court;
use memory::{Archive, Present};
use rebuilt::Rebuilder;
pub use ruling::{Outcome, Ruling};
use switched::Case;
pub use trial::{Findings, Trial};

/// A further workshop starts with a cold build, which fewer mutants than this do not repay.
const REBUILDS_PER_WORKSHOP: usize = 4;

struct Docket<'a> {
    court: &'a Court<'a>,
    present: Present<'a>,
    archive: Archive,
    catalog: &'a mut Catalog,
    progress: Progress,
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
    let sources = &court.context.sources;
    let (mut switched, mut rebuilt) = (Vec::new(), Vec::new());
    for (index, entry) in catalog
        .entries
        .iter_mut()
        .enumerate()
        .filter(|(_, entry)| entry.is_open())
    {
        let is_built = woven.units.hold(entry.at.file, &entry.at.get(sources).cfgs);
        match weaver.fate(woven, entry.at) {
            Fate::Switched(switches)
                if is_built || !court.reaching(entry.at, &switches).is_empty() =>
            {
                switched.push((index, switches))
            }
            Fate::Rebuild if is_built => rebuilt.push(index),
            Fate::Unviable(error) if is_built => {
                Ruling::unviable(error).enter_in(&mut entry.mutant)
            }
            Fate::SameValue if is_built => {
                Ruling::unrun(Verdict::Missed, "the constant keeps its value")
                    .enter_in(&mut entry.mutant)
            }
            _ => Ruling::unrun(
                Verdict::NotBuilt,
                "a `cfg` or a feature leaves this code out of the build",
            )
            .enter_in(&mut entry.mutant),
        }
    }
    let mut docket = Docket {
        court,
        present: Present::new(court, &woven.units, weaver.frames()),
        archive: Archive::open(court.context),
        catalog,
        progress: Progress::start(switched.len() + rebuilt.len()),
    };
    docket.switch(switched, lanes, weaver)?;
    stopwatch.lap("switched mutants");
    let outcome = docket.rebuild(rebuilt, &mut lanes[0]);
    stopwatch.lap("rebuilt mutants");
    docket.archive.save(court.context, docket.catalog)?;
    outcome
}

impl Docket<'_> {
    fn switch(
        &mut self,
        mutants: Vec<(usize, Vec<crate::weaving::Switch>)>,
        lanes: &mut [Lane],
        weaver: &Weaver,
    ) -> Result<()> {
        let entries = &mut self.catalog.entries;
        let case = |(index, switches): (usize, _)| {
            (
                index,
                Case {
                    mutant: entries[index].at,
                    switches,
                    earlier: self.archive.switched.get(&entries[index].mutant.id),
                },
            )
        };
        let (indices, cases): (Vec<_>, Vec<_>) = mutants.into_iter().map(case).unzip();
        let decisions = switched::decide(self.court, &self.present, lanes, &cases, &self.progress)?;
        for (index, decision) in indices.into_iter().zip(decisions) {
            let (mutant, Some(mut decision)) = (&mut entries[index].mutant, decision) else {
                continue;
            };
            self.catalog.run.reused += usize::from(decision.is_reused);
            self.archive
                .switched
                .insert(mutant.id.clone(), decision.evidence);
            decision.ruling.output = decision
                .ruling
                .output
                .map(|text| weaver.workshop.unshadowed(&text));
            decision.ruling.enter_in(mutant);
        }
        Ok(())
    }

    fn rebuild(&mut self, mut mutants: Vec<usize>, control: &mut Lane) -> Result<()> {
        let (context, entries) = (self.court.context, &mut self.catalog.entries);
        mutants.retain(|&index| {
            let earlier = self
                .archive
                .rebuilt
                .get(&entries[index].mutant.id)
                .filter(|_| !self.court.is_verbose);
            let Some((_, ruling)) = earlier.filter(|(basis, _)| *basis == self.present.everything)
            else {
                return true;
            };
            self.progress.advance(ruling.verdict);
            self.catalog.run.reused += 1;
            ruling.clone().enter_in(&mut entries[index].mutant);
            false
        });
        if mutants.is_empty() || mutants_os::interrupted() {
            return Ok(());
        }
        let count = context
            .project
            .args
            .limits
            .jobs()
            .min(mutants.len().div_ceil(REBUILDS_PER_WORKSHOP));
        let mut workshops = (0..count)
            .map(|number| Plain::open(context, number))
            .collect::<Result<Vec<_>>>()?;
        let rebuilder = Rebuilder::new(self.court, control);
        let rulings = lanes::for_each(&mut workshops, &mutants, |plain, &index| {
            let last_killer = self
                .archive
                .rebuilt
                .get(&entries[index].mutant.id)
                .and_then(|(_, ruling)| ruling.killed_by.first());
            let ruling = unless_interrupted(rebuilder.decide(plain, &entries[index], last_killer))?;
            Ok(ruling.inspect(|ruling| self.progress.advance(ruling.verdict)))
        })?;
        self.catalog.run.builds += workshops.iter().map(|plain| plain.builds).sum::<u32>();
        for (index, ruling) in mutants.into_iter().zip(rulings) {
            let (mutant, Some(ruling)) = (&mut entries[index].mutant, ruling.flatten()) else {
                continue;
            };
            if ruling.verdict != Verdict::Flaky {
                self.archive
                    .rebuilt
                    .insert(mutant.id.clone(), (self.present.everything, ruling.clone()));
            }
            ruling.enter_in(mutant);
        }
        Ok(())
    }
}

pub fn unless_interrupted<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if matches!(error.downcast_ref(), Some(Failure::Interrupted)) => Ok(None),
        other => other.map(Some),
    }
}
