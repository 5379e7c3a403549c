//! SARIF 2.1.0: a result for each undetected mutant.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::{Mutant, Report, Verdict, printable};

const RESERVED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn sarif(report: &Report) -> String {
    log(report, |mutant| mutant.verdict.is_undetected())
}

/// GitHub reads no `suppressions`, so it would keep an alert open for an accepted survivor.
pub fn code_scanning(report: &Report) -> String {
    log(report, Mutant::is_new_survivor)
}

fn log(report: &Report, has_result: fn(&Mutant) -> bool) -> String {
    let survivors = report.mutants.iter().filter(|mutant| has_result(mutant));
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
    let suppression = json!({"kind": "external", "status": "accepted"});
    json!({
        "ruleId": mutant.verdict,
        "level": if mutant.accepted { "note" } else { "warning" },
        "message": {"text": message(&lines.join("\n"))},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": utf8_percent_encode(&path, RESERVED_IN_PATH).to_string()},
            "region": region,
        }}],
        // GitHub reads only the second. Its own would be the same for all mutants of a line.
        "partialFingerprints": {"mutantId/v1": mutant.id, "primaryLocationLineHash": format!("{}:1", mutant.id)},
        "suppressions": Vec::from_iter(mutant.accepted.then_some(suppression)),
    })
}

/// In a message, `{0}` is a placeholder and `[text](target)` a link.
fn message(text: &str) -> String {
    let text = printable(text).replace('{', "{{").replace('}', "}}");
    text.replace('[', "\\[").replace(']', "\\]")
}
