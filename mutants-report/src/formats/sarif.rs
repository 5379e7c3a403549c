//! SARIF 2.1.0: a result for each survivor that is not accepted.
//!
//! GitHub reads no `suppressions`, so it would keep an alert open for an accepted one.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::{Mutant, Report, Verdict, printable};

const RESERVED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn sarif(report: &Report) -> String {
    let survivors = report
        .mutants
        .iter()
        .filter(|mutant| mutant.is_new_survivor());
    let results: Vec<Value> = survivors.map(|mutant| result(report, mutant)).collect();
    let rules = [
        rule(
            Verdict::Missed,
            "The tests pass with this code changed",
            "Add a test whose outcome depends on the change.",
        ),
        rule(
            Verdict::Uncovered,
            "No test reaches this code",
            "Add a test that runs this code and checks what it does.",
        ),
    ];
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": super::TOOL, "version": super::VERSION, "rules": rules}},
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    });
    format!("{log:#}\n")
}

fn rule(verdict: Verdict, summary: &str, help: &str) -> Value {
    json!({
        "id": verdict,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": format!("{summary}, so a fault here would go unnoticed.")},
        "help": {"text": help},
    })
}

fn result(report: &Report, mutant: &Mutant) -> Value {
    let path = report.repository_path(&mutant.file);
    let mut region = json!({"startLine": mutant.line, "startColumn": mutant.column});
    if mutant.end_line > 0 {
        region["endLine"] = mutant.end_line.into();
        region["endColumn"] = mutant.end_column.into();
    }
    let lines = [vec![mutant.description().to_owned()], mutant.remarks()].concat();

    json!({
        "ruleId": mutant.verdict,
        "level": "warning",
        "message": {"text": message(&lines.join("\n"))},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": utf8_percent_encode(&path, RESERVED_IN_PATH).to_string()},
            "region": region,
        }}],
        // GitHub reads only the second. Its own would be the same for all mutants of a line.
        "partialFingerprints": {"mutantId/v1": mutant.id, "primaryLocationLineHash": format!("{}:1", mutant.id)},
    })
}

/// In a message, `{0}` is a placeholder and `[text](target)` a link.
fn message(text: &str) -> String {
    let text = printable(text).replace('{', "{{").replace('}', "}}");
    text.replace('[', "\\[").replace(']', "\\]")
}
