//! A run on a part of the code says what it did not judge, and costs no earlier run.

use serde_json::Value;

use super::{COMPAT, DOUBLE, manifest, workspace};
use crate::reports::fixture::{commit, git, start_repository};
use crate::support::{Project, Ran};

const SINCE: &[&str] = &[COMPAT, "--since=HEAD"];
const STRICT: &[&str] = &[COMPAT, "--since=HEAD", "--strict"];

fn repository(project: Project) -> Project {
    start_repository(&project);
    project
}

fn unjudged(project: &Project) -> Vec<String> {
    let report = project.report();
    let all = report["unjudged"].as_array().into_iter().flatten();
    let brief = |it: &Value| {
        format!(
            "{}:{}-{} {}",
            it["file"], it["line"], it["end_line"], it["cause"]
        )
    };
    all.map(|it| brief(it).replace('"', "")).collect()
}

#[test]
fn code_behind_a_feature_is_named_everywhere_and_fails_a_strict_run() {
    let project = Project::library("#[cfg(feature = \"net\")] mod net;\n");
    project.write(
        "Cargo.toml",
        manifest("sample", "[features]\nextra = []\nnet = []"),
    );
    let project = repository(project);
    project.write("src/net.rs", DOUBLE);
    project.write(
        "src/lib.rs",
        project.read("src/lib.rs") + "#[cfg(feature = \"extra\")]\n" + DOUBLE,
    );
    let reason = "the feature `extra` is off; add `--features extra`";
    let ran = Ran::of(project.command(SINCE).env("GITHUB_ACTIONS", "true")).exits(0);
    ran.says(&format!("warning: not judged: src/lib.rs:3: {reason}\n"))
        .says("not judged: src/net.rs:1: the feature `net` is off")
        .says(&format!(
            "::warning file=src/lib.rs,line=3,endLine=3,title=not judged::{reason}\n"
        ));
    let markdown = project.mutate(&["report", "--format=markdown"]);
    markdown.says("was not judged\n\n- `src/lib.rs:3`: the feature \\`extra\\` is off");
    project.mutate(STRICT).exits(2).says("--strict");

    for (shard, folder) in [("0/2", "target/a"), ("1/2", "target/b")] {
        project
            .mutate(&[SINCE, &["--shard", shard, "-o", folder]].concat())
            .exits(0);
    }
    project.write(".cargo/mutate.toml", "strict = true");
    project.mutate(&["merge", "target/a", "target/b"]).exits(2);
    assert_eq!(
        unjudged(&project),
        ["src/lib.rs:3-3 not-built", "src/net.rs:1-1 not-built"]
    );
    project
        .mutate(&[COMPAT])
        .exits(0)
        .says(&format!("not built: 4 mutants, where {reason}"));
}

#[test]
fn code_that_has_no_mutants_is_named_unless_it_was_left_out_on_purpose() {
    let library = "macro_rules! next {\n    ($n:expr) => {\n        // Adds.\n        $n + 1\n    };\n}\nmacro_rules! last { ($n:expr) => { $n - 1 }; }\n";
    let project = workspace(&[("app", "", library), ("other", "", DOUBLE)]);
    let project = repository(project);
    let run = |flags: &[&str]| project.mutate(&[STRICT, &["-d", "app"], flags].concat());
    project.write("app/src/lib.rs", library.replace("Adds", "Adds one"));
    project
        .write("other/tests/more.rs", "")
        .write("app/README.md", "");
    run(&[]).exits(0);

    project.write("app/src/lib.rs", library.replace(" 1", " 2"));
    project
        .write("app/src/included.rs", DOUBLE)
        .write("other/src/lib.rs", DOUBLE.replace('2', "3"));
    run(&[])
        .exits(2)
        .says("package other is not mutated; add --workspace");
    let expected = [
        "app/src/included.rs:1-1 no-module",
        "app/src/lib.rs:4-4 macro",
        "app/src/lib.rs:7-7 macro",
        "other/src/lib.rs:1-1 other-package",
    ];
    assert_eq!(unjudged(&project), expected);
    run(&["-p", "app", "-e", "included.rs"]).exits(2);
    assert_eq!(unjudged(&project), expected[1..3]);
}

