//! `cargo mutate settle` on real crates. `cases.rs` checks its proofs against every known verdict.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::known::tree;
use crate::support::Project;

/// Settles the last run, checks that this changed no file, and returns the survivors.
fn settle(project: &Project, flags: &[&str]) -> Vec<Value> {
    let before = project.files();
    let patch = project.beside("tests.diff");
    let fixed = ["settle", "--json", "--patch", patch.to_str().unwrap()];
    let ran = project.mutate(&[&fixed, flags].concat()).exits(0);
    assert_eq!(project.files(), before);
    ran.json()["survivors"].as_array().unwrap().clone()
}

fn named<'a>(survivors: &'a [Value], ending: &str) -> &'a Value {
    let is_it = |survivor: &&Value| survivor["name"].as_str().unwrap().ends_with(ending);
    survivors.iter().find(is_it).expect(ending)
}

/// Applies the patch, and asserts that a new run catches all that was claimed.
fn merge(project: &Project, survivors: &[Value], flags: &[&str]) {
    project.shell("git apply ../tests.diff; cargo fmt --all --check");
    let ran = project.mutate(&[flags, &["--fresh", "--json"]].concat());
    let report = ran.json();
    let caught = report["mutants"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|mutant| mutant["verdict"] == "caught");
    let caught: BTreeSet<_> = caught.map(|mutant| mutant["id"].as_str()).collect();
    for claimed in survivors
        .iter()
        .filter(|survivor| survivor["outcome"] == "test")
    {
        assert!(caught.contains(&claimed["id"].as_str()), "{claimed}");
    }
}

fn formatted(text: &str) -> Project {
    let project = tree(text);
    project.shell("cargo fmt --all; cargo generate-lockfile");
    project
}

