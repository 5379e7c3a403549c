//! From a witness for each mutant to few and short tests.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::Witness;
use super::exchange::{Batch, LONGEST_REQUEST, Program};
use super::shrink::simpler;
use super::trials::Trials;
use crate::driver::protocol::{Ending, Expected};
use crate::input::Call;
use crate::vocabulary::{Access, Vocabulary};

const ROUNDS: usize = 40;
const SAMPLES: usize = 250;
const CANDIDATES: usize = 400;
/// Keeps each answer short.
const INPUTS_IN_COVER_BATCH: usize = 12;

fn batches(groups: Vec<(Vec<usize>, Vec<Call>)>, each: usize, most_differences: u32) -> Vec<Batch> {
    let chunks = groups.chunks(each.max(1));
    chunks
        .map(|groups| Batch {
            groups: groups.to_vec(),
            most_differences,
            time: LONGEST_REQUEST,
        })
        .collect()
}

/// Each difference that the batches show, with its target.
fn differences<P: Program>(
    trials: &mut Trials<P>,
    batches: &[Batch],
) -> Result<Vec<(usize, Witness)>, P::Error> {
    let mut found = Vec::new();
    for (batch, answer) in batches.iter().zip(trials.run(batches, "")?) {
        let inputs = batch.inputs();
        let witness = |(input, target, expected): (usize, usize, Expected)| {
            (
                target,
                Witness {
                    input: inputs[input].clone(),
                    expected,
                },
            )
        };
        found.extend(answer.differences.into_iter().map(witness));
    }
    Ok(found)
}

/// Takes the simplest input near each witness that still tells, until there is none.
pub(super) fn shrink<P: Program>(
    witnesses: &mut BTreeMap<usize, Witness>,
    vocabulary: &Vocabulary,
    trials: &mut Trials<P>,
    jobs: usize,
) -> Result<(), P::Error> {
    let mut moving: Vec<usize> = witnesses.keys().copied().collect();
    for _ in 0..ROUNDS {
        let groups = moving.iter().map(|&target| {
            let candidates = simpler(vocabulary, &witnesses[&target].input).into_iter();
            (
                vec![target],
                candidates
                    .filter(|input| trials.admits(input))
                    .take(CANDIDATES)
                    .collect(),
            )
        });
        let batches = batches(groups.collect(), moving.len().div_ceil(jobs), 1);
        moving.clear();
        for (target, witness) in differences(trials, &batches)? {
            moving.push(target);
            witnesses.insert(target, witness);
        }
    }
    Ok(())
}

/// Few witnesses that catch all the targets, each with those that it is chosen for.
pub(super) fn cover<P: Program>(
    witnesses: &BTreeMap<usize, Witness>,
    vocabulary: &Vocabulary,
    trials: &mut Trials<P>,
    jobs: usize,
) -> Result<Vec<(Witness, Vec<usize>)>, P::Error> {
    let targets: Vec<usize> = witnesses.keys().copied().collect();
    let groups = witnesses
        .values()
        .map(|witness| (targets.clone(), vec![witness.input.clone()]));
    let batches = batches(
        groups.collect(),
        INPUTS_IN_COVER_BATCH.min(targets.len().div_ceil(jobs)),
        u32::MAX,
    );
    let own = witnesses
        .iter()
        .map(|(&target, witness)| (target, witness.clone()));
    let mut catches: BTreeMap<(String, Expected), (Witness, BTreeSet<usize>)> = BTreeMap::new();
    for (target, witness) in own.chain(differences(trials, &batches)?) {
        let mut key = String::new();
        witness.input.encode(&mut key);
        catches
            .entry((key, witness.expected.clone()))
            .or_insert((witness, BTreeSet::new()))
            .1
            .insert(target);
    }
    let mut chosen = Vec::new();
    loop {
        // The public interface goes first, and a value before a panic. Then a test must catch
        // more to make up for being longer.
        let worth = |(witness, caught): &&mut (Witness, BTreeSet<usize>)| {
            let is_public = vocabulary.access(&witness.input) == Some(Access::Public);
            let length = witness.input.size() + 2 * witness.expected.text.len();
            (
                is_public,
                witness.expected.ending != Ending::Panic,
                100_000 * caught.len() / (200 + length),
                Reverse(length),
            )
        };
        let Some((witness, caught)) = catches
            .values_mut()
            .filter(|(_, caught)| !caught.is_empty())
            .max_by_key(worth)
            .cloned()
        else {
            chosen.sort_by_key(|(witness, _): &(Witness, _)| witness.input.operation);
            return Ok(chosen);
        };
        catches
            .values_mut()
            .for_each(|(_, others)| others.retain(|target| !caught.contains(target)));
        chosen.push((witness, Vec::from_iter(caught)));
    }
}

/// What the original gives for some of these inputs: a like number for each operation.
pub(super) fn samples<P: Program>(
    mut inputs: Vec<Call>,
    vocabulary: &Vocabulary,
    trials: &mut Trials<P>,
) -> Result<Vec<Witness>, P::Error> {
    let is_public = |input: &Call| vocabulary.access(input) == Some(Access::Public);
    if inputs.iter().any(is_public) {
        inputs.retain(is_public);
    }
    inputs.sort_by_cached_key(Call::size);
    let mut counts = BTreeMap::new();
    let numbered = inputs.into_iter().map(|input| {
        (
            *counts
                .entry(input.operation)
                .and_modify(|count| *count += 1)
                .or_insert(0),
            input,
        )
    });
    let mut numbered: Vec<(usize, Call)> = numbered.collect();
    numbered.sort_by_key(|(number, _)| *number);
    let chosen = numbered
        .into_iter()
        .take(SAMPLES)
        .map(|(_, input)| input)
        .collect();
    let found = differences(trials, &batches(vec![(Vec::new(), chosen)], 1, 1))?;
    let mut samples: Vec<Witness> = found.into_iter().map(|(_, witness)| witness).collect();
    samples.sort_by_cached_key(|sample| sample.input.size() + 2 * sample.expected.text.len());
    Ok(samples)
}
