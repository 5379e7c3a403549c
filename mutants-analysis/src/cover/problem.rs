//! The covering matrix, and the reductions that keep its optimum.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;

use super::Obligation;
use crate::subsets::{Relation, relations};

/// Sorted tests, one of which must stay: a column of the matrix.
pub type Need = Vec<usize>;

/// Pairs of needs, one of which must be met on both sides.
pub struct Choice(pub Vec<[Need; 2]>);

impl Choice {
    pub fn is_met(&self, tests: &FixedBitSet) -> bool {
        (self.0.iter()).any(|pair| pair.iter().all(|side| is_met(side, tests)))
    }
}

pub fn is_met(need: &Need, tests: &FixedBitSet) -> bool {
    need.iter().any(|&test| tests[test])
}

pub struct Problem {
    pub costs: Vec<u64>,
    pub needs: Vec<Need>,
    pub choices: Vec<Choice>,
    /// The tests that every answer holds. The needs that they meet are gone.
    pub essential: FixedBitSet,
}

impl Problem {
    pub fn new<T: Ord>(costs: &BTreeMap<T, u64>, obligations: &[Obligation<T>]) -> Self {
        let numbers: BTreeMap<&T, usize> = costs.keys().zip(0..).collect();
        let need = |tests: &Vec<T>| sorted(tests.iter().filter_map(|test| numbers.get(test)));
        let (mut needs, mut choices) = (Vec::new(), Vec::new());
        for obligation in obligations {
            match obligation {
                Obligation::AnyOf(tests) => needs.push(need(tests)),
                Obligation::AnyPair(pairs) => {
                    let pairs: Vec<[Need; 2]> = (pairs.iter())
                        .map(|pair| pair.each_ref().map(need))
                        .filter(|pair| pair.iter().all(|side| !side.is_empty()))
                        .collect();
                    // Some left side and some right side must be met. Of one pair, that says it all.
                    needs.extend([0, 1].map(|side| sorted(pairs.iter().flat_map(|p| &p[side]))));
                    if pairs.len() > 1 {
                        choices.push(Choice(pairs));
                    }
                }
            }
        }
        needs.retain(|need| !need.is_empty());
        Self {
            costs: costs.values().map(|&cost| cost.max(1)).collect(),
            needs,
            choices,
            essential: FixedBitSet::with_capacity(costs.len()),
        }
    }

    pub fn reduced(mut self) -> Self {
        loop {
            let before = self.ones();
            self.take_essential_tests();
            self.drop_implied_needs();
            self.drop_dominated_tests();
            if self.ones() == before {
                return self;
            }
        }
    }

    /// How many bits of the matrix are set.
    pub fn ones(&self) -> usize {
        self.needs.iter().map(Vec::len).sum()
    }

    pub fn cost_of(&self, tests: &FixedBitSet) -> u64 {
        tests.ones().map(|test| self.costs[test]).sum()
    }

    /// For each test, the needs that it meets.
    pub fn rows(&self) -> Vec<Vec<usize>> {
        let mut rows = vec![Vec::new(); self.costs.len()];
        for (index, need) in self.needs.iter().enumerate() {
            need.iter().for_each(|&test| rows[test].push(index));
        }
        rows
    }

    /// For each test, the choices that name it.
    pub fn choices_by_test(&self) -> Vec<Vec<&Choice>> {
        let mut by_test = vec![Vec::new(); self.costs.len()];
        for choice in &self.choices {
            for test in sorted(choice.0.iter().flatten().flatten()) {
                by_test[test].push(choice);
            }
        }
        by_test
    }

    fn take_essential_tests(&mut self) {
        let alone = self.needs.iter().filter(|need| need.len() == 1);
        self.essential.extend(alone.map(|need| need[0]));
        self.needs.retain(|need| !is_met(need, &self.essential));
        self.choices.retain(|c| !c.is_met(&self.essential));
    }

    fn drop_implied_needs(&mut self) {
        let mut relations = relations(&self.needs, self.costs.len()).into_iter();
        (self.needs).retain(|_| relations.next() == Some(Relation::Minimal));
    }

    /// Drops each test whose needs are all met by another that costs no more.
    fn drop_dominated_tests(&mut self) {
        let rows = self.rows();
        let bits: Vec<FixedBitSet> = (rows.iter())
            .map(|row| row.iter().copied().collect())
            .collect();
        let choices = self.choices_by_test();
        let mut dropped = FixedBitSet::with_capacity(rows.len());
        for (test, row) in rows.iter().enumerate() {
            let needs = row.iter().map(|&need| &self.needs[need]);
            let rivals = needs.min_by_key(|need| need.len());
            let dominated = rivals.into_iter().flatten().any(|&rival| {
                rival != test
                    && !dropped[rival]
                    && self.costs[rival] <= self.costs[test]
                    && row.iter().all(|&need| bits[rival].contains(need))
            });
            dropped.set(test, dominated && choices[test].is_empty());
        }
        for need in &mut self.needs {
            need.retain(|&test| !dropped[test]);
        }
    }
}

fn sorted<'a>(tests: impl Iterator<Item = &'a usize>) -> Need {
    let mut tests: Need = tests.copied().collect();
    tests.sort_unstable();
    tests.dedup();
    tests
}
