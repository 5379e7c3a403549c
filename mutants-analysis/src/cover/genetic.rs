//! A steady-state genetic algorithm. Every member of the population meets every obligation.

use fastrand::Rng;
use fixedbitset::FixedBitSet;

use super::problem::Problem;
use super::suite::Suite;

const POPULATION: usize = 30;
const MOST_MUTATIONS: usize = 4;
/// The search gives up after this many children for each open test without a better answer.
const PATIENCE: usize = 1000;
/// In the steps of [`Suite::work`]: a few seconds.
const WORK: usize = 1_000_000_000;

#[derive(Clone, PartialEq)]
pub struct Member {
    pub cost: u64,
    pub tests: FixedBitSet,
}

pub struct Search<'a> {
    problem: &'a Problem,
    suite: Suite<'a>,
    /// Cheapest first; among equals, youngest first, so that the search drifts across plateaus.
    population: Vec<Member>,
    rng: Rng,
}

impl<'a> Search<'a> {
    /// Its only member is the greedy answer.
    pub fn new(problem: &'a Problem, seed: u64) -> Self {
        let mut search = Self {
            problem,
            suite: Suite::new(problem),
            population: Vec::new(),
            rng: Rng::with_seed(seed),
        };
        search.admit(&problem.essential, &[]);
        search
    }

    pub fn best(&self) -> &Member {
        &self.population[0]
    }

    pub fn evolve(&mut self, lower_bound: u64) {
        let patience = PATIENCE * self.suite.open.len();
        let mut stalled = 0;
        while self.best().cost > lower_bound && stalled < patience && self.suite.work < WORK {
            let record = self.best().cost;
            let parents = [self.select(), self.select()];
            let mut child = self.cross(parents);
            let mutated = self.mutate(&mut child);
            self.admit(&child, &mutated);
            stalled = if self.best().cost < record {
                0
            } else {
                stalled + 1
            };
        }
    }

    /// The cheaper of two members drawn at random.
    fn select(&mut self) -> usize {
        let members = ..self.population.len();
        self.rng.usize(members).min(self.rng.usize(members))
    }

    /// Where the parents differ, the child follows either.
    fn cross(&mut self, parents: [usize; 2]) -> FixedBitSet {
        let [mother, father] = parents.map(|parent| &self.population[parent].tests);
        let mut child = mother.clone();
        for test in mother.symmetric_difference(father) {
            child.set(test, self.rng.bool());
        }
        child
    }

    /// Flips a few tests in or out, and returns them.
    fn mutate(&mut self, child: &mut FixedBitSet) -> Vec<usize> {
        let open = &self.suite.open;
        let mutated: Vec<usize> = (0..self.rng.usize(1..=MOST_MUTATIONS))
            .map(|_| open[self.rng.usize(..open.len())])
            .collect();
        mutated.iter().for_each(|&test| child.toggle(test));
        mutated
    }

    /// Repairs a child and, unless it has a twin, lets it push out the dearest member.
    fn admit(&mut self, child: &FixedBitSet, mutated: &[usize]) {
        self.suite.repair(child, mutated, &mut self.rng);
        let tests = self.suite.tests.clone();
        let cost = self.problem.cost_of(&tests);
        let member = Member { cost, tests };
        if !self.population.contains(&member) {
            let rank = self.population.partition_point(|other| other.cost < cost);
            self.population.insert(rank, member);
            self.population.truncate(POPULATION);
        }
    }
}
