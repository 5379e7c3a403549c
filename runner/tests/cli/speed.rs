//! Shortcuts are taken where they can be, and change no verdict.

use mutants_report::{Verdict, Via};

use crate::known::tree;

#[cfg(all(target_os = "linux", not(feature = "portable")))]
#[test]
fn a_test_gets_its_own_temporary_folder_unless_it_needs_the_shared_one() {
    let project = tree(
        r#"
        --- ../tmp/old
        --- src/lib.rs
        pub fn first(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn second(a: u8) -> u8 { a + 1 } // expect: + to - caught
        #[cfg(test)] fn scratch() -> std::path::PathBuf {
            std::fs::write(std::env::temp_dir().join("new"), "").unwrap();
            std::env::temp_dir()
        }
        #[test] fn makes_a_file() { let at = scratch(); assert_eq!(first(1), 2, "in {at:?}") }
        #[test] fn finds_a_file() {
            let (at, found) = (scratch(), second(1));
            if at.join("old").exists() { assert_eq!(found, 2, "in {at:?}") }
        }
        "#,
    );
    let shared = project.beside("tmp");
    let judged = project.judge(project.run("-F 'with -'").env("TMPDIR", &shared));
    let judged = judged.agrees_with(&project, "");
    let was_shared = |name| {
        let output = judged.mutant(name).output.as_ref().unwrap();
        output.contains(&format!("in {shared:?}"))
    };
    assert!(!was_shared("with - in first") && was_shared("with - in second"));
    assert_eq!(project.shell("ls -A ../tmp"), "old\n");
}

#[test]
fn a_rebuilt_mutant_is_tried_first_by_the_doctest_above_it() {
    let others = "/// ```\n/// assert_eq!(sample::NEAR.len(), sample::NEAR.len());\n/// ```\n";
    let project = tree(&format!(
        r#"
        --- src/lib.rs
        /// ```
        /// assert_eq!(sample::NEAR.len(), 4);
        /// ```
        pub const NEAR: &[u8] = &[0; 3 + 1]; // expect: + to - caught
        pub const FAR: &[u8] = &[0; 3 + 1]; // expect: + to - caught
        {}/// ```
        /// assert_eq!(sample::FAR.len(), 4);
        /// ```
        pub struct Last;
        "#,
        others.repeat(8)
    ));
    let mut run = project.run("-j1 -F 'with -'");
    let judged = project.judge(run.env("CARGO_MUTATE_LOG", "debug"));
    let judged = judged.agrees_with(&project, "");
    let killers = (judged.report.mutants.iter()).flat_map(|mutant| &mutant.killed_by);
    assert_eq!(
        Vec::from_iter(killers.map(|name| name.0.replace('\\', "/"))),
        ["src/lib.rs - NEAR (line 1)", "src/lib.rs - Last (line 30)"]
    );
    let is_rustdoc = |line: &&str| line.contains("\"--test\"") && !line.contains("__print-to");
    let filter = |line: &str| {
        ["\"1)\"", "\"30)\""]
            .into_iter()
            .find(|it| line.contains(it))
    };
    let mut asked = Vec::from_iter(judged.ran.stderr.lines().filter(is_rustdoc).map(filter));
    asked.dedup();
    assert_eq!(asked, [Some("\"1)\""), None, Some("\"30)\"")]);
}

#[cfg(all(target_os = "linux", not(feature = "portable")))]
#[test]
fn a_doctest_that_expects_the_usual_temporary_folder_kills_no_rebuilt_mutant() {
    let project = tree(
        r#"
        --- src/lib.rs
        /// ```
        /// assert_eq!(std::env::temp_dir().file_name().unwrap(), "tmp");
        /// ```
        pub const SIZES: &[u8] = &[0; 3 + 1]; // expect: + to - missed
        --- ../tmp/old
        "#,
    );
    let mut run = project.run("-F 'with -'");
    let judged = project.judge(run.env("TMPDIR", project.beside("tmp")));
    judged.agrees_with(&project, "");
}

