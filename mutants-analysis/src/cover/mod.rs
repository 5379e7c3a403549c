//! The cheapest set of tests that meets every obligation: weighted set cover.

mod bound;
mod genetic;
mod problem;
mod suite;

use std::collections::BTreeMap;

use problem::Problem;

/// Something that the whole suite does and a smaller one must still do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obligation<T> {
    /// One of these tests must stay.
    AnyOf(Vec<T>),
    /// For one of these pairs, a test from each side must stay. One test may serve both sides.
    AnyPair(Vec<[Vec<T>; 2]>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cover<T> {
    /// In order.
    pub keep: Vec<T>,
    pub cost: u64,
    /// The greedy answer, which the search starts from.
    pub greedy_cost: u64,
    pub greedy_tests: usize,
    /// No set of tests that meets the obligations is cheaper.
    pub lower_bound: u64,
}

/// Chooses among the tests in `costs`, each of which costs at least 1. An obligation that all of
/// them together do not meet is ignored. The same seed gives the same answer on any machine.
pub fn cheapest<T: Ord + Clone>(
    costs: &BTreeMap<T, u64>,
    obligations: &[Obligation<T>],
    seed: u64,
) -> Cover<T> {
    let problem = Problem::new(costs, obligations).reduced();
    let mut search = genetic::Search::new(&problem, seed);
    let greedy = search.best().clone();
    let lower_bound = bound::lower_bound(&problem, greedy.cost);
    search.evolve(lower_bound);
    let best = search.best();
    let names: Vec<&T> = costs.keys().collect();
    Cover {
        keep: best.tests.ones().map(|test| names[test].clone()).collect(),
        cost: best.cost,
        greedy_cost: greedy.cost,
        greedy_tests: greedy.tests.count_ones(..),
        lower_bound,
    }
}
