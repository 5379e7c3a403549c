use serde_json::Value;

use crate::support::Project;

/// The lines that have mutants left to test, and what the tool said besides.
#[track_caller]
fn open_lines(source: &str) -> (Vec<u64>, String) {
    let ran = Project::library(source).mutate(&["--list", "--json", "--preset", "compat"]);
    let mutants = ran.json();
    let line = |mutant: &Value| mutant["line"].as_u64().unwrap();
    let mut lines: Vec<_> = mutants.as_array().unwrap().iter().map(line).collect();
    lines.dedup();
    (lines, ran.exits(0).stderr)
}

#[test]
fn a_comment_covers_the_next_item_statement_or_line_or_else_its_own() {
    let source = "\
// mutate: skip
#[inline]
pub fn item(a: u8) -> u8 {
    a + 1
}
pub fn parts(a: u8) -> u8 {
    // mutate: skip
    let b = a
        + 1;
    let c = a + b; // mutate: skip
    let d = [
        // mutate: skip
        a + c,
        b + c,
    ];
    let _ = \"// mutate: skip\";
    d[0] + d[1]
}
";
    // Line 8 is where the body starts.
    let expected = (vec![8, 14, 17], String::new());
    assert_eq!(open_lines(source), expected);
    let windows = format!("\u{feff}{}", source.replace('\n', "\r\n").trim_end());
    assert_eq!(open_lines(&windows), expected);
}

#[test]
fn the_attribute_of_cargo_mutants_skips_in_both_forms() {
    let source = "\
#[mutants::skip]
pub fn a() -> bool { true }
#[cfg_attr(test, mutants::skip)]
impl B { pub fn b() -> bool { true } }
pub fn c() -> bool { true }
#[cfg_attr(any(), mutants::skip)]
mod d { fn d() -> bool { true } }
mod e { #![mutants::skip] fn e() -> bool { true } }
";
    assert_eq!(open_lines(source).0, [5]);
    assert!(
        open_lines(&format!("#![mutants::skip]\n{source}"))
            .0
            .is_empty()
    );
}

#[test]
fn a_comment_that_skips_nothing_is_reported() {
    let source = "\
// mutate: skip
pub struct Plain;
// mutate: skip(arithmetics)
pub fn a(a: u8) -> u8 { a + a }
// mutate: skip(literal) of a larger preset, and so not stale
pub fn b(b: u8) -> u8 { b + 1 }
";
    let (lines, said) = open_lines(source);
    assert_eq!(lines, [4, 6]);
    assert!(said.contains("src/lib.rs:1: the skip comment matches no mutant"));
    assert!(
        said.contains("src/lib.rs:3: the skip comment names an unknown operator `arithmetics`")
    );
    assert_eq!(said.lines().count(), 2);
}

#[test]
fn a_skipped_mutant_is_in_the_report_with_its_reason_and_fails_nothing() {
    let project = Project::library(
        "pub fn larger(a: u8, b: u8) -> u8 {\n\
             // mutate: skip(relational) equal values tie\n\
             if a > b { a } else { b }\n\
         }\n\
         #[test] fn picks() { assert_eq!((larger(2, 3), larger(3, 2)), (3, 3)); }\n",
    );
    let ran = project.mutate(&["--preset", "compat"]).exits(0);
    ran.says("5: 2 caught, 3 skipped").says("Score 100.0%");
    let note = &project.report()["mutants"][4]["note"];
    assert_eq!(note, "skipped by a comment: equal values tie");
}