#[test]
fn insta_is_told_the_workspace_unless_the_user_has() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        #[test] fn adds() {
            let wanted = option_env!("WANTED").unwrap_or(env!("CARGO_MANIFEST_DIR"));
            assert_eq!(std::env::var("INSTA_WORKSPACE_ROOT").unwrap(), wanted);
            assert_eq!(next(1), 2);
        }
        "#,
    );
    project.holds("-F 'with -'");
    let chosen = ["WANTED", "INSTA_WORKSPACE_ROOT"].map(|name| (name, "elsewhere"));
    let judged = project.judge(project.run("-F 'with -'").envs(chosen));
    judged.agrees_with(&project, "");
}

const MACRO: &str = r#"
        --- Cargo.toml
        package user
        [dependencies]
        maker.path = "maker"
        [workspace]
        default-members = [".", "maker"]
        --- maker/Cargo.toml
        package maker
        [lib]
        proc-macro = true
        --- maker/src/lib.rs
        use proc_macro::TokenStream;
        fn number(a: u8) -> TokenStream { format!("{a}u8").parse().unwrap() }
        #[proc_macro] pub fn checked(_: TokenStream) -> TokenStream { number(5 + 2) } // expect: + to - caught
        #[proc_macro] pub fn unchecked(_: TokenStream) -> TokenStream { number(5 + 2) } // expect: + to - missed
        #[proc_macro] pub fn documented(_: TokenStream) -> TokenStream { number(5 + 2) } // expect: + to - caught
        #[proc_macro] pub fn unused(_: TokenStream) -> TokenStream { number(5 + 2) } // expect: + to - missed
        #[proc_macro] pub fn length(_: TokenStream) -> TokenStream {
            (5 + 2).to_string().parse().unwrap() // expect: + to - unviable
        }
        #[proc_macro] pub fn counted(_: TokenStream) -> TokenStream {
            let mut left = std::hint::black_box(3u64);
            while left > 0 { left = left.wrapping_add(0) - 1 } // expect: - to / timeout
            number(left as u8)
        }
        #[cfg(test)] #[test] fn in_a_unit_test() { assert_eq!(helper(1), 3) }
        #[allow(dead_code)] fn helper(a: u8) -> u8 { a + 2 } // expect: + to * caught
        --- src/lib.rs
        pub const VALUES: [u8; 3] = [maker::checked!(), maker::unchecked!(), maker::counted!()];
        pub fn overflows_if_mutated() -> u8 { 2 + 5 } // expect: + to - unviable
        pub const PROBED: u8 = maker::unchecked!() + 1;
        pub const SEVEN: [u8; 7] = [0; maker::length!()];
        /// ```
        /// assert_eq!(maker::documented!(), 7);
        /// ```
        pub struct Documented;
        #[test] fn first() { assert_eq!(VALUES[0], 7) }
        "#;

#[test]
fn a_mutant_of_a_procedural_macro_is_switched_on_in_the_compiler() {
    let project = tree(MACRO);
    let flags = r"--workspace --test-workspace -F 'replace [-+] with [-*/]( in|$)'";
    for builds in [true, false] {
        let judged = project.holds(flags);
        assert_eq!(judged.report.run.builds > 0, builds);
        assert_eq!(
            judged.mutant("with - in unused").verdict,
            Verdict::Uncovered
        );
        assert_eq!(
            judged.mutant("with - in unchecked").verdict,
            Verdict::Missed
        );
        let runaway = judged.mutant("with / in counted").note.as_deref();
        assert_eq!(runaway, Some("the build ran past its step budget"));
    }
    let first_use = "pub fn never_called() -> u8 { maker::unused!() }";
    for body in ["pub fn never_called() -> u8 { 0 }", first_use] {
        let library = project.read("src/lib.rs");
        let (kept, _) = library.split_once("pub fn never").unwrap_or((&library, ""));
        project.write("src/lib.rs", [kept, body].concat());
        let judged =
            project.judge(&mut project.run("--workspace --test-workspace -F 'with - in unused'"));
        let is_uncovered = judged.mutant("with - in unused").verdict == Verdict::Uncovered;
        assert_eq!(is_uncovered, body != first_use);
    }
}

