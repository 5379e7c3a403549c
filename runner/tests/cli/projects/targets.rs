//! Every kind of test that `cargo test` runs, and none that it does not.

use mutants_report::Verdict::{Caught, Uncovered};

use crate::known::tree;

#[test]
fn targets_count_as_they_do_for_cargo() {
    let project = tree(
        r#"
        --- Cargo.toml
        package sample
        [lib]
        test = false
        doctest = false
        crate-type = ["rlib", "cdylib"]
        [[test]]
        name = "plain"
        harness = false
        [[example]]
        name = "tested"
        test = true
        --- src/lib.rs
        pub fn plain(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn plain_weakly(a: u8) -> u8 { a + 0 } // expect: + to - missed
        pub fn in_tested_example(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn in_example(a: u8) -> u8 { a + 1 } // expect: + to - uncovered
        pub fn in_bench(a: u8) -> u8 { a + 1 } // expect: + to - uncovered
        pub fn ignored(a: u8) -> u8 { a + 1 } // expect: + to - uncovered
        pub fn panics(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn panics_anyway(a: u8) -> u8 { a + 1 } // expect: + to - missed
        pub fn errs(a: u8) -> u8 { a + 1 } // expect: + to - caught
        /// ```
        /// assert_eq!(sample::turned_off(1), 2);
        /// ```
        pub fn turned_off(a: u8) -> u8 { a + 1 } // expect: + to - uncovered
        #[test] fn never_run() { assert_eq!(turned_off(1), 2) }
        --- tests/plain.rs
        fn main() {
            assert_eq!(std::env::args().count(), 1);
            println!("looks_like_a_list: test");
            std::process::exit(i32::from(sample::plain_weakly(sample::plain(1)) != 2));
        }
        --- tests/usual.rs
        #[test] #[ignore] fn ignored() { assert_eq!(sample::ignored(1), 2) }
        #[test] #[ignore = "broken"] fn broken() { panic!() }
        #[test] #[should_panic(expected = "got 2")] fn panics() { panic!("got {}", sample::panics(1)) }
        #[test] #[should_panic] fn panics_anyway() { panic!("got {}", sample::panics_anyway(1)) }
        #[test] fn größe() -> Result<(), u8> { match sample::errs(1) { 2 => Ok(()), n => Err(n) } }
        --- examples/tested.rs
        fn main() {}
        #[test] fn works() { assert_eq!(sample::in_tested_example(1), 2) }
        --- examples/shown.rs
        fn main() { assert_eq!(sample::in_example(1), 2) }
        --- benches/timed.rs
        #[test] fn works() { assert_eq!(sample::in_bench(1), 2) }
        "#,
    );
    project.holds("");
}

#[test]
fn arguments_after_the_dashes_reach_the_tests() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn usual(a: u8) -> u8 { a + 1 }
        pub fn slow(a: u8) -> u8 { a + 1 }
        /// ```
        /// assert_eq!(sample::documented(1), 2);
        /// ```
        pub fn documented(a: u8) -> u8 { a + 1 }
        #[test] fn checks_usual() { assert_eq!(usual(1), 2) }
        #[test] #[ignore] fn checks_slow() { assert_eq!(slow(1), 2) }
        #[test] fn red() { panic!() }
        "#,
    );
    for (arguments, wanted) in [
        (
            "--test-threads=1 --skip red --nocapture",
            [Caught, Uncovered, Caught],
        ),
        (
            "checks --include-ignored --test-threads 2 -q",
            [Caught, Caught, Uncovered],
        ),
        ("--ignored", [Uncovered, Caught, Uncovered]),
    ] {
        let judged = project.judge(&mut project.run(&format!("-- {arguments}")));
        let verdicts = judged.verdicts(["usual", "slow", "documented"]);
        assert_eq!(verdicts, wanted, "{arguments}");
    }
}

#[test]
fn every_kind_of_doctest_counts_in_every_edition() {
    let project = tree(
        r#"
        --- Cargo.toml
        [workspace]
        members = ["docs"]
        resolver = "3"
        --- docs/Cargo.toml
        package sample
        --- docs/README.md
        ```rust
        assert_eq!(sample::in_readme(1), 2);
        ```
        --- docs/src/lib.rs
        #![doc = include_str!("../README.md")]
        //! ```
        //! assert!(std::fs::exists("README.md")?);
        //! assert_eq!(sample::weakly(sample::with_question_mark("1".parse()?)), 2);
        //! # Ok::<(), Box<dyn std::error::Error>>(())
        //! ```
        //! ```should_panic
        //! assert_ne!(sample::panics(1), 2);
        //! ```
        //! ```standalone_crate
        //! fn main() { assert_eq!(sample::alone(1), 2) }
        //! ```
        //! ```test_harness
        //! #[test] fn inner() { assert_eq!(sample::harnessed(1), 2) }
        //! ```
        //! ```edition2018
        //! assert_eq!(sample::older(1), 2);
        //! ```
        //! ```ignore
        //! assert_eq!(sample::never(1), 2);
        //! ```
        //! ```no_run
        //! assert_eq!(sample::never(1), 2);
        //! const _: () = assert!(sample::COMPILED == 2);
        //! ```
        //! ```compile_fail
        //! const _: () = assert!(sample::REFUSED == 0);
        //! ```
        pub fn in_readme(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn with_question_mark(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn weakly(a: u8) -> u8 { a + 0 } // expect: + to - missed
        pub fn panics(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn alone(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn harnessed(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn older(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn never(a: u8) -> u8 { a + 1 } // expect: + to - uncovered
        pub const COMPILED: u8 = 1 + 1; // expect: + to - caught
        pub const REFUSED: u8 = 1 + 1; // expect: + to - caught
        "#,
    );
    project.holds("-F 'with -( |$)'");
    project.shell("sed -i s/2024/2021/ docs/Cargo.toml");
    project.holds("-F 'with -( |$)'");
}
