//! A kill has a control.

use mutants_report::Verdict::Flaky;
#[cfg(unix)]
use mutants_report::Verdict::{Caught, Missed};

use crate::known::{Judged, tree};
use crate::support::Project;

/// A test that does this when the mutant is on. `start` counts how often it has been, in a file
/// that no run puts back.
fn under_the_mutant(action: &str) -> Judged {
    let project = Project::library(&format!(
        r#"
        pub fn next(a: u8) -> u8 {{ a + 1 }}
        #[test] fn checks() {{
            if next(1) != 2 {{
                let path = std::path::Path::new(env!("STARTS"));
                let start = std::fs::read(path).unwrap().len();
                std::fs::write(path, vec![0; start + 1]).unwrap();
                {action}
            }}
        }}"#
    ));
    let starts = project.beside("starts");
    std::fs::write(&starts, "").unwrap();
    let judged = project.judge(project.run("-j1 -F 'with -'").env("STARTS", &starts));
    assert!(std::fs::read(starts).unwrap().len() > 1);
    judged
}

#[cfg(unix)]
#[test]
fn a_test_that_is_killed_once_kills_no_mutant() {
    let kill =
        r#"std::process::Command::new("sh").args(["-c", "kill -9 $PPID"]).status().unwrap();"#;
    let judged = under_the_mutant(&format!("if start == 0 {{ {kill} }}"));
    assert_eq!(judged.verdicts(["next"]), [Missed]);
}

#[test]
fn a_mutant_that_is_caught_only_sometimes_does_not_make_its_test_flaky() {
    // With no tracer the first failure does not count, since a neighbour may have caused it.
    let failures = if mutants_os::has_tracer() { 1 } else { 2 };
    let judged = under_the_mutant(&format!("assert!(start >= {failures});"));
    let mutant = judged.mutant("with - in next");
    assert_eq!(mutant.verdict, Flaky);
    assert!(
        mutant
            .note
            .as_ref()
            .unwrap()
            .starts_with("checks catches it only sometimes")
    );
    assert!(!judged.report.tests[0].flaky);
}

#[test]
fn a_rebuilt_mutant_has_the_features_of_the_baseline() {
    let project = tree(
        r#"
        --- Cargo.toml
        [workspace]
        members = ["app", "base", "other"]
        resolver = "3"
        --- base/Cargo.toml
        package base
        [features]
        wide = []
        --- base/src/lib.rs
        pub const IS_WIDE: bool = cfg!(feature = "wide");
        --- other/Cargo.toml
        package other
        [dependencies]
        base = { path = "../base", features = ["wide"] }
        --- other/src/lib.rs
        --- app/Cargo.toml
        package app
        [dependencies]
        base = { path = "../base" }
        --- app/src/lib.rs
        pub const SIZE: usize = 2 + 3; // expect: + to * missed
        pub fn buffer() -> [u8; SIZE] { [0; SIZE] }
        #[test] fn is_wide() { assert!(base::IS_WIDE); buffer(); }
        "#,
    );
    project.holds(r"--workspace -F 'with \*'");
}

#[cfg(unix)]
#[test]
fn a_compiler_that_is_killed_once_makes_no_mutant_unviable() {
    let project = tree(
        r#"
        --- wrapper
        #!/bin/sh
        case "$*" in *src/lib.rs*) grep -q 'usize = 2 \* 3' src/lib.rs && rm "$ONCE" 2>/dev/null && kill -9 $$ ;; esac
        exec "$@"
        --- src/lib.rs
        pub const SIZE: usize = 2 + 3;
        pub fn buffer() -> [u8; SIZE] { [0; SIZE] }
        #[test] fn has_five() { assert_eq!(buffer().len(), 5) }
        "#,
    );
    let once = project.beside("once");
    std::fs::write(&once, "").unwrap();
    let mut run = project.run(r"-F 'with \*'");
    run.env("RUSTC_WRAPPER", project.path("wrapper"))
        .env("ONCE", &once);
    assert_eq!(project.judge(&mut run).mutant("with *").verdict, Caught);
    assert!(!once.exists());
}

#[test]
fn property_tests_get_a_seed_unless_the_user_has_chosen_one() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn next(a: u8) -> u8 { a + 1 }
        #[test] fn seeded() { assert_eq!(next(std::env::var("PROPTEST_RNG_SEED").unwrap().parse().unwrap()), env!("WANTED").parse().unwrap()) }
        "#,
    );
    project.judge(project.run("-F 'with -'").env("WANTED", "1"));
    project.judge(
        project
            .run("-F 'with -'")
            .env("WANTED", "8")
            .env("PROPTEST_RNG_SEED", "7"),
    );
}
