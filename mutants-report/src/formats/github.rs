//! GitHub Actions workflow commands, which show as annotations on a pull request's lines.

use crate::{Finding, Report, printable};

pub fn github(report: &Report) -> String {
    let findings = report
        .findings()
        .into_iter()
        .flat_map(|group| group.findings);
    findings
        .map(|finding| annotation(report, &finding))
        .collect()
}

fn annotation(report: &Report, finding: &Finding) -> String {
    let mutant = finding.mutant();
    let file = property(&report.repository_path(&mutant.file));
    // GitHub takes columns only within one line.
    let extent = if mutant.end_line == mutant.line {
        format!("col={},endColumn={}", mutant.column, mutant.end_column)
    } else {
        format!("endLine={}", mutant.end_line.max(mutant.line))
    };
    let title = property(&format!("{} mutant {}", mutant.verdict, mutant.id));
    let message = data(
        &[vec![finding.title()], finding.remarks()]
            .concat()
            .join("\n"),
    );
    let line = mutant.line;
    format!("::warning file={file},line={line},{extent},title={title}::{message}\n")
}

fn data(text: &str) -> String {
    printable(text).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
