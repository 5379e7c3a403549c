//! `cargo mutate mutants`. The expected orders and formats are those that cargo-mutants 27.1.0 gives.

use std::process::Command;

use serde_json::{Value, json};

use super::{DOUBLE, workspace};
use crate::support::{Project, Ran};

const MIXED: &str = "\
pub fn double(x: u32) -> u32 { x * 2 }
pub fn name() -> Name { Name }
pub struct Name;
#[test] fn doubles() { assert_eq!(double(2), 4); }
";

fn mutants(project: &Project, line: &str) -> Ran {
    let words = shlex::split(line).unwrap();
    let mut command = project.command(&["mutants"]);
    Ran::of(
        command
            .args(words)
            .env_remove("GITHUB_ACTION")
            .env_remove("CARGO_TERM_COLOR"),
    )
}

/// The place of each listed mutant, with repeats left out.
fn places(project: &Project, line: &str) -> String {
    let listed = mutants(project, &format!("--list {line}")).exits(0).stdout;
    let mut places = Vec::from_iter(listed.lines().map(|it| it.split_once(": ").unwrap().0));
    places.dedup();
    places.join(" ").replace("src/", "")
}

#[test]
fn a_run_prints_and_stores_what_cargo_mutants_does() {
    let project = Project::library(MIXED);
    let ran = mutants(
        &project,
        "--no-times -vV --in-place --no-shuffle --annotations=github",
    )
    .exits(2);
    assert_eq!(
        ran.stdout,
        "Found 5 mutants to test
ok       Unmutated baseline
caught   src/lib.rs:1:32: replace double -> u32 with 0
caught   src/lib.rs:1:32: replace double -> u32 with 1
MISSED   src/lib.rs:1:34: replace * with + in double
::warning file=src/lib.rs,line=1,col=34,endLine=1,endCol=35,title=Missed mutant:: replace * with + in double
caught   src/lib.rs:1:34: replace * with / in double
unviable src/lib.rs:2:25: replace name -> Name with Default::default()
5 mutants tested: 1 missed, 3 caught, 1 unviable
"
    );
    assert!(!ran.stderr.contains("cargo-mutants"), "{}", ran.stderr);
    let read = |name: &str| project.read(&format!("mutants.out/{name}"));
    assert_eq!(
        read("missed.txt"),
        "src/lib.rs:1:34: replace * with + in double\n"
    );
    let counts = ["caught.txt", "timeout.txt", "unviable.txt"].map(|it| read(it).lines().count());
    assert_eq!(counts, [3, 0, 1]);
    assert_eq!(
        read("mutants.json"),
        mutants(&project, "--list --json").stdout
    );

    let all: Value = serde_json::from_str(&read("outcomes.json")).unwrap();
    assert_eq!(
        (&all["total_mutants"], &all["missed"]),
        (&json!(5), &json!(1))
    );
    assert_eq!(all["outcomes"][0]["scenario"], "Baseline");
    let caught = &all["outcomes"][4];
    assert_eq!(caught["summary"], "CaughtMutant");
    assert_eq!(
        caught["phase_results"][1]["process_status"],
        json!({"Failure": 101})
    );
    assert_eq!(
        caught["diff_path"],
        "diff/src__lib.rs_line_1_col_34_001.diff"
    );
    assert!(read(caught["diff_path"].as_str().unwrap()).contains("{ x / /* ~ changed by"));
    assert!(read(caught["log_path"].as_str().unwrap()).contains("killed by doubles"));

    // Each further run leaves out what all the earlier ones settled.
    for _ in 0..2 {
        let again = mutants(&project, "--iterate --no-times --baseline=skip").exits(2);
        let missed = format!("MISSED   {}", read("missed.txt"));
        assert_eq!(
            again.stdout,
            format!("Found 1 mutant to test\n{missed}1 mutant tested: 1 missed\n")
        );
        assert_eq!(read("previously_caught.txt").lines().count(), 4);
        assert_eq!(project.report()["run"]["reused"], 1);
    }
    assert_eq!(project.read("mutants.out.old/caught.txt"), "");
    mutants(&project, "-E with -o out/here")
        .exits(0)
        .says("Found 0 mutants");
    assert_eq!(project.read("out/here/mutants.out/missed.txt"), "");
}

#[test]
fn a_listed_mutant_has_its_function_span_and_diff() {
    let project =
        Project::library("/// Flips.\r\npub fn flip(a: bool) -> bool {\r\n    !a\r\n}\r\n");
    let span =
        |a, b, c, d| json!({"start": {"line": a, "column": b}, "end": {"line": c, "column": d}});
    let expected = json!([{
        "name": "src/lib.rs:3:5: delete ! in flip",
        "package": "sample",
        "file": "src/lib.rs",
        "function": {"function_name": "flip", "return_type": "-> bool", "span": span(1, 1, 4, 2)},
        "span": span(3, 5, 3, 6),
        "replacement": "",
        "genre": "UnaryOperator",
        "diff": "--- src/lib.rs\n+++ delete ! in flip\n@@ -1,4 +1,4 @@\n /// Flips.\n pub fn flip(a: bool) -> bool {\n-    !a\n+     /* ~ changed by cargo-mutants ~ */a\n }\n",
    }]);
    assert_eq!(
        mutants(&project, "--list --json -F delete").json(),
        expected
    );
    let bare = mutants(&project, "--list --line-col=false -F delete").stdout;
    assert_eq!(bare, "src/lib.rs: delete ! in flip\n");
    let files = mutants(&project, "--list-files --json").json();
    assert_eq!(files, json!([{"package": "sample", "path": "src/lib.rs"}]));
}