#[cfg(unix)]
#[test]
fn behind_a_wrapper_of_rustc_a_mutant_of_a_macro_is_made_as_an_edit() {
    let project = tree(&format!("{MACRO}\n--- ../wrapper\n#!/bin/sh\nexec \"$@\""));
    let mut run = project.run("--workspace --test-workspace -F 'with - in (unused|checked)'");
    let judged = project.judge(run.env("RUSTC_WRAPPER", project.beside("wrapper")));
    assert_eq!(judged.mutant("with - in unused").verdict, Verdict::Missed);
    assert_eq!(judged.mutant("with - in checked").verdict, Verdict::Caught);
}

#[test]
fn a_mutant_of_a_static_has_its_released_id() {
    for (value, id) in [
        ("5 + 2", "1b3742f53767"),
        ("{ const B: u8 = 5 + 2; B }", "f165067c8197"),
    ] {
        let project = tree(&format!("\n--- src/lib.rs\nstatic A: u8 = {value};"));
        let listed = project.mutate(&["--list", "--json", "--preset=compat", "-F", "with -$"]);
        assert_eq!(listed.exits(0).json()[0]["id"], id);
    }
}

#[test]
fn a_static_is_switched_only_if_it_is_plain_data_and_keeps_one_address() {
    let project = tree(
        r#"
        --- src/lib.rs
        use std::sync::atomic::{AtomicU8, Ordering::Relaxed};
        static TABLE: [(u8, &str); 2] = [(5 + 2, "a"), (1, "b")]; // expect: + to - caught
        static PLACED: [u8; 1] = [5 + 2]; // expect: + to - missed
        static COUNT: AtomicU8 = AtomicU8::new(5 + 2); // expect: + to - missed
        pub fn entry(at: usize) -> &'static u8 { &TABLE[at].0 }
        pub fn place() -> &'static u8 { &PLACED[0] }
        pub fn same_place() -> &'static u8 { &PLACED[0] }
        pub fn count() -> u8 { COUNT.fetch_add(1, Relaxed) }
        pub fn counted() -> u8 { COUNT.load(Relaxed) }
        #[test] fn all() {
            assert_eq!(*entry(0), 7);
            assert!(std::ptr::eq(place(), same_place()));
            assert_eq!(count() + 1, counted());
        }
        "#,
    );
    let judged = project.holds("-F 'with -$'");
    let ways = judged.report.mutants.iter().map(|mutant| mutant.via);
    assert_eq!(
        Vec::from_iter(ways),
        [Via::Switch, Via::Switch, Via::Rebuild].map(Some)
    );
}

#[test]
fn a_macro_that_is_expanded_in_another_is_judged_by_that_ones_users() {
    let project = tree(
        r#"
        --- Cargo.toml
        package user
        [dependencies]
        outer.path = "outer"
        [workspace]
        --- src/lib.rs
        #[test] fn seven() { assert_eq!(outer::seven!(), 7) }
        --- outer/Cargo.toml
        package outer
        [lib]
        proc-macro = true
        [dependencies]
        inner.path = "../inner"
        --- outer/src/lib.rs
        use proc_macro::TokenStream;
        #[proc_macro] pub fn seven(_: TokenStream) -> TokenStream { inner::seven!().to_string().parse().unwrap() }
        --- inner/Cargo.toml
        package inner
        [lib]
        proc-macro = true
        --- inner/src/lib.rs
        use proc_macro::TokenStream;
        #[proc_macro] pub fn seven(_: TokenStream) -> TokenStream {
            (5 + 2).to_string().parse().unwrap() // expect: + to - caught
        }
        "#,
    );
    project.holds("--workspace --test-workspace -F 'with -'");
}

