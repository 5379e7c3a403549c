//! Flags, settings and attributes that choose mutants and tests, for every command.

use super::{COMPAT, DOUBLE, PLUS, verdict, workspace};
use crate::support::Project;

fn listed(project: &Project, flags: &[&str]) -> String {
    project
        .mutate(&[&["--list"], flags].concat())
        .exits(0)
        .stdout
}

#[test]
fn the_calls_that_are_named_are_left_alone() {
    let project = Project::library(
        "fn f(a: usize) { time::pause::<u8>(a * 2); a.log(a - 1); other(a / 3); Vec::<u8>::with_capacity(a % 4); }",
    );
    let mutated = |flags: &[&str]| {
        let list = listed(&project, flags);
        String::from_iter(
            "*-/%"
                .chars()
                .filter(|sign| list.contains(&format!("replace {sign} with"))),
        )
    };
    for preset in [COMPAT, "--preset=default"] {
        assert_eq!(mutated(&[preset]), "*-/");
        assert_eq!(mutated(&[preset, "--skip-calls=pause,log"]), "/");
        assert_eq!(mutated(&[preset, "--skip-calls-defaults=false"]), "*-/%");
    }
    project.write(
        ".cargo/mutants.toml",
        "skip_calls = ['pause']\nskip_calls_defaults = false",
    );
    assert_eq!(mutated(&["--skip-calls=other"]), "-%");
    assert!(
        listed(&project, &["--left-alone"]).contains("in f (in a call that `skip_calls` names)")
    );
}

#[test]
fn exclude_re_skips_the_mutants_that_it_names_in_all_that_it_stands_on() {
    let project = Project::library(
        r#"#![mutants::exclude_re("with \\(\\)")]
        #[cfg_attr(test, mutants::exclude_re("with -"))] fn a(n: u8) { n + 1; }
        #[mutants::exclude_re(r"with \*")] impl B { fn b(n: u8) { n + 1; } }
        fn c(n: u8) { #[mutants::exclude_re("with")] g(n + 1); }
        #[mutants::exclude_re("with -")] mod d;"#,
    );
    project.write("src/d.rs", "fn d(n: u8) { n + 1; }");
    let list = listed(&project, &[COMPAT]);
    let names = Vec::from_iter(
        list.lines()
            .map(|it| it.split_once("replace + ").unwrap().1),
    );
    assert_eq!(names, ["with * in d", "with * in a", "with - in B::b"]);
    assert!(listed(&project, &["--left-alone"]).contains("(skipped by #[mutants::exclude_re])"));
    for bad in ["\"(\"", "with"] {
        project.write(
            "src/d.rs",
            format!("#[mutants::exclude_re({bad})] fn d() {{ d() }}"),
        );
        project
            .mutate(&["--list"])
            .exits(1)
            .says("src/d.rs: #[mutants::exclude_re] takes one regex");
    }
}

#[test]
fn an_operator_is_turned_off_or_on_and_a_flag_wins() {
    let project = Project::library("pub fn f(a: u8, b: u8) -> bool { a + 7 <= b }");
    let operators = |flags: &[&str]| {
        let all = project
            .mutate(&[&["--list", "--json", COMPAT], flags].concat())
            .json();
        let all = all
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["operator"].as_str().unwrap());
        Vec::from_iter(std::collections::BTreeSet::from_iter(all)).join(" ")
    };
    assert_eq!(
        operators(&["--operator=literal", "--exclude-operator=body,relational"]),
        "arithmetic literal"
    );
    project.write(
        ".cargo/mutate.toml",
        "operators = ['boundary']\nexclude_operators = ['body']",
    );
    assert_eq!(operators(&[]), "arithmetic boundary relational");
    assert_eq!(
        operators(&["--operator=body", "--exclude-operator=boundary"]),
        "arithmetic body relational"
    );
    project
        .mutate(&["--operator=boundry"])
        .exits(1)
        .says("unknown operator `boundry`");
    project.write(".cargo/mutate.toml", "exclude_operators = ['bdy']");
    project
        .mutate(&["--list"])
        .exits(1)
        .says("unknown operator `bdy`");
}

#[test]
fn the_version_is_printed_only_when_nothing_else_is_asked() {
    let project = Project::library(DOUBLE);
    for flag in ["-V", "--version"] {
        project.mutate(&[flag]).exits(0).says("cargo-mutate ");
        project
            .mutate(&["--workspace", flag])
            .exits(1)
            .says("cargo mutate mutants");
        project.mutate(&[flag, "-j2"]).exits(1);
    }
    project.mutate(&["-Vv"]).exits(1);
}

#[test]
fn flags_of_cargo_after_the_dashes_choose_the_build_and_the_judges() {
    let checks = "#[test] fn doubles() { let x = if cfg!(feature = \"strict\") { 3 } else { 2 }; assert_eq!(sums::double(x), x + x); }";
    let rest = "[dependencies]\nsums = { path = \"../sums\" }\n[features]\nstrict = []";
    let project = workspace(&[("sums", "", DOUBLE), ("checks", rest, checks)]);
    let plus = |trailing: &str| {
        let flags = [COMPAT, "-p", "sums", "-F", r"with \+", "--"].into_iter();
        project
            .mutate(&Vec::from_iter(flags.chain(trailing.split(' '))))
            .says("Score");
        verdict(&project, PLUS)
    };
    assert_eq!(
        plus("--all --exclude checks --no-fail-fast -q --target-dir elsewhere"),
        "uncovered"
    );
    assert_eq!(plus("-p check* --manifest-path Cargo.toml"), "missed");
    assert_eq!(plus("--workspace -Fstrict -j1 --lib doubles"), "caught");
    assert!(!project.path("elsewhere").exists());
    project
        .mutate(&["--", "--no-run"])
        .exits(1)
        .says("--no-run");
}

#[test]
fn a_package_with_no_selected_mutant_is_neither_built_nor_tested() {
    let tested = format!("{DOUBLE}#[test] fn doubles() {{ assert_eq!(double(3), 6); }}");
    let failing = "pub fn rows() -> u8 { 4 }\n#[test] fn connects() { panic!() }";
    let project = workspace(&[
        ("sums", "", &tested),
        ("store", "[features]\nfast = []", failing),
        ("broken", "", "pub fn f() -> u8 { missing }"),
    ]);
    project.mutate(&[COMPAT, "-f", "sums"]).exits(0);
    // Cargo refuses a feature that no selected package has.
    project
        .mutate(&[COMPAT, "-f", "sums", "--features=fast"])
        .exits(0);
    assert_eq!(verdict(&project, PLUS), "caught");
    project
        .mutate(&[COMPAT, "-f", "sums", "--test-workspace"])
        .exits(4);
}
