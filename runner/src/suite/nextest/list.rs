//! Asks nextest for its tests, and for how it starts them.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use mutants_os::{End, Job};
use mutants_report::abridged;
use serde::Deserialize;

use super::start::{Direct, NextestTest};
use super::{BINARIES, PACKAGES};
use crate::build::{BuildDir, Invocation, shim::Record};
use crate::discover::Nextest;
use crate::exit::Failure;

/// Of the flags that say how tests are run, `nextest list` takes only these.
const LISTING_RULES: [&str; 3] = ["--profile", "config-file", "--override-version-check"];
const EVERY_TEST: [&str; 2] = ["--ignore-default-filter", "--run-ignored=all"];

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Listing {
    rust_suites: BTreeMap<String, Binary>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Binary {
    binary_path: PathBuf,
    testcases: BTreeMap<String, Case>,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Case {
    filter_match: Match,
}

#[derive(Deserialize, PartialEq)]
#[serde(tag = "status", rename_all = "kebab-case")]
enum Match {
    Matches,
    Mismatch,
}

/// Each test that nextest would run, after the index of its invocation and its name.
pub fn list(
    dir: &mut BuildDir,
    nextest: &Nextest,
    invocations: &[Invocation],
) -> Result<Vec<(usize, String, NextestTest)>> {
    let (context, demands) = (dir.context, nextest.demands());
    let cargo = &context.project.config.cargo;
    let built = write_metadata(dir, nextest)?;
    let mut words = [
        words(&["nextest", "list", "--message-format=json"]),
        built.clone(),
    ]
    .concat();
    words.extend(listing_rules(&cargo.nextest.rules));
    words.extend([&cargo.nextest.choice[..], &["--".into()], &cargo.test_args].concat());
    let listing: Listing = serde_json::from_str(&ask(dir, dir.bare_cargo(words))?)
        .context("cannot read nextest's list of tests")?;

    let mut command = [self::words(&["nextest", "run"]), built].concat();
    command.extend([cargo.nextest.rules.clone(), self::words(&EVERY_TEST)].concat());
    let records = record(dir, command.clone(), &demands.special)?;
    let mut tests = Vec::new();
    for (binary_id, binary) in listing.rust_suites {
        let is_it = |invocation: &Invocation| invocation.program == binary.binary_path;
        // Its package was built only for its features.
        let Some(index) = invocations.iter().position(is_it) else {
            continue;
        };
        let usual = invocations[index].job(&binary.binary_path, Vec::new());
        let cases = binary.testcases.into_iter();
        for (name, _) in cases.filter(|(_, case)| case.filter_match == Match::Matches) {
            let record = records.get(&(binary.binary_path.clone(), name.clone()));
            let filter = format!("--filterset=binary_id(={})", escaped(&binary_id));
            let one = self::words(&[&filter, "--", "--exact", &name]);
            let test = NextestTest {
                direct: record.map(|record| Direct::new(record, &usual, demands.deadline)),
                cargo: context.toolchain.cargo.clone(),
                args: [command.clone(), one].concat(),
                cwd: text(&dir.shadow.path(&context.project.start)),
                folder: text(&dir.folder),
                program: text(&binary.binary_path),
            };
            tests.push((index, name, test));
        }
    }
    tests.sort_by_key(|(index, ..)| *index);
    Ok(tests)
}

/// Returns the flags with which nextest reads those files, and starts no cargo.
fn write_metadata(dir: &mut BuildDir, nextest: &Nextest) -> Result<Vec<String>> {
    let project = &dir.context.project;
    let command = [
        "nextest",
        "list",
        "--list-type=binaries-only",
        "--message-format=json",
    ];
    let cargo = &project.config.cargo;
    let flags = cargo
        .flags_for_nextest()
        .chain(listing_rules(&cargo.nextest.rules));
    let packages = dir.packages()?;
    let binaries = ask(dir, dir.cargo(&command, &packages, flags)?)?;
    let extent = match nextest.needs_dependencies() {
        true => "--all-features",
        false => "--no-deps",
    };
    let metadata = words(&["metadata", "--format-version=1", extent]);
    let packages = ask(dir, dir.bare_cargo(metadata))?;
    let mut flags = Vec::new();
    for (flag, name, text) in [
        ("--binaries-metadata", BINARIES, binaries),
        ("--cargo-metadata", PACKAGES, packages),
    ] {
        fs::write(dir.folder.join(name), text)?;
        flags.push(format!("{flag}={}", dir.folder.join(name).display()));
    }
    Ok(flags)
}

/// How nextest starts each test that is not special, by its program and name. None of them runs.
fn record(
    dir: &mut BuildDir,
    mut command: Vec<String>,
    special: &[String],
) -> Result<HashMap<(PathBuf, String), Record>> {
    // The recorder would take the place of the user's runner.
    if !dir.context.toolchain.runner.is_empty() {
        return Ok(HashMap::new());
    }
    let others = special.iter().map(|filter| format!(" - ({filter})"));
    command.push(format!("--filterset=all(){}", String::from_iter(others)));
    let job = dir.bare_cargo(command);
    let (_, records) = dir.recording(job, ask)?;
    let keyed = |record: Record| {
        let name = record.args.iter().skip_while(|it| *it != "--exact").nth(1);
        let name = name.map(AsRef::as_ref).and_then(OsStr::to_str)?.to_owned();
        Some(((record.program.clone().into(), name), record))
    };
    Ok(records.into_iter().filter_map(keyed).collect())
}

fn ask(dir: &mut BuildDir, mut job: Job) -> Result<String> {
    job.env
        .push(("NEXTEST_NO_TESTS".into(), Some("pass".into())));
    let (finished, printed) = dir.run_tool(job)?;
    if finished.end != End::Exited(0) {
        let said = abridged(&dir.unshadowed(&finished.output), 4000);
        bail!(Failure::Usage(format!(
            "nextest failed before any test; make `cargo nextest run` pass with the same arguments\n{said}"
        )));
    }
    Ok(printed)
}

fn listing_rules(rules: &[String]) -> impl Iterator<Item = String> {
    let name = |word: &str| word.split('=').next().unwrap_or_default().to_owned();
    let is_taken = move |word: &&String| LISTING_RULES.iter().any(|it| name(word).ends_with(it));
    rules.iter().filter(is_taken).cloned()
}

/// For a name matcher of a filterset.
fn escaped(name: &str) -> String {
    name.replace('\\', r"\\")
        .replace(')', r"\)")
        .replace(',', r"\,")
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}
