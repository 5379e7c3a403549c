//! The verdicts of mutants that are behind a switch.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use mutants_os::Lane;
use mutants_report::{Verdict, Via};

use super::memory::{Evidence, Present};
use super::{Court, Outcome, Ruling, Trial, unless_interrupted};
use crate::discover::MutantAt;
use crate::lanes;
use crate::terminal::Progress;
use crate::weaving::Switch;

pub struct Case<'a> {
    pub mutant: MutantAt,
    pub switches: Vec<Switch>,
    pub earlier: Option<&'a Evidence>,
}

pub struct Decision {
    pub ruling: Ruling,
    pub evidence: Evidence,
    /// No test had to be run.
    pub is_reused: bool,
    killers: Vec<usize>,
}

/// One decision for each case, or none if the run was interrupted first.
pub fn decide(
    court: &Court,
    present: &Present,
    lanes: &mut [Lane],
    cases: &[Case],
    progress: &Progress,
) -> Result<Vec<Option<Decision>>> {
    let exits = present.exits();
    let hear =
        |lane: &mut Lane, case: &Case| unless_interrupted(hear(court, present, &exits, lane, case));
    let first = lanes::for_each(lanes, cases, |lane, case| {
        Ok(hear(lane, case)?.inspect(|decision| progress.advance(decision.ruling.verdict)))
    })?;
    let mut decisions: Vec<_> = first.into_iter().map(Option::flatten).collect();
    // A killer may have turned out to be flaky, or have gone red for good.
    let fresh = decisions
        .iter()
        .flatten()
        .filter(|decision| !decision.is_reused);
    let killers: BTreeSet<usize> = fresh
        .flat_map(|decision| decision.killers.clone())
        .collect();
    let baselines = &court.suite.baselines;
    let killers: Vec<_> = killers
        .into_iter()
        .filter(|&test| baselines[test].is_cheap() || baselines[test].has_effects)
        .collect();
    lanes::for_each(lanes, &killers, |lane, &test| {
        unless_interrupted(Trial::new(court, lane, &[]).control(test))
    })?;
    loop {
        let flaky = court.experience().flaky.clone();
        let is_void =
            |decision: &Decision| decision.killers.iter().any(|test| flaky.contains(test));
        let void: Vec<usize> = (0..cases.len())
            .filter(|&case| decisions[case].as_ref().is_some_and(is_void))
            .collect();
        if void.is_empty() {
            return Ok(decisions);
        }
        let again = lanes::for_each(lanes, &void, |lane, &case| hear(lane, &cases[case]))?;
        void.into_iter()
            .zip(again)
            .for_each(|(case, decision)| decisions[case] = decision.flatten());
    }
}

fn hear(
    court: &Court,
    present: &Present,
    exits: &[u32],
    lane: &mut Lane,
    case: &Case,
) -> Result<Decision> {
    let reaching = court.reaching(case.mutant, &case.switches);
    let earlier = case.earlier.filter(|_| !court.is_verbose);
    let mut findings = earlier
        .map(|evidence| present.recall(evidence, &case.switches, &reaching))
        .unwrap_or_default();
    let passes_an_exit = |&test: &usize| {
        let reached = &court.suite.baselines[test].reached;
        exits.iter().any(|slot| reached.binary_search(slot).is_ok())
    };
    let is_exhaustive = court.context.project.args.matrix
        || may_exit(court, case.mutant)
        || reaching.iter().any(passes_an_exit);
    let is_settled = !is_exhaustive
        && findings
            .outcomes
            .iter()
            .any(|(_, outcome)| outcome.kill().is_some());
    let known: HashSet<usize> = findings.outcomes.iter().map(|(test, _)| *test).collect();
    let mut untried: Vec<usize> = reaching
        .iter()
        .copied()
        .filter(|test| !is_settled && !known.contains(test))
        .collect();
    let is_reused = untried.is_empty() && case.earlier.is_some();
    court.rank(
        &mut untried,
        &case.switches,
        case.earlier
            .and_then(|evidence| evidence.last_killer.as_ref()),
    );
    let new = Trial::new(court, lane, &case.switches).hold(untried, is_exhaustive)?;
    findings.outcomes.extend(new.outcomes);
    findings.strayed_to.extend(new.strayed_to);
    findings.also_read.extend(new.also_read);
    let heard = heard(court, &findings.outcomes);
    let killers = heard
        .iter()
        .filter(|(_, outcome)| outcome.kill().is_some())
        .map(|(test, _)| *test)
        .collect();
    let named: Vec<_> = heard
        .into_iter()
        .map(|(test, outcome)| (court.name(*test), outcome.clone()))
        .collect();
    let ruling = match reaching[..] {
        [] => Ruling {
            verdict: Verdict::Uncovered,
            ..Ruling::default()
        },
        _ => Ruling::of(
            Via::Switch,
            reaching.iter().map(|&test| court.name(test)).collect(),
            &named,
        ),
    };
    Ok(Decision {
        ruling,
        evidence: present.evidence(&case.switches, findings),
        is_reused,
        killers,
    })
}

/// Then a kill is not the last word: another test may end the process first.
fn may_exit(court: &Court, mutant: MutantAt) -> bool {
    let sources = &court.context.sources;
    let function = mutant
        .function(sources)
        .map(|function| function.get(sources));
    function.is_some_and(|function| {
        sources[mutant.file].text[function.content.clone()].contains("exit(")
    })
}

/// Under `cargo test`, one test's `exit(0)` hides the failures of the others in its process.
fn heard<'a>(court: &Court, outcomes: &'a [(usize, Outcome)]) -> Vec<&'a (usize, Outcome)> {
    let process = |test: usize| {
        Some(court.suite.tests[test].invocation)
            .filter(|_| !court.context.project.args.cargo.is_nextest())
    };
    let exited = outcomes
        .iter()
        .filter(|(_, outcome)| matches!(outcome, Outcome::Exited));
    let exited: Vec<usize> = exited.filter_map(|(test, _)| process(*test)).collect();
    let is_hidden = |test| process(test).is_some_and(|process| exited.contains(&process));
    outcomes
        .iter()
        .filter(|(test, outcome)| outcome.kill().is_none() || !is_hidden(*test))
        .collect()
}
