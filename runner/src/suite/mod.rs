//! The tests of a build, each with its baseline.

mod baseline;
mod inputs;
mod list;
mod test;
pub mod transcript;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use mutants_os::Lane;
use mutants_report::{abridged, count, some_of};
use serde::{Deserialize, Serialize};

use crate::exit::Failure;
use crate::ids::Digest;
use crate::lanes;
use crate::limits::Cost;
use crate::project::Project;
use crate::timings::Stopwatch;
use crate::workshop::{Build, Invocation, Workshop};
pub use baseline::{Baseline, Symptoms, run, run_isolated};
pub use inputs::Inputs;
pub use list::list;
pub use test::Test;

const MEMORY: &str = "suite";
/// A test that takes longer by itself may be waiting for another, so its whole target is tried.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Default, Serialize, Deserialize)]
pub struct Suite {
    pub tests: Vec<Test>,
    /// One for each test.
    pub baselines: Vec<Baseline>,
    pub doctest_build: Cost,
    /// Of the build and the inputs that the baselines were recorded with.
    basis: Digest,
}

/// The tests that fail with no mutant active. Never empty.
pub struct Red(pub Vec<(Test, Symptoms)>);

impl Suite {
    /// The last run's suite, if this is the very same build and no input has changed.
    pub fn recall(workshop: &Workshop, stamp: Digest, inputs: &Inputs) -> Option<Self> {
        let suite: Self = workshop.context.recall(MEMORY)?;
        let is_kept = suite
            .tests
            .iter()
            .flat_map(|test| &test.doctest)
            .all(|doctest| doctest.program.exists());
        (is_kept && suite.basis == suite.basis(stamp, inputs)).then_some(suite)
    }

    pub fn save(&mut self, workshop: &Workshop, stamp: Digest, inputs: &Inputs) -> Result<()> {
        self.basis = self.basis(stamp, inputs);
        workshop.context.cache.write(MEMORY, self)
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

    /// Runs each test in a process of its own.
    pub fn record(
        workshop: &mut Workshop,
        invocations: &[Invocation],
        lanes: &mut [Lane],
        stopwatch: &mut Stopwatch,
    ) -> Result<Result<Self, Red>> {
        let listing = list(workshop, invocations)?;
        stopwatch.lap("list tests, build doctests");
        if !listing.broken.is_empty() {
            return Ok(Err(Red(listing.broken)));
        }
        let mut suite = Self {
            doctest_build: listing.doctest_build,
            ..Self::default()
        };
        let project = &workshop.context.project;
        let patience = PATIENCE.max(project.args.limits.timeout.unwrap_or_default());
        let patience = Some(patience).filter(|_| !project.args.cargo.is_nextest());
        let mut red = suite.add(listing.tests, invocations, lanes, patience)?;
        if !project.args.cargo.is_nextest() {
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
                for (failed, _) in
                    suite.add(targets.iter().map(unit).collect(), invocations, lanes, None)?
                {
                    targets.remove(&failed.invocation);
                }
                red.retain(|(test, _)| !targets.contains(&test.invocation));
            }
            list::name(&mut suite.tests, project, invocations);
        }
        for (test, baseline) in suite.tests.iter().zip(&mut suite.baselines) {
            if invocations[test.invocation].is_rustdoc() {
                baseline.reads.extend(listing.documents.iter().cloned());
            }
        }
        Ok(if red.is_empty() {
            Ok(suite)
        } else {
            Err(Red(red))
        })
    }

    /// A test's bare name, where a doctest's line gives way to its rank among its item's doctests.
    pub fn steady_name(&self, index: usize) -> Option<(&str, usize)> {
        fn parts(test: &Test) -> Option<(&str, usize)> {
            let (item, line) = test
                .bare_name
                .as_ref()
                .filter(|_| test.doctest.is_some())?
                .rsplit_once("(line ")?;
            Some((item, line.strip_suffix(')')?.parse().ok()?))
        }
        let Some((item, line)) = parts(&self.tests[index]) else {
            return Some((self.tests[index].bare_name.as_ref()?, 0));
        };
        Some((
            item,
            self.tests
                .iter()
                .filter_map(parts)
                .filter(|other| other.0 == item && other.1 < line)
                .count(),
        ))
    }

    /// Returns the tests that are red.
    fn add(
        &mut self,
        tests: Vec<Test>,
        invocations: &[Invocation],
        lanes: &mut [Lane],
        patience: Option<Duration>,
    ) -> Result<Vec<(Test, Symptoms)>> {
        let results = lanes::for_each(lanes, &tests, |lane, test| {
            Baseline::record(lane, test, invocations, patience)
        })?;
        let mut red = Vec::new();
        for (test, result) in tests.into_iter().zip(results) {
            match result.ok_or(Failure::Interrupted)? {
                Ok(baseline) => {
                    self.tests.push(test);
                    self.baselines.push(baseline);
                }
                Err(symptoms) => red.push((test, symptoms)),
            }
        }
        Ok(red)
    }

    fn basis(&self, stamp: Digest, inputs: &Inputs) -> Digest {
        Digest::of((
            stamp,
            inputs.settings,
            inputs.digest(self.baselines.iter().flat_map(|baseline| &baseline.reads)),
        ))
    }
}

impl Red {
    /// Whether the first of them passes in another build of the same targets as `earlier`.
    pub fn passes_in(
        &self,
        earlier: &[Invocation],
        workshop: &Workshop,
        build: &Build,
    ) -> Result<bool> {
        let (test, _) = &self.0[0];
        let Some(invocation) = build
            .invocations
            .iter()
            .position(|found| found.is_same_target(&earlier[test.invocation]))
        else {
            return Ok(false);
        };
        let test = Test::new(invocation, test.libtest_name(), None);
        let finished = run(
            &mut workshop.lanes(1, 0)?.remove(0),
            &test.job(&build.invocations),
        )?;
        Ok(test.passed(&finished))
    }

    pub fn failure(&self, workshop: &Workshop) -> Failure {
        let mut names: Vec<&str> = Vec::new();
        for (test, symptoms) in &self.0 {
            let inner = if test.bare_name.is_none() {
                transcript::culprits(&symptoms.output)
            } else {
                Vec::new()
            };
            names.extend(if inner.is_empty() {
                vec![&*test.name.0]
            } else {
                inner
            });
        }
        Failure::Baseline(format!(
            "{} with no mutant active, so every mutant would look caught: {}\n\
             make `cargo test` pass first, or leave a test out with `-- --skip NAME`\n\n{}",
            count(names.len(), "test") + if names.len() == 1 { " fails" } else { " fail" },
            some_of(&names, 20),
            abridged(
                &workshop.unshadowed(transcript::gist(&self.0[0].1.output)),
                4000
            )
        ))
    }
}
