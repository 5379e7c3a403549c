//! The tests of the probed build, and what running one of them shows.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use mutants_os::{Job, Lane, Limits};
use mutants_report::{Report, TargetKind, TestName};
use mutants_runtime::probe::{self, Mark, Role};

use super::findings::{Infection, Sighting, Spread};
use crate::build::{BuildDir, Invocation};
use crate::discover::FunctionAt;
use crate::limits::Cost;
use crate::suite::{self, Test};

/// Results that differ once may do so by chance, as with the order of a hash map. A slow test
/// has its difference confirmed only once.
const CONFIRMATIONS: usize = 6;

pub struct ProbeRunner {
    invocations: Vec<Invocation>,
    tests: HashMap<TestName, Runnable>,
}

struct Runnable {
    test: Test,
    limits: Limits,
    is_cheap: bool,
    /// What each function gave back with no mutant, in each run so far.
    usual: Mutex<HashMap<FunctionAt, Vec<Results>>>,
}

/// The digest of what a function gave back, and whether it covers all of that. None if the test failed.
type Results = Option<(u64, bool)>;

impl ProbeRunner {
    /// Finds the report's tests that are `wanted` in the build.
    pub fn new(
        dir: &mut BuildDir,
        mut invocations: Vec<Invocation>,
        report: &Report,
        wanted: impl Fn(&TestName) -> bool,
    ) -> Result<Self> {
        let project = &dir.context.project;
        let wanted = report.tests.iter().filter(|test| wanted(&test.name));
        let wanted: BTreeMap<_, _> = wanted
            .filter_map(|test| Some((test.origin.as_ref()?, test)))
            .collect();
        // Listing doctests compiles them, which is not worth it for none.
        let has_doctests = wanted.keys().any(|origin| origin.kind == TargetKind::Doc);
        invocations.retain(|invocation| has_doctests || !invocation.is_rustdoc());
        let units = (0..invocations.len()).map(|invocation| Test::new(invocation, None, None));
        let listed = suite::list(dir, &invocations, suite::Merging::remembered(dir.context))?.tests;
        let tests = listed.into_iter().chain(units).filter_map(|test| {
            let known = wanted.get(&test.origin(project, &invocations))?;
            let wall = Duration::try_from_secs_f64(known.seconds).unwrap_or_default();
            let usual = Cost {
                wall,
                cpu: wall,
                ..Cost::default()
            };
            let runnable = Runnable {
                test,
                limits: project.config.limits.given(usual),
                is_cheap: usual.is_cheap(),
                usual: Mutex::default(),
            };
            Some((known.name.clone(), runnable))
        });
        let tests = tests.collect();
        Ok(Self { invocations, tests })
    }

    /// Runs the original with these mutants' probes on. A probe with no sighting could not be run.
    pub fn probe(
        &self,
        lane: &mut Lane,
        test: &TestName,
        numbers: &[u32],
    ) -> Result<Vec<(u32, Sighting)>> {
        let is_built = self.tests.contains_key(test);
        let (mut sightings, mut groups) = (
            Vec::new(),
            Vec::from_iter(is_built.then(|| numbers.to_vec())),
        );
        let mut passes_unprobed = false;
        while let Some(group) = groups.pop() {
            let slots: Vec<u32> = group
                .iter()
                .map(|&number| Role::Probe.slot(number))
                .collect();
            let passed = self.run(lane, test, &slots)?;
            let trace = lane.board().trace();
            let (panicked, rest): (Vec<u32>, Vec<u32>) = (group.iter())
                .partition(|&&number| probe::is_marked(trace, number, Mark::Panicked));
            let read = |&number: &u32| (number, sighting(trace, number));
            if !panicked.is_empty() {
                // The panic has kept the other probes from seeing the rest of the test.
                sightings.extend(panicked.iter().map(read));
                groups.extend((!rest.is_empty()).then_some(rest));
            } else if passed {
                sightings.extend(rest.iter().map(read));
            } else if rest.len() > 1 && (passes_unprobed || self.run(lane, test, &[])?) {
                passes_unprobed = true;
                groups.extend(rest.chunks(rest.len().div_ceil(2)).map(<[u32]>::to_vec));
            }
        }
        Ok(sightings)
    }

    /// Compares what the mutant's function gives back with the mutant and without it.
    pub fn compare(
        &self,
        lane: &mut Lane,
        test: &TestName,
        (function, number): (FunctionAt, u32),
    ) -> Result<Spread> {
        let Some(runnable) = self.tests.get(test) else {
            return Ok(Spread::Unknown);
        };
        let slots = [Role::Watch.slot(number), Role::Mutant.slot(number)];
        let mut both = |round: usize| -> Result<Option<[(u64, bool); 2]>> {
            let mut results = |slots| -> Result<Results> {
                let passed = self.run(lane, test, slots)?;
                Ok(passed.then(|| probe::results(lane.board().trace())))
            };
            let usual = || runnable.usual.lock().expect("no holder panics");
            let known = (usual().get(&function)).and_then(|runs| runs.get(round).copied());
            let old = known.map_or_else(|| results(&slots[..1]), Ok)?;
            (usual().entry(function).or_default()).extend(known.is_none().then_some(old));
            Ok(old.zip(results(&slots)?).map(Into::into))
        };
        let Some(first @ [(old, is_old_whole), (new, is_new_whole)]) = both(0)? else {
            return Ok(Spread::Unknown);
        };
        if old == new {
            return Ok(if is_old_whole && is_new_whole {
                Spread::Contained
            } else {
                Spread::Unknown
            });
        }
        for round in 1..=if runnable.is_cheap { CONFIRMATIONS } else { 1 } {
            if both(round)? != Some(first) {
                return Ok(Spread::Unknown);
            }
        }
        Ok(Spread::Changed(test.clone()))
    }

    /// Whether the test is in the build, and passes with these slots on.
    fn run(&self, lane: &mut Lane, test: &TestName, slots: &[u32]) -> Result<bool> {
        let Some(Runnable { test, limits, .. }) = self.tests.get(test) else {
            return Ok(false);
        };
        let board = lane.board();
        board.reset();
        slots.iter().for_each(|&slot| board.arm(slot, slot));
        let job = Job {
            limits: *limits,
            ..test.job(&self.invocations)
        };
        Ok(test.passed(&suite::run(lane, &job)?))
    }
}

fn sighting(trace: &[u8], number: u32) -> Sighting {
    let is = |mark| probe::is_marked(trace, number, mark);
    let infection = if is(Mark::Differed) || is(Mark::Panicked) {
        Infection::Differed
    } else if is(Mark::Blind) {
        Infection::Unknown
    } else if is(Mark::Visited) {
        Infection::Same
    } else {
        Infection::Unvisited
    };
    let fields = |sample: &str| sample.split_terminator('\t').map(str::to_owned).collect();
    Sighting {
        infection,
        samples: probe::samples(trace, number).map(fields).collect(),
    }
}
