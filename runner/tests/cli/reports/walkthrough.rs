//! The same steps on real runs.

use std::process::Command;

use serde_json::Value;

use super::fixture::{SOURCE, TESTS, git, start_repository};
use crate::support::{Project, Ran};

fn project() -> Project {
    Project::library(&format!("{SOURCE}{TESTS}"))
}

fn id_of(project: &Project, description: &str) -> String {
    let report = project.report();
    let mut mutants = report["mutants"].as_array().unwrap().iter();
    let mutant = mutants.find(|mutant| mutant["name"].as_str().unwrap().ends_with(description));
    mutant.unwrap()["id"].as_str().unwrap().to_owned()
}

#[test]
fn from_a_survivor_to_a_ratchet() {
    let project = project();
    start_repository(&project);
    let run = |flags: &[&str]| project.mutate(&[&["--preset", "compat"], flags].concat());
    run(&[])
        .exits(2)
        .says("^ changed to `<=`")
        .says("did not notice: compares")
        .says("mutants in scale");

    let caught = id_of(&project, "replace + with - in sum");
    project
        .mutate(&["show", &caught[..6]])
        .exits(0)
        .says("killed by adds")
        .says("left: 1");
    let patch = project.mutate(&["show", &caught, "--diff"]).exits(0).stdout;
    git(
        project.write("target/patch", patch),
        &["apply", "target/patch"],
    );
    let mut cargo = Command::new(env!("CARGO"));
    project.enter(cargo.args(["test", "--lib"]));
    Ran::of(&mut cargo).exits(101).says("adds ... FAILED");

    project.mutate(&["accept"]).exits(0);
    project.write(
        "src/lib.rs",
        format!("// Every line moves.\n\n{SOURCE}{TESTS}"),
    );
    run(&[]).exits(0).says("0 new");
    project.write(
        "src/lib.rs",
        format!("{SOURCE}{TESTS}pub fn half(a: u8) -> u8 {{ a / 2 }}\n"),
    );
    run(&["--since", "main"]).exits(2).says("mutants in half");
}

#[test]
fn three_shards_in_separate_copies_merge_into_the_whole_run() {
    let copies = [project(), project(), project()];
    let whole = project();
    whole.mutate(&["-o", "whole"]).exits(2);
    for (index, copy) in copies.iter().enumerate() {
        let (shard, output) = (format!("{index}/3"), whole.path(index.to_string()));
        copy.mutate(&[
            "--shard",
            &shard,
            "--min-score",
            "0",
            "-o",
            output.to_str().unwrap(),
        ])
        .exits(0);
    }
    whole
        .mutate(&["merge", "2", "0", "1", "-o", "merged"])
        .exits(2);

    let timeless = |folder: &str| {
        let mut report: Value =
            serde_json::from_str(&whole.read(&format!("{folder}/report.json"))).unwrap();
        report["run"]["seconds"].take();
        report["run"]["builds"].take();
        for test in report["tests"].as_array_mut().unwrap() {
            test["seconds"].take();
        }
        for mutant in report["mutants"].as_array_mut().unwrap() {
            // A panic's message holds the id of its thread.
            mutant["output"].take();
        }
        report
    };
    assert_eq!(timeless("merged"), timeless("whole"));
}

#[test]
fn a_new_test_is_confirmed_alone_and_then_by_iterating() {
    let project = project();
    project.mutate(&["--preset", "compat"]).exits(2);
    let (first, survivor) = (project.report(), id_of(&project, "< with <= in below"));
    let test = || project.mutate(&["test", &survivor[..6]]);
    test().exits(2).says("missed[").says("--debugger");

    let new_test = "#[test] fn is_strict() { assert!(!below(1, 1), \"1 is not below 1\"); }";
    project.write("src/lib.rs", format!("{SOURCE}{TESTS}{new_test}"));
    test().exits(0).says("caught[").says("1 is not below 1");
    assert_eq!(project.report(), first);

    let ran = project
        .mutate(&["--preset", "compat", "--iterate"])
        .exits(2);
    assert!(!ran.stdout.contains("in below"));
    ran.says("Score 69.2% (9 of 13 detected)");
}

#[test]
fn a_debugger_is_handed_a_test_with_the_edit_in_it() {
    let project = project();
    project.mutate(&["-F", r"\+ with -"]).exits(0);
    let id = id_of(&project, "replace + with - in sum");
    // `env` stands in for a debugger: it starts the program that follows it.
    let ran = project.mutate(&["test", &id, "--debugger", "env"]);
    ran.exits(0)
        .says("adds with the edit at src/lib.rs:2:7")
        .says("left: 1");
}

#[test]
fn iterating_does_not_test_again_what_was_detected() {
    let project = project();
    project.mutate(&["-F", "in sum"]).exits(0);
    project.write(
        "src/lib.rs",
        format!("{SOURCE}{}", TESTS.replace("assert_eq!", "let _ = ")),
    );
    project.mutate(&["-F", "in sum", "--iterate"]).exits(0);
    project.mutate(&["-F", "in sum"]).exits(2);
}

#[test]
fn a_suite_that_needs_a_process_for_each_test_runs_as_under_nextest() {
    let project = Project::library(
        "/// ```\n/// panic!(\"nextest runs no doctests\");\n/// ```\n\
         pub fn not(a: bool) -> bool { !a }\n\
         #[cfg(test)] static ONCE: std::sync::OnceLock<()> = std::sync::OnceLock::new();\n\
         #[test] fn first() { ONCE.set(()).unwrap(); not(true); }\n\
         #[test] fn second() { ONCE.set(()).unwrap(); assert!(not(false)); }\n",
    );
    project
        .mutate(&["--test-tool", "nextest", "--preset", "compat"])
        .exits(2)
        .says("3: 2 caught, 1 missed")
        .says("replace not -> bool with true");
}
