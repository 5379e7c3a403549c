//! Verdicts, and the two exact ways to check them.

use serde_json::{Value, json};

use super::{by_name, verdict};
use crate::support::Project;

/// Under `compat`, its mutants are caught, missed, uncovered and unviable.
const MIXED: &str = "
pub fn is_long(text: &str) -> bool {
    text.len() > 3
}

pub fn shout(text: String) -> Text {
    Text(text + \"!\")
}

pub fn forget(texts: &mut Vec<Text>) {
    texts.clear();
}

pub struct Text(pub String);

#[test]
fn measures() {
    assert!(is_long(\"seven\") && !is_long(\"a\"));
}
";

fn mixed() -> Project {
    let project = Project::library(MIXED);
    project.mutate(&["--preset=compat"]).exits(2);
    project
}

#[test]
fn the_tests_of_power_catch_a_wrong_start_and_an_early_end() {
    let project = Project::copy_of("examples/power");
    let source = project.read("src/lib.rs");
    let ran = project.mutate(&[]).exits(0).says(" s, 1 build\n");
    let report = project.report();
    assert_eq!(verdict(&report, "replace 1 with 2 in power"), "caught");
    assert_eq!(verdict(&report, "replace n with n - 1 in power"), "caught");
    assert!(by_name(&report, "via").values().all(|via| via == "switch"));
    assert_eq!(project.read("src/lib.rs"), source);
    assert!(!project.path("Cargo.lock").exists(), "{}", ran.stderr);
}

#[test]
fn piped_output_is_plain() {
    let ran = Project::library(MIXED).mutate(&[]).exits(2);
    let all = format!("{}{}", ran.stdout, ran.stderr);
    assert!(
        !all.contains(|c: char| c.is_control() && c != '\n'),
        "{all:?}"
    );
    ran.says("3 |     text.len() > 3\n");
}

#[test]
fn rebuilding_each_mutant_gives_the_same_verdicts() {
    let project = mixed();
    let mut expected = by_name(&project.report(), "verdict");
    for kind in ["caught", "missed", "uncovered", "unviable"] {
        assert!(expected.values().any(|verdict| verdict == kind), "{kind}");
    }
    // With no switch, nothing shows whether a test reached the mutant.
    let uncovered = expected.values_mut().filter(|found| *found == "uncovered");
    uncovered.for_each(|verdict| *verdict = json!("missed"));

    project
        .mutate(&["--preset=compat", "--strategy=rebuild"])
        .exits(2);
    let rebuilt = project.report();
    assert_eq!(by_name(&rebuilt, "verdict"), expected);
    assert!(by_name(&rebuilt, "via").values().all(|via| via != "switch"));
    assert!(rebuilt["run"]["builds"].as_u64().unwrap() >= expected.len() as u64);
}

#[test]
fn verify_finds_the_verdicts_that_were_tampered_with_and_no_others() {
    let project = mixed();
    let mut report = project.report();
    let mutants = report["mutants"].as_array_mut().unwrap();
    let mut expected = Vec::new();
    for (truth, lie) in [
        ("caught", "missed"),
        ("missed", "caught"),
        ("unviable", "caught"),
    ] {
        let is_new = |mutant: &Value| {
            expected
                .iter()
                .all(|known: &Value| known["id"] != mutant["id"])
        };
        let mut candidates = mutants.iter_mut().filter(|mutant| is_new(mutant));
        let mutant = candidates.find(|found| found["verdict"] == truth).unwrap();
        mutant["verdict"] = json!(lie);
        expected.push(
            json!({"id": mutant["id"], "name": mutant["name"], "reported": lie, "rebuilt": truth}),
        );
    }
    let total = mutants.len();
    project.write("target/mutate/report.json", report.to_string());

    let found = project
        .mutate(&["verify", "--all", "--json"])
        .exits(2)
        .json();
    assert_eq!(found, json!({"checked": total, "disagreements": expected}));
}

#[test]
fn verify_passes_a_true_report_and_refuses_a_stale_one() {
    let project = mixed();
    let ran = project.mutate(&["verify", "--sample=2"]).exits(0);
    ran.says("2 of 2 verdicts agree");
    project.write("src/lib.rs", MIXED.replace("> 3", "> 4"));
    let ran = project.mutate(&["verify"]).exits(1);
    ran.says("src/lib.rs has changed");
}
