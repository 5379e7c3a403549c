use std::process::Command;

use serde_json::Value;

use super::{analyses, strings};
use crate::support::{Project, Ran};

const LIBRARY: &str = "\
pub fn a() -> bool { true }
pub fn b() -> bool { true }
pub fn c() -> bool { true }
/// ```
/// assert!(sample::d());
/// ```
/// ```
/// sample::d();
/// ```
pub fn d() -> bool { true }

#[test] fn both() { assert!(a() && b()) }
#[test] fn both_again() { assert!(a()) }
#[test] fn same() { assert!(b()) }
";
const API: &str = "\
#[test] fn same() { assert!(sample::c()) }
#[test] fn idle() {}
";

fn run_commands(project: &Project, answer: &Value) -> Ran {
    let script = strings(&answer["commands"]).join("\n");
    let mut shell = Command::new("sh");
    project.enter(
        shell
            .arg("-ec")
            .arg(script)
            .env("CARGO_TERM_COLOR", "never"),
    );
    Ran::of(&mut shell).exits(0)
}

/// Runs the printed commands, and returns the names of the tests that passed.
fn really_run(project: &Project, answer: &Value) -> Vec<String> {
    let ran = run_commands(project, answer);
    let passed = |line: &str| Some(line.strip_prefix("test ")?.strip_suffix(" ... ok")?.into());
    let mut names: Vec<String> = ran.stdout.lines().filter_map(passed).collect();
    names.sort();
    names
}

fn minimize(project: &Project, flags: &[&str]) -> Value {
    let arguments = [&["minimize", "--json"], flags].concat();
    project.mutate(&arguments).exits(0).json()
}

#[test]
fn the_printed_commands_run_just_the_tests_that_keep_every_kill() {
    let project = Project::library(LIBRARY);
    project.write("tests/api.rs", API);
    let answer = minimize(&project, &["--cost=count"]);
    let doctest = "src/lib.rs - d (line 4)";
    assert_eq!(strings(&answer["keep"]), ["api::same", "both", doctest]);
    assert_eq!(really_run(&project, &answer), ["both", "same", doctest]);
    assert_eq!(
        answer["nextest_filter"],
        "binary_id(=sample) & (test(=both)) | binary_id(=sample::api) & (test(=same))"
    );
    (project.mutate(&["minimize", "--cost=count"]).exits(0))
        .says("It takes 3 of 7 tests to keep the kills of 4 mutants")
        .says("That saves 57% of the tests. No set is cheaper.")
        .says("A dropped test may still guard against faults that no mutant models.")
        .says("cargo test --lib -- --exact both\n");
    assert_eq!(analyses(&project.report()), ["matrix", "minimize"]);
    assert_eq!(project.read("src/lib.rs"), LIBRARY);

    // Two quick tests are cheaper than one slow one.
    let mut report = project.report();
    for test in report["tests"].as_array_mut().unwrap() {
        test["seconds"] = if test["name"] == "both" { 9.0 } else { 1.0 }.into();
    }
    project.write("target/mutate/report.json", report.to_string());
    let answer = minimize(&project, &[]);
    let expected = ["api::same", "both_again", "sample::same", doctest];
    assert_eq!(strings(&answer["keep"]), expected);
    assert_eq!(
        [&answer["whole"]["cost"], &answer["lower_bound"]],
        [15.0, 4.0]
    );
}

#[test]
fn the_commands_build_and_select_as_the_run_did() {
    let project = Project::empty();
    let package = |name: &str| format!("[package]\nname = '{name}'\nedition = '2021'\n");
    let tests = "#[cfg(feature = \"x\")] #[test] #[ignore] fn slow() { assert!(a()) }
                 #[test] fn idle() {}";
    project
        .write("Cargo.toml", "[workspace]\nmembers = ['one', 'two']\n")
        .write("one/Cargo.toml", package("one") + "[features]\nx = []\n")
        .write(
            "one/src/lib.rs",
            format!("pub fn a() -> bool {{ true }} {tests}"),
        )
        .write(
            "two/Cargo.toml",
            package("two") + "[[test]]\nname = 'own'\nharness = false\n",
        )
        .write("two/src/lib.rs", "pub fn b() -> bool { true }")
        .write(
            "two/tests/own.rs",
            r#"fn main() { assert!(two::b()); println!("test own ... ok") }"#,
        );
    let run = ["--workspace", "--features=x", "-C=--tests"];
    (project.mutate(&[&run[..], &["--", "--include-ignored"]].concat())).exits(0);
    let answer = minimize(&project, &[]);
    assert_eq!(strings(&answer["keep"]), ["own", "slow"]);
    assert_eq!(really_run(&project, &answer), ["own", "slow"]);
}

#[test]
fn a_doctest_that_is_only_compiled_keeps_its_kills() {
    let project = Project::library(
        "/// ```no_run\n/// const _: () = assert!(sample::ON);\n/// ```\n\
         pub const ON: bool = true;\n\
         #[test] fn idle() {}",
    );
    let answer = minimize(&project, &[]);
    let notes = strings(&answer["notes"]);
    assert!(notes[0].contains("src/lib.rs - ON (line 1)"), "{notes:?}");
    assert_eq!(strings(&answer["commands"]), ["cargo test --doc"]);
}

#[test]
fn a_suite_that_kills_nothing_gets_no_command() {
    let project = Project::library("pub fn a() -> bool { true } #[test] fn idle() { a(); }");
    let answer = minimize(&project, &[]);
    assert_eq!(strings(&answer["drop"]), ["idle"]);
    assert!(strings(&answer["commands"]).is_empty());
    assert_eq!(answer["nextest_filter"], Value::Null);
}

#[test]
#[ignore = "needs cargo-nextest"]
fn a_run_by_the_rules_of_nextest_gets_a_command_for_it() {
    let project = Project::library(LIBRARY);
    project.write("src/bin/tool.rs", format!("fn main() {{}} {API}"));
    (project.mutate(&["--test-tool=nextest", "--profile=dev"])).exits(2);
    let answer = minimize(&project, &["--cost=count"]);
    run_commands(&project, &answer)
        .says("sample both")
        .says("sample::bin/tool same")
        .says("2 tests run: 2 passed, 3 skipped");
}

#[test]
fn mcdc_needs_a_test_that_plain_coverage_does_not() {
    let project = Project::library(
        "pub fn either(a: bool, b: bool, c: bool) -> bool { (a || b) && c }
         #[test] fn tff() { either(true, false, false); }
         #[test] fn ftt() { either(false, true, true); }
         #[test] fn fff() { either(false, false, false); }
         #[test] fn tft() { either(true, false, true); }",
    );
    let coverage = minimize(&project, &["--keep=coverage", "--cost=count"]);
    assert_eq!(really_run(&project, &coverage), ["fff", "ftt", "tff"]);
    let mcdc = minimize(&project, &["--keep=mcdc", "--cost=count"]);
    assert_eq!(strings(&mcdc["keep"]), ["fff", "ftt", "tff", "tft"]);
    assert_eq!(analyses(&project.report()), ["minimize"]);
}
