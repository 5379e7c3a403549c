//! A rerun keeps what still holds, and nothing else.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Project, Ran};

const COMPAT: &[&str] = &["--preset", "compat"];
const TWO_FUNCTIONS: &str = "\
pub fn sum(a: u32, b: u32) -> u32 { a + b }
pub fn is_big(n: u32) -> bool { n > 100 }
#[test] fn adds() { assert_eq!(sum(2, 3), 5); }
#[test] fn compares() { assert!(is_big(500) && !is_big(5) && !is_big(100)); }
";

fn verdicts(project: &Project) -> BTreeMap<String, String> {
    let report = project.report();
    let mutants = report["mutants"].as_array().unwrap().iter();
    let text = |value: &serde_json::Value| value.as_str().unwrap().to_owned();
    mutants
        .map(|mutant| (text(&mutant["name"]), text(&mutant["verdict"])))
        .collect()
}

fn verdict(project: &Project, description: &str) -> String {
    let found = verdicts(project)
        .into_iter()
        .find(|(name, _)| name.ends_with(description));
    found.unwrap().1
}

/// How many builds the last run made, and how many verdicts it reused.
fn cost(project: &Project) -> (u64, u64) {
    let run = &project.report()["run"];
    (
        run["builds"].as_u64().unwrap(),
        run["reused"].as_u64().unwrap(),
    )
}

#[test]
fn only_what_an_edit_touches_is_run_again() {
    let project = Project::library(TWO_FUNCTIONS);
    project.mutate(COMPAT).exits(0);
    assert_eq!(cost(&project), (1, 0));
    project.mutate(COMPAT).exits(0).says("9 verdicts reused");
    assert_eq!(cost(&project), (0, 9));

    project.write("src/lib.rs", TWO_FUNCTIONS.replace("a + b", "b + a"));
    project.mutate(COMPAT).exits(0);
    assert_eq!(cost(&project), (1, 5));

    project.write(
        "src/lib.rs",
        project.read("src/lib.rs") + "#[test] fn more() { sum(1, 1); }\n",
    );
    project.mutate(COMPAT).exits(0);
    assert_eq!(cost(&project), (1, 9));

    project.mutate(&["--preset", "compat", "--fresh"]).exits(0);
    assert_eq!(cost(&project).1, 0);
}

#[test]
fn a_weakened_assertion_turns_caught_into_missed() {
    let project = Project::library(TWO_FUNCTIONS);
    project.mutate(COMPAT).exits(0);
    project.write("src/lib.rs", TWO_FUNCTIONS.replace(" && !is_big(100)", ""));
    project.mutate(COMPAT).exits(2);
    assert_eq!(verdict(&project, "replace > with >= in is_big"), "missed");
}

#[test]
fn a_file_or_variable_that_a_test_reads_counts() {
    let project = Project::library(
        r#"pub fn square(n: u32) -> u32 { n * n }
        #[test] fn squares() {
            let text = std::env::var("ROOT").unwrap_or(std::fs::read_to_string("root.txt").unwrap());
            let root: u32 = text.trim().parse().unwrap();
            assert_eq!(square(root), root.pow(2));
        }"#,
    );
    let doubled = "replace * with + in square";
    project.write("root.txt", "3").mutate(COMPAT).exits(0);
    project.write("root.txt", "2").mutate(COMPAT).exits(2);
    assert_eq!(verdict(&project, doubled), "missed");
    Ran::of(project.command(COMPAT).env("ROOT", "3")).exits(0);
    assert_eq!(verdict(&project, doubled), "caught");
}

#[test]
fn code_that_only_the_mutant_runs_counts() {
    let source = "pub fn price(n: u32) -> u32 { if n > 9 { bulk(n) } else { n } }
        fn bulk(n: u32) -> u32 { n / 2 }
        #[test] fn small_orders_pay_in_full() { assert_eq!(price(4), 4); }";
    let (project, flipped) = (Project::library(source), "replace > with < in price");
    project.mutate(COMPAT).exits(2);
    assert_eq!(verdict(&project, flipped), "caught");
    project
        .write("src/lib.rs", source.replace("n / 2", "n"))
        .mutate(COMPAT)
        .exits(2);
    assert_eq!(verdict(&project, flipped), "missed");
}

