//! Mutants as tests, in a crate that depends on the real mutants-harness.

use std::env;
use std::fs;
use std::path::Path;
use std::process::Command;

use super::fixture::{SOURCE, TESTS};
use crate::support::{Project, Ran, repository};

/// Notes each time that cargo-mutate compiles the library.
const COUNTING_RUSTC: &str = r#"#!/bin/sh
case "$CARGO_MUTATE_RUNNING $*" in 1*"--crate-name sample "*--crate-type*) echo >> "$0.log" ;; esac
exec "$@"
"#;

fn project() -> Project {
    let project = Project::library(&format!("{SOURCE}{TESTS}"));
    let harness = repository().join("mutants-harness");
    let manifest = format!(
        "{}[dev-dependencies]\nmutants-harness = {{ path = {harness:?} }}\n\
         [[test]]\nname = \"mutants\"\nharness = false\ntest = false\n[profile.dev]\ndebug = false\n",
        project.read("Cargo.toml")
    );
    let main = r#"fn main() -> std::process::ExitCode {
        mutants_harness::run(&["--preset", "compat", "-E", "with [01]$"])
    }"#;
    project
        .write("Cargo.toml", manifest)
        .write(
            "Cargo.lock",
            fs::read(repository().join("Cargo.lock")).unwrap(),
        )
        .write("tests/mutants.rs", main)
        .write("../rustc", COUNTING_RUSTC);
    let mut chmod = Command::new("chmod");
    Ran::of(chmod.arg("+x").arg(project.path("../rustc"))).exits(0);
    project
}

fn cargo(project: &Project, arguments: &str) -> Ran {
    let ours = Path::new(env!("CARGO_BIN_EXE_cargo-mutate")).parent();
    let path = format!("{}:{}", ours.unwrap().display(), env::var("PATH").unwrap());
    // Cargo looks for subcommands in its own `bin` first, unless the path says when to.
    let path = format!("{path}:{}/bin", env::var("CARGO_HOME").unwrap_or_default());
    let mut cargo = Command::new(env!("CARGO"));
    project.enter(cargo.args(arguments.split(' ')));
    for (name, _) in env::vars().filter(|(name, _)| name.starts_with("NEXTEST")) {
        cargo.env_remove(name);
    }
    cargo.env("PATH", path).env("CARGO_NET_OFFLINE", "true");
    Ran::of(cargo.env("RUSTC_WRAPPER", project.path("../rustc")))
}

#[test]
#[ignore = "needs nextest, and builds libtest-mimic"]
fn cargo_test_and_nextest_list_filter_and_run_mutants_with_one_build() {
    let project = project();
    let cargo = |arguments| cargo(&project, arguments);
    cargo("test --test mutants -- --list")
        .exits(0)
        .says("src/lib.rs:2:7: replace + with - in sum [");
    assert!(!project.path("../rustc.log").exists());

    cargo("nextest run --test mutants --no-fail-fast")
        .exits(100)
        .says("9 tests run: 6 passed, 3 failed")
        .says("missed: every test that reaches this mutant passed");
    cargo("nextest run --test mutants --partition count:1/2 sum")
        .exits(0)
        .says("1 test run: 1 passed");
    cargo("test --test mutants sum")
        .exits(0)
        .says("2 passed; 0 failed; 0 ignored; 0 measured; 7 filtered out");
    cargo("test --test mutants")
        .exits(101)
        .says("6 passed; 3 failed")
        .says("uncovered: no test reaches this mutant");

    project.mutate(&["accept"]).exits(0);
    // The target now runs among the tests that judge the mutants, and must not recurse.
    let manifest = project.read("Cargo.toml").replace("test = false\n", "");
    project.write("Cargo.toml", manifest);
    cargo("test").exits(0).says("6 passed; 0 failed; 3 ignored");
    cargo("test --test mutants scale")
        .exits(0)
        .says("0 passed; 0 failed; 2 ignored");
    assert_eq!(project.read("../rustc.log").lines().count(), 1);

    project.write(".cargo/mutate.toml", "job = 1");
    cargo("test --test mutants")
        .exits(1)
        .says("unknown key `job`");
}
