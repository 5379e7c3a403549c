//! Which mutants are switched, which are rebuilt, and which rustc refuses.

use mutants_report::Via;
use serde_json::Value;

use crate::known::tree;
use crate::support::Project;

fn run(source: &str) -> Value {
    let project = Project::library(source);
    let ran = project.mutate(&["--preset", "compat"]);
    assert!(matches!(ran.code, 0 | 2), "{}", ran.stderr);
    project.report()
}

/// The verdict of a mutant, and how it was run.
fn fate(report: &Value, description: &str) -> String {
    let mut mutants = report["mutants"].as_array().unwrap().iter();
    let found = mutants
        .find(|mutant| mutant["name"].as_str().unwrap().ends_with(description))
        .unwrap();
    let (verdict, via) = (found["verdict"].as_str().unwrap(), found["via"].as_str());
    via.map_or(verdict.to_owned(), |via| format!("{verdict} via {via}"))
}

#[test]
fn a_body_that_returns_an_iterator_is_switched() {
    let report = run("pub struct Opaque;
        pub fn evens(all: &[u8]) -> impl Iterator<Item = u8> + '_ { all.iter().copied().filter(|n| n % 2 == 0) }
        pub fn opaques() -> impl Iterator<Item = Opaque> { (0..2).map(|_| Opaque) }
        #[test] fn t() { assert_eq!(evens(&[0, 1]).collect::<Vec<_>>(), [0]); assert_eq!(opaques().count(), 2); }");
    assert_eq!(
        fate(&report, "+'_ with ::std::iter::empty()"),
        "caught via switch"
    );
    assert_eq!(fate(&report, "::std::iter::once(0)"), "missed via switch");
    assert_eq!(fate(&report, "::std::iter::once(1)"), "caught via switch");
    assert_eq!(
        fate(&report, "::std::iter::once(Default::default())"),
        "unviable"
    );
    assert_eq!(
        fate(&report, "replace == with != in evens"),
        "caught via switch"
    );
}

#[test]
fn a_body_with_an_impl_of_its_own_type_is_copied_and_one_with_any_other_is_not() {
    let function = |name: &str, items: &str| {
        format!(
            "pub fn {name}(log: &mut Vec<u8>) {{ let step = 2; let _guard = Guard(log, step + 1); {items} }}
            #[test] fn {name}_logs() {{ let mut log = vec![]; {name}(&mut log); assert_eq!(log, [3]) }}\n"
        )
    };
    let guard = "struct Guard<'a>(&'a mut Vec<u8>, u8);";
    let drop = "impl Drop for Guard<'_> { fn drop(&mut self) { self.0.push(self.1) } }";
    let (own, other) = (
        function("own", &[guard, drop].concat()),
        function("other", drop),
    );
    let project = Project::library(&[guard, &own, &other].concat());
    project.mutate(&["-F", "replace 2 with 1"]).exits(0);
    let report = project.report();
    assert_eq!(fate(&report, "in own"), "caught via switch");
    assert_eq!(fate(&report, "in other"), "caught via rebuild");
}

#[test]
fn values_that_differ_only_in_their_numbers_are_found_ambiguous_in_one_round() {
    let report = run("use std::ptr::NonNull;
        pub fn parts<T>(one: &mut T) -> (NonNull<T>, usize, bool) { (NonNull::from(one), 1, true) }
        #[test] fn t() { assert_eq!(parts(&mut 0).1, 1); }");
    let is_ambiguous = |it: &&Value| it["output"].as_str().is_some_and(|it| it.contains("E028"));
    let mutants = report["mutants"].as_array().unwrap();
    assert_eq!(mutants.iter().filter(is_ambiguous).count(), 4);
    assert_eq!(report["run"]["builds"], 3);
}

#[test]
fn a_type_that_is_declared_in_a_condition_stays_the_one_that_leaves_it() {
    let project = Project::library(
        "pub fn sum(all: &[u32]) -> u32 {
            let mut seen = Vec::new();
            if all.iter().all(|n| { struct Seen(u32); seen.push(Seen(*n)); *n > 0 }) { return 9 }
            seen.iter().map(|it| it.0).sum()
        }
        #[test] fn t() { assert_eq!((sum(&[1]), sum(&[2, 0])), (9, 2)) }",
    );
    project.mutate(&["-F", "with any"]).exits(0);
    assert_eq!(
        fate(&project.report(), "with any in sum"),
        "caught via switch"
    );
}

#[test]
fn the_step_budget_ends_a_rebuilt_runaway() {
    let report = run("pub enum Step { Small = 1 << 1 }
        pub fn turns(mut n: u32) -> u32 { let mut turns = 0u32; while n > 0 { n -= Step::Small as u32; turns ^= 1 } turns }
        #[test] fn t() { assert_eq!(turns(6), 1); }");
    assert_eq!(fate(&report, "replace << with >>"), "timeout via rebuild");
    assert_eq!(report["mutants"][0]["note"], "t ran past its step budget");
}

#[test]
fn a_lint_that_rustc_denies_by_default_makes_a_mutant_unviable() {
    let report = run(
        "pub fn top(n: u8) -> u8 { n >> (8 - 1) }\n#[test] fn t() { assert_eq!(top(200), 1); }",
    );
    assert_eq!(fate(&report, "replace - with + in top"), "unviable");
    assert_eq!(
        fate(&report, "replace >> with << in top"),
        "caught via switch"
    );
}

#[test]
fn an_endless_loop_at_compile_time_is_unviable() {
    let report = run(
        "pub const N: usize = { let mut n = 1; while n < 4 { n += 1 } n };
        #[test] fn t() { assert_eq!([0; N].len(), 4); }",
    );
    assert_eq!(fate(&report, "replace += with *="), "unviable");
    assert_eq!(fate(&report, "replace < with <="), "caught via switch");
}

#[test]
fn a_const_fn_that_a_doctest_evaluates_is_rebuilt() {
    let report = run(
        "/// ```\n/// const SIX: u32 = sample::double(3);\n/// assert_eq!(SIX, 6);\n/// ```
        pub const fn double(n: u32) -> u32 { n * 2 }
        pub fn half(n: u32) -> u32 { n / 2 }\n#[test] fn t() { assert_eq!(half(6), 3); }",
    );
    assert_eq!(
        fate(&report, "replace * with + in double"),
        "caught via rebuild"
    );
    assert_eq!(
        fate(&report, "replace / with * in half"),
        "caught via switch"
    );
}

#[test]
fn an_ill_typed_copy_costs_no_later_mutant_its_verdict() {
    let project = Project::library(
        r#"pub fn is_named(line: Option<&str>, wanted: String) -> bool {
            let line = match line { Some(found) => found, None => return false };
            let boxed = Box::new(1u8);
            match line.parse::<String>().ok() { Some(name) => wanted == name, None => *boxed > 0 }
        }
        #[test] fn t() { assert!(is_named(Some("a"), "a".into())); }"#,
    );
    project.mutate(&["--preset", "all"]).exits(2);
    let report = project.report();
    assert_eq!(
        fate(&report, "replace found with line in is_named"),
        "unviable"
    );
    assert_eq!(
        fate(&report, "replace == with != in is_named"),
        "caught via switch"
    );
}

#[test]
fn a_lint_that_the_crate_denies_has_no_mutant_rebuilt_and_still_holds_in_doctests() {
    let report = run(r#"#![forbid(unused_parens, unused_braces, unused_macros)]
/// ```
/// assert_eq!(sample::half(6), 3);
/// ```
/// ```compile_fail
/// #![deny(unused_parens)]
/// let _n = (1);
/// ```
pub fn half(n: u32) -> u32 { n / 2 }"#);
    assert_eq!(
        fate(&report, "replace / with * in half"),
        "caught via switch"
    );
}

#[test]
fn only_the_function_that_a_switch_breaks_is_rebuilt() {
    let report = run("pub fn half(n: u32) -> u32 { n / 2 }
        pub fn double(n: u32) -> u32 { n * 2 }
pub fn column(n: u32) -> u32 { column!() + half(n) }
        #[test] fn t() { assert_eq!(column(6), 35); }
        #[test] fn u() { assert_eq!(double(3), 6); }");
    let edits = [
        "/ with * in half",
        "* with + in double",
        "+ with - in column",
    ];
    assert_eq!(
        edits.map(|edit| fate(&report, &format!("replace {edit}"))),
        [
            "caught via switch",
            "caught via switch",
            "caught via rebuild"
        ]
    );
}

#[test]
fn generic_arguments_from_one_mutant_make_no_other_unviable() {
    let report = run("fn next<const N: usize>() -> usize { const { N + 1 } }
        pub fn five() -> usize { next::<{ 1 * 4 }>() }
        #[test] fn t() { assert_eq!(five(), 5); }");
    assert!(fate(&report, "replace + with - in next").starts_with("caught"));
}

#[test]
fn a_test_of_the_source_text_is_left_out_and_has_no_mutant_rebuilt() {
    let report = run("pub fn half(n: u32) -> u32 { n / 2 }
        #[test] fn t() { assert_eq!(half(6), 3); }
        #[test] fn short() {
            let text = std::fs::read_to_string(file!()).unwrap();
            assert!(text.lines().all(|line| line.len() < 80));
        }");
    assert_eq!(
        fate(&report, "replace / with * in half"),
        "caught via switch"
    );
    let notes = report["notes"].to_string();
    assert!(notes.contains("no mutant is judged by short"), "{notes}");
}

#[test]
fn a_constant_of_any_plain_type_that_keeps_its_bytes_needs_no_build() {
    let report = run("#[derive(Debug, PartialEq)] pub enum Level { Low, High }
        pub const LEVEL: Level = if 2 + 3 > 4 { Level::High } else { Level::Low };
        pub struct Padded(pub u8, pub u32);
        pub const PADDED: Padded = Padded(7 & 7, 1);
        #[test] fn t() { assert_eq!(crate::LEVEL, Level::High); assert_eq!(crate::PADDED.0, 7) }");
    assert_eq!(fate(&report, "replace + with *"), "missed");
    assert_eq!(fate(&report, "replace > with <"), "caught via switch");
    assert_eq!(fate(&report, "replace & with |"), "missed via switch");
    assert_eq!(fate(&report, "replace & with ^"), "caught via switch");
}

#[test]
fn in_a_function_that_returns_an_iterator_only_a_mismatch_at_the_end_needs_a_rebuild() {
    let project = crate::known::tree(
        r#"
        --- src/lib.rs
        fn width(range: std::ops::Range<u8>) -> u8 { range.end - range.start }
        fn same<T>(it: T) -> T { it }
        pub fn fixed(a: u8) -> impl Iterator<Item = u8> { Some(width(1..a)).into_iter() } // expect: .. to ..= unviable
        pub fn free(a: u8) -> impl Iterator<Item = u8> { same(1..a) } // expect: .. to ..= caught
        #[test] fn counts() { assert_eq!(fixed(3).count() + free(3).count(), 3) }
        "#,
    );
    let mut run = project.run("--preset=default -F 'with ..= in'");
    let judged = project.judge(run.env("CARGO_MUTATE_LOG", "debug"));
    let judged = judged.agrees_with(&project, "");
    let is_rebuild = |line: &&str| line.contains("counting-0") && line.contains("__print-to");
    assert_eq!(judged.ran.stderr.lines().filter(is_rebuild).count(), 1);
}

#[test]
fn an_overflow_of_numbers_that_rustc_follows_through_variables_is_unviable() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn lasting(x: u32) -> u32 {
            let width = 31;
            let less = width - 2; // expect: - to + unviable
            (x >> less) + (x >> (width - 1)) // expect: - to + unviable
        }
        pub fn changing(x: usize) -> usize {
            let mut at: usize = 0;
            at += 1; // expect: += to -= unviable
            at += x; // expect: += to *= caught
            at = at.min(5);
            at
        }
        pub fn indexed(table: [u8; 4]) -> u8 {
            let (last, back) = (2 + 1, 1); // expect: + to * caught
            table[last - back] // expect: - to + unviable
        }
        pub fn deferred(x: u32) -> u32 {
            let width;
            width = 30 - 2; // expect: - to + unviable
            x >> width
        }
        pub fn stepped(x: usize) -> usize {
            let mut at: usize = 0;
            let kept = x;
            at += 4; // expect: += to -= unviable
            at += 8; // expect: += to -= unviable
            at.max(kept)
        }
        pub struct Field { pub width: u32 }
        pub fn inner(x: u32) -> u32 {
            let field = Field { width: 31 };
            let pair = (31, 1);
            let width = pair.0;
            let first = x >> (field.width - 1); // expect: - to + unviable
            first | x >> (width - 1) // expect: - to + unviable
        }
        #[test] fn all() {
            assert_eq!((stepped(1), inner(1)), (12, 0));
            assert_eq!((lasting(1), changing(1), indexed([1, 2, 3, 4]), deferred(1)), (0, 2, 3, 0));
        }
        "#,
    );
    project.holds("");
}

#[test]
fn the_functions_that_the_compiler_runs_are_not_found_one_round_at_a_time() {
    let project = tree(
        r#"
        --- src/lib.rs
        mod other;
        pub struct Own(pub u8);
        impl Own {
            pub const FIRST: Self = Self::new(1);
            pub const fn new(a: u8) -> Self { Self(twice(a)) }
        }
        const fn twice(a: u8) -> u8 { if a > 100 { seldom(a) } else { a * 2 } }
        const fn seldom(a: u8) -> u8 { a - 1 } // expect: - to / caught
        pub const SMALL: u8 = early(1);
        const fn early(mut a: u8) -> u8 { while a > 9 { a = looped(a) } if a < 5 { return 0 } late(a) }
        const fn looped(a: u8) -> u8 { a - 1 } // expect: - to / uncovered
        const fn late(a: u8) -> u8 { a - 1 } // expect: - to / uncovered
        pub fn first() -> u8 { Own::FIRST.0 }
        pub const fn outer(a: u8) -> u8 { other::middle(a) }
        #[test] fn t() {
            const THREE: u8 = outer(3);
            assert_eq!((first(), THREE, twice(101), other::twice(4)), (2, 3, 100, 3));
        }
        --- src/other.rs
        pub const fn middle(a: u8) -> u8 { inner(a) }
        const fn inner(a: u8) -> u8 { a }
        pub const fn twice(a: u8) -> u8 { a - 1 } // expect: - to / caught
        "#,
    );
    let judged = project.holds("-F 'replace - with /'");
    assert_eq!(judged.report.run.builds, 2);
}

#[test]
fn a_doctest_that_runs_a_function_at_compile_time_leaves_its_namesakes_switched() {
    let project = tree(
        r#"
        --- src/lib.rs
        /// ```
        /// const ONE: sample::Early = sample::Early::of(2);
        /// assert_eq!((ONE.0, sample::Late::of(2).0), (1, 1));
        /// ```
        pub struct Early(pub u8);
        impl Early { pub const fn of(a: u8) -> Self { Self(less(a)) } }
        const fn less(a: u8) -> u8 { a - 1 } // expect: - to / caught
        pub struct Late(pub u8);
        impl Late { pub const fn of(a: u8) -> Self { Self(a - 1) } } // expect: - to / caught
        "#,
    );
    let judged = project.holds("-F 'replace - with /'");
    assert_eq!(judged.mutant("/ in less").via, Some(Via::Rebuild));
    assert_eq!(judged.mutant("/ in Late::of").via, Some(Via::Switch));
    assert_eq!(judged.report.run.builds, 3);
}

#[test]
fn code_that_is_left_out_stays_so_beside_a_test_whose_runs_vary() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn next(a: u32) -> u32 {
            #[cfg(target_arch = "wasm32")]
            { return a - 1; } // expect: - to + not-built
            a + 1 // expect: + to * caught
        }
        #[test] fn varies() {
            (0..=std::process::id() % 1000).for_each(|a| assert_eq!(next(a), a + 1));
        }
        "#,
    );
    project.holds("");
}