#[test]
fn survivors_get_tests_that_a_new_run_bears_out_and_proofs_that_can_be_accepted() {
    let project = formatted(
        r#"
        --- src/lib.rs
        mod inner {
            #[derive(Debug, Default)]
            pub struct Stack<T>(Vec<T>);
            impl<T> Stack<T> {
                pub fn push(&mut self, item: T) { self.0.push(item); }
                pub fn is_deep(&self) -> bool { self.0.len() > 2 }
            }
        }
        pub use inner::Stack as Pile;

        /// ```
        /// assert_eq!(sample::port("host:80"), Ok(80));
        /// ```
        pub fn port(address: &str) -> Result<u32, String> {
            let (_, digits) = address.split_once(':').ok_or("no colon")?;
            let port: u32 = digits.parse().map_err(|_| "no number")?;
            if port > 65_535 { return Err(format!("port {port} is too large")); }
            Ok(port)
        }
        const ROOM: usize = (2 > 2) as usize;
        pub fn room() -> usize { [0_u8; ROOM].len() }
        pub fn is_magic(number: u64) -> bool { number / 7 > 123_456 }
        pub fn larger(a: u8, b: u8) -> u8 { if a > b { a } else { b } }
        #[allow(dead_code)]
        fn is_long(words: &[&str]) -> bool { words.len() > 1 }
        "#,
    );
    let flags = ["-F", "replace > with >="];
    project
        .mutate(&flags)
        .exits(2)
        .says("`cargo mutate settle`");
    project
        .mutate(&["accept", "--equivalent"])
        .exits(1)
        .says("run `cargo mutate settle` first");
    let verdicts = |report: Value| {
        Vec::from_iter(
            report["mutants"]
                .as_array()
                .unwrap()
                .iter()
                .map(|mutant| mutant["verdict"].clone()),
        )
    };
    let before = verdicts(project.report());
    // The search ends as soon as all are found.
    let survivors = settle(&project, &["--budget", "120"]);
    assert_eq!(verdicts(project.report()), before);

    let code = |function: &str| {
        named(&survivors, function)["code"]
            .as_str()
            .unwrap_or_else(|| panic!("{survivors:#?}"))
    };
    assert!(
        code("in port").contains(r#"assert_eq!(port(":65535").unwrap(), 65535);"#),
        "{}",
        code("in port")
    );
    assert!(code("is_deep").contains("use sample::Pile;"));
    assert!(code("is_magic").contains("assert!(!is_magic(864_19"));
    assert!(code("> with >=").contains("assert_eq!(room(), 0);"));
    assert!(code("is_long").contains("use super::is_long;"));
    assert_eq!(named(&survivors, "is_long")["file"], "src/lib.rs");
    assert_eq!(named(&survivors, "larger")["outcome"], "equivalent");

    let id = |function: &str| named(&survivors, function)["id"].as_str().unwrap();
    project
        .mutate(&["show", id("in port")])
        .says("A test that catches it")
        .says("port(\":65535\")")
        .says("check that this is right");
    let explained = project
        .mutate(&["why", id("larger")])
        .says("equivalent: the edit matters only when `a == b`");
    assert!(!explained.stdout.contains("Add "));
    project
        .mutate(&["report", "--format", "markdown"])
        .says("```rust\n  #[test]\n  fn port_")
        .says("only when `a == b`");

    project
        .mutate(&["accept", "--equivalent"])
        .exits(0)
        .says("1 survivor");
    assert!(
        project
            .shell("cat .cargo/*accepted*")
            .contains(&format!("these are integers.\n{}", id("larger")))
    );
    merge(&project, &survivors, &flags);
}

#[test]
fn nothing_risky_is_called_and_no_test_rests_on_chance() {
    let project = formatted(
        r#"
        --- src/lib.rs
        use std::collections::HashSet;

        fn leave_a_mark() { std::fs::write(concat!(env!("MARKS"), "/mark"), "").unwrap(); }
        pub fn saves(a: u8) -> u8 { leave_a_mark(); a / 2 + 1 }
        pub unsafe fn trusts(a: u8) -> u8 { a / 2 + 1 }
        pub fn shuffled(a: u8) -> Vec<u8> { (0..20).chain([a / 2 + 30]).collect::<HashSet<_>>().into_iter().collect() }
        pub fn place(a: u8) -> String { format!("{:p} {}", Box::new(a), a / 2 + 1) }
        pub fn aborts(a: u8) -> u8 { let _vast = vec![1_u8; usize::from(a) << 50]; a + 1 }
        "#,
    );
    let marks = project.beside("marks");
    std::fs::create_dir(&marks).unwrap();
    project.write(
        ".cargo/config.toml",
        format!("[env]\nMARKS = '{}'\n", marks.display()),
    );
    project.mutate(&["-F", r"replace \+ with \*"]).exits(2);
    let survivors = settle(&project, &["--budget", "4"]);
    for function in ["saves", "trusts", "shuffled", "place"] {
        assert_eq!(
            named(&survivors, function)["outcome"],
            "open",
            "{survivors:#?}"
        );
    }
    assert!(
        named(&survivors, "saves")["tried"]
            .as_str()
            .unwrap()
            .contains("may reach files")
    );
    assert!(
        named(&survivors, "trusts")["tried"]
            .as_str()
            .unwrap()
            .starts_with("none of")
    );
    assert!(!marks.join("mark").exists());
}

#[test]
fn an_old_workspace_with_a_program_and_crlf_gets_a_patch_that_applies() {
    let project = formatted(
        "
        --- Cargo.toml
        [workspace]
        members = ['old']
        --- old/Cargo.toml
        [package]
        name = 'old-timer'
        version = '0.1.0'
        autotests = false
        --- old/src/lib.rs
        #![no_std]
        pub fn is_adult(age: u8) -> bool { age > 17 }
        --- old/src/main.rs
        mod text;
        fn main() { text::label(1); }
        --- old/src/text.rs
        pub fn label(count: usize) -> &'static str { if count > 1 { \"items\" } else { \"item\" } }
        ",
    );
    project.write(
        "old/src/text.rs",
        project.read("old/src/text.rs").replace('\n', "\r\n"),
    );
    let flags = ["-F", "replace > with >="];
    project.mutate(&flags).exits(2);
    let survivors = settle(&project, &["--budget", "120"]);
    assert_eq!(
        named(&survivors, "is_adult")["file"],
        "old/tests/settled.rs"
    );
    assert_eq!(named(&survivors, "label")["file"], "old/src/text.rs");
    merge(&project, &survivors, &flags);
    assert!(
        project
            .read("old/src/text.rs")
            .ends_with("\"item\");\r\n    }\r\n}\r\n")
    );

    // A second round adds to the file of the first.
    let flags = ["-F", "replace 17 with 18"];
    project.mutate(&flags).exits(2);
    merge(&project, &settle(&project, &["--seed", "7"]), &flags);
    assert_eq!(
        project
            .read("old/tests/settled.rs")
            .matches("#[test]")
            .count(),
        2
    );
}

#[test]
fn bad_requests_are_refused_with_the_cause() {
    let project = Project::library(
        "pub fn not(a: bool) -> bool { !a }\n#[test] fn t() { assert!(not(false)); }\n",
    );
    project.mutate(&["settle"]).exits(1).says("cargo mutate");
    project.mutate(&["-F", "delete !"]).exits(0);
    let id = project.report()["mutants"][0]["id"]
        .as_str()
        .unwrap()
        .to_owned();
    project
        .mutate(&["settle", &id])
        .exits(1)
        .says("is no survivor");
    project
        .mutate(&["settle", "--budget=-1"])
        .exits(1)
        .says("0 or more");
    for file in ["src/lib.rs", "Cargo.toml"] {
        project
            .mutate(&["settle", "--patch", file])
            .exits(1)
            .says("name a file such as tests.diff");
    }
    project
        .mutate(&["settle"])
        .exits(0)
        .says("0 of 0 survivors");
}
