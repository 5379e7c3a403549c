//! The mutants of constants are switched where every use is known, and rebuilt elsewhere.

use mutants_report::{Verdict, Via};

use crate::known::{Judged, tree};
use crate::support::Project;

const SUBTRACTING: &str = "-F 'with -$'";

/// Asserts that the markers hold, and that just the mutants on lines that say `/* rebuilt */` are.
#[track_caller]
fn judged(project: &Project) -> Judged {
    let judged = project.holds(SUBTRACTING);
    for mutant in &judged.report.mutants {
        let text = project.read(&mutant.file);
        let line = text.lines().nth(mutant.line - 1).unwrap();
        let is_rebuilt = mutant.via == Some(Via::Rebuild);
        assert_eq!(is_rebuilt, line.contains("/* rebuilt */"), "{line}");
    }
    judged
}

#[test]
fn one_that_a_doctest_may_name_is_rebuilt_unless_another_test_catches_it() {
    judged(&tree(
        r#"
        --- README.md
        PRIVATE is private, and `QUOTED` is only quoted.
        --- src/lib.rs
        // PRIVATE and QUOTED are in a comment.
        /// PRIVATE is beyond any doctest.
        const PRIVATE: u8 = 5 + 2; // expect: + to - caught
        /// [`QUOTED`] is a link.
        pub const QUOTED: u8 = 5 + 2; // expect: + to - caught
        /// ```
        /// assert_eq!(sample::DOCUMENTED, 7);
        /// ```
        pub const DOCUMENTED: u8 = BEHIND;
        const BEHIND: u8 = 5 + 2; /* rebuilt */ // expect: + to - caught
        /// ```
        /// assert_eq!(sample::both(), [sample::TESTED, sample::MIRRORED]);
        /// ```
        pub fn both() -> [u8; 2] { [TESTED, MIRRORED] }
        pub const TESTED: u8 = 5 + 2; // expect: + to - caught
        pub const MIRRORED: u8 = 5 + 2; /* rebuilt */ // expect: + to - missed
        #[test] fn first() { assert_eq!(both()[0], 7) }
        const PADDED: core::time::Duration = core::time::Duration::from_secs(5 + 2); // expect: + to - caught
        pub fn seconds() -> u64 { PADDED.as_secs() }
        #[test] fn waits() { assert_eq!(seconds(), 7) }
        pub fn all() -> [u8; 3] { [PRIVATE, QUOTED, DOCUMENTED] }
        #[test] fn some() { assert_eq!([all()[0], all()[1]], [7; 2]) }
        "#,
    ));
}

#[test]
fn one_is_switched_in_other_modules_constants_and_tests_with_one_build() {
    let judged = judged(&tree(
        r#"
        --- src/lib.rs
        mod limits;
        pub mod user;
        pub use limits::{EXPORTED, MIRRORED};
        --- src/limits.rs
        pub const IMPORTED: u8 = 5 + 2; // expect: + to - caught
        pub const BY_PATH: u8 = 5 + 2; // expect: + to - caught
        pub(crate) const BASE: usize = 5 + 2; // expect: + to - caught
        pub const SHOWN: u8 = 5 + 2; // expect: + to - caught
        pub const MATCHED: u8 = 5 + 2; // expect: + to - caught
        pub const EXPORTED: u8 = 5 + 2; // expect: + to - caught
        pub const MIRRORED: u8 = 5 + 2; // expect: + to - missed
        pub static TABLE: [u8; 1] = [5 + 2]; // expect: + to - missed
        --- src/user.rs
        use crate::limits::{self, BASE, IMPORTED, TABLE};
        const ZEROS: [u8; BASE] = [0; BASE];
        pub fn values() -> [u8; 3] { const LOCAL: u8 = IMPORTED; [LOCAL, limits::BY_PATH, ZEROS.len() as u8] }
        pub fn mirrored() -> u8 { crate::MIRRORED }
        pub fn table() -> &'static [u8] { &TABLE }
        pub mod inner {
            use crate::limits::*;
            pub fn shown() -> String { format!("{SHOWN}") }
            pub fn is_matched(n: u8) -> bool { matches!(n, MATCHED) }
        }
        #[cfg(test)]
        mod tests {
            use super::*;
            #[test] fn right() { assert_eq!(values(), [7; 3]) }
            #[test] fn inside() { assert!(inner::shown() == "7" && inner::is_matched(7)) }
            #[test] fn one_address() { assert!(std::ptr::eq(table(), &TABLE[..])) }
        }
        --- tests/outside.rs
        use sample::{EXPORTED, MIRRORED};
        const TWICE: u8 = 2 * EXPORTED;
        fn expected() -> u8 { MIRRORED }
        #[test] fn exported() { assert_eq!(TWICE, 14) }
        #[test] fn mirrored() { assert_eq!(sample::user::mirrored(), expected()) }
        "#,
    ));
    assert_eq!(judged.report.run.builds, 1);
}

