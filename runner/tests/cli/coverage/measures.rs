//! What is counted as covered, and what is asked for.

use std::fmt::Write;

use serde_json::{Value, json};

use super::{items, joined};
use crate::support::Project;

fn measure(project: &Project, flags: &[&str]) -> Value {
    let arguments = [&["mcdc", "--json"], flags].concat();
    project.mutate(&arguments).exits(0).json()
}

/// For each decision, the text of its covered conditions.
fn shown(result: &Value) -> Vec<String> {
    let covered = |decision: &Value| {
        let conditions = items(&decision["conditions"]).filter(|c| c["covered"] == true);
        conditions.map(|c| c["text"].as_str().unwrap()).collect()
    };
    items(&result["decisions"]).map(covered).collect()
}

#[test]
fn published_sets_of_rows_show_what_they_should() {
    let sets: [&[u8]; 4] = [
        &[2, 5, 6, 7, 10],
        &[3, 7, 9, 10, 11],
        &[4, 8, 12, 13, 15],
        &[5, 11],
    ];
    let mut source = String::new();
    for (set, rows) in sets.iter().enumerate() {
        let signature = format!("pub fn f{set}([a, b, c, d]: [bool; 4]) -> bool");
        writeln!(source, "{signature} {{ (a || b) && (c || d) }}").unwrap();
        for row in *rows {
            let values = [8, 4, 2, 1].map(|bit| (row - 1) & bit != 0);
            writeln!(
                source,
                "#[test] fn set{set}_row{row}() {{ f{set}({values:?}); }}"
            )
            .unwrap();
        }
    }
    let project = Project::library(&source);
    let unique = measure(&project, &[]);
    assert_eq!(shown(&unique), ["abcd", "abcd", "abc", ""]);
    let (first, third) = (&unique["decisions"][0], &unique["decisions"][2]);
    assert_eq!(
        joined(&first["conditions"][3]["pair"], "test"),
        "set0_row6 set0_row5"
    );
    assert_eq!(joined(&third["conditions"][3]["missing"], "vector"), "T-FT");
    let masking = measure(&project, &["--form", "masking"]);
    assert_eq!(shown(&masking), ["abcd", "abcd", "abc", "c"]);
}

#[test]
fn coupled_conditions_are_named_and_only_possible_vectors_are_asked_for() {
    let project = Project::library(
        "pub fn f(x: u8, y: u8) -> bool { (x < 2 || y < 5) && (x < 2 || y >= 5) }
        #[test] fn low() { assert!(f(0, 0)); }",
    );
    let decision = &measure(&project, &["--plan"])["decisions"][0];
    let conditions = &decision["conditions"];
    assert_eq!(joined(conditions, "coupled_with"), "[2] [3] [0] [1]");
    assert_eq!(joined(conditions, "impossible"), "false true true true");
    assert_eq!(joined(&conditions[0]["missing"], "vector"), "FF--");
    assert_eq!(
        joined(&decision["plan"]["table"], "vector"),
        "FF-- FTFF T-T-"
    );
    assert_eq!(joined(&decision["plan"]["vectors"], "vector"), "FF-- T-T-");
    let ran = project.mutate(&["mcdc"]).exits(0);
    ran.says("coupled with 4")
        .says("No test can show 3 coupled conditions.");
}

#[test]
fn the_plan_for_the_worst_decision_of_thirty_conditions_covers_it() {
    let join = |left, n: usize| format!("({left} {} x[{n}] == b'T')", ["&&", "||"][n % 2]);
    let decision = (1..30).fold("x[0] == b'T'".to_owned(), join);
    let function = format!("pub fn f(x: &[u8]) -> bool {{ {decision} }}\n");
    let project = Project::library(&format!("{function}#[test] fn none() {{}}"));
    let plan = &measure(&project, &["--plan"])["decisions"][0]["plan"];
    assert_eq!(
        (&plan["table"], items(&plan["vectors"]).count()),
        (&Value::Null, 31)
    );
    let check = |row: &Value| format!("assert_eq!(f(b{}), {});", row["vector"], row["outcome"]);
    let checks: String = items(&plan["vectors"]).map(check).collect();
    project.write(
        "src/lib.rs",
        format!("{function}#[test] fn planned() {{ {checks} }}"),
    );
    let result = measure(&project, &["--min", "100"]);
    assert_eq!(
        result["totals"]["mcdc"],
        json!({"covered": 30, "total": 30})
    );
}

#[test]
fn each_kind_of_coverage_is_counted_and_exported() {
    let project = Project::library(
        "pub fn parse(text: &str, strict: bool) -> Option<u8> {
            let n: u8 = text.parse().ok()?;
            if strict && n > 9 {
                return None;
            }
            match n {
                0 => Some(1),
                _ => Some(n),
            }
        }
        pub fn unused() {}
        #[test] fn lax() { assert_eq!(parse(\"12\", false), Some(12)); }
        #[test] fn bad() { assert_eq!(parse(\"x\", true), None); }",
    );
    let result = measure(&project, &["--lcov", "out/lcov.info"]);
    let ratio = |covered, total| json!({"covered": covered, "total": total});
    let expected = json!({
        "entry": ratio(1, 2), "exit": ratio(2, 4), "statement": ratio(4, 6),
        "branch": ratio(2, 4), "condition": ratio(1, 4), "mcdc": ratio(0, 2),
    });
    assert_eq!(result["totals"], expected);
    assert_eq!(
        result["files"],
        json!([{"file": "src/lib.rs", "totals": expected}])
    );
    assert_eq!(result["functions"][0]["totals"]["exit"], ratio(2, 3));
    let lcov = "TN: SF:src/lib.rs FN:1,parse FNDA:2,parse FN:11,unused FNDA:0,unused FNF:2 FNH:1 \
        BRDA:3,0,0,0 BRDA:3,0,1,1 BRDA:7,0,0,- BRDA:8,0,0,1 BRF:4 BRH:2 \
        DA:1,2 DA:2,2 DA:3,1 DA:4,0 DA:6,1 DA:7,0 DA:8,1 DA:11,0 LF:8 LH:5 end_of_record ";
    assert_eq!(project.read("out/lcov.info"), lcov.replace(' ', "\n"));
}
