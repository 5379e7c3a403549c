//! A summary for a pull request or a CI job, in GitHub's Markdown.

use crate::{Finding, Report, Tally, Unjudged, abridged, count, one_line, printable, some_of};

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
    for (shown, finding) in findings.iter().enumerate() {
        let item = item(report, finding);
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

fn item(report: &Report, finding: &Finding) -> String {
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
        let fence = fence(&diff, 3);
        let diff = printable(&diff);
        let lines = diff
            .lines()
            .map(|line| format!("  {}\n", abridged(line, TEXT_LIMIT)));
        item += &format!("  {fence}diff\n{}  {fence}\n", lines.collect::<String>());
    }
    for remark in finding.remarks() {
        item += &format!("  - {}\n", prose(&remark));
    }
    item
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
