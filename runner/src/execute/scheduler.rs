//! What all lanes share: who reaches what, which test to try first, and how far each can be believed.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use anyhow::Result;
use mutants_report::{MutantId, TestName};

use super::policy::{KillPolicy, Traits};
use super::verdict::Decision;
use crate::build::Switch;
use crate::cache::{CacheKeys, CachedMutant, Outcome, Steadiness, VerdictCache};
use crate::ids::Digest;
use crate::suite::{Baseline, Suite, Temporary};

/// Libtest cannot stop at the first failure, so a batch holds no more work than has been done on
/// its mutant already, within these bounds.
const BATCH_TIME: [Duration; 2] = [Duration::from_millis(5), Duration::from_millis(100)];
const BATCH_SIZE: usize = 200;

#[derive(Clone, Copy)]
pub struct Rules {
    /// Every reaching test is run, and not only until one kills.
    pub is_matrix: bool,
    /// Tests of one target share a process, as under `cargo test`.
    pub shares_processes: bool,
    pub reuses: bool,
    /// A budget of steps ends a runaway, and not the clock alone.
    pub counts_steps: bool,
}

/// A mutant as the cache knows it.
pub struct Subject {
    pub id: MutantId,
    /// Of the functions that hold it.
    pub own: Digest,
}

pub struct Scheduler {
    pub suite: Suite,
    pub rules: Rules,
    keys: CacheKeys,
    cache: VerdictCache,
    /// The key and the policy of each test.
    tests: Vec<(Digest, KillPolicy)>,
    /// The CPU time of each test, without that of starting its program.
    work: Vec<Duration>,
    /// The tests that reached each slot.
    reach: HashMap<u32, Vec<usize>>,
    experience: Mutex<Experience>,
}

#[derive(Default)]
struct Experience {
    /// Targets whose tests fail when they share a process.
    unbatchable: HashSet<usize>,
    /// Kills and tries, by a function's slot and a test.
    scores: HashMap<(u32, usize), (u32, u32)>,
    /// What this run has told the cache of each test.
    saved: HashMap<usize, Steadiness>,
}

impl Scheduler {
    /// `identities` stand for the name and the text of each test.
    pub fn new(
        suite: Suite,
        identities: &[Digest],
        rules: Rules,
        keys: CacheKeys,
        cache: VerdictCache,
    ) -> Self {
        let (mut reach, mut tests) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (test, baseline) in suite.baselines.iter().enumerate() {
            for &slot in &baseline.trace.slots {
                reach.entry(slot).or_default().push(test);
            }
            let key = keys.key(identities[test], &baseline.trace);
            let steadiness = if baseline.is_flaky {
                Steadiness::Flaky
            } else {
                cache.steadiness(key)
            };
            tests.push((key, KillPolicy::new(traits(baseline), steadiness)));
        }
        Self {
            work: work(&suite),
            suite,
            rules,
            keys,
            cache,
            tests,
            reach,
            experience: Mutex::default(),
        }
    }

    pub fn name(&self, test: usize) -> TestName {
        self.suite.tests[test].name.clone()
    }

    pub fn key(&self, test: usize) -> Digest {
        self.tests[test].0
    }

    /// The key of a verdict that rests on the whole project.
    pub fn key_of_everything(&self) -> Digest {
        self.keys.everything()
    }

    pub fn recall(&self, subject: &Subject) -> CachedMutant {
        match self.rules.reuses {
            true => self.cache.recall(&subject.id, subject.own, &self.keys),
            false => CachedMutant::default(),
        }
    }

    /// Whether an earlier run judged the mutant, and this one would reuse that if it could.
    pub fn remembers(&self, id: &MutantId) -> bool {
        self.rules.reuses && self.cache.has(id)
    }

    /// A doubt is no result, so what shares its key is tried again next time.
    pub fn save(&self, subject: &Subject, mut cached: CachedMutant) -> Result<()> {
        let doubts = (cached.outcomes.iter()).filter(|(.., outcome)| outcome.is_doubt());
        let doubts: Vec<Digest> = doubts.map(|(key, ..)| *key).collect();
        cached.outcomes.retain(|(key, ..)| !doubts.contains(key));
        (self.cache).save(&subject.id, subject.own, &self.keys, cached)
    }

    pub fn was_last_killer(&self, test: usize, subject: &Subject) -> bool {
        self.cache.last_killer(&subject.id) == Some(&self.suite.tests[test].name)
    }

    pub fn policy(&self, test: usize) -> &KillPolicy {
        &self.tests[test].1
    }

    pub fn is_flaky(&self, test: usize) -> bool {
        self.policy(test).steadiness() == Steadiness::Flaky
    }

    pub fn steadiness(&self) -> Vec<Steadiness> {
        self.tests
            .iter()
            .map(|(_, policy)| policy.steadiness())
            .collect()
    }

    pub fn upholds(&self, decision: &Decision) -> bool {
        (decision.rests_on.iter()).all(|(test, outcome)| self.policy(*test).upholds(outcome))
    }