#[test]
fn the_order_and_so_the_shards_are_those_of_cargo_mutants() {
    let project = Project::library(
        "mod z; mod a;\nfn f(n: u8) {\n    match n - 1 - 2 {\n        0 if n == 1 => {}\n        1 => {}\n        _ => {}\n    }\n}\n",
    );
    project
        .write("src/z.rs", "mod deep; fn z() { z() }")
        .write("src/a.rs", "fn a() { a() }");
    project.write("src/z/deep.rs", "fn d() { d() }");
    let lib = "lib.rs:3:5 lib.rs:5:9 lib.rs:4:14 lib.rs:3:17 lib.rs:3:13 lib.rs:4:16";
    assert_eq!(
        places(&project, ""),
        format!("{lib} z.rs:1:20 a.rs:1:10 z/deep.rs:1:10")
    );
    assert_eq!(
        places(&project, "--shard 3/4"),
        "z.rs:1:20 a.rs:1:10 z/deep.rs:1:10"
    );
    let round_robin = "lib.rs:5:9 lib.rs:3:17 z.rs:1:20";
    assert_eq!(
        places(&project, "--shard 1/4 --sharding round-robin"),
        round_robin
    );
    project.write(".cargo/mutants.toml", "sharding = 'round-robin'");
    assert_eq!(places(&project, "--shard 1/4"), round_robin);
    assert_eq!(places(&project, "-f z"), "z/deep.rs:1:10");
    assert_eq!(places(&project, "-f src/z"), "");
}

#[test]
fn packages_are_chosen_as_cargo_mutants_chooses_them() {
    let project = workspace(&[("b", "", "fn b() { b() }"), ("a", "", "fn a() { a() }")]);
    assert_eq!(places(&project, ""), "a/lib.rs:1:10 b/lib.rs:1:10");
    assert_eq!(
        places(&project, "--manifest-path b/Cargo.toml"),
        "b/lib.rs:1:10"
    );
    assert_eq!(
        places(&project, "-d b --workspace -p a -p none"),
        "a/lib.rs:1:10"
    );
    assert_eq!(places(&project, "-p none"), "");
}

#[test]
fn every_flag_and_key_is_taken_or_refused_by_name() {
    let project = Project::library(DOUBLE);
    let settings = "additional_cargo_args = []\nadditional_cargo_test_args = ['--lib']\nall_features = true
        build_timeout_multiplier = 2\ncap_lints = true\ncopy_vcs = true\ncopy_target = true\nerror_values = []
        examine_globs = ['*.rs']\nexamine_re = ['double']\nexclude_globs = []\nexclude_re = ['with 0']
        gitignore = true\nfeatures = []\nminimum_test_timeout = 1.5\nno_default_features = true\noutput = 'o'
        profile = 'dev'\nskip_calls = []\nskip_calls_defaults = false\ntest_package = []\ntest_workspace = true
        timeout_multiplier = 3\ntest_tool = 'cargo'\nsharding = 'slice'";
    project.write("other.toml", settings);
    let flags = "--config other.toml --cap-lints=true --profile dev --copy-target=true --copy_git=true \
        --gitignore=false --no-copy-target --leak-dirs -L debug --baseline run --build-timeout 9 \
        --build-timeout-multiplier 2 -C --locked --cargo-test-arg --tests -j2 --jobserver=false \
        --jobserver-tasks 2 --minimum-test-timeout 5 --shuffle -t 9 --features a --all-features \
        --no-default-features --examine-re x --exclude-regex 'with 1' --skip-calls a,b --skip-calls-defaults=true \
        --error E --all-logs --colors never --test-package sample --test-workspace=false --test-tool cargo -- --lib";
    assert_eq!(places(&project, flags), "lib.rs:1:34");
    for refused in [
        "--check",
        "--emit-schema config",
        "--Zmutate-file src/lib.rs",
    ] {
        let name = refused.split(' ').next().unwrap();
        mutants(&project, refused)
            .exits(1)
            .says(&format!("does not support {name}"));
    }
    mutants(&project, "--config none.toml")
        .exits(1)
        .says("none.toml");
    project.write(".cargo/mutants.toml", "exlude_re = []");
    mutants(&project, "--list").exits(1).says("exlude_re");
    project.write("src/lib.rs", "fn (");
    mutants(&project, "--list --no-config")
        .exits(1)
        .says("failed to parse src/lib.rs");
}

