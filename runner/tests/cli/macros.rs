//! Mutants inside macros: their verdicts, their reuse, and the gate.

use mutants_report::{Verdict, Via};

use crate::known::{Judged, tree};
use crate::support::Project;

const ARITHMETIC: &str = "--preset=default -F 'replace [+] with [-*] '";

const WORKSPACE: &str = r#"
        --- Cargo.toml
        [workspace]
        members = ["rules", "user"]
        resolver = "3"
        --- rules/Cargo.toml
        package rules
        --- rules/src/define.rs
        macro_rules! next_for {
            ($($f:ident: $t:ty),*) => {$(
                pub fn $f(n: $t) -> $t { n + 1 } // expect: + to - caught
            )*};
        }
        macro_rules! joined {
            ($a:expr, $b:expr) => { $a + $b }; // expect: + to - unviable
            ($a:expr) => { $a + 1 }; // expect: + to - not-built
        }
        macro_rules! sized {
            ($n:expr) => { $n + 1 }; // expect: + to - caught
        }
        macro_rules! explained {
            ($f:ident($n:ident) = $e:expr) => {
                pub fn $f($n: i32) -> (i32, &'static str) { ($e, stringify!($e)) }
            };
        }
        macro_rules! when {
            (if #[cfg($c:meta)] { $($a:item)* } else { $($b:item)* }) => {
                $(#[cfg($c)] $a)*
                $(#[cfg(not($c))] $b)*
            };
        }
        --- rules/src/inner.rs
        pub fn hidden(n: i32) -> i32 { n + 1 } // expect: + to - caught
        --- rules/src/lib.rs
        #[macro_use]
        mod define;

        /// ```
        /// assert_eq!(rules::in_docs!(2), 3);
        /// ```
        #[macro_export]
        macro_rules! in_docs {
            ($n:expr) => { $n + 1 }; // expect: + to - caught
        }
        #[macro_export]
        macro_rules! for_others {
            ($n:expr) => { $n + 1 }; // expect: + to - caught
            (untested $n:expr) => { $n + 2 }; // expect: + to - uncovered
        }
        next_for!(next_byte: u8, next_word: u32);
        explained!(more(n) = n + 1); // expect: + to - caught
        when! {
            if #[cfg(all())] {
                pub mod inner;
            } else {
                pub fn other(n: i32) -> i32 { n + 1 } // expect: + to - not-built
            }
        }
        thread_local! {
            static SEED: i32 = "4".len() as i32 + 1; // expect: + to - caught
        }
        pub fn sum(a: i32, b: i32) -> i32 {
            joined!(a, b + 1) // expect: + to - caught
        }
        pub fn text(a: String, n: usize) -> String {
            let n = n + 1; // expect: + to - missed
            joined!(a, &"x".repeat(n + 1)) // expect: + to - missed
        }
        pub const ROOM: [u8; sized!(2)] = [0; sized!(2)];

        #[test]
        fn values() {
            assert_eq!((next_word(1), inner::hidden(1), sum(1, 2)), (2, 2, 4));
            assert_eq!((SEED.with(|n| *n), ROOM.len()), (2, 3));
            assert_eq!(more(0).1, "n + 1");
            assert!(text("a".into(), 5).starts_with('a'));
        }
        --- user/Cargo.toml
        package user
        [dependencies]
        rules = { path = "../rules" }
        --- user/src/lib.rs
        #[test]
        fn uses() { assert_eq!(rules::for_others!(2), 3); }"#;

#[test]
fn a_mutant_in_a_macro_acts_in_every_expansion() {
    let judged = tree(WORKSPACE)
        .holds("--preset=default -F 'replace [+] with - ' --workspace --test-workspace=true");
    let on = |file: &str, line| {
        let mut mutants = judged.report.mutants.iter();
        mutants
            .find(|it| it.file.ends_with(file) && it.line == line)
            .unwrap()
    };
    for (file, line) in [
        ("define.rs", 3),
        ("inner.rs", 1),
        ("lib.rs", 9),
        ("lib.rs", 13),
        ("lib.rs", 26),
        ("lib.rs", 29),
    ] {
        assert_eq!(
            (on(file, line).via, on(file, line).extended),
            (Some(Via::Switch), true),
            "{file}:{line}"
        );
    }
    // One is needed at compile time, and the other is also turned into text.
    assert_eq!(
        [on("define.rs", 11).via, on("lib.rs", 17).via],
        [Some(Via::Rebuild); 2]
    );
    for unexpanded in [on("define.rs", 8), on("lib.rs", 14)] {
        assert!(
            unexpanded
                .note
                .as_ref()
                .unwrap()
                .contains("expands this rule")
        );
    }
    assert!(!on("lib.rs", 32).extended);
}

#[test]
fn a_copy_that_only_a_doctest_refuses_costs_no_other_mutant() {
    let project = tree(
        r#"
        --- src/lib.rs
        /// ```
        /// assert_eq!(sample::joined!(String::from("a"), "b", 3), ("ab".into(), 4));
        /// ```
        #[macro_export]
        macro_rules! joined {
            ($a:expr, $b:expr, $n:expr) => {{
                let text = $a + $b;
                (text, $n + 1) // expect: + to - caught
            }};
        }"#,
    );
    let Judged { report, .. } = project.holds(ARITHMETIC);
    let vias = Vec::from_iter(
        report
            .mutants
            .iter()
            .map(|mutant| mutant.via == Some(Via::Switch)),
    );
    assert_eq!(vias, [false, false, true, true]);
    assert!(!report.mutants[0].verdict.is_undetected());
}

#[test]
fn no_verdict_outlives_an_edit_of_a_macro_or_of_its_expansions() {
    let source = |step: &str, unused: &str| {
        format!(
            "macro_rules! joined {{ ($a:expr, $b:expr) => {{ $a + $b }} }}
            macro_rules! step {{ () => {{ {step} }} }}
            pub fn next(n: i32) -> i32 {{ n + step!() }}
            pub fn sum(a: i32) -> i32 {{ joined!(a, 0) }}
            pub fn unused() {{ {unused} }}
            #[test] fn t() {{ assert!(next(5) >= 5 && sum(5) == 5); }}"
        )
    };
    let project = Project::library("");
    project.shell("cargo generate-lockfile");
    let verdicts = |step, unused| {
        project.write("src/lib.rs", source(step, unused));
        project
            .judge(&mut project.run(ARITHMETIC))
            .verdicts(["next", "joined!"])
    };
    let on_text = "joined!(String::new(), \"\");";
    assert_eq!(verdicts("1", on_text), [Verdict::Caught, Verdict::Unviable]);
    assert_eq!(verdicts("1", ""), [Verdict::Caught, Verdict::Missed]);
    assert_eq!(verdicts("0", ""), [Verdict::Missed, Verdict::Missed]);
    assert_eq!(verdicts("0", on_text), [Verdict::Missed, Verdict::Unviable]);
}

const ONE_SURVIVOR_IN_A_MACRO: &str = "
    macro_rules! scaled { ($n:expr, $by:expr) => { $n * $by } }
    pub fn same(n: i32, one: i32) -> i32 { scaled!(n, one) }
    #[test] fn t() { assert_eq!(same(3, 1), 3); }
";

#[test]
fn survivors_of_the_extended_set_count_only_after_the_next_accept() {
    let project = Project::library(ONE_SURVIVOR_IN_A_MACRO);
    project.mutate(&[]).exits(2).says("mutant_set = \"basic\"");
    project.mutate(&["--mutant-set=basic"]).exits(0);
    project.write(
        ".cargo/mutate-accepted.txt",
        "# Written by an earlier release.\n",
    );
    let ran = project.mutate(&["--min-score=100"]).exits(0);
    ran.says("replace * with / in scaled!")
        .says("`cargo mutate accept`");
    assert!(
        !project
            .mutate(&["report", "--format=junit"])
            .stdout
            .contains("<failure")
    );

    project.mutate(&["accept"]).exits(0);
    project.mutate(&[]).exits(0);
    project.write(
        "src/lib.rs",
        ONE_SURVIVOR_IN_A_MACRO.replace("$n * $by", "$n / $by"),
    );
    project
        .mutate(&[])
        .exits(2)
        .says("only because of the extended set");
    project.write(".cargo/mutate.toml", "mutant_set = 'basic'");
    project.mutate(&[]).exits(0);
}

#[test]
fn why_explains_a_survivor_in_a_rule() {
    let project = Project::library(ONE_SURVIVOR_IN_A_MACRO);
    project.mutate(&["-F", "scaled"]).exits(2);
    project.mutate(&["why"]).exits(0).says("not-infected");
}

#[test]
fn ids_of_the_basic_set_stay_and_what_is_unread_is_told_in_lines() {
    let project = Project::library(
        "pub fn f(a: u8) -> u8 {\n    other::call!(a + 1);\n    a + 1\n}\n\
         other::grammar! {\n    start -> one two\n}\n\
         // mutate: skip\nmacro_rules! m {\n    ($a:expr) => { $a - 1 };\n}\n",
    );
    let list = |set: &str| {
        project
            .mutate(&["--list", "--json", "--mutant-set", set])
            .exits(0)
    };
    let (basic, mut extended) = (list("basic").json(), list("extended").json());
    let all = extended.as_array_mut().unwrap();
    let count = all.len();
    all.retain(|mutant| mutant["extended"] != true);
    assert_eq!(count - all.len(), 3);
    assert_eq!(extended, basic);
    list("extended")
        .says("3 lines of macros, 38% of the code, that have no mutants: src/lib.rs:5-7");
}

#[test]
fn survivors_that_one_test_would_settle_are_one_finding() {
    let project = Project::library(
        "use std::io::{Result, Write};
        pub fn frame(out: &mut impl Write, c: char) -> Result<()> {
            out.write_all(c.encode_utf8(&mut [0; 4]).as_bytes())?;
            out.write_all(b\"-\")?;
            out.write_all(c.encode_utf8(&mut [0; 4]).as_bytes())?;
            Ok(())
        }
        #[test] fn t() { let mut out = vec![]; frame(&mut out, 'x').unwrap(); assert_eq!(out, b\"x-x\"); }",
    );
    let ran = project.mutate(&["-F", "swallow|replace 0 with"]).exits(2);
    assert_eq!(ran.stdout.matches("missed[").count(), 2, "{}", ran.stdout);
    ran.says("any of 3 errors is swallowed")
        .says("on lines 3, 5; if they")
        .says("0 of 5 detected");
}

#[test]
fn a_body_that_fits_its_type_compiles() {
    let project = Project::library(
        "use std::{cmp, future::Future, ops::ControlFlow, pin::Pin, task::Poll};
        pub enum Light { Red, Green }
        type Step = ControlFlow<Light>;
        pub fn a() -> Poll<Option<Step>> { todo!() }
        pub fn b() -> Pin<Box<dyn Future<Output = cmp::Ordering> + Send>> { todo!() }
        pub fn c() -> Box<dyn Iterator<Item = std::borrow::Cow<'static, str>>> { todo!() }",
    );
    project.mutate(&[]).exits(2);
    let report = project.report();
    let fitted = report["mutants"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|mutant| mutant["extended"] == true);
    assert_eq!(
        Vec::from_iter(fitted.map(|mutant| &mutant["verdict"])),
        ["uncovered"; 11]
    );
}

#[test]
fn a_copy_calls_the_rules_as_they_are_written_where_they_mean_the_same() {
    let project = tree(
        r#"
        --- src/lib.rs
        fn offset() -> u32 { 100 } fn zero() -> u32 { 0 }
        macro_rules! twice { ($x:expr) => { $x + $x } } // expect: + to - caught
        macro_rules! shifted { ($x:expr) => { $x + offset() } } // expect: + to - caught
        macro_rules! which { () => { 1 + 0 } }
        mod other { macro_rules! which { () => { 1 + 1 } } }
        pub fn mix(mut a: u32, b: u32) -> u32 {
            macro_rules! step( ($to:ident, $x:expr) => ({ $to = $to * 7 + twice!($x); }); );
            step!(a, b + 1); // expect: + to - caught
            step!(a, b + zero()); // expect: + to - missed
            a
        }
        pub fn hygiene(a: u32) -> u32 {
            macro_rules! first { ($x:expr) => { $x * a } }
            let (a, offset) = (a * 2, || 5);
            let same = first!(a + zero()); // expect: + to - missed
            let kept = shifted!(offset() + zero()); // expect: + to - missed
            let near = twice!(which!() + zero()); // expect: + to - missed
            same * kept * near
        }
        #[test] fn values() { assert_eq!([mix(1, 2), hygiene(3)], [95, 18 * 105 * 2]) }
        "#,
    );
    let judged = project.holds("--preset=default -F 'replace [+] with - '");
    let mut in_functions = judged.report.mutants.iter().filter(|it| it.line > 7);
    assert!(in_functions.all(|it| it.via == Some(Via::Switch)));
    let woven = project.woven_library();
    let copies = |name| woven.matches(&format!("macro_rules! {name}")).count() - 1;
    assert_eq!(
        ["step", "twice", "first", "shifted"].map(copies),
        [2, 3, 0, 0]
    );
}

#[test]
fn a_copy_calls_the_macro_that_the_original_calls() {
    tree(
        r#"
        --- src/lib.rs
        fn zero() -> u32 { 0 }
        macro_rules! which { ($x:expr) => { $x * 2 } }
        pub mod outer { #[macro_use] mod inner {} macro_rules! which { ($x:expr) => { $x * 3 } } }
        pub fn near(n: u32) -> u32 { which!(n + zero()) } // expect: + to - missed
        #[macro_use] mod exporting { macro_rules! which { ($x:expr) => { $x * 4 } } }
        pub fn exported(n: u32) -> u32 { which!(n + zero()) } // expect: + to - missed
        macro_rules! scale { ($x:expr) => { $x * 2 } }
        mod over;
        pub fn far(n: u32) -> u32 { scale!(n + zero()) } // expect: + to - missed
        fn offset() -> u32 { 100 }
        macro_rules! shifted { ($x:expr) => { $x * offset() } }
        macro_rules! bind { ($n:ident, $v:expr) => { let $n = $v; } }
        pub fn bound() -> u32 { bind!(offset, || 5u32); shifted!(offset() + zero()) } // expect: + to - missed
        mod other { macro_rules! with { ($n:ident, $v:expr) => { $n.push($v) } } }
        pub fn shadowed(y: u32) -> u32 { with!(y, y + 1); y } // expect: + to - caught
        macro_rules! set { ($n:ident, $v:expr) => { $n = $v; } }
        pub fn divide(y: u32) -> u32 { let x: u32; set!(x, 2 + 2); y / x } // expect: + to - unviable
        #[test] fn values() {
            assert_eq!([near(5), exported(5), far(5), bound()], [10, 20, 15, 500]);
            assert!(shadowed(4) >= 4);
        }
        --- src/over.rs
        #![macro_use]
        macro_rules! scale { ($x:expr) => { $x * 3 } }
        macro_rules! with { ($n:ident, $v:expr) => { let $n = $v; } }
        "#,
    )
    .holds("--preset=default -F 'replace [+] with - '");
}
