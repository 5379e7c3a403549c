//! Mutants as rustc-style snippets.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use mutants_report::{Finding, Mutant, Report, abridged, count, one_line, printable};

use crate::terminal::{BOLD, GREEN, RED, Styled, style_of};

const LABEL_LIMIT: usize = 60;

/// All that the report says of one mutant.
pub fn details(report: &Report, mutant: &Mutant) -> Styled {
    let mut out = Styled(snippet(report, &Finding::Survivor(mutant)) + "\n");
    if mutant.accepted {
        out.plain("\nIt is in the accepted file, so it does not fail a run.\n");
    }
    if let Some(source) = report.source(mutant) {
        out.plain("\n");
        for (number, line) in mutant.patch(source).lines().enumerate() {
            match line.chars().next() {
                _ if number < 2 => out.add(BOLD, line),
                Some('-') => out.add(RED, line),
                Some('+') => out.add(GREEN, line),
                _ => out.plain(line),
            }
            .plain("\n");
        }
    }
    for (title, tests) in [
        ("Reached by", &mutant.reached_by),
        ("Killed by", &mutant.killed_by),
    ] {
        if !tests.is_empty() {
            out.plain("\n")
                .add(BOLD, &format!("{title} {}:", count(tests.len(), "test")));
            for test in tests {
                out.plain(&format!("\n  {}", one_line(&test.0)));
            }
            out.plain("\n");
        }
    }
    if let Some(output) = &mutant.output {
        out.plain("\n").add(BOLD, "Output:").plain("\n");
        for line in output.trim_matches('\n').lines() {
            out.plain(format!("  {line}").trim_end()).plain("\n");
        }
    }
    out
}

pub(super) fn snippet(report: &Report, finding: &Finding) -> String {
    let mutant = finding.mutant();
    let level = Level::WARNING.with_name(mutant.verdict.to_string());
    let title = level
        .primary_title(one_line(&finding.title()))
        .id(one_line(&mutant.id.0));
    let path = one_line(&mutant.file);
    let group = Group::with_title(title);
    let group = match report.excerpt(mutant) {
        Some(mut excerpt) => {
            let label = match finding {
                Finding::Untested(_) => {
                    excerpt.text = excerpt.text.lines().next().unwrap_or_default();
                    excerpt.site.end = excerpt.site.end.min(excerpt.text.len());
                    "never run".to_owned()
                }
                _ => label(mutant),
            };
            // Making text printable changes its length, so the site is measured afterwards.
            let start = printable(&excerpt.text[..excerpt.site.start]).len();
            let end = printable(&excerpt.text[..excerpt.site.end]).len();
            let site = AnnotationKind::Primary.span(start..end).label(label);
            let source = Snippet::source(printable(excerpt.text)).line_start(mutant.line);
            group.element(source.path(path).annotation(site))
        }
        None => group.element(
            Origin::path(path)
                .line(mutant.line)
                .char_column(mutant.column),
        ),
    };
    let remarks = finding.remarks();
    let notes = remarks
        .iter()
        .map(|remark| Level::NOTE.message(printable(remark)));
    let renderer = Renderer::styled().warning(style_of(mutant.verdict).bold());
    renderer.render(&[group.elements(notes)])
}

fn label(mutant: &Mutant) -> String {
    match one_line(&mutant.replacement).trim() {
        "" => "deleted".to_owned(),
        text => format!("changed to `{}`", abridged(text, LABEL_LIMIT)),
    }
}
