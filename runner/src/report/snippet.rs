//! Mutants as rustc-style snippets.

use std::cmp::Reverse;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use mutants_report::{
    Finding, Mutant, RECORDS_THE_PRESENT, Report, Settlement, TestName, abridged, count, one_line,
    printable,
};

use crate::terminal::{BOLD, GREEN, RED, Styled, style_of};

const LABEL_LIMIT: usize = 60;
const TESTS_LISTED: usize = 5;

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
    if let Some(Settlement::Test(found)) = &mutant.settled {
        let title = format!("A test that catches it, for {}:", one_line(&found.file));
        block(&mut out, &title, found.code.lines());
        out.plain(&format!("{RECORDS_THE_PRESENT}\n"));
    }
    let reaching = nearest_tests(report, mutant);
    for (title, tests) in [
        ("Reached by", reaching),
        ("Killed by", Vec::from_iter(&mutant.killed_by)),
    ] {
        let rest = tests.len().checked_sub(TESTS_LISTED + 1);
        let rest = rest.map(|rest| {
            format!(
                "and {} more, which `cargo mutate show {} --json` lists",
                rest + 1,
                mutant.id
            )
        });
        let names = tests
            .iter()
            .take(TESTS_LISTED)
            .map(|test| one_line(&test.0));
        if !tests.is_empty() {
            block(
                &mut out,
                &format!("{title} {}:", count(tests.len(), "test")),
                names.chain(rest),
            );
        }
    }
    if let Some(output) = &mutant.output {
        block(&mut out, "Output:", output.trim_matches('\n').lines());
    }
    out
}

fn block(out: &mut Styled, title: &str, lines: impl Iterator<Item = impl AsRef<str>>) {
    out.plain("\n").add(BOLD, title).plain("\n");
    for line in lines {
        out.plain(format!("  {}", line.as_ref()).trim_end())
            .plain("\n");
    }
}

/// The tests that reach a mutant, best first to extend: those under which it changed a value,
/// then those that kill the most in its function.
fn nearest_tests<'a>(report: &Report, mutant: &'a Mutant) -> Vec<&'a TestName> {
    let is_neighbour =
        |other: &&Mutant| (&other.file, &other.function) == (&mutant.file, &mutant.function);
    let killers = Vec::from_iter(
        report
            .mutants
            .iter()
            .filter(is_neighbour)
            .flat_map(|other| &other.killed_by),
    );
    let mut tests = Vec::from_iter(&mutant.reached_by);
    tests.sort_by_cached_key(|test| {
        let infects = mutant
            .infected_by
            .iter()
            .flatten()
            .any(|other| other == *test);
        Reverse((
            infects,
            killers.iter().filter(|killer| *killer == test).count(),
        ))
    });
    tests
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
