//! Instrumented code behaves as written, and records the vectors that the samples' comments list.

use std::collections::BTreeMap;

use super::{items, joined};
use crate::support::Project;

const ANY_EDITION: &str = include_str!("samples/any_edition.rs");
const EDITION_2024: &str = include_str!("samples/edition_2024.rs");

fn check(source: &str, edition: u32) {
    let project = Project::library(source);
    let manifest = project.read("Cargo.toml");
    project.write("Cargo.toml", manifest.replace("2021", &edition.to_string()));
    let json = project.mutate(&["mcdc", "--json"]).exits(0).json();
    assert_eq!(joined(&json["unmeasured"], "reason"), "");
    let mut recorded = BTreeMap::<u64, Vec<String>>::new();
    for decision in items(&json["decisions"]) {
        let line = recorded.entry(decision["line"].as_u64().unwrap());
        line.or_default()
            .push(joined(&decision["vectors"], "vector"));
    }
    let listed = source.lines().zip(1..).filter_map(|(text, line)| {
        let decisions = text.split_once("// vectors: ")?.1.split("; ");
        Some((line, decisions.map(str::to_owned).collect()))
    });
    assert_eq!(recorded, listed.collect());
}

#[test]
fn edition_2015() {
    check(ANY_EDITION, 2015);
}

#[test]
fn edition_2024_with_a_byte_order_mark_and_crlf() {
    let saved = format!("\u{feff}{}", ANY_EDITION.trim_end().replace('\n', "\r\n"));
    check(&saved, 2024);
}

#[test]
fn let_chains_guards_and_async() {
    check(EDITION_2024, 2024);
}

#[test]
fn what_cannot_be_measured_is_named_and_costs_nothing_else() {
    let wide = vec!["a"; 129].join(" || ");
    let source = format!(
        "macro_rules! both {{ ($a:expr, $b:expr) => {{ $a && $b }} }}
        static LATE: fn(bool) -> bool = |a| a && cfg!(unix);
        pub fn wide(a: bool) -> bool {{ {wide} }}
        pub fn hidden(a: bool) -> bool {{ both!(a || a, a) }}
        pub fn taken(a: bool) -> bool {{ mod __mutants {{}} !a }}
        pub fn plain(a: bool, b: bool) -> bool {{ a && b }}
        #[cfg(test)] mod tests {{
            macro_rules! helper {{ () => {{ true && true }} }}
            #[test] fn all() {{ assert!(helper!() && super::plain(true, true) && super::wide(true)); }}
        }}"
    );
    let json = Project::library(&source)
        .mutate(&["mcdc", "--json"])
        .exits(0)
        .json();
    assert_eq!(joined(&json["decisions"], "text"), "a && b");
    assert_eq!(joined(&json["unmeasured"], "line"), "1 2 3 4 5");
    let reasons = [
        "the macro `both!`",
        "a closure in `LATE`",
        "more than 128 conditions",
        "the arguments of `both!`",
        "`taken` does not compile when instrumented",
    ];
    for (gap, reason) in items(&json["unmeasured"]).zip(reasons) {
        assert!(gap["reason"].as_str().unwrap().contains(reason), "{gap}");
    }
}
