//! The tests that `cargo test` would run.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;

use anyhow::Result;
use mutants_os::End;

use super::baseline::Symptoms;
use super::doctests::{self, Merging};
use super::stacks::Needs;
use super::test::Test;
use crate::build::{BuildDir, DOCTESTS, Invocation};
use crate::discover::Project;
use crate::files;
use crate::limits::Cost;

#[derive(Default)]
pub struct Listing {
    pub tests: Vec<Test>,
    /// None if the doctests that are there stay.
    pub doctest_build: Option<Cost>,
    /// The doctest targets that do not compile because they evaluate a switch.
    pub broken: Vec<(Test, Symptoms)>,
}

/// Compiles the doctests on the way. A target that cannot list its tests is one test.
pub fn list(dir: &mut BuildDir, invocations: &[Invocation], merging: Merging) -> Result<Listing> {
    let all = (0..invocations.len()).collect();
    list_some(dir, (invocations, &all), merging)
}

/// Only the tests of the `wanted` invocations. Nextest is always asked for all.
pub(super) fn list_some(
    dir: &mut BuildDir,
    (invocations, wanted): (&[Invocation], &BTreeSet<usize>),
    merging: Merging,
) -> Result<Listing> {
    let mut listing = Listing::default();
    let mut others = (0..invocations.len()).filter(|index| !wanted.contains(index));
    if !others.any(|index| invocations[index].is_rustdoc()) {
        files::empty_folder(&dir.folder.join(DOCTESTS))?;
        listing.doctest_build = Some(Cost::default());
    }
    let project = &dir.context.project;
    if let Some(nextest) = project.nextest.as_ref().filter(|it| it.is_installed()) {
        for (index, name, test) in super::nextest::list(dir, nextest, invocations)? {
            listing.tests.push(Test {
                nextest: Some(Box::new(test)),
                ..Test::new(index, Some(&name), None)
            });
        }
        name(&mut listing.tests, project, invocations);
        return Ok(listing);
    }
    for &index in wanted {
        let invocation = &invocations[index];
        let tests = if invocation.is_rustdoc() && invocation.takes_run_tool {
            let compiled = doctests::compile(dir, (index, invocation), merging)?;
            listing.doctest_build = listing.doctest_build.map(|it| it.and(compiled.cost));
            listing.broken.extend(compiled.broken);
            compiled.tests
        } else if invocation.is_libtest {
            libtests(dir, index, invocation)?
        } else {
            None
        };
        listing
            .tests
            .extend(tests.unwrap_or_else(|| vec![Test::new(index, None, None)]));
    }
    name(&mut listing.tests, &dir.context.project, invocations);
    Ok(listing)
}

/// The target goes in front only where two names would clash, and then the package if they still do.
pub(super) fn name(tests: &mut [Test], project: &Project, invocations: &[Invocation]) {
    let spellings = |test: &Test| {
        let origin = test.origin(project, invocations);
        let kind = format!("{:?}", origin.kind).to_lowercase();
        let tail = origin
            .filter
            .as_ref()
            .map(|name| format!("::{name}"))
            .unwrap_or_default();
        let (target, package) = (origin.target, origin.package);
        [
            origin.filter.unwrap_or(target.clone()),
            format!("{target}{tail}"),
            format!("{package}/{kind}/{target}{tail}"),
        ]
    };
    let mut uses: HashMap<(usize, String), usize> = HashMap::new();
    for spelling in (tests.iter()).flat_map(|test| spellings(test).into_iter().enumerate()) {
        *uses.entry(spelling).or_default() += 1;
    }
    for test in tests {
        let all = spellings(test);
        let unique = (0..all.len()).find(|&length| uses[&(length, all[length].clone())] == 1);
        test.name = all[unique.unwrap_or(all.len() - 1)].as_str().into();
    }
}

fn libtests(
    dir: &mut BuildDir,
    index: usize,
    invocation: &Invocation,
) -> Result<Option<Vec<Test>>> {
    let mut names = |flags: &[&str]| -> Result<Option<Vec<String>>> {
        let mut args = invocation.args.clone();
        args.extend(flags.iter().map(OsString::from));
        let (finished, printed) = dir.run_tool(invocation.job(&invocation.program, args))?;
        let names = printed.lines().filter_map(|line| {
            line.strip_suffix(": test")
                .or(line.strip_suffix(": benchmark"))
        });
        Ok((finished.end == End::Exited(0)).then(|| names.map(str::to_owned).collect()))
    };
    let Some(mut all) = names(&["--list"])? else {
        return Ok(None);
    };
    let runs_ignored =
        (invocation.args.iter()).any(|arg| arg == "--ignored" || arg == "--include-ignored");
    if !runs_ignored && !all.is_empty() {
        let ignored = HashSet::<_>::from_iter(names(&["--list", "--ignored"])?.unwrap_or_default());
        all.retain(|name| !ignored.contains(name));
    }
    let needs = dir.has_runtime.then(|| Needs::recall(dir.context));
    let test = |name: &String| Test {
        stack: needs.as_ref().and_then(|it| it.of(invocation, name)),
        ..Test::new(index, Some(name), None)
    };
    Ok(Some(all.iter().map(test).collect()))
}
