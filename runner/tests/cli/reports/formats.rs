use mutants_report::{Report, Verdict};
use pulldown_cmark::{Event, Parser, Tag};
use serde_json::{Value, json};

use super::fixture::{MARKUP, after, full_of_markup, mutant, report_of, sample};
use crate::support::Ran;

fn render(report: &Report, format: &str) -> Ran {
    after(report)
        .mutate(&["report", "--format", format])
        .exits(0)
}

fn in_folder(prefix: &str) -> Report {
    let mut report = sample();
    report.run.repository_prefix = prefix.to_owned();
    report
}

#[test]
fn stryker_has_statuses_places_and_tests() {
    let result = render(&sample(), "stryker").json();
    let mutants = result["files"]["src/lib.rs"]["mutants"].as_array().unwrap();
    let statuses: Value = mutants
        .iter()
        .map(|mutant| mutant["status"].clone())
        .collect();
    assert_eq!(
        statuses,
        json!([
            "Killed",
            "CompileError",
            "Survived",
            "Timeout",
            "NoCoverage",
            "NoCoverage"
        ])
    );
    assert_eq!(
        mutants[0]["location"],
        json!({"start": {"line": 2, "column": 7}, "end": {"line": 2, "column": 8}})
    );
    assert_eq!(mutants[0]["killedBy"], json!(["tests::sum"]));
    assert_eq!(
        mutants[2]["coveredBy"][0],
        result["testFiles"][""]["tests"][0]["id"]
    );
}

#[test]
fn stryker_counts_columns_in_utf16_and_sarif_in_characters() {
    let source = "\u{feff}'🦀' < c";
    let report = report_of(
        source,
        vec![mutant("a1", source, ["f", "<", ">"], Verdict::Missed)],
    );
    let (stryker, sarif) = (
        render(&report, "stryker").json(),
        render(&report, "sarif").json(),
    );
    assert_eq!(
        stryker["files"]["src/lib.rs"]["mutants"][0]["location"]["start"]["column"],
        6
    );
    assert_eq!(
        sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["region"]["startColumn"],
        5
    );
}

#[test]
fn sarif_has_a_result_for_each_new_survivor_at_its_path_in_the_repository() {
    let mut report = in_folder("my crates/#1");
    report.mutants[5].accepted = true;
    let all = render(&report, "sarif").json();
    let results = all["runs"][0]["results"].as_array().unwrap().iter();
    let suppressed = results.filter(|result| result["suppressions"][0]["status"] == "accepted");
    assert_eq!(suppressed.count(), 1);
    let log = render(&report, "code-scanning").json();
    let results = log["runs"][0]["results"].as_array().unwrap();
    let rules = results.iter().map(|result| &result["ruleId"]);
    assert_eq!(Vec::from_iter(rules), ["missed", "uncovered"]);
    let hash = |index: usize| &results[index]["partialFingerprints"]["primaryLocationLineHash"];
    assert!(hash(0).is_string() && hash(0) != hash(1));
    let place = &results[0]["locations"][0]["physicalLocation"];
    assert_eq!(
        place["artifactLocation"]["uri"],
        "my%20crates/%231/src/lib.rs"
    );
}

#[test]
fn junit_fails_new_survivors_and_skips_what_is_not_judged() {
    let mut report = sample();
    report.mutants[5].accepted = true;
    let xml = render(&report, "junit").stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let cases = document
        .descendants()
        .filter(|node| node.has_tag_name("testcase"));
    let first_children: Vec<_> = cases
        .map(|case| {
            case.first_element_child()
                .map_or("", |child| child.tag_name().name())
        })
        .collect();
    assert_eq!(
        first_children,
        ["system-out", "skipped", "failure", "", "failure", "skipped"]
    );
}

#[test]
fn junit_keeps_markup_as_text() {
    let xml = render(&full_of_markup(), "junit").stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let output = document
        .descendants()
        .find(|node| node.has_tag_name("system-out"))
        .unwrap();
    assert_eq!(
        output.text().unwrap(),
        MARKUP.replace("\x1b[2J\0\u{ffff}", "␛[2J␀\u{fffd}")
    );
}

#[test]
fn github_gets_one_line_for_each_finding() {
    assert_eq!(
        render(&in_folder("a,b"), "github").stdout,
        "::warning file=a%2Cb/src/lib.rs,line=6,col=7,endColumn=8,title=missed mutant b100::\
         replace < with <= in below%0A1 test ran and did not notice: tests::below\n\
         ::warning file=a%2Cb/src/lib.rs,line=10,col=7,endColumn=8,title=uncovered mutant c100::\
         no test reaches any of 2 mutants in scale\n"
    );
    assert_eq!(
        render(&full_of_markup(), "github")
            .says("100%25")
            .stdout
            .lines()
            .count(),
        1
    );
}

#[test]
fn markdown_has_the_score_and_each_findings_diff() {
    render(&sample(), "markdown")
        .says("## Mutation score: 40.0%")
        .says("| 1 | 1 | 1 | 2 | 1 |")
        .says("  ```diff\n  -    a < b\n  +    a <= b\n  ```\n")
        .says("`no test reaches any of 2 mutants in scale`");
}

#[test]
fn markdown_keeps_markup_as_text() {
    let page = render(&full_of_markup(), "markdown")
        .says("</script>")
        .stdout;
    for event in Parser::new(&page) {
        assert!(
            !matches!(
                event,
                Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. })
            ),
            "{event:?}"
        );
    }
}

#[test]
fn markdown_fits_a_pull_request_comment() {
    let mut report = sample();
    report.mutants = vec![report.mutants[2].clone(); 2000];
    let page = render(&report, "markdown").stdout;
    let rest = 2000 - page.matches("**missed**").count();
    assert!(page.len() < 65_536 && page.contains(&format!("\n{rest} more are in")));
}

#[test]
fn out_writes_a_file_but_never_over_the_report() {
    let project = after(&sample());
    let junit = |out| project.mutate(&["report", "--format", "junit", "--out", out]);
    assert_eq!(junit("new/mutants.xml").exits(0).stdout, "");
    assert_eq!(
        project.read("new/mutants.xml"),
        render(&sample(), "junit").stdout
    );
    junit("new").exits(1).says("cannot write new");
    junit("target/mutate/report.json")
        .exits(1)
        .says("the run's own report");
}

#[test]
fn open_hands_the_page_to_the_browser() {
    let project = after(&sample());
    let open = |browser| {
        Ran::of(
            project
                .command(&["report", "--open"])
                .env("BROWSER", browser),
        )
        .exits(0)
    };
    open("no-such-browser").says("cannot start a browser");
    assert!(
        project
            .read("target/mutate/report.html")
            .starts_with("<!doctype html>")
    );
    // `rm` stands in for a browser because it leaves proof of the path that it was given.
    open("rm");
    assert!(!project.path("target/mutate/report.html").exists());
    project
        .mutate(&["report", "--open", "--format", "sarif"])
        .exits(1);
}