/// Such a test has a cargo of its own, which no source of the project names, as with trybuild.
#[test]
fn what_a_test_has_built_with_one_switch_is_not_kept_for_the_next() {
    let project = tree(
        r#"
        --- Cargo.toml
        package maker
        [lib]
        proc-macro = true
        --- src/lib.rs
        use proc_macro::TokenStream;
        fn number(a: u8) -> TokenStream { a.to_string().parse().unwrap() }
        #[proc_macro] pub fn shown(_: TokenStream) -> TokenStream { number(5 + 2) } // expect: + to - caught
        #[proc_macro] pub fn dropped(_: TokenStream) -> TokenStream { number(5 + 2) } // expect: + to - missed
        --- examples/show.rs
        fn main() { let _ = maker::dropped!(); print!("{}", maker::shown!()) }
        --- tests/nested.rs
        #[test] fn shows() {
            let own = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("tests");
            let mut run = std::process::Command::new(concat!("car", "go"));
            run.args(["run", "--example=show", "--target-dir"]).arg(own);
            assert_eq!(run.output().unwrap().stdout, b"7");
        }
        "#,
    );
    project.holds("-j1 -F 'with -'");
}

#[test]
fn a_second_build_folder_is_opened_only_for_enough_mutants() {
    for (constants, is_opened) in [(3, false), (8, true)] {
        let constant =
            |n| format!("pub const C{n}: &[u8] = &[0; 3 + 1]; pub type D{n} = [u8; C{n}.len()];");
        let library = String::from_iter((0..constants).map(constant));
        let project = tree(&format!(
            "\n--- src/lib.rs\n{library}\n#[test] fn any() {{}}"
        ));
        let mut run = project.run("-j2 -F 'with -$'");
        let judged = project.judge(run.env("CARGO_MUTATE_LOG", "debug"));
        assert_eq!(judged.ran.stderr.contains("plain-1"), is_opened);
    }
}

#[cfg(all(target_os = "linux", not(feature = "portable")))]
#[test]
fn a_test_that_writes_outside_the_project_is_not_cut_short_of_its_cleaning_up() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn turns() -> u32 { 3 - 3 } // expect: - to + missed
        pub fn step() {}
        #[test] fn locks() {
            let lock = std::env::var("LOCK").unwrap();
            std::fs::create_dir(&lock).unwrap();
            (0..turns() * 10_000).for_each(|_| step());
            std::thread::sleep(std::time::Duration::from_millis(100) * turns());
            std::fs::remove_dir(&lock).unwrap();
        }
        #[test] fn later() { std::thread::sleep(std::time::Duration::from_millis(20)); turns(); }
        "#,
    );
    let mut run = project.run(r"-j1 -F 'with \+'");
    let judged = project.judge(run.env("LOCK", project.beside("lock")));
    judged.agrees_with(&project, "");
}

#[test]
fn a_rerun_begins_with_the_mutant_that_its_build_folder_holds() {
    let constant = |n| format!("pub const C{n}: usize = 3 + 1; pub type D{n} = [u8; C{n}];\n");
    let project = tree(&format!(
        "\n--- src/lib.rs\n{}--- tests/any.rs",
        String::from_iter((0..3).map(constant))
    ));
    let mut orders = (0..2).map(|round| {
        project.write("tests/any.rs", format!("#[test] fn t{round}() {{}}"));
        let mut run = project.run("-j1 -F 'with -$'");
        let judged = project.judge(run.env("CARGO_MUTATE_LOG", "debug"));
        let line = |said: &str| {
            let mut mutants = judged.report.mutants.iter();
            mutants.find(|it| said.contains(&it.id.0)).map(|it| it.line)
        };
        let rebuilt = (judged.ran.stderr.lines()).filter(|it| it.contains("rebuilding"));
        Vec::from_iter(rebuilt.filter_map(line))
    });
    assert_eq!(orders.next().unwrap(), [1, 2, 3]);
    assert_eq!(orders.next().unwrap(), [3, 1, 2]);
}

