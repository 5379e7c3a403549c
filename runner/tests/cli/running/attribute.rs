//! `#[mutate]` under the runner.

use std::collections::BTreeSet;

use super::{by_name, find_macro, verdict};
use crate::support::Project;

const ATTRIBUTE: &str = "#[mutants_macro::mutate]";

/// Each `MARK` is on a line of its own, so that the mutants' names do not depend on it.
const SOURCE: &str = "
MARK
pub const fn digits(mut n: u32) -> u32 {
    let mut count = 1;
    while n >= 10 {
        n /= 10;
        count += 1;
    }
    count
}

pub struct Cart(pub Vec<u32>);

MARK
impl Cart {
    pub fn total(&self) -> u32 {
        self.0.iter().map(|price| price + 1).sum()
    }

    pub fn label(&self) -> String {
        String::from(\"cart\") + \"!\"
    }
}

MARK
pub trait Load {
    fn weight(&self) -> u32;

    fn is_heavy(&self) -> bool {
        self.weight() > 20
    }
}

MARK
pub mod parcel {
    pub struct Parcel(pub u32);

    impl super::Load for Parcel {
        fn weight(&self) -> u32 {
            self.0
        }
    }
}
";

/// An integration test, which links the library as it is built without `cfg(test)`.
const TESTS: &str = "
use luhn::*;

#[test]
fn counts_digits() {
    assert_eq!([digits(7), digits(10), digits(999)], [1, 2, 3]);
}

#[test]
fn adds_a_fee() {
    assert_eq!(Cart(vec![3, 4]).total(), 9);
}

#[test]
fn weighs() {
    assert!(parcel::Parcel(30).is_heavy() && !parcel::Parcel(5).is_heavy());
}
";

fn project() -> Project {
    let project = Project::copy_of("examples/luhn");
    find_macro(&project, "Cargo.toml");
    project
}

fn shadow_source(project: &Project) -> String {
    let files = walkdir::WalkDir::new(project.cache()).into_iter();
    let mut paths = files.map(|entry| entry.unwrap().into_path());
    let is_no_plan = |path: &std::path::PathBuf| path.iter().all(|part| part != "plans");
    let copy = paths.find(|path| is_no_plan(path) && path.ends_with("project/src/lib.rs"));
    std::fs::read_to_string(copy.unwrap()).unwrap()
}

/// One project serves all three ways, so that the macro is built once.
#[test]
fn the_attribute_its_cfg_attr_form_and_no_attribute_give_the_same_verdicts() {
    let project = project();
    project.write("tests/api.rs", TESTS);
    let run = |mark: &str, scope: &str| {
        project.write("src/lib.rs", SOURCE.replace("MARK", mark));
        project.mutate(&["--fresh"]).exits(2).says(scope);
        project.report()
    };

    let marked = run(ATTRIBUTE, "the #[mutate] items of luhn");
    // The text has no switch, but changes with the plan, or a cache around rustc would not see that.
    let addition = || {
        let shadow = shadow_source(&project);
        shadow
            .strip_prefix(&project.read("src/lib.rs"))
            .unwrap()
            .trim()
            .to_owned()
    };
    let first = addition();
    assert!(first.starts_with("// ") && first.lines().count() == 1);
    project.mutate(&["--fresh", "-F", "is_heavy"]).exits(2);
    assert_ne!(addition(), first);
    for (mutant, expected) in [
        ("replace + with * in Cart::total", "caught"),
        ("replace condition n >= 10 with true in digits", "timeout"),
        ("replace > with >= in Load::is_heavy", "missed"),
        (
            "replace Cart::label -> String with String::new()",
            "uncovered",
        ),
        ("replace + with - in Cart::label", "unviable"),
    ] {
        assert_eq!(verdict(&marked, mutant), expected, "{mutant}");
    }
    assert!(by_name(&marked, "via").values().all(|via| via != "rebuild"));

    let bare = run("", "all code of luhn");
    assert_ne!(shadow_source(&project), project.read("src/lib.rs"));

    let manifest = project.read("Cargo.toml");
    project.write(
        "Cargo.toml",
        manifest.replace("[dependencies]", "[dev-dependencies]"),
    );
    let only_in_tests = run(
        "#[cfg_attr(test, mutants_macro::mutate)]",
        "the #[mutate] items of luhn",
    );

    for field in ["id", "verdict", "via", "reached_by"] {
        assert_eq!(by_name(&bare, field), by_name(&marked, field));
        assert_eq!(by_name(&only_in_tests, field), by_name(&marked, field));
    }
}

/// The values of one field over the listed mutants.
fn listed(project: &Project, flags: &[&str], field: &str) -> Vec<String> {
    let ran = project.mutate(&[&["--list", "--json"], flags].concat());
    let mutants = ran.exits(0).json();
    let values = mutants.as_array().unwrap().iter();
    let values: BTreeSet<_> = values
        .map(|mutant| mutant[field].as_str().unwrap())
        .collect();
    values.into_iter().map(str::to_owned).collect()
}

#[test]
fn only_marked_items_are_in_scope_unless_all_are_asked_for() {
    let project = project();
    assert_eq!(listed(&project, &[], "function"), ["is_valid"]);
    assert_eq!(
        listed(&project, &["--all"], "function"),
        ["digits", "is_valid"]
    );
}

#[test]
fn only_and_except_choose_operators() {
    let project = project();
    let operators = |arguments: &str| {
        let function = "pub fn f(a: u8, b: u8) -> bool { a - b > 7 }";
        project.write(
            "src/lib.rs",
            format!("#[mutants_macro::mutate({arguments})]\n{function}"),
        );
        listed(&project, &[], "operator").join(" ")
    };
    assert_eq!(operators(""), "arithmetic body literal relational");
    assert_eq!(operators("only(body, literal)"), "body literal");
    assert_eq!(operators("except(body, literal)"), "arithmetic relational");
    assert_eq!(operators("only(body, literal), except(body)"), "literal");
    assert_eq!(operators("only(zero)"), "zero");
}

#[test]
fn an_unknown_operator_in_the_attribute_is_refused_before_any_build() {
    let project = project();
    project.write(
        "src/lib.rs",
        "\n#[mutants_macro::mutate(only(plus))]\npub fn f(a: u8) -> u8 { a + 1 }",
    );
    let ran = project.mutate(&["--list"]).exits(1);
    ran.says("src/lib.rs:2").says("`plus`").says("arithmetic");
}
