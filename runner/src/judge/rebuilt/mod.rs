//! The verdicts of mutants that cannot be switched, and so need a build each.

mod sitting;
mod target;

use anyhow::Result;
use mutants_report::{TestName, Verdict, Via};

use super::memory::{Dossier, Present, Proof};
use super::{Court, Outcome, Ruling, unless_interrupted};
use crate::discover::Entry;
use crate::lanes;
use crate::terminal::Progress;
use crate::weaving::Weaver;
use crate::workshop::{Built, Plain};
use sitting::{Control, Minutes, Sitting};
pub use target::Target;

/// A further workshop starts with a cold build, which fewer mutants than this do not repay.
const REBUILDS_PER_WORKSHOP: usize = 4;

pub struct Case<'a> {
    entry: &'a Entry,
    /// What is still known from earlier runs.
    proofs: Vec<Proof>,
    outcomes: Vec<(TestName, Outcome)>,
    untried: Vec<Target>,
}

impl<'a> Case<'a> {
    /// A dossier if no build is needed.
    pub fn open(
        court: &Court,
        present: &Present,
        entry: &'a Entry,
        earlier: Option<&Dossier>,
    ) -> Result<Self, Box<Dossier>> {
        let last_killer = earlier.and_then(|dossier| dossier.ruling.killed_by.first());
        let earlier = earlier.filter(|_| !court.is_verbose);
        if let Some(dossier) = earlier.filter(|dossier| {
            dossier.basis == present.everything && dossier.ruling.verdict != Verdict::Flaky
        }) {
            return Err(Box::new(dossier.clone()));
        }
        let mut case = Self {
            entry,
            proofs: Vec::new(),
            outcomes: Vec::new(),
            untried: Vec::new(),
        };
        for target in Target::all(court, entry.at, last_killer) {
            let mut proofs = earlier.iter().flat_map(|dossier| &dossier.proofs);
            match proofs.find_map(|proof| Some((proof, present.accept(proof, entry.at, &target)?)))
            {
                Some((proof, kill)) => {
                    case.proofs.push(proof.clone());
                    case.outcomes.extend(kill);
                }
                None => case.untried.push(target),
            }
        }
        let is_known = !case.proofs.is_empty()
            && (case.untried.is_empty() || is_settled(court, &case.outcomes));
        if is_known {
            Err(Box::new(case.close(
                court,
                present,
                case.proofs.clone(),
                &case.outcomes,
            )))
        } else {
            Ok(case)
        }
    }

    fn hear<'c>(
        &self,
        court: &Court,
        present: &Present,
        control: &Control,
        plain: &mut Plain<'c>,
    ) -> Result<Dossier> {
        let unrun = |ruling| {
            Ok(Dossier {
                basis: present.everything,
                ruling,
                proofs: Vec::new(),
            })
        };
        let file = &plain.workshop.context.sources[self.entry.at.file];
        // A proof shows that the other targets compile.
        let targets = Target::selection(court, &self.untried).filter(|_| !self.proofs.is_empty());
        let build =
            match plain.build_only(file, &self.entry.mutant, &targets.unwrap_or_default())? {
                Built::Tests(build) => build,
                Built::Unviable(error) => return unrun(Ruling::unviable(error)),
                Built::Runaway(limit) => {
                    return unrun(Ruling {
                        via: Some(Via::Rebuild),
                        ..Ruling::unrun(Verdict::Timeout, &format!("the build {limit}"))
                    });
                }
            };
        let (mut proofs, mut outcomes) = (self.proofs.clone(), self.outcomes.clone());
        for target in &self.untried {
            let edited = build
                .invocations
                .iter()
                .find(|edited| edited.is_same_target(&court.invocations[target.invocation]));
            let Some(edited) = edited.filter(|_| !is_settled(court, &outcomes)) else {
                continue;
            };
            let sitting = Sitting {
                court,
                control,
                lane: &mut plain.lane,
                target,
                edited,
                invocations: &build.invocations,
                minutes: Minutes::default(),
            };
            let mut minutes = sitting.hold()?;
            minutes.outcomes.iter_mut().for_each(|(_, outcome)| {
                outcome.edit_output(|text| plain.workshop.unshadowed(text))
            });
            let kill = minutes
                .lone_killer
                .zip(minutes.outcomes.last().map(|(_, outcome)| outcome.clone()));
            if kill.is_some() || minutes.outcomes.is_empty() {
                proofs.push(present.proof(self.entry.at, target, minutes.entered, kill));
            }
            outcomes.extend(minutes.outcomes);
        }
        Ok(self.close(court, present, proofs, &outcomes))
    }

    fn close(
        &self,
        court: &Court,
        present: &Present,
        proofs: Vec<Proof>,
        outcomes: &[(TestName, Outcome)],
    ) -> Dossier {
        let tests = (0..court.suite.tests.len())
            .filter(court.eligible(self.entry.at))
            .map(|test| court.name(test));
        let mut ruling = Ruling::of(Via::Rebuild, tests.collect(), outcomes);
        if ruling.verdict == Verdict::Missed && ruling.reached_by.is_empty() {
            ruling.verdict = Verdict::Uncovered;
        }
        Dossier {
            basis: present.everything,
            ruling,
            proofs,
        }
    }
}

fn is_settled(court: &Court, outcomes: &[(TestName, Outcome)]) -> bool {
    !court.context.project.args.matrix
        && outcomes.iter().any(|(_, outcome)| outcome.kill().is_some())
}

/// A dossier for each case, or none if the run was interrupted first; and the number of builds.
pub fn decide(
    court: &Court,
    present: &Present,
    weaver: &Weaver,
    cases: &[Case],
    progress: &Progress,
) -> Result<(Vec<Option<Dossier>>, u32)> {
    if cases.is_empty() {
        return Ok(Default::default());
    }
    let (context, counters) = (court.context, weaver.counters());
    let count = context
        .project
        .args
        .limits
        .jobs()
        .min(cases.len().div_ceil(REBUILDS_PER_WORKSHOP));
    let opened = (0..count)
        .map(|number| Plain::open(context, number, counters.as_ref()))
        .collect();
    let Some::<Vec<Plain>>(mut workshops) = unless_interrupted(opened)? else {
        return Ok(Default::default());
    };
    let control = Control::new(weaver.workshop.lanes(1, 0)?.remove(0));
    let dossiers = lanes::for_each(&mut workshops, cases, |plain, case| {
        let dossier = unless_interrupted(case.hear(court, present, &control, plain))?;
        Ok(dossier.inspect(|dossier| progress.advance(dossier.ruling.verdict)))
    })?;
    Ok((
        dossiers.into_iter().map(Option::flatten).collect(),
        workshops.iter().map(|plain| plain.builds).sum(),
    ))
}
