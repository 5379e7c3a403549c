//! The tests of a build, each with its baseline.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use mutants_os::Lane;
use mutants_report::TestName;
use serde::{Deserialize, Serialize};

use super::baseline::{Baseline, Symptoms};
use super::doctests::Merging;
use super::list::{list_some, name};
use super::red::Red;
use super::stacks::Stack;
use super::temporary::Temporary;
use super::test::Test;
use super::text_checks;
use super::work::Optimising;
use crate::build::{BuildDir, Invocation};
use crate::cache::Unseen;
use crate::discover::Project;
use crate::ids::Digest;
use crate::limits::Cost;
use crate::timings::Stopwatch;
use crate::{files, parallel};

/// A test that takes longer by itself may be waiting for another, so its whole target is tried.
const PATIENCE: Duration = Duration::from_secs(120);
/// Code that waits for another thread has one of these in it, or in a test that drives it.
const THREAD_WORDS: [&str; 8] = [
    "thread", "spawn", "rayon", "tokio", "async", "Atomic", "Mutex", "channel",
];
const INCLUDING: [&str; 6] = [
    "include!",
    "include_str!",
    "include_bytes!",
    "doctest!",
    "doctest)",
    "doctest,",
];

#[derive(Default, Serialize, Deserialize)]
pub struct Suite {
    pub tests: Vec<Test>,
    /// One for each test.
    pub baselines: Vec<Baseline>,
    pub doctest_build: Cost,
    /// The tests that are left out because they only check the text of the sources.
    pub text_checks: Vec<TestName>,
    /// For each invocation: which it is, and what its baselines were recorded with.
    pub(super) targets: Vec<(Digest, Digest)>,
}

impl Suite {
    pub fn hiding_the_switch(&self) -> impl Iterator<Item = &Test> {
        let all = self.tests.iter().zip(&self.baselines);
        all.filter_map(|(test, baseline)| baseline.hides_the_switch.then_some(test))
    }

    /// Then a target may need the earlier ones to have run.
    pub fn has_verbatim(&self) -> bool {
        self.tests.iter().any(|test| test.is_verbatim)
    }

    pub fn has_larger_stacks(&self) -> bool {
        self.tests.iter().any(|test| test.stack.is_some())
    }

    /// What a process of the woven build that runs these tests needs, if not the usual.
    pub fn stack(&self, tests: &[usize]) -> Option<Stack> {
        tests
            .iter()
            .filter_map(|&test| self.tests[test].stack)
            .max()
    }

    /// What a process that runs these tests needs.
    pub fn temporary(&self, tests: &[usize]) -> Temporary {
        let each = tests.iter().map(|&test| self.baselines[test].temporary);
        each.max().unwrap_or(Temporary::Unused)
    }

    /// Of these tests, one after the other in one process.
    pub fn cost(&self, tests: &[usize]) -> Cost {
        let each = tests.iter().map(|&test| self.baselines[test].cost);
        each.fold(Cost::default(), Cost::and)
    }

    /// The cost of each test, and how many slots it reaches.
    pub fn work(&self) -> impl Iterator<Item = (Cost, usize)> {
        (self.baselines.iter()).map(|it| (it.cost, it.trace.slots.len()))
    }

    /// Whether these tests mostly wait, and for nothing outside their process.
    pub fn only_sleeps(&self, tests: &[usize]) -> bool {
        self.cost(tests).is_idle() && tests.iter().all(|&test| !self.baselines[test].has_effects)
    }

    /// The tests as the report lists them.
    pub fn described(
        &self,
        project: &Project,
        invocations: &[Invocation],
    ) -> Vec<mutants_report::Test> {
        let describe = |(test, baseline): (&Test, &Baseline)| mutants_report::Test {
            name: test.name.clone(),
            seconds: baseline.cost.wall.as_secs_f64(),
            flaky: baseline.is_flaky,
            origin: Some(test.origin(project, invocations)),
        };
        self.tests
            .iter()
            .zip(&self.baselines)
            .map(describe)
            .collect()
    }

    /// Runs each test in a process of its own, on boards of so many slots.
    pub fn record(
        dir: &mut BuildDir,
        invocations: &[Invocation],
        slots: usize,
        stopwatch: &mut Stopwatch,
    ) -> Result<Result<Self, Red>> {
        let all = (0..invocations.len()).collect();
        Self::default().add_targets(dir, (invocations, &all), (slots, None), stopwatch)
    }