#[test]
fn an_included_readme_counts() {
    let project = Project::library(
        "pub fn square(n: u32) -> u32 { n * n }\n#[cfg(doctest)]\n#[doc = include_str!(\"../README.md\")]\nstruct Readme;\n",
    );
    let readme = |call: &str| format!("```\nassert_eq!(sample::{call});\n```\n");
    project
        .write("README.md", readme("square(3), 9"))
        .mutate(COMPAT)
        .exits(0);
    project
        .write("README.md", readme("square(2), 4"))
        .mutate(COMPAT)
        .exits(2);
}

#[test]
fn a_new_impl_makes_an_unviable_mutant_viable() {
    let source = "#[derive(PartialEq, Debug)] pub struct Age(u8);\npub fn adult() -> Age { Age(18) }\n#[test] fn t() { adult(); }";
    let (project, defaulted) = (Project::library(source), "with Default::default()");
    project.mutate(COMPAT).exits(0);
    assert_eq!(verdict(&project, defaulted), "unviable");
    project
        .write("src/lib.rs", source.replace("Debug", "Debug, Default"))
        .mutate(COMPAT)
        .exits(2);
    assert_eq!(verdict(&project, defaulted), "missed");
}

#[test]
fn a_rebuilt_mutant_is_built_again_only_if_its_tests_ran_what_changed() {
    let source = format!(
        "{TWO_FUNCTIONS}pub enum Level {{ High = 1 << 3 }}
        pub fn high() -> u8 {{ Level::High as u8 }}
        #[test] fn levels() {{ assert_eq!(high(), 8); }}"
    );
    let (project, shifted) = (Project::library(&source), "replace << with >>");
    project.mutate(COMPAT).exits(0);
    assert_eq!(cost(&project).0, 2);
    project
        .write("src/lib.rs", source.replace("a + b", "b + a"))
        .mutate(COMPAT)
        .exits(0);
    assert_eq!(
        (cost(&project).0, verdict(&project, shifted)),
        (1, "caught".into())
    );
    project
        .write("src/lib.rs", source.replace("Level::High as u8", "8"))
        .mutate(COMPAT)
        .exits(2);
    assert_eq!(verdict(&project, shifted), "missed");
}

#[test]
fn a_new_test_has_only_its_own_target_built_for_a_rebuilt_survivor() {
    let source = "pub enum Level { High = 1 << 3 } pub fn idle() {}";
    let project = Project::library(source);
    let test = |name, check| {
        format!("#[test] fn {name}() {{ assert!((sample::Level::High as u8) {check}); }}")
    };
    project
        .write("tests/old.rs", test("old", "< 9"))
        .write("tests/new.rs", test("new", "< 9"));
    project.mutate(COMPAT).exits(2);
    let builds_of_old = || {
        let files = walkdir::WalkDir::new(project.cache()).into_iter().flatten();
        let programs = files.filter(|file| {
            file.file_name().to_string_lossy().starts_with("old-")
                && file.path().extension() == Some("d".as_ref())
        });
        Vec::from_iter(programs.map(|file| file.metadata().unwrap().modified().unwrap()))
    };
    let before = builds_of_old();
    // The edit of the library makes every earlier build of `old` stale.
    project.write("src/lib.rs", format!("{source} // A comment."));
    project.write("tests/new.rs", test("new", "== 8"));
    project.mutate(COMPAT).exits(0);
    assert_eq!(verdict(&project, "replace << with >>"), "caught");
    assert!(builds_of_old().iter().any(|time| before.contains(time)));
}

#[test]
fn a_rebuilt_survivor_rests_on_code_that_no_test_runs() {
    let source = "pub enum Level { High = 1 << 3 } pub fn idle() { BODY }
        #[test] fn levels() { assert!((Level::High as u8) < 9); }";
    let shifted = "replace << with >>";
    let project = Project::library(&source.replace("BODY", ""));
    project.mutate(COMPAT).exits(2);
    assert_eq!(verdict(&project, shifted), "missed");
    let sized = "let _: [u8; 8] = [0; Level::High as usize];";
    project.write("src/lib.rs", source.replace("BODY", sized));
    project.mutate(COMPAT).exits(2);
    assert_eq!(verdict(&project, shifted), "unviable");
}

