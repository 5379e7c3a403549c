//! GitHub Actions workflow commands, which show as annotations on a pull request's lines.

use crate::{Finding, Report, Unjudged, printable};

pub fn github(report: &Report) -> String {
    let findings = report
        .findings()
        .into_iter()
        .flat_map(|group| group.findings);
    // GitHub shows only the first few, and these are easily overlooked elsewhere.
    let unjudged = report
        .unjudged
        .iter()
        .map(|place| not_judged(report, place));
    unjudged
        .chain(findings.map(|finding| annotation(report, &finding)))
        .collect()
}

fn not_judged(report: &Report, place: &Unjudged) -> String {
    let Unjudged { line, end_line, .. } = place;
    let file = command_property(&report.repository_path(&place.file));
    let message = command_data(&place.reason);
    format!("::warning file={file},line={line},endLine={end_line},title=not judged::{message}\n")
}

fn annotation(report: &Report, finding: &Finding) -> String {
    let mutant = finding.mutant();
    let file = command_property(&report.repository_path(&mutant.file));
    // GitHub takes columns only within one line.
    let extent = if mutant.end_line == mutant.line {
        format!("col={},endColumn={}", mutant.column, mutant.end_column)
    } else {
        format!("endLine={}", mutant.end_line.max(mutant.line))
    };
    let title = command_property(&format!("{} mutant {}", mutant.verdict, mutant.id));
    let message = command_data(
        &[vec![finding.title()], finding.remarks()]
            .concat()
            .join("\n"),
    );
    let line = mutant.line;
    format!("::warning file={file},line={line},{extent},title={title}::{message}\n")
}

pub fn command_data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

pub fn command_property(text: &str) -> String {
    command_data(text).replace(':', "%3A").replace(',', "%2C")
}
