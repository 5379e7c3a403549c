//! The scope, the gate, the report and the failures of `cargo mutate mcdc`.

use super::joined;
use crate::support::Project;

const LIB: &str = "pub mod other;

/// ```
/// assert!(!sample::both(false, true));
/// ```
pub fn both(a: bool, b: bool) -> bool { a && b }

#[test]
fn holds() { assert!(both(true, true)); }
";

fn two_files() -> Project {
    let project = Project::library(LIB);
    project.write(
        "src/other.rs",
        "pub fn neither(a: bool, b: bool) -> bool { !(a || b) }",
    );
    project
}

fn measured_files(project: &Project, flags: &[&str]) -> String {
    let ran = project.mutate(&[&["mcdc", "--json"], flags].concat());
    joined(&ran.exits(0).json()["files"], "file")
}

#[test]
fn the_terminal_and_the_page_name_pairs_and_missing_vectors_and_the_minimum_gates() {
    let project = two_files();
    let pair = "TT → true in holds, F- → false in src/lib.rs - both (line 3)";
    let ran = project.mutate(&["mcdc", "--min", "25"]).exits(0);
    ran.says(pair).says("needs TF → false").says("25.0%");
    let ran = project.mutate(&["mcdc", "--min", "25.1"]).exits(2);
    ran.says("MC/DC of 25.0% is below the minimum of 25.1%");
    let ran = project.mutate(&["mcdc", "--min", "101"]).exits(1);
    ran.says("from 0 to 100");
    project
        .mutate(&["report", "--format", "html"])
        .exits(0)
        .says(pair);
    assert_eq!(project.read("src/lib.rs"), LIB);
}

#[test]
fn the_scope_is_the_last_runs_unless_a_flag_sets_it() {
    let project = two_files();
    assert_eq!(measured_files(&project, &["-f", "lib.rs"]), "src/lib.rs");
    assert_eq!(measured_files(&project, &[]), "src/lib.rs src/other.rs");
    assert_eq!(project.report()["mutants"][0]["verdict"], "pending");
    project.mutate(&["-F", "neither"]).exits(2);
    let mutants = project.report()["mutants"].clone();
    assert_eq!(measured_files(&project, &[]), "src/other.rs");
    assert_eq!(
        measured_files(&project, &["--all"]),
        "src/lib.rs src/other.rs"
    );
    assert_eq!(project.report()["mutants"], mutants);
    assert_eq!(joined(&project.report()["analyses"], "kind"), "mcdc");
}

#[test]
fn a_broken_build_and_a_red_test_are_told_from_the_effects_of_probes() {
    let project = Project::library("pub fn f(a: bool) -> bool { a && absent }");
    let ran = project.mutate(&["mcdc"]).exits(4);
    ran.says("make `cargo test` pass first")
        .says("src/lib.rs:1:34");
    let check = "pub fn f() -> u32 { column!() }\n#[test] fn place() { assert_eq!(f(), 21); }";
    project.write("src/lib.rs", check.replace("21", "0"));
    let ran = project.mutate(&["mcdc"]).exits(4);
    ran.says("make `cargo test` pass first");
    project.write("src/lib.rs", check);
    let ran = project.mutate(&["mcdc"]).exits(4);
    ran.says("passes without them").says("--skip");
    project.mutate(&["mcdc", "--", "--skip", "place"]).exits(0);
}