#[test]
fn the_mutants_of_a_table_share_one_copy_of_each_user() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub mod tables;
        use tables::{NAMES, SQUARES};
        const ONE: u8 = 2 + 1; // expect: + to - missed
        pub fn square(at: usize) -> u8 { let unique_word = SQUARES[at]; unique_word + tables::ZEROS[0] * ONE }
        pub fn names() -> impl Iterator<Item = &'static str> { Box::new(NAMES.iter().map(|it| it.0)) as Box<dyn Iterator<Item = _>> }
        pub fn sum() -> u8 { NAMES.iter().map(|it| it.1).sum() }
        pub fn zeros() -> &'static [u8; 11] { &tables::ZEROS }
        #[test] fn squares() { assert_eq!([square(0), square(2)], [4, 16]) }
        #[test] fn mirrors() { assert_eq!(square(1), SQUARES[1]) }
        #[test] fn sums() { assert_eq!((sum(), names().count()), (3, 2)) }
        --- tests/outside.rs
        #[test] fn one_address() { assert_eq!(sample::zeros().as_ptr(), sample::tables::ZEROS.as_ptr()) }
        --- src/tables.rs
        pub const SQUARES: [u8; 4] = [
            3 + 1, // expect: + to - caught
            8 + 1, // expect: + to - missed
            15 + 1, // expect: + to - caught
            1 + 24, // expect: + to - unviable
        ];
        pub static ZEROS: [u8; 11] = [0 + 0; 11]; // expect: + to - missed
        pub const NAMES: &[(&str, u8)] = &[
            ("a", 1 + 0), // expect: + to - missed
            ("b", 1 + 1), // expect: + to - caught
        ];
        "#,
    );
    assert_eq!(judged(&project).report.run.builds, 2);
    let woven = project.woven_library();
    // The original, and a copy for each of the three constants.
    assert_eq!(woven.matches("let unique_word").count(), 4);
}

#[test]
fn a_table_that_must_be_known_at_compile_time_is_switched_all_the_same() {
    judged(&tree(
        r#"
        --- src/lib.rs
        const MATCHED: [u8; 2] = [
            5 + 2, // expect: + to - caught
            5 + 0, // expect: + to - missed
        ];
        const MEASURED: &[u8] = &[0; 5 + 2]; // expect: + to - caught
        const SHOWN: [u8; 1] = [5 + 2]; // expect: + to - missed
        pub fn matches(pair: [u8; 2]) -> bool { match pair { MATCHED => true, _ => false } }
        pub fn size() -> usize { size_of::<[u8; MEASURED.len()]>() }
        pub fn check(n: u8) { assert!(n < SHOWN[0]) }
        #[test] fn values() { assert!(matches([7, 5]) && size() == 7) }
        #[test] #[should_panic = "N[0]"] fn refuses() { check(9) }
        "#,
    ));
}