#[test]
fn an_unread_line_of_a_macro_with_mutants_is_named_until_it_is_skipped() {
    let library = "grammar! {\n    start -> one two;\n    limit = a + 1;\n}\n";
    let project = repository(Project::library(library));
    let changed = library.replace("two", "three");
    project.write("src/lib.rs", changed.clone());
    project.mutate(&["--since=HEAD", "--strict"]).exits(2);
    assert_eq!(unjudged(&project), ["src/lib.rs:2-2 macro"]);

    project.write(
        "src/lib.rs",
        changed.replace("three;", "three; // mutate: skip"),
    );
    let ran = project.mutate(&["--since=HEAD", "--strict"]).exits(0);
    assert!(!ran.stdout.contains("remove it"), "{}", ran.stdout);
}

#[test]
fn a_changed_rule_that_nothing_expands_is_named_as_such() {
    let library = "macro_rules! last { ($n:expr) => { $n - 1 }; }\n";
    let project = repository(Project::library(library));
    project.write("src/lib.rs", library.replace('1', "2"));
    project
        .mutate(&["--since=HEAD", "--strict"])
        .exits(2)
        .says("src/lib.rs:1: nothing in the build expands this rule");
}

#[test]
fn a_change_outside_the_marked_items_is_named() {
    let project = Project::library("#[mutate]\npub fn hot(a: u32) -> u32 { a + 1 }\n\n");
    let dependency = "[dependencies]\nmutants-macro = { path = \"marker\" }";
    project.write("Cargo.toml", manifest("sample", dependency));
    project
        .write("marker/Cargo.toml", manifest("mutants-macro", ""))
        .write("marker/src/lib.rs", "");
    let project = repository(project);
    let skipped = "\n// mutate: skip\npub fn log() { log() }\n";
    project.write("src/lib.rs", project.read("src/lib.rs") + DOUBLE + skipped);
    project
        .mutate(STRICT)
        .exits(2)
        .says("outside the #[mutate] items; mark it, or add --all");
    assert_eq!(unjudged(&project), ["src/lib.rs:4-4 unmarked"]);
}

#[test]
fn a_file_that_git_takes_for_binary_is_read_by_since_and_named_by_in_diff() {
    let project = Project::library("pub fn one() -> u8 { 1 }\n\n");
    project
        .write(".gitattributes", "*.rs -diff\n")
        .write("logo.png", [0, 1]);
    let project = repository(project);
    project
        .write("src/lib.rs", project.read("src/lib.rs") + DOUBLE)
        .write("logo.png", [0, 2]);
    project.write("src/main.rs", "fn main() { main() }\n");
    commit(&project);
    let list = project
        .mutate(&[COMPAT, "--list", "--since=HEAD~1"])
        .says("in double")
        .says("main");
    assert!(!list.stdout.contains("one"));
    for form in ["--patch", "--binary"] {
        git(&project, &["diff", form, "--output=a.diff", "HEAD~1"]);
        project
            .mutate(&["--in-diff=a.diff", "--strict"])
            .exits(2)
            .says("`-diff`");
        assert_eq!(
            unjudged(&project),
            ["src/lib.rs:1-1 no-lines", "src/main.rs:1-1 no-lines"]
        );
    }
}

#[test]
fn show_and_accept_know_the_last_whole_run_after_runs_on_a_part() {
    let project = Project::library(&format!("{DOUBLE}pub fn ping() {{ ping() }}\n"));
    project.mutate(&[COMPAT]).exits(2);
    let id = project.report()["mutants"][0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    for part in [["-F", "ping"], ["--shard", "4/5"]] {
        project.mutate(&[COMPAT, part[0], part[1]]).exits(2);
        project
            .mutate(&["show", &id])
            .exits(0)
            .says("last whole run")
            .says("double");
    }
    project
        .mutate(&["show", "double"])
        .exits(0)
        .says("4 of 4 mutants undetected");
    project.mutate(&["accept", &id]).exits(0);
    project
        .mutate(&["accept", "--prune"])
        .exits(0)
        .says("2 survivors");
    assert!(project.read(".cargo/mutate-accepted.txt").contains(&id));

    project.write("src/lib.rs", "pub fn ping() { ping() }\n");
    project.mutate(&[COMPAT]).exits(0);
    project.mutate(&["show", &id]).exits(1);
}

#[test]
fn two_runs_on_one_package_keep_the_run_on_all() {
    let project = workspace(&[("app", "", ""), ("other", "", DOUBLE)]);
    project.mutate(&[COMPAT, "--workspace"]).exits(2);
    for _ in 0..2 {
        project.mutate(&[COMPAT, "-p", "app"]).exits(0);
    }
    let ran = project.mutate(&["show", "double"]).exits(0);
    ran.says("last whole run");
}