/// The numbers that the crate below is made from. Any values give a green suite.
#[derive(Clone, Debug)]
struct Knobs([u32; 7]);

impl Knobs {
    fn write(&self, project: &Project) {
        let [limit, factor, offset, first, second, listed, has_third] = self.0;
        let expected = |n: u32| if n > limit { n * factor } else { n + offset };
        let third = format!("#[test] fn third() {{ assert!(scale({offset}) < 1000); }}\n");
        let source = format!(
            "const LIMIT: u32 = {limit} + 0;
            pub fn scale(n: u32) -> u32 {{ if n > LIMIT {{ large(n) }} else {{ small(n) }} }}
            fn large(n: u32) -> u32 {{ n * {factor} }}
            fn small(n: u32) -> u32 {{ n + {offset} }}
            #[test] fn first() {{ assert_eq!(scale({first}), {}); }}
            #[test] fn second() {{ assert!(scale({second}) >= {}); }}
            #[test] fn listed() {{
                let text = std::fs::read_to_string(\"case.txt\").unwrap();
                let (n, expected) = text.split_once(' ').unwrap();
                assert_eq!(scale(n.parse().unwrap()).to_string(), expected);
            }}
            {}",
            expected(first),
            expected(second),
            if has_third % 2 == 0 { "" } else { &third },
        );
        project
            .write("src/lib.rs", source)
            .write("case.txt", format!("{listed} {}", expected(listed)));
    }
}

#[test]
fn after_random_edits_a_rerun_equals_a_fresh_run() {
    let (kept, fresh) = (Project::library(""), Project::library(""));
    let (mut random, mut knobs, mut reused) =
        (fastrand::Rng::with_seed(4), Knobs([2, 2, 2, 1, 3, 2, 0]), 0);
    for _ in 0..8 {
        knobs.0[random.usize(..7)] = random.u32(..5);
        knobs.write(&kept);
        knobs.write(&fresh);
        assert_eq!(kept.mutate(&[]).code, fresh.mutate(&["--fresh"]).code);
        assert_eq!(verdicts(&kept), verdicts(&fresh), "{knobs:?}");
        reused += cost(&kept).1;
    }
    assert!(reused > 30, "only {reused} verdicts were reused");
}

#[test]
fn watch_runs_again_after_a_save() {
    let project = Project::library(TWO_FUNCTIONS);
    let mut command = project.command(&["--preset", "compat", "--watch"]);
    let mut watcher = command
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(watcher.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap);
    let mut next_run = || assert!(lines.any(|line| line.contains("Watching")));
    next_run();
    let before = verdict(&project, "replace > with >= in is_big");
    project.write("src/lib.rs", TWO_FUNCTIONS.replace(" && !is_big(100)", ""));
    next_run();
    watcher.kill().unwrap();
    watcher.wait().unwrap();
    assert_eq!(
        (before, verdict(&project, "replace > with >= in is_big")),
        ("caught".into(), "missed".into())
    );
}

#[test]
fn a_new_module_of_tests_keeps_the_verdicts_and_its_imports_count_for_its_own() {
    let source = "pub fn sum(a: u8) -> u8 { a + a }\npub const TWO: u8 = 2;\npub const THREE: u8 = 3;\n\
                  pub fn next(a: u8) -> u8 { a + 1 }\n#[test] fn adds() { assert_eq!(next(1), 2) }\n";
    let project = Project::library(source);
    let run = |imported: &str| {
        let module = format!(
            "#[cfg(test)] mod more {{ use super::{{sum, {imported} as N}}; #[test] fn sums() {{ assert_eq!(sum(N), 2 * N) }} }}"
        );
        project.write(
            "src/lib.rs",
            source.to_owned() + if imported.is_empty() { "" } else { &module },
        );
        project.mutate(&["--preset=compat", r"-F=with \*"]);
        (
            verdict(&project, "replace + with * in sum"),
            project.report()["run"]["reused"].as_u64().unwrap(),
        )
    };
    assert_eq!(run(""), ("uncovered".to_owned(), 0));
    assert_eq!(run("THREE"), ("caught".to_owned(), 1));
    assert_eq!(run("TWO"), ("missed".to_owned(), 1));
}