#[test]
fn one_whose_bytes_cannot_be_compared_is_switched() {
    judged(&tree(
        r#"
        --- src/lib.rs
        #[repr(C)] pub struct Named(&'static str, u8);
        #[repr(C)] pub struct Padded(u8, u32);
        const NAMED: Named = Named("a", 5 + 2); // expect: + to - caught
        const PADDED: Padded = Padded(1, 5 + 0); // expect: + to - missed
        pub fn sum() -> u32 { NAMED.1 as u32 * PADDED.1 }
        #[test] fn sums() { assert_eq!(sum(), 35) }
        "#,
    ));
}

#[test]
fn namesakes_and_associated_constants_keep_apart() {
    judged(&tree(
        r#"
        --- src/lib.rs
        pub struct Checked;
        pub struct Unchecked<T>(T);
        impl Checked {
            const MAX: u8 = 5 + 2; // expect: + to - caught
            const SAME: u8 = 5 + 0; // expect: + to - missed
            const UNUSED: u8 = 1u8.pow(1) + 2; /* rebuilt */ // expect: + to - missed
            pub fn most() -> u8 { Self::MAX.min(u8::MAX).max(Checked::SAME) }
        }
        impl<T> Unchecked<T> {
            const MAX: u8 = 5 + 2; // expect: + to - missed
            pub fn most() -> u8 { Self::MAX }
        }
        #[cfg(all())] const SIDE: u8 = 5 + 2; // expect: + to - caught
        #[cfg(any())] const SIDE: u8 = 6 + 2; // expect: + to - not-built
        pub fn side() -> u8 { SIDE }
        pub const NAMES: [&str; 2] = ["MAX", "SIDE"];
        #[test] fn checks() { assert_eq!([Checked::most(), side()], [7; 2]); Unchecked::<u8>::most(); }
        "#,
    ));
}

#[test]
fn one_whose_edit_breaks_a_user_is_unviable() {
    let project = tree(
        r#"
        --- src/lib.rs
        const IN_CONSTANT: u8 = 5 + 2; // expect: + to - unviable
        pub const UNUSED: u8 = IN_CONSTANT - 4;
        const ASSERTED: u8 = 5 + 2; // expect: + to - unviable
        const _: () = assert!(ASSERTED > 4);
        const _: () = assert!(ASSERTED < 9);
        const IN_TEST: u8 = 5 + 2; // expect: + to - unviable
        #[test] fn subtracts() { assert_eq!(IN_TEST - 4, 3) }
        "#,
    );
    project.holds(SUBTRACTING);
}

#[test]
fn one_with_a_use_that_cannot_be_copied_is_rebuilt() {
    judged(&tree(
        r#"
        --- src/lib.rs
        mod limits { pub const RENAMED: u8 = 5 + 2; } /* rebuilt */ // expect: + to - caught
        use limits::RENAMED as OTHER;
        pub const PI: f32 = 5.0 + 2.0; /* rebuilt */ // expect: + to - caught
        pub mod foreign { use std::f32::consts::PI; pub fn pi() -> f32 { PI } }
        pub struct Named;
        impl Named { pub const TEXT: u8 = 5 + 2; } /* rebuilt */ // expect: + to - missed
        pub fn text() -> usize { stringify!(Named::TEXT).len() }
        const _: () = { impl Named { pub const INSIDE: u8 = 5 + 2; } }; /* rebuilt */ // expect: + to - caught
        #[test] fn values() { assert_eq!([OTHER, PI as u8, Named::INSIDE, text() as u8], [7, 7, 7, 11]) }
        "#,
    ));
}

