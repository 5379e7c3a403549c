//! The last lines of a run.

use mutants_report::{Language, Report, Run, Tally, Unjudged, count, some_of};

use crate::terminal::{BOLD, CYAN, Styled, YELLOW, style_of};

const FLAKY_NAMED: usize = 10;
const PLACES_NAMED: usize = 10;

pub fn summary(report: &Report) -> Styled {
    let mut out = Styled::default();
    for note in &report.notes {
        out.line(CYAN, "note:", note);
    }
    for (reason, places) in Unjudged::by_reason(&report.unjudged) {
        let places = places
            .iter()
            .map(|it| format!("{}:{}", it.file, it.lines()));
        let places = some_of(&Vec::from_iter(places), PLACES_NAMED);
        out.line(
            YELLOW,
            "warning:",
            &format!("not judged: {places}: {reason}"),
        );
    }
    let flaky = report.tests.iter().filter(|test| test.flaky);
    let flaky: Vec<_> = flaky.map(|test| &test.name).collect();
    if !flaky.is_empty() {
        let (tests, names) = (
            count(flaky.len(), "flaky test"),
            some_of(&flaky, FLAKY_NAMED),
        );
        out.line(
            YELLOW,
            "warning:",
            &format!("{tests} failed with no mutant active: {names}"),
        );
    }
    let label = |text: &str| format!("{text:>12}");
    match report.run.shard {
        Some(shard) => out.line(
            BOLD,
            &label("Scope"),
            &format!("{}; shard {shard}", report.run.scope),
        ),
        None => out.line(BOLD, &label("Scope"), &report.run.scope),
    };
    let tally = Tally::of(&report.mutants);
    out.add(BOLD, &label("Mutants"))
        .plain(&format!(" {}", report.mutants.len()));
    for (position, (verdict, number)) in tally.counts().enumerate() {
        out.plain(if position == 0 { ": " } else { ", " });
        out.add(style_of(verdict), &format!("{number} {verdict}"));
    }
    out.plain("\n").line(BOLD, &label("Score"), &score(&tally));
    let accepted = report
        .mutants
        .iter()
        .filter(|mutant| mutant.accepted)
        .count();
    if accepted > 0 {
        let text = format!(
            "{}, not shown; {} new",
            count(accepted, "survivor"),
            tally.undetected() - accepted
        );
        out.line(BOLD, &label("Accepted"), &text);
    }
    out.line(BOLD, &label("Time"), &cost(&report.run));
    out
}

fn score(tally: &Tally) -> String {
    let (detected, judged) = (tally.detected(), tally.detected() + tally.undetected());
    match tally.percentage() {
        Some(score) => format!("{score} ({detected} of {judged} detected)"),
        None => "none: nothing was tested".to_owned(),
    }
}

fn cost(run: &Run) -> String {
    let mut parts = vec![match run.seconds as u64 {
        0..120 => format!("{:.1} s", run.seconds),
        seconds => format!("{} min {} s", seconds / 60, seconds % 60),
    }];
    if run.language == Language::Rust {
        parts.push(count(run.builds as usize, "build"));
    }
    if run.reused > 0 {
        parts.push(format!("{} reused", count(run.reused, "verdict")));
    }
    parts.join(", ")
}
