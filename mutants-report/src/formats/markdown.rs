//! A summary for a pull request or a CI job, in GitHub's Markdown.

use std::collections::BTreeSet;

use crate::{
    Finding, FoundTest, RECORDS_THE_PRESENT, Report, Settlement, Tally, Unjudged, abridged, count,
    one_line, printable, some_of,
};

/// GitHub refuses a comment of more than 65,536 characters.
const BUDGET: usize = 60_000;
const DIFF_LINES: usize = 6;
const NOTES: usize = 10;
const TEXT_LIMIT: usize = 1000;

pub fn markdown(report: &Report) -> String {
    let mut page = summary(report) + &not_judged(report);
    let findings = report
        .findings()
        .into_iter()
        .flat_map(|group| group.findings);
    let findings: Vec<Finding> = findings.collect();
    if !findings.is_empty() {
        page += "\n### Survivors\n\n";
    }
    let mut tests_shown = BTreeSet::new();
    for (shown, finding) in findings.iter().enumerate() {
        let item = item(report, finding, &mut tests_shown);
        if page.len() + item.len() > BUDGET {
            let rest = findings.len() - shown;
            page += &format!("\n{rest} more are in `cargo mutate report --format html`.\n");
            break;
        }
        page += &item;
    }
    page
}

fn summary(report: &Report) -> String {
    let tally = Tally::of(&report.mutants);
    let mut page = match tally.percentage() {
        Some(score) => format!("## Mutation score: {score}\n\n"),
        None => "## Mutation testing: nothing was tested\n\n".to_owned(),
    };
    page += &format!("{}.", count(report.mutants.len(), "mutant"));
    if !report.run.scope.is_empty() {
        page += &format!(" Scope: {}.", prose(&report.run.scope));
    }
    if let Some(shard) = report.run.shard {
        page += &format!(" Shard {shard}.");
    }
    match report
        .mutants
        .iter()
        .filter(|mutant| mutant.accepted)
        .count()
    {
        0 => page += "\n",
        accepted => page += &format!(" Not listed: {}.\n", count(accepted, "accepted survivor")),
    }
    if !report.mutants.is_empty() {
        let names: String = tally
            .counts()
            .map(|(name, _)| format!(" {name} |"))
            .collect();
        let counts: String = tally.counts().map(|(_, n)| format!(" {n} |")).collect();
        let rule = "--:|".repeat(tally.counts().count());
        page += &format!("\n|{names}\n|{rule}\n|{counts}\n");
    }
    for note in report.notes.iter().take(NOTES) {
        page += &format!("\n> Note: {}\n", prose(note));
    }
    if report.notes.len() > NOTES {
        page += &format!(
            "\n> And {}.\n",
            count(report.notes.len() - NOTES, "more note")
        );
    }
    page
}

fn not_judged(report: &Report) -> String {
    let groups = Unjudged::by_reason(&report.unjudged);
    let line = |(reason, places): &(&str, Vec<&Unjudged>)| {
        let place = |it: &&Unjudged| {
            code(&format!(
                "{}:{}",
                report.repository_path(&it.file),
                it.lines()
            ))
        };
        let places = some_of(&Vec::from_iter(places.iter().map(place)), NOTES);
        format!("- {places}: {}\n", prose(reason))
    };
    let mut lines = String::from_iter(groups.iter().take(NOTES).map(line));
    if groups.len() > NOTES {
        lines += &format!("- And {}.\n", count(groups.len() - NOTES, "more reason"));
    }
    match lines.is_empty() {
        true => lines,
        false => format!("\n### Changed code that was not judged\n\n{lines}"),
    }
}

/// A test that catches several survivors is shown under the first.
fn item<'a>(
    report: &Report,
    finding: &Finding<'a>,
    tests_shown: &mut BTreeSet<&'a FoundTest>,
) -> String {
    let mutant = finding.mutant();
    let place = code(&format!(
        "{}:{}",
        report.repository_path(&mutant.file),
        mutant.line
    ));
    let (verdict, id) = (mutant.verdict, code(&mutant.id.0));
    let mut item = format!(
        "- **{verdict}** {id} at {place}: {}\n",
        code(&finding.title())
    );
    if let Finding::Survivor(_) = finding
        && let Some(diff) = report.changed_lines(mutant, DIFF_LINES)
    {
        item += &block("diff", &diff);
    }
    for remark in finding.remarks() {
        item += &format!("  - {}\n", with_code(&remark));
    }
    if let Some(Settlement::Test(found)) = &mutant.settled
        && tests_shown.insert(found)
    {
        item += &format!("\n  For {}. {RECORDS_THE_PRESENT}\n", code(&found.file));
        item += &block("rust", &found.code);
    }
    item
}

/// A fenced block inside a list item.
fn block(language: &str, text: &str) -> String {
    let (fence, text) = (fence(text, 3), printable(text));
    let lines = text
        .lines()
        .map(|line| format!("  {}\n", abridged(line, TEXT_LIMIT)));
    format!(
        "  {fence}{language}\n{}  {fence}\n",
        lines.collect::<String>()
    )
}

/// Prose in which what stands between two single backticks is set as code.
fn with_code(text: &str) -> String {
    let parts: Vec<&str> = text.split('`').collect();
    if parts.len().is_multiple_of(2)
        || text.contains("``")
        || text.len() > TEXT_LIMIT
        || text.contains('\n')
    {
        return prose(text);
    }
    // `prose` would trim the spaces around the code.
    let spaced = |part: &str| Vec::from_iter(part.split(' ').map(prose)).join(" ");
    let set = |(index, part): (usize, &&str)| {
        if index % 2 == 1 {
            code(part)
        } else {
            spaced(part)
        }
    };
    parts.iter().enumerate().map(set).collect()
}

/// More backticks than `text` has in a row, and at least `least`.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn code(text: &str) -> String {
    let text = abridged(&one_line(text), TEXT_LIMIT);
    let fence = fence(&text, 1);
    let pad = if text.contains('`') { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

fn prose(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '#' | '~' | '$' | '|' => format!("\\{c}"),
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        // An escaped `@` would still notify whoever has the name after it.
        '@' => "@&#8203;".to_owned(),
        _ => c.to_string(),
    };
    abridged(&one_line(text), TEXT_LIMIT)
        .chars()
        .map(escape)
        .collect()
}
