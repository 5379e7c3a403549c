//! The HTML page in headless Chromium, driven by a script added at its end.

#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::process::Command;

use mutants_report::{Analysis, Link, MutantId, Reason, Report, Row, Table, Verdict, Why};
use serde_json::{Value, json};

use super::fixture::{after, full_of_markup, mutant, report_of, sample};
use crate::support::Ran;

/// Opens the page at `address`, runs `steps` in it, and returns what they passed to `see`.
fn browse(report: &Report, address: &str, steps: &str) -> Value {
    let project = after(report);
    let page = project
        .mutate(&["report", "--format", "html"])
        .exits(0)
        .stdout;
    let driver = include_str!("page_driver.js");
    project.write(
        "page.html",
        format!("{page}<script type=module>{driver}\ndrive(async () => {{ {steps} }});</script>"),
    );
    let mut chromium = Command::new("chromium");
    chromium.args([
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--virtual-time-budget=10000",
        "--dump-dom",
    ]);
    #[cfg(unix)]
    if project.root().metadata().unwrap().uid() == 0 {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", project.cache().display()));
    chromium.arg(format!(
        "file://{}{address}",
        project.path("page.html").display()
    ));
    let dom = Ran::of(&mut chromium).exits(0).stdout;
    let (_, seen) = dom.split_once("<xmp>").expect("the driver finished");
    serde_json::from_str(seen.split_once("</xmp>").unwrap().0).unwrap()
}

#[test]
#[ignore = "needs chromium"]
fn filters_search_keys_and_links_lead_to_mutants() {
    let mut report = sample();
    report.mutants[2].why = Some(Why {
        reason: Reason::NotInfected,
        advice: "Try equal operands.".to_owned(),
        samples: Vec::new(),
    });
    let row = Row::new(["first", "1"]).linked(Link::Mutant(MutantId("a100".to_owned())));
    report.set_analysis(Analysis {
        kind: "matrix".to_owned(),
        title: "Kill matrix".to_owned(),
        summary: Vec::new(),
        tables: vec![Table::new("Trivial", &["mutant", "kills"], [row])],
    });
    let steps = r##"
        see(".score b"); see(".scores tbody td"); see(".mutants .badge");
        await click(".chip.uncovered"); see(".mutants .badge");
        await click(".chip.uncovered"); await type("SCALE c2"); see(".mutants a");
        await type(""); await press("j"); see(".chosen"); see(".pill"); see(".diff pre"); see("#detail section p");
        await press("k"); see(".id");
        await press("Escape"); see(".id");
        await press("u"); see("h1");
        await click("#tree > a"); await click(".analysis a"); see(".id"); see("#detail h3");
    "##;
    let expected = json!([
        ["40.0%"],
        ["src/lib.rs", "40.0%", "", "1", "1", "1", "2", "1"],
        ["missed", "uncovered", "uncovered"],
        ["missed"],
        ["replace * with / in scale"],
        ["<"],
        ["< → <=", "* → +", "* → /"],
        ["a < b", "a <= b"],
        ["Try equal operands."],
        ["c200"],
        [],
        ["All files / src"],
        ["a100"],
        [
            "Killed by 1 test",
            "Output",
            "Reached by 1 test",
            "Run it again"
        ],
    ]);
    assert_eq!(browse(&report, "", steps), expected);
}

#[test]
#[ignore = "needs chromium"]
fn markup_stays_text() {
    let seen = browse(
        &full_of_markup(),
        "#mutant=d100",
        r##"see("#detail .note"); see("img"); await click("#home"); see("img");"##,
    );
    assert!(
        seen[0][0]
            .as_str()
            .unwrap()
            .starts_with("</script><img src=x> ]]> <!--")
    );
    assert_eq!((&seen[1], &seen[2]), (&json!([]), &json!([])));
}

#[test]
#[ignore = "needs chromium"]
fn of_20000_mutants_only_those_near_the_screen_are_drawn() {
    let line = "'🦀' < c;\r\n";
    let first = mutant("", line, ["f", "<", ">"], Verdict::Missed);
    let mutants = (1..=20_000).map(|line| mutants_report::Mutant {
        id: MutantId(format!("{line:05}")),
        line,
        end_line: line,
        ..first.clone()
    });
    let report = report_of(&line.repeat(20_000), mutants.collect());
    let steps = r##"see(".focus .number-link"); see(".chosen"); see(".pill"); await click("#home"); see(".mutants a");"##;
    let seen = browse(&report, "#mutant=15000", steps);
    assert_eq!((&seen[0], &seen[1]), (&json!(["15000"]), &json!(["<"])));
    for drawn in [&seen[2], &seen[3]] {
        assert!((1..1000).contains(&drawn.as_array().unwrap().len()));
    }
}