#[test]
fn an_edit_of_one_test_program_keeps_the_baselines_of_the_others() {
    let project = tree(
        r#"
        --- src/lib.rs
        /// ```
        /// assert_eq!(sample::documented(1), 2);
        /// ```
        pub fn documented(a: u8) -> u8 { a + 1 }
        pub fn early(a: u8) -> u8 { a + 1 }
        pub fn late(a: u8) -> u8 { a + 1 }
        --- tests/kept.rs
        #[test] fn checks() { assert_eq!(sample::early(1), 2) }
        --- tests/edited.rs
        #[test] fn calls() { sample::late(1); }
        "#,
    );
    project.judge(&mut project.run("-F 'with -'"));
    let added = "#[test] fn checks() { assert_eq!(sample::late(1), 2) }";
    project.write("tests/edited.rs", added);
    let mut run = project.run("-F 'with -'");
    let judged = project.judge(run.env("CARGO_MUTATE_LOG", "debug"));
    let killers = (judged.report.mutants.iter()).map(|it| it.killed_by[0].0.replace('\\', "/"));
    let documented = "src/lib.rs - documented (line 1)";
    assert_eq!(
        Vec::from_iter(killers),
        [documented, "kept::checks", "edited::checks"]
    );
    let started = (judged.ran.stderr.lines()).filter(|line| line.contains("starting"));
    let asks = |line: &&str| line.contains("\"--list\"") || line.contains("__keep-doctest");
    let asked = Vec::from_iter(started.filter(asks));
    assert!(!asked.is_empty() && asked.iter().all(|line| line.contains("edited-")));
}

#[test]
fn a_doctest_that_only_rustdoc_compiles_is_compiled_again_after_an_edit() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn next(a: u8) -> u8 { a + 1 }
        #[cfg(all(doctest, not(test)))] mod examples;
        "#,
    );
    for (check, verdict) in [
        ("_ = 0;", Verdict::Missed),
        ("assert_eq!(it, 2);", Verdict::Caught),
    ] {
        let doctest = format!("//! ```\n//! let it = sample::next(1); {check}\n//! ```\n");
        project.write("src/examples.rs", doctest);
        let judged = project.judge(&mut project.run("-F 'with -'"));
        assert_eq!(judged.verdicts(["next"]), [verdict]);
    }
}

#[test]
fn the_first_run_keeps_no_incremental_state_and_the_next_one_that_builds_does() {
    let project = tree("\n--- src/lib.rs");
    for (number, has_state) in [(1, false), (2, true)] {
        project.write(
            "src/lib.rs",
            format!("pub fn f(a: u8) -> u8 {{ a + {number} }}"),
        );
        project.judge(project.run("").env("CARGO_INCREMENTAL", "1"));
        let files = walkdir::WalkDir::new(project.cache()).into_iter().flatten();
        let states = files.filter(|file| file.file_name() == "dep-graph.bin");
        assert_eq!(states.count() > 0, has_state);
    }
}

#[test]
fn a_test_is_not_run_for_a_mutant_that_would_never_answer_otherwise_in_it() {
    let project = tree(
        r#"
        --- src/lib.rs
        /// ```
        /// assert!(sample::spared(1, 2) && !sample::meets(1, 1));
        /// let (a, b) = (sample::Counted::default(), sample::Counted::default());
        /// assert!(sample::generic(&a, &b) && a.0.get() == 1);
        /// assert!(sample::Outer::default().through_deref() && sample::calls() == 1);
        /// assert!(sample::Packed { _a: 0, b: 1 }.is_small());
        /// ```
        pub fn spared(a: u8, b: u8) -> bool { !(a > b) } // expect: > to == missed
        pub fn meets(a: u8, b: u8) -> bool { a > b } // expect: > to == caught
        pub fn generic<T: PartialOrd>(a: T, b: T) -> bool { !(a > b) } // expect: > to == caught

        #[derive(Default)] pub struct Counted(pub std::cell::Cell<u8>);
        impl PartialEq for Counted { fn eq(&self, _: &Self) -> bool { false } }
        impl PartialOrd for Counted {
            fn partial_cmp(&self, _: &Self) -> Option<std::cmp::Ordering> { self.0.update(|it| it + 1); None }
        }

        thread_local!(static CALLS: std::cell::Cell<u8> = Default::default());
        pub fn calls() -> u8 { CALLS.get() }
        #[derive(Default)] pub struct Inner { pub flag: bool }
        #[derive(Default)] pub struct Outer(Inner);
        impl std::ops::Deref for Outer {
            type Target = Inner;
            fn deref(&self) -> &Inner { CALLS.set(CALLS.get() + 1); &self.0 }
        }
        impl Outer {
            pub fn through_deref(&self) -> bool {
                let is_on = false;
                !(is_on || self.flag) // expect: || to && caught
            }
        }
        pub struct Choice;
        impl Choice { fn is_some(&self) -> u8 { 1 } fn is_none(&self) -> u8 { 0 } }
        pub fn number(it: Choice) -> u8 { it.is_some() } // expect: is_some to is_none missed
        mod packed;
        pub use packed::Packed;
        --- src/packed.rs
        #[repr(C, packed)] pub struct Packed { pub _a: u8, pub b: u32 }
        impl Packed { pub fn is_small(&self) -> bool { !(self.b > 1) } } // expect: > to == caught
        "#,
    );
    project.holds(r"--preset=default -F '> with ==|\|\| with &&|is_none in number'");
    let mut run = project.run("--fresh -F '> with == in spared'");
    let judged = project.judge(run.env("CARGO_MUTATE_LOG", "debug"));
    let (_, judging) = judged.ran.stderr.split_once("judging").unwrap();
    assert!(!judging.contains("starting"), "{judging}");
    assert_eq!(judged.mutant("== in spared").reached_by.len(), 1);
}

