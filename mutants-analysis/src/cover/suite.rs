//! A set of tests under change. It keeps count of what each test would add or take away, so a
//! change costs only the rows that it touches.

use std::cmp::Reverse;

use fastrand::Rng;
use fixedbitset::FixedBitSet;

use super::problem::{Choice, Problem, is_met};

pub struct Suite<'a> {
    problem: &'a Problem,
    rows: Vec<Vec<usize>>,
    choices: Vec<Vec<&'a Choice>>,
    /// The tests whose place is still to be decided.
    pub open: Vec<usize>,
    pub tests: FixedBitSet,
    /// For each need, how many of `tests` meet it, and their sum: the test itself, if there is one.
    holders: Vec<(usize, usize)>,
    /// For each test, how many unmet needs it would meet.
    gain: Vec<usize>,
    /// For each test, how many needs only it meets.
    loss: Vec<usize>,
    /// Steps taken so far: a clock that reads the same on every machine.
    pub work: usize,
}

impl<'a> Suite<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let (rows, choices) = (problem.rows(), problem.choices_by_test());
        let is_useful = |test: usize| !rows[test].is_empty() || !choices[test].is_empty();
        Self {
            problem,
            open: (problem.essential.zeroes().filter(|&test| is_useful(test))).collect(),
            tests: problem.essential.clone(),
            holders: vec![(0, 0); problem.needs.len()],
            gain: rows.iter().map(Vec::len).collect(),
            loss: vec![0; rows.len()],
            work: 0,
            rows,
            choices,
        }
    }

    /// Becomes `tests`, then adds what is lacking and sheds what is spare. It undoes a change to
    /// one of the `mutated` tests only as a last resort.
    pub fn repair(&mut self, tests: &FixedBitSet, mutated: &[usize], rng: &mut Rng) {
        let (added, removed): (Vec<usize>, Vec<usize>) =
            (tests.symmetric_difference(&self.tests)).partition(|&test| tests[test]);
        added.into_iter().for_each(|test| self.add(test));
        removed.into_iter().for_each(|test| self.remove(test));
        self.meet_needs(mutated, rng);
        self.meet_choices(mutated, rng);
        self.shed_spare_tests(mutated, rng);
    }

    /// Greedy: each time, the test that meets the most unmet needs for its cost.
    fn meet_needs(&mut self, mutated: &[usize], rng: &mut Rng) {
        let mut helpful = self.open.clone();
        loop {
            self.work += helpful.len();
            helpful.retain(|&test| self.gain[test] > 0);
            let best = helpful.iter().copied().min_by_key(|&test| {
                let price = self.problem.costs[test] as f64 / self.gain[test] as f64;
                // The bits of positive floats sort as the floats do.
                (mutated.contains(&test), price.to_bits(), rng.u32(..))
            });
            let Some(test) = best else { return };
            self.add(test);
        }
    }

    fn meet_choices(&mut self, mutated: &[usize], rng: &mut Rng) {
        let problem = self.problem;
        for choice in &problem.choices {
            self.work += choice.0.len();
            while !choice.is_met(&self.tests) {
                let lacking = choice.0.iter().map(|pair| {
                    let unmet = pair.iter().filter(|side| !is_met(side, &self.tests));
                    let price = |&test: &usize| (mutated.contains(&test), problem.costs[test]);
                    let cheapest = unmet.filter_map(|side| side.iter().copied().min_by_key(price));
                    cheapest.collect::<Vec<usize>>()
                });
                let best = lacking.min_by_key(|tests| {
                    let cost: u64 = tests.iter().map(|&test| problem.costs[test]).sum();
                    (tests.iter().any(|t| mutated.contains(t)), cost, rng.u32(..))
                });
                // One at a time, since it may serve both sides.
                self.add(best.expect("a choice has pairs")[0]);
            }
        }
    }

    fn shed_spare_tests(&mut self, mutated: &[usize], rng: &mut Rng) {
        let mut spare = self.open.clone();
        spare.retain(|&test| self.tests[test] && self.loss[test] == 0);
        rng.shuffle(&mut spare);
        spare.sort_by_key(|&test| (mutated.contains(&test), Reverse(self.problem.costs[test])));
        for test in spare {
            self.work += self.choices[test].len();
            self.tests.remove(test);
            let needed =
                self.loss[test] > 0 || !self.choices[test].iter().all(|c| c.is_met(&self.tests));
            self.tests.insert(test);
            if !needed {
                self.remove(test);
            }
        }
    }

    fn add(&mut self, test: usize) {
        self.tests.insert(test);
        self.work += self.rows[test].len();
        for &need in &self.rows[test] {
            let (count, sum) = self.holders[need];
            self.holders[need] = (count + 1, sum + test);
            if count == 0 {
                let rivals = &self.problem.needs[need];
                rivals.iter().for_each(|&rival| self.gain[rival] -= 1);
                self.work += rivals.len();
                self.loss[test] += 1;
            } else if count == 1 {
                self.loss[sum] -= 1;
            }
        }
    }

    fn remove(&mut self, test: usize) {
        self.tests.remove(test);
        self.work += self.rows[test].len();
        for &need in &self.rows[test] {
            let (count, sum) = self.holders[need];
            self.holders[need] = (count - 1, sum - test);
            if count == 1 {
                let rivals = &self.problem.needs[need];
                rivals.iter().for_each(|&rival| self.gain[rival] += 1);
                self.work += rivals.len();
                self.loss[test] -= 1;
            } else if count == 2 {
                self.loss[sum - test] += 1;
            }
        }
    }
}
