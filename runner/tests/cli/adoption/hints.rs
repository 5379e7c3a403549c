//! The summary gives the flag that would have more tests run.

use super::{COMPAT, DOUBLE, manifest, workspace};
use crate::support::Project;

#[test]
fn another_members_tests_are_pointed_out_until_they_judge() {
    let uses = "[dev-dependencies]\nsums = { path = \"../sums\" }";
    let checks = "#[test] fn doubles() { assert_eq!(sums::double(3), 6); }";
    let project = workspace(&[
        ("sums", "", DOUBLE),
        ("checks", uses, checks),
        ("apart", "", ""),
    ]);
    let ran = project.mutate(&[COMPAT]).exits(2);
    ran.says("the tests of checks may reach 4 uncovered mutants")
        .says("add --test-workspace");
    let ran = project.mutate(&[COMPAT, "--test-workspace"]).exits(0);
    assert!(!ran.stdout.contains("note:"), "{}", ran.stdout);
}

#[test]
fn each_file_of_tests_that_cargo_does_not_run_is_named_with_its_fix() {
    let (project, test) = (Project::library(DOUBLE), "#[test] fn runs() {}");
    let targets = "[features]\nslow = []\nnet = []
        [[test]]\nname = \"slow\"\nrequired-features = [\"slow\"]\n[[test]]\nname = \"manual\"\ntest = false";
    project.write("Cargo.toml", manifest("sample", targets));
    for file in [
        "slow",
        "manual",
        "api/calls",
        "common/mod",
        "input/case",
        "sample/src/lib",
    ] {
        project.write(&format!("tests/{file}.rs"), test);
    }
    project.write("tests/sample/Cargo.toml", manifest("inner", ""));
    project.write(
        "tests/net.rs",
        "#![cfg(feature = \"net\")]\nmod common;\nconst INPUT: &str = \"tests/input\";",
    );
    (project.mutate(&[COMPAT]).exits(2))
        .says("the tests in tests/slow.rs did not run: the feature `slow` is off; add `--features slow`")
        .says("the tests in tests/net.rs did not run: the feature `net` is off")
        .says("tests/manual.rs has `test = false`, so its tests did not run; add `-- --tests --test manual`")
        .says("cargo ignores the tests in tests/api/calls.rs; name each file");
}
