//! The inputs worth varying: those that reached something new, came nearer to a comparison, or
//! made a mutant change a value.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::exchange::Answer;
use crate::driver::protocol::{self, listed};
use crate::input::Call;

/// For each mutant.
const INFECTING_KEPT: usize = 40;

#[derive(Clone, Default)]
struct Leads {
    /// Into the corpus's inputs.
    reaching: Vec<usize>,
    infecting: Vec<Call>,
}

pub struct Corpus {
    inputs: Vec<Call>,
    features: BTreeSet<u64>,
    /// By mutant.
    leads: Vec<Leads>,
}

impl Corpus {
    pub fn new(mutants: usize) -> Self {
        Self {
            inputs: Vec::new(),
            features: BTreeSet::new(),
            leads: vec![Leads::default(); mutants],
        }
    }

    pub fn size(&self) -> usize {
        self.inputs.len()
    }

    pub fn into_inputs(self) -> Vec<Call> {
        self.inputs
    }

    /// The line of a request that says what is no news.
    pub fn known(&self) -> String {
        format!("{}\t{}\n", protocol::KNOWN, listed(&self.features))
    }

    /// Keeps the inputs that an answer marks, and returns the new ones that gave a value.
    pub fn take<'a>(
        &mut self,
        inputs: &[&'a Call],
        answer: &Answer,
        rng: &mut Rng,
    ) -> Vec<&'a Call> {
        let mut giving = Vec::new();
        for novel in &answer.novel {
            let known = self.features.len();
            self.features.extend(&novel.features);
            if self.features.len() > known {
                novel
                    .reached
                    .iter()
                    .for_each(|&mutant| self.leads[mutant].reaching.push(self.inputs.len()));
                self.inputs.push(inputs[novel.input].clone());
                giving.extend(novel.is_value.then_some(inputs[novel.input]));
            }
        }
        for &(input, mutant, feature) in &answer.infections {
            self.features.insert(feature);
            let infecting = &mut self.leads[mutant].infecting;
            infecting.push(inputs[input].clone());
            if infecting.len() > INFECTING_KEPT {
                infecting.swap_remove(rng.usize(..INFECTING_KEPT));
            }
        }
        giving
    }

    /// An input to vary for a mutant. If none reached it, one that reached its nearest neighbour will do.
    pub fn parent(&self, mutant: usize, rng: &mut Rng) -> Option<&Call> {
        let leads = &self.leads[mutant];
        if let Some(infecting) = rng.choice(&leads.infecting).filter(|_| rng.bool()) {
            return Some(infecting);
        }
        let neighbours =
            (0..8).flat_map(|distance| [mutant.wrapping_sub(distance), mutant + distance]);
        let mut reaching = neighbours.filter_map(|other| Some(&self.leads.get(other)?.reaching));
        let looks_around = rng.u8(..if leads.reaching.is_empty() { 2 } else { 8 }) == 0;
        let reaching = reaching
            .find(|inputs| !inputs.is_empty())
            .filter(|_| !looks_around);
        let mut draw = || match reaching {
            Some(inputs) => rng.choice(inputs).copied(),
            None => rng.choice(0..self.inputs.len()),
        };
        let (one, other) = (&self.inputs[draw()?], &self.inputs[draw()?]);
        Some(if one.size() <= other.size() {
            one
        } else {
            other
        })
    }
}