    /// Records the tests of the `wanted` invocations, among which are all of rustdoc's or none.
    pub(super) fn add_targets(
        mut self,
        dir: &mut BuildDir,
        (invocations, wanted): (&[Invocation], &BTreeSet<usize>),
        (slots, optimising): (usize, Option<Optimising>),
        stopwatch: &mut Stopwatch,
    ) -> Result<Result<Self, Red>> {
        let (context, folder) = (dir.context, dir.folder.clone());
        let project = &context.project;
        let patience = PATIENCE.max(project.config.limits.timeout.unwrap_or_default());
        let patience = Some(patience).filter(|_| !project.config.cargo.is_nextest());
        let limit = project.config.limits.with_no_mutant();
        let wall = |test: &Test| limit.or(patience.filter(|_| test.libtest_name().is_some()));
        let bounds = |test: &Test| (wall(test), optimising);
        let built = (invocations, &*folder);
        let is_rustdoc = |index: usize| invocations[index].is_rustdoc();
        let (mut wanted, mut merging) = (wanted.clone(), Merging::Allowed);
        let mut red = Vec::<(Test, Symptoms)>::new();
        let mut lanes = loop {
            let listing = list_some(dir, (invocations, &wanted), merging)?;
            stopwatch.lap("list tests, build doctests");
            if !listing.broken.is_empty() {
                return Ok(Err(Red(listing.broken)));
            }
            self.doctest_build = listing.doctest_build.unwrap_or(self.doctest_build);
            let mut lanes = dir.lanes(project.config.limits.jobs, slots)?;
            red.extend(self.add(listing.tests, built, &mut lanes, bounds)?);
            let has_failed_merged = (red.iter()).any(|(test, _)| test.is_merged_by_us(invocations));
            if !has_failed_merged || merging == Merging::Never {
                break lanes;
            }
            merging = Merging::Never;
            wanted.retain(|&index| is_rustdoc(index));
            red.retain(|(test, _)| !is_rustdoc(test.invocation));
            self.renumber(|index| (!is_rustdoc(index)).then_some(index));
        };
        let mut suite = self;
        let known = text_checks::known(dir.context);
        let is_text_check = |red: &mut _| {
            text_checks::suspect(dir.context, invocations, red)
                .is_some_and(|it| known.contains(&it))
        };
        let checks = red.extract_if(.., is_text_check);
        suite.text_checks = checks.map(|(test, _)| test.name).collect();
        if !project.config.cargo.is_nextest() {
            // Tests that pass only together run as one unit.
            for is_verbatim in [false, true] {
                let retried = red
                    .iter()
                    .filter(|(test, _)| is_verbatim || test.libtest_name().is_some());
                let mut targets: BTreeSet<usize> =
                    retried.map(|(test, _)| test.invocation).collect();
                let unit = |&invocation| Test {
                    is_verbatim,
                    ..Test::new(invocation, None, None)
                };
                for (failed, _) in suite.add(
                    targets.iter().map(unit).collect(),
                    built,
                    &mut lanes,
                    bounds,
                )? {
                    targets.remove(&failed.invocation);
                }
                red.retain(|(test, _)| !targets.contains(&test.invocation));
            }
            suite.renumber(Some);
            name(&mut suite.tests, project, invocations);
        }
        // A program with no runtime of its own may start one that has. Behind a runner, only
        // another test's handshake shows that this would be heard.
        let is_any_heard = suite.baselines.iter().any(|it| it.has_handshake);
        let is_all_hidden = !is_any_heard && dir.has_runtime && dir.context.toolchain.has_runner();
        let mut holds_runtime = HashMap::new();
        // With no tracer nobody counts a test's threads, so the sources must tell.
        let may_have_threads =
            !mutants_os::has_tracer() && THREAD_WORDS.iter().any(|word| dir.context.mentions(word));
        // Rustdoc takes twice as long if it is watched, so the sources must tell whether it reads a document.
        let may_include = INCLUDING.iter().any(|sign| dir.context.mentions(sign));
        for (test, baseline) in suite.tests.iter().zip(&mut suite.baselines) {
            baseline.cost.has_threads |= may_have_threads;
            let holds = holds_runtime.entry(test.program(invocations));
            if !baseline.has_handshake
                && (is_all_hidden || *holds.or_insert_with(|| test.holds_runtime(invocations)))
            {
                (baseline.hides_the_switch, baseline.trace.unseen) = (true, Unseen::Everything);
            }
            if may_include && invocations[test.invocation].is_rustdoc() {
                baseline.trace.unseen = baseline.trace.unseen.max(Unseen::Files);
            }
        }
        for (_, symptoms) in &red {
            files::check_room(&dir.folder)?;
            if symptoms.output.contains("No space left on device") {
                files::check_room(&std::env::temp_dir())?;
            }
        }
        if !red.is_empty() {
            return Ok(Err(Red(red)));
        }
        if wanted.into_iter().any(is_rustdoc) {
            merging.remember(context)?;
        }
        Ok(Ok(suite))
    }

    /// A test's bare name, where a doctest's line gives way to its rank among its item's doctests.
    pub fn steady_name(&self, index: usize) -> Option<(&str, usize)> {
        let Some((item, line)) = self.tests[index].item_and_line() else {
            return Some((self.tests[index].bare_name.as_ref()?, 0));
        };
        let all = self.tests.iter().filter_map(Test::item_and_line);
        Some((item, all.filter(|it| it.0 == item && it.1 < line).count()))
    }

    /// Returns the tests that are red.
    fn add(
        &mut self,
        tests: Vec<Test>,
        built: (&[Invocation], &Path),
        lanes: &mut [Lane],
        bounds: impl Fn(&Test) -> (Option<Duration>, Option<Optimising>) + Sync,
    ) -> Result<Vec<(Test, Symptoms)>> {
        let results = parallel::map(lanes, &tests, |lane, test| {
            Baseline::record(lane, test, built, bounds(test))
        })?;
        let mut red = Vec::new();
        for (test, result) in tests.into_iter().zip(results) {
            match result {
                Ok(baseline) => {
                    self.tests.push(test);
                    self.baselines.push(baseline);
                }
                Err(symptoms) => red.push((test, symptoms)),
            }
        }
        Ok(red)
    }

    /// Keeps the tests whose invocation has a new index, in the order of those.
    pub(super) fn renumber(&mut self, new: impl Fn(usize) -> Option<usize>) {
        let all = self.tests.drain(..).zip(self.baselines.drain(..));
        let mut kept = Vec::from_iter(all.filter_map(|(test, baseline)| {
            let invocation = new(test.invocation)?;
            Some((Test { invocation, ..test }, baseline))
        }));
        kept.sort_by_key(|(test, _)| test.invocation);
        (self.tests, self.baselines) = kept.into_iter().unzip();
    }
}
