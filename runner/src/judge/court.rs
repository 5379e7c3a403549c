//! All that the trials of one run share: the tests, who reaches what, and who has killed so far.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Mutex, MutexGuard};

use mutants_report::TestName;

use crate::discover::MutantAt;
use crate::suite::{Inputs, Suite};
use crate::weaving::Switch;
use crate::workshop::{Context, Invocation};

pub struct Court<'a> {
    pub context: &'a Context,
    pub suite: &'a Suite,
    pub invocations: &'a [Invocation],
    pub inputs: &'a Inputs,
    /// Whether the tests' output is shown.
    pub is_verbose: bool,
    /// The tests that reached each slot.
    reach: HashMap<u32, Vec<usize>>,
    experience: Mutex<Experience>,
}

#[derive(Default)]
pub struct Experience {
    pub flaky: HashSet<usize>,
    /// Invocations whose tests fail when they share a process.
    pub unbatchable: HashSet<usize>,
    /// A mutant did something that the guard could not see, and so could not undo.
    pub has_blind_spots: bool,
    /// By a function's slot and a test.
    scores: HashMap<(u32, usize), Score>,
}

#[derive(Clone, Copy, Default)]
struct Score {
    kills: u32,
    tries: u32,
}

impl<'a> Court<'a> {
    pub fn new(
        context: &'a Context,
        suite: &'a Suite,
        invocations: &'a [Invocation],
        inputs: &'a Inputs,
    ) -> Self {
        let (mut reach, mut experience) = (HashMap::<_, Vec<_>>::new(), Experience::default());
        for (test, baseline) in suite.baselines.iter().enumerate() {
            baseline
                .reached
                .iter()
                .for_each(|&slot| reach.entry(slot).or_default().push(test));
            experience.flaky.extend(baseline.is_flaky.then_some(test));
        }
        Self {
            context,
            suite,
            invocations,
            inputs,
            is_verbose: false,
            reach,
            experience: Mutex::new(experience),
        }
    }

    pub fn experience(&self) -> MutexGuard<'_, Experience> {
        self.experience.lock().expect("no holder panics")
    }

    pub fn name(&self, test: usize) -> TestName {
        self.suite.tests[test].name.clone()
    }

    /// The tests that have a say about a mutant, whether they reach it or not.
    pub fn eligible(&self, mutant: MutantAt) -> impl Fn(&usize) -> bool {
        let packages = self
            .context
            .project
            .judges(&self.context.sources[mutant.file].owners);
        move |&test| packages.contains(&self.invocations[self.suite.tests[test].invocation].package)
    }

    /// An unsteady test may reach any part of a function that it enters.
    pub fn reaching(&self, mutant: MutantAt, switches: &[Switch]) -> Vec<usize> {
        let at = |slot| self.reach.get(&slot).into_iter().flatten().copied();
        let mut tests = BTreeSet::new();
        for switch in switches {
            tests
                .extend(at(switch.slot).chain(
                    at(switch.frame).filter(|&test| self.suite.baselines[test].is_unsteady),
                ));
        }
        tests.into_iter().filter(self.eligible(mutant)).collect()
    }

    /// Puts first the last killer, then the tests that are cheapest for their chance of a kill.
    pub fn rank(&self, tests: &mut [usize], switches: &[Switch], last_killer: Option<&TestName>) {
        let experience = self.experience();
        tests.sort_by_cached_key(|&test| {
            let score = switches
                .first()
                .and_then(|switch| experience.scores.get(&(switch.frame, test)));
            let Score { kills, tries } = score.copied().unwrap_or_default();
            let price = self.suite.baselines[test].cost.wall * (tries + 2) / (kills + 1);
            (
                experience.flaky.contains(&test),
                Some(&self.suite.tests[test].name) != last_killer,
                price,
            )
        });
    }

    pub fn score(&self, switches: &[Switch], results: impl Iterator<Item = (usize, bool)>) {
        let (mut experience, Some(switch)) = (self.experience(), switches.first()) else {
            return;
        };
        for (test, has_killed) in results {
            let score = experience.scores.entry((switch.frame, test)).or_default();
            (score.kills, score.tries) = (score.kills + u32::from(has_killed), score.tries + 1);
        }
    }
}
