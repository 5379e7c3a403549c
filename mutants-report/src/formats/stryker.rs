//! The mutation-testing-report-schema, which Stryker's dashboard and viewers read.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::{Language, Mutant, Report, TestName, Verdict};

pub fn stryker(report: &Report) -> String {
    let language = match report.run.language {
        Language::Rust => "rust",
        Language::Shell => "bash",
    };
    let mut files = BTreeMap::new();
    for mutants in report.mutants.chunk_by(|a, b| a.file == b.file) {
        let file = &mutants[0].file;
        let source = report
            .files
            .get(file)
            .map_or("", |text| text.trim_start_matches('\u{feff}'));
        let lines: Vec<&str> = source.lines().collect();
        let mutants: Vec<Value> = mutants.iter().map(|mutant| entry(mutant, &lines)).collect();
        files.insert(
            file,
            json!({"language": language, "source": source, "mutants": mutants}),
        );
    }
    let mut names: BTreeSet<&TestName> = report.tests.iter().map(|test| &test.name).collect();
    for mutant in &report.mutants {
        names.extend(mutant.reached_by.iter().chain(&mutant.killed_by));
    }
    let tests: Vec<Value> = names
        .iter()
        .map(|name| json!({"id": name, "name": name}))
        .collect();
    let result = json!({
        "schemaVersion": "2",
        "thresholds": {"high": 80, "low": 60},
        "framework": {"name": super::TOOL, "version": super::VERSION},
        "files": files,
        // The harness does not say which file a test is in.
        "testFiles": {"": {"tests": tests}},
    });
    format!("{result}\n")
}

fn entry(mutant: &Mutant, lines: &[&str]) -> Value {
    let status = match mutant.verdict {
        Verdict::Caught => "Killed",
        Verdict::Timeout => "Timeout",
        Verdict::Missed => "Survived",
        Verdict::Uncovered => "NoCoverage",
        Verdict::Unviable => "CompileError",
        Verdict::NotBuilt | Verdict::Skipped => "Ignored",
        Verdict::Flaky => "RuntimeError",
        Verdict::Pending => "Pending",
    };
    let start = (mutant.line, mutant.column);
    let end = start.max((mutant.end_line, mutant.end_column));
    let mut entry = json!({
        "id": mutant.id,
        "mutatorName": mutant.operator,
        "description": mutant.description(),
        "replacement": mutant.replacement,
        "location": {"start": position(start, lines), "end": position(end, lines)},
        "status": status,
        "coveredBy": mutant.reached_by,
        "killedBy": mutant.killed_by,
    });
    if let Some(reason) = mutant.output.as_ref().or(mutant.note.as_ref()) {
        entry["statusReason"] = reason.as_str().into();
    }
    entry
}

/// The viewers are written in JavaScript and count columns in UTF-16.
fn position((line, column): (usize, usize), lines: &[&str]) -> Value {
    let text = lines
        .get(line.saturating_sub(1))
        .copied()
        .unwrap_or_default();
    let before = text.chars().take(column.saturating_sub(1));
    json!({"line": line, "column": column + before.filter(|c| c.len_utf16() == 2).count()})
}
