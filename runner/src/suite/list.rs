//! The tests that `cargo test` would run.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;

use anyhow::Result;
use mutants_engine::weave::RUNTIME;
use mutants_os::End;

use super::test::{Doctest, Test};
use super::{baseline::Symptoms, transcript};
use crate::build::{BuildDir, Invocation, shim};
use crate::discover::Project;
use crate::files;
use crate::limits::Cost;

#[derive(Default)]
pub struct Listing {
    pub tests: Vec<Test>,
    pub doctest_build: Cost,
    /// The doctest targets that do not compile because they evaluate a switch.
    pub broken: Vec<(Test, Symptoms)>,
}

/// Compiles the doctests on the way. A target that cannot list its tests is one test.
pub fn list(dir: &mut BuildDir, invocations: &[Invocation]) -> Result<Listing> {
    let mut listing = Listing::default();
    files::empty_folder(&dir.folder.join("doctests"))?;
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
    for (index, invocation) in invocations.iter().enumerate() {
        let tests = if invocation.is_rustdoc() && invocation.takes_run_tool {
            doctests(dir, index, invocation, &mut listing)?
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
    let test = |name: &String| Test::new(index, Some(name), None);
    Ok(Some(all.iter().map(test).collect()))
}

/// Rustdoc hands each compiled doctest to us. We keep it and fail, so that rustdoc prints its name.
fn doctests(
    dir: &mut BuildDir,
    index: usize,
    invocation: &Invocation,
    listing: &mut Listing,
) -> Result<Option<Vec<Test>>> {
    let folder = dir.folder.join("doctests");
    let mut job = invocation.rustdoc_through(&[
        mutants_os::own_executable().into(),
        shim::KEEP_DOCTEST.into(),
    ]);
    job.env
        .push((shim::RECORDS.into(), Some(folder.clone().into())));
    let (finished, printed) = dir.run_tool(job)?;
    listing.doctest_build = listing.doctest_build.and(Cost::from(&finished));
    listing.broken.extend(broken_by_weaving(index, &printed));
    let token = |output: &str| Some(output.split_once(shim::TOKEN)?.1.lines().next()?.to_owned());
    let mut names: HashMap<String, &str> = transcript::failures(&printed)
        .filter_map(|(name, output)| Some((token(output)?, name)))
        .collect();
    let is_understood = transcript::culprits(&printed).len() == names.len()
        && (finished.end == End::Exited(0) || !names.is_empty())
        && (transcript::is_complete(&printed) || printed.trim().is_empty());
    // To rustdoc, a `should_panic` doctest has passed.
    let mut passed = transcript::lines(&printed)
        .filter(|line| line.result == "ok" && !line.is_only_compiled)
        .map(|line| line.name);
    let mut tests = Vec::new();
    for (token, record) in shim::read_records(&folder)? {
        let failed = names.remove(&token);
        let merged_index = record
            .env
            .into_iter()
            .find(|(name, _)| name == shim::MERGED_INDEX)
            .map(|(_, value)| value);
        let doctest = Doctest {
            program: record.program.into(),
            cwd: record.cwd,
            merged_index,
            should_panic: failed.is_none(),
        };
        let Some(name) = failed.or_else(|| passed.next()) else {
            return Ok(None);
        };
        tests.push(Test::new(index, Some(name), Some(doctest)));
    }
    tests.sort_by(|a, b| a.bare_name.cmp(&b.bare_name));
    Ok((is_understood && passed.next().is_none()).then_some(tests))
}

/// Running such a target would compile all its doctests several times more, only to fail again.
fn broken_by_weaving(invocation: usize, printed: &str) -> Option<(Test, Symptoms)> {
    let failures = transcript::failures(printed).filter(|(_, errors)| errors.contains(RUNTIME));
    let (names, output): (Vec<_>, String) = failures.unzip();
    let test = Test {
        name: (*names.first()?).into(),
        ..Test::new(invocation, None, None)
    };
    let reached = Vec::new();
    Some((test, Symptoms { output, reached }))
}
