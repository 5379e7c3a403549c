//! Mutants that crash, hang or stay behind, beyond those of the `runaways` case.

use mutants_report::Verdict::{Caught, Missed, Timeout};

use crate::known::tree;

#[test]
fn crashes_are_caught_and_hangs_time_out() {
    let project = tree(
        r#"
        --- src/lib.rs
        use std::{hint::black_box, process::{self, Command}, thread, time::Duration};
        fn sh(script: &str) { Command::new("sh").args(["-c", script]).status().unwrap(); }
        fn aborts(a: u8) { if a + 1 == 0 { process::abort() } }
        fn faults(a: u8) { if a + 1 == 0 { unsafe { black_box(8 as *mut u8).write(1) } } }
        fn kills_its_group(a: u8) { if a + 1 == 0 { sh("kill -9 0") } }
        fn interrupts_its_group(a: u8) { if a + 1 == 0 { sh("kill -INT 0; sleep 5") } }
        fn stops(a: u8) { if a + 1 == 0 { sh("kill -STOP $PPID") } }
        fn sleeps(a: u8) { if a + 1 == 0 { thread::sleep(Duration::MAX) } }
        fn spins_in_std(a: u8) { if a + 1 == 0 { std::iter::repeat(1).map(black_box).for_each(drop) } }
        fn hoards(a: u8) { if a + 1 == 0 { let _held = black_box(vec![1u8; 300 << 20]); sh("sleep 0.5") } }
        fn leaves_a_daemon(a: u8) { if a + 1 == 0 { sh("setsid sleep 300 &") } }
        fn reads_input(a: u8) { if a + 1 == 0 { std::io::stdin().lines().count(); } }
        #[test] fn all() {
            aborts(1); faults(1); kills_its_group(1); interrupts_its_group(1); stops(1); sleeps(1);
            spins_in_std(1); hoards(1); leaves_a_daemon(1); reads_input(1);
        }
        "#,
    );
    let judged =
        project.judge(&mut project.run("-F 'with - in' -j4 --timeout 1 --memory-limit 100MiB"));
    let crashes = [
        "aborts",
        "faults",
        "kills_its_group",
        "interrupts_its_group",
    ];
    assert_eq!(judged.verdicts(crashes), [Caught; 4]);
    assert_eq!(
        judged.verdicts(["stops", "sleeps", "spins_in_std"]),
        [Timeout; 3]
    );
    assert_eq!(
        judged.verdicts(["leaves_a_daemon", "reads_input"]),
        [Missed; 2]
    );
    let hoarder = judged.mutant("+ with - in hoards");
    assert!(hoarder.verdict.is_detected() && hoarder.note.as_ref().unwrap().contains("memory"));
}

#[test]
fn a_mutant_that_hangs_the_build_or_a_rebuilt_test_is_ended() {
    let project = tree(
        r#"
        --- Cargo.toml
        package sample
        [lib]
        doctest = false
        --- src/lib.rs
        const STRIDE: u64 = 1 + 1; // expect: + to - timeout
        const fn count(to: u64) -> u64 {
            let mut n = 0;
            while n < to { n = n + 1 } // expect: + to * unviable
            n
        }
        #[test] fn ends() {
            let mut n = 0;
            while std::hint::black_box(n) < const { count(3) } { n += STRIDE }
        }
        "#,
    );
    project.holds(r"--timeout 2 -F '\+ with (-$|\* in count)'");
}

#[test]
fn an_exit_with_success_hides_the_failure_of_another_test() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn left(a: u8) -> u8 { a + 1 } // expect: + to - missed
        pub fn serve(a: u8) { if left(a) == 0 { std::process::exit(0) } }
        #[test] fn checks() { assert_eq!(left(1), 2) }
        #[test] fn serves() { std::thread::sleep(std::time::Duration::from_millis(150)); serve(1) }
        "#,
    );
    let judged = project.holds("-F 'with - in' -- --lib");
    assert!(
        judged
            .mutant("- in left")
            .note
            .as_ref()
            .unwrap()
            .contains("exit(0)")
    );
}

#[test]
fn what_is_usual_for_a_test_is_never_past_a_limit() {
    let project = tree(
        r#"
        --- src/lib.rs
        use std::{hint::black_box, thread, time::Duration};
        pub fn heavy(a: u8) -> u8 { a + 0 } // expect: + to - missed
        pub fn spins(a: u32) -> u32 { let mut n = 0; for _ in 0..a { n = black_box(n) } n }
        pub fn waits(a: u32) -> u32 { a + 1 } // expect: + to - missed
        #[test] fn is_heavy() {
            let _held = black_box(vec![heavy(1); 30 << 20]);
            thread::sleep(Duration::from_millis(700));
        }
        #[test] fn is_threaded() {
            // As if the other thread had been kept waiting.
            thread::spawn(|| spins(if waits(1) == 2 { 1 } else { 3_000_000 })).join().unwrap();
        }
        "#,
    );
    project.holds("-F 'with - in' --timeout 0.5 --memory-limit 10MiB -- --lib");
}