#[cfg(all(target_os = "linux", not(feature = "portable")))]
#[test]
fn a_test_that_only_sleeps_leaves_its_job_to_another() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn sum(a: u8) -> u8 { a + 2 + 3 + 4 } // expect: + to * caught
        #[test] fn waits() {
            std::thread::sleep(std::time::Duration::from_millis(400));
            if option_env!("WRITES").is_some() { std::fs::write(format!("{}.txt", std::process::id()), "").unwrap() }
            assert_eq!(sum(1), 10);
        }
        "#,
    );
    let lanes_used = |jobs, variables: &[(&str, &str)]| {
        let mut run = project.run(&format!("--fresh -j{jobs} -F 'with [*]'"));
        let run = run
            .env("CARGO_MUTATE_LOG", "debug")
            .envs(variables.to_vec());
        let stderr = project.judge(run).agrees_with(&project, "").ran.stderr;
        let (_, judging) = stderr.split_once("judging").unwrap();
        let starts = judging.lines().filter(|line| line.contains("\"waits\""));
        let lanes = starts.map(|line| {
            line.split_once("program")
                .unwrap()
                .0
                .rsplit_once('=')
                .unwrap()
                .1
        });
        std::collections::BTreeSet::from_iter(lanes).len()
    };
    assert_eq!(lanes_used(2, &[]), 3);
    assert_eq!(lanes_used(1, &[]), 1);
    assert!(lanes_used(2, &[("WRITES", "1")]) <= 2);
}

#[cfg(all(target_os = "linux", not(feature = "portable")))]
#[test]
fn a_sleeping_test_that_a_mutant_keeps_busy_is_judged_on_its_whole_budget() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn pause(a: u64) -> u64 { a - 100 } // expect: - to + missed
        #[test] fn waits() {
            std::thread::sleep(std::time::Duration::from_millis(400));
            let (start, busy) = (std::time::Instant::now(), pause(100));
            while start.elapsed().as_millis() < u128::from(busy * 3) {}
        }
        "#,
    );
    let mut run = project.run("-j2 -F 'with [+]'");
    let judged = project.judge(run.env("CARGO_MUTATE_LOG", "debug"));
    let stderr = judged.agrees_with(&project, "").ran.stderr;
    let (_, judging) = stderr.split_once("judging").unwrap();
    assert_eq!(judging.matches("\"waits\"").count(), 2, "{judging}");
}

#[test]
fn a_rebuilt_mutant_that_does_not_compile_is_given_up_at_its_first_error() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub const SIZE: usize = 2 + 1; // expect: + to - unviable
        pub fn one() -> [u8; SIZE] { [0; 3] }
        pub fn two() -> [u8; SIZE] { [1; 3] }
        #[test] fn t() { assert_ne!(one(), two()) }
        "#,
    );
    let judged = project.holds("-F 'with -'");
    let output = judged.mutant("with -").output.as_deref();
    assert_eq!(output, Some("error[E0308]: mismatched types"));
}