#[test]
fn a_name_means_in_the_copy_what_it_means_in_the_original() {
    judged(&tree(
        r#"
        --- src/lib.rs
        pub mod own {
            pub const EPSILON: f64 = 5.0 + 2.0; /* rebuilt */ // expect: + to - missed
            pub const PI: f64 = 5.0 + 2.0; /* rebuilt */ // expect: + to - missed
        }
        pub use own::*;
        use std::f64::EPSILON;
        pub fn small() -> f64 { EPSILON }
        pub fn pi() -> f64 { use std::f64::consts::{self as _, *}; PI }
        const WIDTH: usize = 5 + 2; // expect: + to - caught
        pub fn padded(n: u8) -> String { format!("{n:0WIDTH$}") }
        const INCLUDED: u8 = 5 + 2; /* rebuilt */ // expect: + to - caught
        pub fn included() -> [u8; 2] { [include!("value.txt"), INCLUDED] }
        pub struct Wrapping;
        impl Wrapping {
            #[allow(overflowing_literals)]
            const BYTE: u8 = 261 + 2; // expect: + to - caught
            pub fn byte() -> u8 { Self::BYTE }
        }
        #[test] fn foreign() { assert!(small() < 1.0 && pi() > 3.1 && pi() < 3.2) }
        #[test] fn pads() { assert_eq!(padded(1).len(), 7) }
        #[test] fn includes() { assert_eq!(included()[0], 7) }
        #[test] fn wraps() { assert_eq!(Wrapping::byte(), 7) }
        --- src/value.txt
        INCLUDED
        "#,
    ));
}

#[test]
fn one_is_rebuilt_where_a_test_can_tell_the_line_of_a_call() {
    judged(&tree(
        r#"
        --- src/lib.rs
        pub const LIMIT: u8 = 5 + 2; /* rebuilt */ // expect: + to - missed
        #[track_caller] pub fn here(_: u8) -> u32 { std::panic::Location::caller().line() }
        #[test] fn apart() {
            let first = here(LIMIT);
            assert_ne!(first, here(LIMIT));
        }
        "#,
    ));
}

#[test]
fn one_keeps_its_value_only_if_it_does_in_the_unit_tests_too() {
    judged(&tree(
        r#"
        --- src/lib.rs
        mod extra;
        const TOTAL: u8 = 5 + extra::EXTRA; /* rebuilt */ // expect: + to - caught
        pub fn total() -> u8 { TOTAL }
        #[test] fn in_tests() { assert_eq!(total(), 7) }
        --- src/extra.rs
        #[cfg(test)] pub const EXTRA: u8 = 2;
        #[cfg(not(test))] pub const EXTRA: u8 = 0;
        "#,
    ));
}

#[test]
fn a_rerun_sees_a_new_use_in_a_test() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub const LIMIT: u8 = 5 + 2;
        --- tests/outside.rs
        "#,
    );
    for (body, verdict) in [
        ("", Verdict::Uncovered),
        ("let _ = sample::LIMIT - 1;", Verdict::Missed),
        ("let _ = sample::LIMIT - 4;", Verdict::Unviable),
        ("assert_eq!(sample::LIMIT, 7);", Verdict::Caught),
    ] {
        project.write("tests/outside.rs", format!("#[test] fn t() {{ {body} }}"));
        let judged = project.judge(&mut project.run(SUBTRACTING));
        assert_eq!(judged.mutant("with -").verdict, verdict, "{body}");
    }
}

#[test]
fn mutants_that_give_a_constant_the_same_value_share_a_build() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub const ONE: usize = 1 + (2 < 1) as usize + (3 > 4) as usize;
        pub const OTHER: usize = 1 + (3 > 4) as usize;
        pub const BY_CRATE: usize = (3 > 4) as usize * cfg!(test) as usize + (5 > 6) as usize;
        pub type All = [[[u8; ONE]; OTHER]; BY_CRATE];
        #[test] fn one() { assert_eq!(ONE, 1) }
        --- tests/outside.rs
        #[test] fn by_crate() { assert_eq!(sample::BY_CRATE, 0) }
        "#,
    );
    let mut run = project.run("-j1 -F 'replace (< with >|> with <)$'");
    let judged = project.judge(run.env("CARGO_MUTATE_LOG", "debug"));
    let verdicts = judged.report.mutants.iter().map(|it| it.verdict);
    let (caught, missed) = (Verdict::Caught, Verdict::Missed);
    assert_eq!(
        Vec::from_iter(verdicts),
        [caught, caught, missed, missed, caught]
    );
    // Two rounds find that the unit tests give BY_CRATE another value than the library does.
    assert_eq!(judged.report.run.builds, 3 + 4);
}
