//! Doctests are compiled together where they can be, and that changes no verdict.

use crate::known::{Judged, tree};

/// With one more doctest and this configuration of cargo. Tells whether rebuilt mutants met them merged.
fn judge(doctest: &str, config: &str) -> (Judged, bool) {
    let others = "/// ```\n/// assert!(sample::same(0) == 0);\n/// ```\n".repeat(4);
    let project = tree(&format!(
        r#"
        --- Cargo.toml
        [package]
        name = "sample"
        edition = "2021"
        [workspace]
        --- .cargo/config.toml
        {config}
        --- src/lib.rs
        /// ```
        /// assert_eq!((sample::next(1), sample::READ.len()), (2, 4));
        /// ```
        pub fn next(a: u8) -> u8 {{ a + 1 }} // expect: + to - caught
        /// ```should_panic
        /// sample::check(1);
        /// ```
        pub fn check(a: u8) {{ if a + 1 > 1 {{ panic!() }} }} // expect: + to - caught
        /// ```no_run
        /// let _: [u8; 4] = [0; sample::LENGTH];
        /// ```
        pub const LENGTH: usize = 3 + 1; // expect: + to - caught
        pub const READ: &[u8] = &[0; 3 + 1]; // expect: + to - caught
        pub const UNREAD: &[u8] = &[0; 3 + 1]; // expect: + to - missed
        {others}pub fn same(a: u8) -> u8 {{ a + 0 }} // expect: + to - missed
        /// ```
        /// {doctest}
        /// ```
        pub struct Last;
        "#
    ));
    let mut run = project.run("--preset=compat -F 'with -'");
    let judged = project.judge(run.env("CARGO_MUTATE_LOG", "debug"));
    let is_rebuilt_together =
        |line: &str| line.contains("--merge-doctests") && !line.contains("__keep-doctest");
    let is_merged = judged.ran.stderr.lines().any(is_rebuilt_together);
    (judged.agrees_with(&project, ""), is_merged)
}

#[test]
fn each_keeps_its_name_and_its_kills() {
    let (judged, is_merged) = judge("assert!(true);", "");
    assert!(is_merged);
    assert_eq!(judged.report.tests.len(), 7);
    let killers = &judged.mutant("with - in next").killed_by;
    assert!(killers[0].0.ends_with("next (line 1)"), "{killers:?}");
}

#[test]
fn they_stay_apart_if_one_would_fail_or_not_compile_among_the_others() {
    for doctest in [
        r#"assert_eq!(module_path!(), "rust_out");"#,
        "pub struct Top; fn main() { let _ = crate::Top; }",
    ] {
        let (judged, is_merged) = judge(doctest, "");
        assert!(!is_merged, "{doctest}");
        assert_eq!(judged.report.tests.len(), 7, "{doctest}");
    }
}

#[test]
fn one_that_takes_in_a_source_file_judges_its_private_constants() {
    let project = tree(
        r#"
        --- src/lib.rs
        /// ```
        /// mod table { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/table.rs")); }
        /// fn main() { assert_eq!(table::LIMIT, 7); }
        /// ```
        pub mod table;
        --- src/table.rs
        pub(crate) const LIMIT: u8 = 5 + 2; // expect: + to - caught
        "#,
    );
    project.holds("-F 'with -$'");
}

#[cfg(unix)]
#[test]
fn behind_a_runner_one_that_exits_hides_no_other() {
    let (_, is_merged) = judge(
        "std::process::exit(0);",
        "target.'cfg(all())'.runner = 'env'",
    );
    assert!(!is_merged);
}
