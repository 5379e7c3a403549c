//! The HTML page in Chromium. This makes the pages, and `tools/page.test.mjs` uses them.

use std::process::Command;

use mutants_report::{
    Analysis, FoundTest, Link, Mutant, MutantId, Reason, Report, Row, Settlement, Table, Verdict,
    Why,
};

use super::fixture::{MARKUP, after, full_of_markup, mutant, report_of, sample};
use crate::support::{Project, Ran, repository};

const LONG_FILE: &str = "src/a_folder_with_a_long_name/and_another_inside_it/the_longest_file.rs";
const LONG_LINE: &str = "        let outcome = some_function_with_a_long_name(\"argument\", 10) < limit; // A comment\n";

/// The survivor on each of the first `lines` lines of a file that repeats `line`.
fn one_a_line(file: &str, line: &str, lines: usize) -> impl Iterator<Item = Mutant> {
    let first = mutant("", line, ["Wide::check", "<", ">"], Verdict::Missed);
    (1..=lines).map(move |line| Mutant {
        id: MutantId(format!("f{line:05}")),
        name: "replace < with > in <impl Trait for AVeryLongTypeName>::check".to_owned(),
        file: file.to_owned(),
        line,
        end_line: line,
        ..first.clone()
    })
}

fn found(code: &str) -> Option<Settlement> {
    Some(Settlement::Test(FoundTest {
        file: "tests/settled.rs".to_owned(),
        test: "scales".to_owned(),
        code: code.to_owned(),
    }))
}

/// The sample and a long file, with every kind of thing that the page shows, and long text in each.
fn crowded() -> Report {
    let mut report = sample();
    report.mutants[2].why = Some(Why {
        reason: Reason::NotInfected,
        advice: "add a test in which `a == b`.".to_owned(),
        samples: vec!["a = 1, b = 2 (true either way)".to_owned()],
    });
    report.mutants[4].settled = found(
        "#[test]\nfn scales() {\n    assert_eq!(sample::scale(3), 6, \"a message that is too long for a phone\");\n}\n",
    );
    report.mutants[5].settled = Some(Settlement::Equivalent {
        reason: "`a` is never 0 here.".to_owned(),
    });
    report.files.insert(LONG_FILE.into(), LONG_LINE.repeat(400));
    let mut long: Vec<Mutant> = one_a_line(LONG_FILE, LONG_LINE, 230).collect();
    for (mutant, verdict) in long.iter_mut().rev().zip(Verdict::ALL) {
        mutant.verdict = verdict;
    }
    for mutant in &mut long[..2] {
        mutant.output = Some(LONG_LINE.repeat(60));
        mutant.settled = Some(Settlement::Open {
            tried: "500 inputs reached it.".to_owned(),
        });
    }
    let row = |mutant: &Mutant| {
        let cells = [&mutant.name, LONG_FILE, "1", "22", "not-infected", "333"];
        Row::new(cells).linked(Link::Mutant(mutant.id.clone()))
    };
    let columns = ["Mutant", "File", "Kills", "Reaching tests", "Reason", ""];
    report.set_analysis(Analysis {
        kind: "matrix".to_owned(),
        title: "Kill matrix".to_owned(),
        summary: vec!["Of `below`.".to_owned()],
        tables: vec![Table::new("Trivial", &columns, long[..3].iter().map(row))],
    });
    report.mutants.splice(..0, long);
    report
}

#[test]
#[ignore = "needs chromium and the npm packages"]
fn the_page_passes_its_browser_tests() {
    let mut markup = full_of_markup();
    markup.mutants[0].settled = found(MARKUP);
    let line = "'🦀' < c;\r\n";
    let large = one_a_line("src/lib.rs", line, 50_000).collect();
    let large = report_of(&line.repeat(50_000), large);
    let pages = Project::empty();
    for (name, report) in [("crowded", crowded()), ("markup", markup), ("large", large)] {
        let page = after(&report).mutate(&["report", "--format", "html"]);
        pages.write(&format!("{name}.html"), page.exits(0).stdout);
    }
    let mut node = Command::new("node");
    node.arg(repository().join("runner/tests/tools/page.test.mjs"));
    Ran::of(node.env("PAGES", pages.root())).exits(0);
}