#[test]
fn a_timeout_exits_3_and_only_the_clock_makes_one() {
    let project = Project::library(
        "pub fn is_done(turns: u32) -> bool { turns >= 1 }
        #[test] fn ends() { let mut turns = 0; while !is_done(turns) { turns = 1; } }
        pub fn limit() -> Option<u32> { Some(1) }
        fn next(n: u32) -> u32 { n + 1 }
        #[test] fn counts() { (0..limit().unwrap_or(3_000_000)).fold(0, |n, _| next(n)); }",
    );
    mutants(&project, "-t 1 -F 'is_done.*false'")
        .exits(3)
        .says("TIMEOUT  src/lib.rs:1");
    assert_eq!(project.read("mutants.out/timeout.txt").lines().count(), 1);
    mutants(&project, "-F 'limit.*None'").exits(2);
}

#[test]
fn a_failing_baseline_exits_4_with_its_outcome() {
    let project = Project::library(&format!(
        "{DOUBLE}#[test] fn fails() {{ panic!(\"boom\") }}"
    ));
    mutants(&project, "--no-times")
        .exits(4)
        .says("FAILED   Unmutated baseline\n")
        .says("cargo test failed");
    assert!(
        project
            .read("mutants.out/log/baseline.log")
            .contains("boom")
    );
    assert!(
        project
            .read("mutants.out/outcomes.json")
            .contains("\"summary\": \"Failure\"")
    );
}

#[test]
fn the_summary_says_when_the_two_differences_apply() {
    let project = Project::library(
        "#![deny(unused)]\npub fn same(x: u8) -> u8 { x }\n#[cfg(any())] fn gone() { gone() }
        #[test] fn keeps() { assert_eq!(same(5), 5); }",
    );
    let ran = mutants(&project, "--no-times")
        .exits(0)
        .says("2 mutants tested: 2 caught\n");
    ran.says("1 mutant in code that `cfg` leaves out")
        .says("this project denies lints");
    assert_eq!(project.read("mutants.out/missed.txt"), "");
}

#[test]
fn a_diff_selects_and_one_that_touches_nothing_runs_nothing() {
    let project = Project::library(MIXED);
    let diff = |line: &str| format!("--- a/src/lib.rs\n+++ b/src/lib.rs\n{line}\n");
    project.write(
        "a.diff",
        diff("@@ -1,0 +2 @@\n+pub fn name() -> Name { Name }"),
    );
    assert_eq!(places(&project, "-D a.diff"), "lib.rs:2:25");
    project.write("a.diff", diff("@@ -2,0 +3 @@\n+pub struct Name;"));
    assert_eq!(mutants(&project, "-D a.diff").exits(0).stdout, "");
    project.write("a.diff", diff("@@ -2,0 +3 @@\n+pub struct Other;"));
    mutants(&project, "-D a.diff").exits(5);
}

#[test]
fn an_alias_or_a_link_switches_cargo_over() {
    let project = Project::library(DOUBLE);
    let bin = project.cache().with_file_name("bin");
    std::fs::create_dir(&bin).unwrap();
    let cargo_mutants = |name: &str| {
        let link = bin.join(format!("{name}{}", std::env::consts::EXE_SUFFIX));
        std::fs::copy(env!("CARGO_BIN_EXE_cargo-mutate"), &link).unwrap();
        let path = std::env::var_os("PATH").unwrap();
        let path = [bin.clone()]
            .into_iter()
            .chain(std::env::split_paths(&path));
        // Cargo looks in its own home first, where the other tool may be.
        let mut command = Command::new(std::env::var_os("CARGO").unwrap());
        project.enter(
            command
                .env("PATH", std::env::join_paths(path).unwrap())
                .env("CARGO_HOME", project.cache()),
        );
        Ran::of(command.args(["mutants", "--version"]))
            .exits(0)
            .says("cargo-mutants 27.1.0\n")
            .says("cargo-mutate");
        std::fs::remove_file(link).unwrap();
    };
    cargo_mutants("cargo-mutants");
    project.write(
        ".cargo/config.toml",
        "[alias]\nmutants = \"mutate mutants\"\n",
    );
    cargo_mutants("cargo-mutate");
}

#[test]
fn words_after_the_dashes_mean_what_they_do_after_cargo_test() {
    let project = Project::library(&format!(
        "/// ```\n/// assert_eq!(sample::double(3), 6);\n/// ```\n{DOUBLE}#[test] fn doubles() {{ double(2); }}"
    ));
    // With a name before the second `--`, cargo runs no doctests.
    mutants(&project, "-F 'with 0' -- double").exits(2);
    mutants(&project, "-F 'with 0' -- -- double").exits(0);
}

#[test]
fn a_test_that_hangs_with_no_mutant_ends_at_the_timeout() {
    let hanging = "#[test] fn hangs() { while double(0) == 0 { std::thread::sleep(std::time::Duration::from_millis(10)) } }";
    let project = Project::library(&format!("{MIXED}{hanging}"));
    mutants(&project, "--timeout 1").exits(4);
}
