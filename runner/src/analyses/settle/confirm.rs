//! Plain builds, with no switch in them: each test must pass on the original and fail on each edit.

use std::collections::BTreeMap;

use anyhow::Result;
use mutants_report::count;
use mutants_settle::Interface;
use mutants_settle::writing::Test;

use super::crates::{Subject, Survivor};
use super::plain::{self, Plain};
use crate::build::Context;
use crate::{parallel, terminal};

/// A build folder costs a first build, which fewer edits than this would not repay.
const EDITS_FOR_EACH_DIR: usize = 4;

#[derive(Default)]
pub struct Candidates<'a> {
    /// Each with the survivors that it caught while they were switched on.
    pub tests: Vec<(Test, Vec<&'a Survivor>)>,
    /// More tests, to try on the survivors that have no switch.
    pub samples: Vec<Test>,
    pub unswitched: Vec<&'a Survivor>,
}

/// The tests that hold, each with the survivors that it is shown to catch.
pub fn confirm<'a>(
    context: &Context,
    subject: &Subject,
    interface: &Interface,
    candidates: Candidates<'a>,
) -> Result<Vec<(Test, Vec<&'a Survivor>)>> {
    let Candidates {
        mut tests,
        samples,
        unswitched,
    } = candidates;
    let unswitched = if samples.is_empty() {
        Vec::new()
    } else {
        unswitched
    };
    let edits = unswitched.len() + tests.iter().map(|(_, caught)| caught.len()).sum::<usize>();
    if edits == 0 {
        return Ok(Vec::new());
    }
    terminal::status(
        "Confirming",
        &format!("tests by plain builds of {}", count(edits, "edit")),
    );
    let has_public_samples = samples.iter().any(|sample| sample.file.is_none());
    tests.extend(samples.into_iter().map(|sample| (sample, Vec::new())));
    // Here a test is known by its number. Those that hold get their names afterwards.
    let numbered = tests
        .iter()
        .enumerate()
        .map(|(number, (test, _))| test.named(format!("settled_{number}")));
    let numbered: Vec<Test> = numbered.collect();
    let number_of = |test: &Test| {
        numbered
            .iter()
            .position(|other| other.name == test.name)
            .unwrap_or_default()
    };

    let dirs: Vec<usize> = (0..context
        .project
        .config
        .limits
        .jobs
        .min(edits.div_ceil(EDITS_FOR_EACH_DIR)))
        .collect();
    let mut dirs = parallel::map(&mut dirs.clone(), &dirs, |_, number| {
        plain::open(context, subject, *number)
    })?;
    let steady = parallel::map(&mut dirs, &[false, true], |dir, &is_public| {
        let group = numbered
            .iter()
            .filter(|test| test.file.is_none() == is_public);
        Plain::new(dir, subject, interface, group.collect()).steady_tests(dir)
    })?;
    let sampled = &steady[usize::from(has_public_samples)];
    let first_failures = parallel::map(&mut dirs, &unswitched, |dir, survivor| {
        if sampled.is_empty() {
            return Ok(None);
        }
        let failing =
            Plain::new(dir, subject, interface, sampled.clone()).failing_tests(dir, survivor.at)?;
        Ok(failing.first().map(|test| (number_of(test), *survivor)))
    })?;
    let claims = steady.iter().flatten().map(|test| number_of(test));
    let claims = claims.flat_map(|number| {
        tests[number]
            .1
            .iter()
            .map(move |survivor| (number, *survivor))
    });
    let claims: Vec<(usize, &Survivor)> =
        claims.chain(first_failures.into_iter().flatten()).collect();
    let failures = parallel::map(&mut dirs, &claims, |dir, (number, survivor)| {
        Ok(
            !Plain::new(dir, subject, interface, vec![&numbered[*number]])
                .failing_tests(dir, survivor.at)?
                .is_empty(),
        )
    })?;
    let mut caught: BTreeMap<usize, Vec<&Survivor>> = BTreeMap::new();
    for ((number, survivor), _) in claims.into_iter().zip(failures).filter(|(_, fails)| *fails) {
        caught.entry(number).or_default().push(survivor);
    }
    Ok(caught
        .into_iter()
        .map(|(number, survivors)| (tests[number].0.clone(), survivors))
        .collect())
}
