//! Each mistake gets one message and its exit code, and never a score.

use crate::support::{Project, Ran};

const SOURCE: &str = "pub fn sum(a: u8, b: u8) -> u8 {\n    a + b\n}\n";

#[track_caller]
fn refused(project: &Project, arguments: &[&str], code: i32) -> Ran {
    let ran = project.mutate(arguments).exits(code);
    assert_eq!(ran.stdout, "");
    assert!(ran.stderr.contains("error"), "{}", ran.stderr);
    assert!(!project.path("target/mutate/report.json").exists());
    ran
}

#[test]
fn a_folder_must_hold_a_project() {
    let project = Project::empty();
    refused(&project, &[], 1).says("no Cargo.toml");
    refused(&project, &["-d", "nowhere"], 1).says("nowhere is not a folder");
    project.write("Cargo.toml", "[package");
    refused(&project, &[], 1).says("Cargo.toml:1");
}

#[test]
fn a_bad_flag_is_named_with_what_would_do() {
    let project = Project::library(SOURCE);
    let mistakes: [(&[&str], &str); 11] = [
        (&["--workspce"], "--workspace"),
        (&["verfy"], "verify"),
        (&["-p", "other"], "its packages are sample"),
        (&["--test-package", "other"], "no package `other`"),
        (&["--preset", "most"], "compat, default, all"),
        (&["-j0"], "--jobs"),
        (&["-F", "replace ("], "put `\\` before it"),
        (&["-E", "*"], "regex parse error"),
        (&["-F", "product"], "no mutant's name matches `product`"),
        (&["-f", "src/main.rs"], "no source file matches"),
        (&["-f", "src/[a"], "is not a glob"),
    ];
    for (arguments, advice) in mistakes {
        refused(&project, arguments, 1).says(advice);
    }
}

#[test]
fn source_that_does_not_parse_gets_the_compilers_error() {
    let project = Project::library("pub fn sum(a: u8 -> u8 {\n");
    let ran = refused(&project, &[], 4);
    ran.says("src/lib.rs:1").says("unclosed delimiter");
}

#[test]
fn a_module_that_does_not_parse_gets_the_compilers_error() {
    let project = Project::library(&format!("mod broken;\n{SOURCE}"));
    project.write("src/broken.rs", "fn f() -> { }\n");
    refused(&project, &[], 4).says("src/broken.rs:1");
}

#[test]
fn a_type_error_is_not_blamed_on_the_mutants() {
    let project = Project::library(&SOURCE.replace("b: u8", "b: u16"));
    let ran = refused(&project, &[], 4);
    ran.says("src/lib.rs:2:9").says("mismatched types");
}

#[test]
fn a_red_baseline_stops_the_run_and_names_the_test() {
    let tests = "
        #[test] fn adds() { assert_eq!(sum(2, 3), 5); }
        #[test] fn is_wrong() { assert_eq!(sum(2, 2), 5); }";
    let project = Project::library(&format!("{SOURCE}{tests}"));
    let ran = refused(&project, &[], 4);
    ran.says("1 test fails with no mutant active")
        .says("caught: is_wrong\n");
    project.mutate(&["--", "--skip", "is_wrong"]).exits(0);
}