#[cfg(all(target_os = "linux", not(feature = "portable")))]
#[test]
fn two_tests_of_one_name_are_not_taken_for_one_that_starts_threads() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn count(mut n: u64) -> u64 { while n < 3 { n += 1 } n }
        #[test] #[test] fn counts() { assert_eq!(count(0), 3) }
        "#,
    );
    let mut run = project.run("-F 'with .= in'");
    let judged = project.judge(run.env("CARGO_MUTATE_LOG", "debug"));
    let counts = judged.ran.stderr.split("it.steps=").skip(1);
    let counts = counts.map(|rest| rest.lines().next().unwrap().parse::<u64>().unwrap());
    assert!((2_000_000..100_000_000).contains(&counts.max().unwrap()));
}

#[test]
fn a_test_that_fills_its_stack_gets_a_larger_one_and_only_runs_that_may_go_deeper_are_rebuilt() {
    let terms = " + (depth ^ 3) % 7 * 0".repeat(12);
    let project = tree(&format!(
        r#"
        --- src/lib.rs
        pub fn count(depth: u64) -> u64 {{
            if depth == 0 {{ return 0 }}
            let rest = count(depth - 1);
            let _ = 0 {terms};
            rest + 1 // expect: + to - caught
        }}
        pub fn deeper() -> bool {{ count(DEPTH / 8) > 0 }} // expect: / to * caught
        pub fn shallower() -> bool {{ count(DEPTH * 1) > 0 }} // expect: * to / missed
        fn one() -> u64 {{ 1 }}
        pub fn either(n: u64) -> u64 {{
            if n + 1 > 16000 {{ (0..n).map(|_| one() * one()).sum() }} else {{ count(n) }} // expect: + to - caught
        }}
        const DEPTH: u64 = 2000;
        #[test] fn deep() {{ assert!(count(DEPTH) == DEPTH && deeper() && shallower() && either(16000) > 0) }}
        "#
    ));
    let judged = project.holds(
        "-F 'in count$' -F 'with - in either' -F 'with \\* in deeper' -F 'with / in shallower'",
    );
    let via = |name| judged.mutant(name).via;
    assert_eq!(via("with * in deeper"), Some(Via::Rebuild));
    assert_eq!(via("with / in shallower"), Some(Via::Switch));
    let mut in_count = (judged.report.mutants.iter()).filter(|it| it.line == 4);
    assert!(in_count.any(|it| it.via == Some(Via::Switch)));

    let too_deep = project.read("src/lib.rs").replace("2000", "20_000");
    project.write("src/lib.rs", too_deep);
    (project.mutate(&["-F", "in deeper"]).exits(4)).says("has overflowed its stack");
}

#[test]
fn a_slow_test_is_not_run_to_its_end_before_the_build_is_optimised() {
    let functions = String::from_iter((0..300).map(|n| format!("pub fn f{n}() {{}} ")));
    let calls = String::from_iter((0..300).map(|n| format!("f{n}(); ")));
    let project = tree(&format!(
        r#"
        --- src/lib.rs
        {functions}
        pub fn next(a: u8) -> u8 {{ a + 1 }} // expect: + to - caught
        #[test] fn slow_and_red_unless_optimised() {{
            if !include_str!("lib.rs").contains(concat!("inlined", "::")) {{
                for _ in 0..50_000_000 {{ {calls} }}
                panic!("it ran to its end");
            }}
            assert_eq!(next(1), 2);
        }}
        "#
    ));
    let judged = project.holds("-F 'with -'");
    assert!(judged.ran.stderr.contains("Optimising the build"));
}

#[test]
fn the_timings_name_the_items_whose_mutants_were_rebuilt() {
    let project = tree(
        r#"
        --- src/lib.rs
        const SIZE: usize = 5 + 2; // expect: + to - caught
        pub fn zeros() -> [u8; SIZE] { [0; SIZE] }
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        #[test] fn both() { assert_eq!((zeros().len(), next(1)), (7, 2)) }
        "#,
    );
    let judged = project.holds("-F 'with -' --timings");
    for row in ["SIZE +[0-9.]+ +1 +1 +0", "next +[0-9.]+ +1 +0 +0"] {
        let row = regex::Regex::new(&format!("src/lib.rs: {row}")).unwrap();
        assert!(row.is_match(&judged.ran.stdout), "{}", judged.ran.stdout);
    }
}
