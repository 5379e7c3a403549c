//! `cargo mutate why`, and `infected_by`.

use serde_json::{Value, json};

use crate::support::Project;

const TEXTBOOK: &str = include_str!("samples/textbook.rs");
const SHAPES: &str = include_str!("samples/shapes.rs");

const NEWER_SHAPES: &str = include_str!("samples/newer_shapes.rs");

/// The one mutant on a line whose name holds `edit`.
#[track_caller]
fn mutant<'a>(report: &'a Value, line: usize, edit: &str) -> &'a Value {
    let is_it =
        |mutant: &&Value| mutant["line"] == line && mutant["name"].as_str().unwrap().contains(edit);
    let found: Vec<_> = (report["mutants"].as_array().unwrap().iter())
        .filter(is_it)
        .collect();
    assert_eq!(found.len(), 1, "line {line}: {edit}");
    found[0]
}

#[test]
fn the_textbook_cases_break_where_the_textbook_says() {
    let project = Project::library(TEXTBOOK);
    project
        .mutate(&["why"])
        .exits(1)
        .says("run `cargo mutate` first");
    project.mutate(&["--preset", "all"]).exits(2);
    let plain = project.report();
    assert_eq!(mutant(&plain, 2, "a with b")["infected_by"], Value::Null);
    let built = walkdir::WalkDir::new(project.cache()).into_iter().flatten();
    assert_eq!(
        built.filter(|entry| entry.file_name() == "probed").count(),
        0
    );

    let boundary = mutant(&plain, 3, "< with <=")["id"].as_str().unwrap();
    (project.mutate(&["why", boundary]).exits(0))
        .says("the operands were never equal. Add a test in which `b == a`")
        .says("b = 2, a = 5 (true either way)");
    assert_eq!(mutant(&project.report(), 2, "a with b")["why"], Value::Null);
    let caught = mutant(&plain, 3, "< with > ")["id"].clone();
    project
        .mutate(&["why", caught.as_str().unwrap()])
        .exits(1)
        .says("is no survivor");

    let answer = project.mutate(&["why", "--json"]).exits(0).json();
    let report = project.report();
    let first_line = mutant(&report, 2, "a with b");
    assert_eq!(first_line["why"]["reason"], "not-propagated");
    assert_eq!(first_line["why"]["samples"], json!(["5 became 2"]));
    assert_eq!(first_line["infected_by"], json!(["second_is_smaller"]));
    let compared = mutant(&report, 3, "a with m");
    assert_eq!(compared["why"]["reason"], "not-infected");
    assert_eq!(compared["infected_by"], json!([]));
    let zeroed = mutant(&report, 11, "0 - x with 0");
    assert_eq!(zeroed["why"]["reason"], "not-propagated");
    assert_eq!(zeroed["why"]["samples"], json!(["x = -6 (6 became 0)"]));

    let survivors = answer["survivors"].as_array().unwrap();
    let infected = survivors
        .iter()
        .filter(|survivor| survivor["infected_by"] != json!([]));
    let count = |name: &str| answer["scores"][name].as_u64().unwrap() as usize;
    assert_eq!(count("unknown"), 0);
    assert_eq!(count("judged"), count("detected") + survivors.len());
    assert_eq!(count("infected"), count("detected") + infected.count());
    assert_eq!(report["analyses"][0]["kind"], "why");
    let shown = project.mutate(&["show", zeroed["id"].as_str().unwrap()]);
    shown.says("not-propagated: the value changed, but the result of `is_even` did not");

    // The command notices the new test, and repeats the run with its preset.
    let with_odd = format!("{TEXTBOOK}#[test] fn minus_one() {{ assert!(!is_even(-1)); }}");
    project.write("src/lib.rs", with_odd);
    project
        .mutate(&["why"])
        .exits(0)
        .says("Strong score")
        .says("Weak score");
    assert_eq!(
        mutant(&project.report(), 11, "0 - x with 0")["killed_by"],
        json!(["minus_one"])
    );
}

#[test]
fn a_matrix_run_names_the_tests_that_infect() {
    let more = "#[test] fn minus_one() { assert!(!is_even(-1)); }
        #[test] fn four() { assert!(is_even(4)); }
        pub fn logs(lines: &mut Vec<u8>) { lines.push(1); lines.push(2); }
        #[test] fn logged() { logs(&mut Vec::new()); }";
    // As an editor on Windows may save it.
    let saved = format!("\u{feff}{TEXTBOOK}{more}").replace('\n', "\r\n");
    let project = Project::library(&saved);
    project.mutate(&["--preset", "all", "--matrix"]).exits(2);
    let report = project.report();
    let zeroed = mutant(&report, 11, "0 - x with 0");
    assert_eq!(zeroed["infected_by"], json!(["minus_one", "minus_six"]));
    assert_eq!(zeroed["killed_by"], json!(["minus_one"]));
    let forced = mutant(&report, 10, "with true in");
    assert_eq!(forced["reached_by"].as_array().unwrap().len(), 3);
    assert_eq!(forced["infected_by"], json!(["four"]));
    let body = mutant(&report, 10, "-> bool with true");
    assert_eq!(body["infected_by"], json!(["minus_one"]));
    assert_eq!(
        mutant(&report, 27, "delete lines.push(1)")["infected_by"],
        Value::Null
    );
}

fn check_shapes(edition: &str, source: &str) {
    let project = Project::library(source);
    project.write(
        "Cargo.toml",
        project.read("Cargo.toml").replace("2021", edition),
    );
    project.mutate(&["-E", "at_compile_time|ROOM"]).exits(2);
    project.mutate(&["why"]).exits(0);
    let report = project.report();
    let mut wrong = Vec::new();
    for (line, text) in (1..).zip(source.lines()).skip(1) {
        let Some((edit, expected)) = text
            .split_once("//~ ")
            .and_then(|(_, note)| note.split_once(" => "))
        else {
            continue;
        };
        let found = mutant(&report, line, edit);
        let reason = found["why"]["reason"]
            .as_str()
            .or(found["verdict"].as_str());
        wrong.extend((reason != Some(expected)).then(|| format!("{text}: {reason:?}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn each_shape_of_code_gets_its_reason_in_2015() {
    check_shapes("2015", SHAPES);
}

#[test]
fn each_shape_of_code_gets_its_reason_in_2024() {
    check_shapes("2024", &[SHAPES, NEWER_SHAPES].concat());
}
