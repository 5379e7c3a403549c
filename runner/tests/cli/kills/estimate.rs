use serde_json::{Value, json};

use super::analyses;
use crate::support::Project;

fn after_run(verdicts: &[(&str, usize)]) -> Project {
    let mutant = |verdict: &str| {
        json!({
            "id": "0", "name": "", "file": "src/lib.rs", "line": 1, "column": 1, "operator": "",
            "original": "", "replacement": "", "verdict": verdict, "killed_by": [],
        })
    };
    let mutants = (verdicts.iter()).flat_map(|&(verdict, count)| vec![mutant(verdict); count]);
    let report = json!({"format": 1, "mutants": Value::from_iter(mutants)});
    let project = Project::empty();
    project.write("target/mutate/report.json", report.to_string());
    project
}

#[test]
fn faults_left_follow_from_the_share_detected() {
    let project = after_run(&[
        ("caught", 70),
        ("timeout", 10),
        ("missed", 15),
        ("uncovered", 5),
        ("unviable", 9),
    ]);
    (project.mutate(&["estimate", "--found=20"]).exits(0))
        .says("About 5.0 faults are left; the 95% interval is 1 to 12.")
        .says("This assumes");
    assert_eq!(analyses(&project.report()), ["estimate"]);
    let data = project.mutate(&["estimate", "--found=20", "--json"]).json();
    let figures = ["left", "low", "high"].map(|field| data[field].as_f64());
    assert_eq!(figures, [5.0, 1.0, 12.0].map(Some));
}

#[test]
fn with_nothing_detected_there_is_no_upper_end() {
    let project = after_run(&[("missed", 40)]);
    (project.mutate(&["estimate", "--found=3"]).exits(0)).says("starts at 15 and has no end");
    let data = project.mutate(&["estimate", "--found=3", "--json"]).json();
    assert_eq!([&data["left"], &data["high"]], [&Value::Null; 2]);
}

#[test]
fn an_estimate_needs_a_score_and_a_count() {
    let project = after_run(&[("unviable", 2)]);
    (project.mutate(&["estimate", "--found=3"]).exits(1)).says("no mutant was tested");
    (project.mutate(&["estimate", "--found=-3"]).exits(1)).says("--found");
}
