//! Features, `cfg`, build scripts and profiles decide what is built.

use mutants_report::Verdict::{Caught, Missed, NotBuilt};

use crate::known::tree;
use crate::support::Ran;

#[test]
fn features_decide_what_is_built_and_tested() {
    let project = tree(
        r#"
        --- Cargo.toml
        package sample
        [features]
        default = ["usual"]
        usual = []
        extra = []
        [[bin]]
        name = "tool"
        required-features = ["extra"]
        --- src/lib.rs
        #[cfg(feature = "usual")] mod usual;
        mod extra;
        --- src/usual.rs
        pub fn usual(a: u8) -> u8 { a + 1 }
        #[test] fn works() { assert_eq!(usual(1), 2) }
        --- src/extra.rs
        #![cfg(feature = "extra")]
        pub fn extra(a: u8) -> u8 { a + 1 }
        #[test] fn works() { assert_eq!(extra(1), 2) }
        --- src/bin/tool.rs
        fn main() {}
        fn tool(a: u8) -> u8 { a + 1 }
        #[test] fn works() { assert_eq!(tool(1), 2) }
        "#,
    );
    for (flags, wanted) in [
        ("", [Caught, NotBuilt, NotBuilt]),
        (
            "--no-default-features --features extra",
            [NotBuilt, Caught, Caught],
        ),
        ("--all-features", [Caught; 3]),
    ] {
        let judged = project.judge(&mut project.run(flags));
        assert_eq!(
            judged.verdicts(["usual", "extra", "tool"]),
            wanted,
            "{flags}"
        );
    }
}

#[test]
fn modules_are_found_as_rustc_finds_them() {
    let project = tree(
        r#"
        --- src/lib.rs
        #[cfg(any())] mod absent;
        #[cfg(any())] mod unreadable;
        #[cfg_attr(unix, path = "sys/unix.rs")]
        #[cfg_attr(windows, path = "sys/windows.rs")]
        mod sys;
        mod outer;
        #[path = "twice.rs"] mod once;
        #[path = "./sys/../twice.rs"] mod again;
        mod r#type;
        #[cfg(not(test))]
        pub fn never_in_unit_tests(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn arms(a: u8) -> u8 {
            match a {
                #[cfg(windows)]
                0 => a + 2, // expect: + to - not-built
                _ => a + 1, // expect: + to - caught
            }
        }
        #[test] fn all() {
            assert_eq!([sys::f(1), outer::inline::leaf::f(1), again::f(1), r#type::f(1), arms(1)], [2; 5]);
        }
        --- src/unreadable.rs
        fn ( {
        --- src/sys/unix.rs
        pub fn f(a: u8) -> u8 { a + 1 } // expect: + to - caught
        --- src/sys/windows.rs
        pub fn f(a: u8) -> u8 { a + 1 } // expect: + to - not-built
        --- src/outer.rs
        pub mod inline { pub mod leaf; }
        --- src/outer/inline/leaf.rs
        pub fn f(a: u8) -> u8 { a + 1 } // expect: + to - caught
        --- src/twice.rs
        pub fn f(a: u8) -> u8 { a + 1 } // expect: + to - caught
        --- src/type/mod.rs
        pub fn f(a: u8) -> u8 { a + 1 } // expect: + to - caught
        --- tests/outside.rs
        #[test] fn outside() { assert_eq!(sample::never_in_unit_tests(1), 2) }
        "#,
    );
    project.holds("--preset default -F 'with - in'");
}

#[test]
fn code_that_a_build_script_runs_is_judged_by_what_it_generates() {
    let project = tree(
        r#"
        --- Cargo.toml
        package sample
        [build-dependencies]
        tables = { path = "tables" }
        [workspace]
        --- build.rs
        #[path = "src/shared.rs"] mod shared;
        fn main() {
            let (a, b) = (tables::size(3), shared::width(3));
            std::fs::write("src/generated.rs", format!("const BOTH: [u8; 2] = [{a}, {b}];")).unwrap();
            println!("cargo:rerun-if-changed=build.rs");
        }
        --- src/lib.rs
        pub mod shared;
        mod generated_later { include!("generated.rs"); #[test] fn both() { assert_eq!(BOTH, [4, 4]) } }
        --- src/shared.rs
        pub fn width(a: u8) -> u8 { a + 1 } // expect: + to - caught
        --- tables/Cargo.toml
        package tables
        [lib]
        doctest = false
        test = false
        --- tables/src/lib.rs
        pub fn size(a: u8) -> u8 { a + 1 } // expect: + to - caught
        "#,
    );
    project.holds("--workspace --test-workspace -F 'with - in'");
}

#[test]
fn a_macro_that_the_tests_do_not_use_has_none_of_its_dependencies_rebuilt() {
    let project = tree(
        r#"
        --- Cargo.toml
        package sample
        [workspace]
        members = ["derive"]
        --- src/lib.rs
        pub fn size(a: u8) -> u8 { a + 1 } // expect: + to - caught
        #[test] fn sized() { assert_eq!(size(3), 4) }
        --- derive/Cargo.toml
        package derive
        [lib]
        proc-macro = true
        [dependencies]
        sample = { path = ".." }
        --- derive/src/lib.rs
        "#,
    );
    let judged = project.holds("");
    assert_eq!(
        judged.mutant("+ with - in size").via,
        Some(mutants_report::Via::Switch)
    );
}

#[test]
fn the_profile_is_the_one_asked_for() {
    let project = tree(
        r#"
        --- Cargo.toml
        package sample
        [profile.release]
        panic = "abort"
        lto = true
        [profile.careful]
        inherits = "dev"
        debug-assertions = false
        overflow-checks = true
        [lib]
        doctest = false
        --- src/lib.rs
        pub fn wraps(a: u8) -> u8 { a + 1 }
        pub fn asserted(a: u8) -> u8 { a + 1 }
        #[test] fn both() { std::hint::black_box(wraps(0)); debug_assert_eq!(asserted(1), 2); asserted(1); }
        "#,
    );
    for (flags, wanted) in [
        ("--release", [Missed; 2]),
        ("--profile careful", [Caught, Missed]),
    ] {
        let judged = project.judge(&mut project.run(flags));
        assert_eq!(judged.verdicts(["wraps", "asserted"]), wanted, "{flags}");
    }
}

#[test]
fn the_lock_file_is_obeyed_and_never_written() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        #[test] fn works() { assert_eq!(next(1), 2) }
        "#,
    );
    project.shell("cargo generate-lockfile");
    project.holds("--locked --offline");
    project.shell("sed -i s/0.1.0/0.2.0/ Cargo.toml");
    let refused = Ran::of(&mut project.run("--locked")).says("--locked");
    assert!(matches!(refused.code, 1 | 4), "{}", refused.code);
    project.holds("");
}
