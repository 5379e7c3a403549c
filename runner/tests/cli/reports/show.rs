use mutants_report::Verdict;

use super::fixture::{SOURCE, after, git, mutant, report_of, sample, save, start_repository};
use crate::support::{Project, Ran};

#[test]
fn a_caught_mutant_shows_its_diff_tests_and_failure() {
    after(&sample())
        .mutate(&["show", "A1"])
        .exits(0)
        .says("caught[a100]: replace + with - in sum")
        .says("-    a + b\n+    a - b\n")
        .says("Reached by 1 test:\n  tests::sum\n")
        .says("Output:\n  attempt to subtract with overflow\n");
}

#[test]
fn a_prefix_must_name_one_mutant() {
    let project = after(&sample());
    assert_eq!(
        project.mutate(&["show", "b2", "--json"]).json()["id"],
        "b200"
    );
    project
        .mutate(&["show", "b"])
        .exits(1)
        .says("2 ids start with `b`")
        .says("b200 src/lib.rs:6:7");
    project
        .mutate(&["show", "f"])
        .exits(1)
        .says("no mutant whose id starts with `f`");
}

#[test]
fn a_place_shows_the_survivors_in_it() {
    let mut report = sample();
    report.mutants[2].function = Some("Pair::below".to_owned());
    report.mutants[2].accepted = true;
    let project = after(&report);
    for (place, expected) in [
        ("Pair::below", [true, false]),
        ("below", [true, false]),
        ("src/lib.rs:6:7", [true, false]),
        ("lib.rs:10", [false, true]),
        ("src/lib.rs", [true, true]),
    ] {
        let shown = project.mutate(&["show", place]).exits(0).stdout;
        assert_eq!(
            ["b100", "c100"].map(|id| shown.contains(id)),
            expected,
            "{place}"
        );
    }
    let show = |place| project.mutate(&["show", place]);
    show("sum")
        .exits(0)
        .says("sum has 2 mutants and no survivor");
    show("below").says("= note: accepted");
    show("low").exits(1);
}

#[test]
fn git_applies_the_patch_however_the_file_is_saved_and_named() {
    let windows = format!("\u{feff}{}", SOURCE.replace('\n', "\r\n"));
    let project = Project::empty();
    start_repository(&project);
    for (file, source) in [
        ("src/lib.rs", SOURCE.trim_end()),
        ("my src/é.rs", &windows),
        ("a\"b\\c.rs", SOURCE),
    ] {
        for (original, replacement) in [("+", "-"), ("a * 2", "")] {
            let mut edit = mutant("a1", source, ["f", original, replacement], Verdict::Missed);
            edit.file = file.to_owned();
            let mut report = report_of(source, vec![edit]);
            report.files.insert(file.to_owned(), source.to_owned());
            save(&project, "ws/target/mutate", &report);
            project.write(&format!("ws/{file}"), source);
            project.write(
                "patch",
                project
                    .mutate(&["show", "a1", "--diff", "-d", "ws"])
                    .exits(0)
                    .stdout,
            );
            git(&project, &["-C", "ws", "apply", "../patch"]);
            assert_eq!(
                project.read(&format!("ws/{file}")),
                source.replacen(original, replacement, 1)
            );
        }
    }
}

#[test]
fn the_report_is_found_where_cargo_has_its_target_folder() {
    let project = Project::library("");
    let mut show = project.command(&["show", "a1"]);
    show.current_dir(project.path("src"));
    Ran::of(&mut show)
        .exits(1)
        .says("project/target/mutate/report.json does not exist");
    project.write(
        ".cargo/config.toml",
        "[build]\ntarget-dir = \"configured\"\n",
    );
    save(&project, "configured/mutate", &sample());
    Ran::of(&mut show).exits(0);
    Ran::of(show.env("CARGO_TARGET_DIR", project.path("other")))
        .exits(1)
        .says("other/mutate/report.json");
    project
        .mutate(&["show", "a1", "-d", "nowhere"])
        .exits(1)
        .says("nowhere is not a folder");
}

#[test]
fn a_damaged_or_newer_report_is_refused() {
    let project = Project::empty();
    for (text, message) in [
        ("", "is damaged"),
        (r#"{"format": 1, "mutants": [{"id": "#, "is damaged"),
        (
            r#"{"format": 1, "mutants": [{"id": "a1"}]}"#,
            "missing field `name`",
        ),
        (
            r#"{"format": 2, "mutants": {}}"#,
            "install a newer cargo-mutate",
        ),
    ] {
        project
            .write("out/report.json", text)
            .mutate(&["show", "a1", "-o", "out"])
            .exits(1)
            .says(message);
    }
}

#[test]
fn a_report_without_source_text_still_renders() {
    let mut report = sample();
    report.files.clear();
    let project = after(&report);
    project
        .mutate(&["show", "b1"])
        .exits(0)
        .says("--> src/lib.rs:6:7");
    project
        .mutate(&["show", "b1", "--diff"])
        .exits(1)
        .says("lacks the text of src/lib.rs");
    for format in ["html", "stryker", "junit", "sarif", "markdown", "github"] {
        project
            .mutate(&["report", "--format", format])
            .exits(0)
            .says("b100");
    }
}

#[test]
fn of_many_reaching_tests_the_nearest_few_are_listed() {
    let mut report = sample();
    let many = (1..=30).map(|number| format!("t{number}").as_str().into());
    report.mutants[2].reached_by = many.chain(["tests::below".into()]).collect();
    report.mutants[2].infected_by = Some(vec!["t20".into()]);
    after(&report).mutate(&["show", "b100"]).exits(0).says(
        "Reached by 31 tests:\n  t20\n  tests::below\n  t1\n  t2\n  t3\n  and 26 more, which",
    );
}