    /// An unsteady test may reach any part of a function that it enters.
    pub fn reaching(&self, switches: &[Switch]) -> BTreeSet<usize> {
        let at = |slot| self.reach.get(&slot).into_iter().flatten().copied();
        let is_unsteady = |test: &usize| self.suite.baselines[*test].is_unsteady;
        let tests = |switch: &Switch| at(switch.slot).chain(at(switch.frame).filter(is_unsteady));
        switches.iter().flat_map(tests).collect()
    }

    /// Whether the baseline is as good as a run of the test under these switches.
    pub fn is_unchanged(&self, test: usize, switches: &[Switch]) -> bool {
        let baseline = &self.suite.baselines[test];
        let agrees = |switch: &Switch| baseline.agreeing.binary_search(&switch.slot).is_ok();
        !(baseline.is_unsteady || self.is_flaky(test) || switches.is_empty())
            && switches.iter().all(agrees)
    }

    /// Such a test costs next to nothing in a batch, where the others may change what it does.
    pub fn is_slight(&self, test: usize) -> bool {
        self.is_batchable(test) && self.work[test] < BATCH_TIME[0]
    }

    fn is_batchable(&self, test: usize) -> bool {
        let baseline = &self.suite.baselines[test];
        self.rules.shares_processes
            && self.suite.tests[test].libtest_name().is_some()
            && self.suite.tests[test].stack.is_none()
            && !self.is_flaky(test)
            && baseline.may_be_cut_short()
    }

    /// Puts first the last killer, then the tests that are cheapest for their chance of a kill.
    pub fn rank(&self, tests: &mut [usize], switches: &[Switch], subject: &Subject) {
        let experience = self.experience();
        tests.sort_by_cached_key(|&test| {
            let score =
                (switches.first()).and_then(|switch| experience.scores.get(&(switch.frame, test)));
            let (kills, tries) = score.copied().unwrap_or_default();
            let price = self.suite.baselines[test].cost.wall * (tries + 2) / (kills + 1);
            (
                self.is_flaky(test),
                self.is_unchanged(test, switches),
                !self.was_last_killer(test, subject),
                price,
            )
        });
    }

    pub fn work(&self, test: usize) -> Duration {
        self.work[test]
    }

    /// Takes from the queue the tests that can share a process with `first`.
    pub fn batch(&self, first: usize, queue: &mut VecDeque<usize>, spent: Duration) -> Vec<usize> {
        let most = spent.clamp(BATCH_TIME[0], BATCH_TIME[1]);
        let (tests, baselines) = (&self.suite.tests, &self.suite.baselines);
        let target = tests[first].invocation;
        let (mut batch, mut time) = (Vec::new(), Duration::ZERO);
        let needs_shared = |test: usize| baselines[test].temporary == Temporary::Shared;
        let mut admit = |test: usize| {
            let fits = tests[test].invocation == target
                && self.is_batchable(test)
                && needs_shared(test) == needs_shared(first)
                && (time + self.work[test] <= most || batch.is_empty())
                && batch.len() < BATCH_SIZE;
            if fits {
                time += self.work[test];
                batch.push(test);
            }
            fits
        };
        if self.experience().unbatchable.contains(&target) || !admit(first) {
            return vec![first];
        }
        queue.retain(|&test| !admit(test));
        batch
    }

    pub fn never_batch(&self, target: usize) {
        self.experience().unbatchable.insert(target);
    }

    /// Ranks tests by these outcomes from now on, and saves any new doubt about them. That comes
    /// before the outcomes are saved, so that no crash can keep a kill and lose the doubt.
    pub fn learn(&self, switches: &[Switch], outcomes: &[(usize, Outcome)]) -> Result<()> {
        let mut experience = self.experience();
        for (test, outcome) in outcomes {
            if let Some(switch) = switches.first() {
                let (kills, tries) = experience.scores.entry((switch.frame, *test)).or_default();
                (*kills, *tries) = (*kills + u32::from(outcome.kill().is_some()), *tries + 1);
            }
            let (key, steadiness) = (self.tests[*test].0, self.policy(*test).steadiness());
            if steadiness > self.cache.steadiness(key)
                && experience.saved.insert(*test, steadiness) != Some(steadiness)
            {
                self.cache.save_steadiness(key, steadiness)?;
            }
        }
        Ok(())
    }

    fn experience(&self) -> MutexGuard<'_, Experience> {
        self.experience.lock().expect("no holder panics")
    }
}

/// The quickest test of a target stands for its start.
fn work(suite: &Suite) -> Vec<Duration> {
    let costs = (suite.tests.iter().zip(&suite.baselines))
        .map(|(test, baseline)| (test.invocation, baseline.cost.cpu));
    let mut starts = HashMap::new();
    for (target, cpu) in costs.clone() {
        let start = starts.entry(target).or_insert(cpu);
        *start = cpu.min(*start);
    }
    costs.map(|(target, cpu)| cpu - starts[&target]).collect()
}

fn traits(baseline: &Baseline) -> Traits {
    Traits {
        is_cheap: baseline.cost.is_cheap(),
        is_unsteady: baseline.is_unsteady,
        has_effects: baseline.has_effects,
    }
}
