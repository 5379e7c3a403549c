//! Tests that share state, leave things behind, or fail for no reason.

use std::{fs, net::TcpListener};

use mutants_report::Verdict::{Caught, Flaky, Missed};

use crate::known::tree;
use crate::support::{Project, Ran};

#[test]
fn state_that_is_set_up_once_is_credited_to_every_test_that_uses_it() {
    let project = tree(
        r#"
        --- src/lib.rs
        use std::sync::{LazyLock, OnceLock};
        fn lazily(a: u8) -> u8 { a + 1 } // expect: + to - caught
        fn once(a: u8) -> u8 { a + 1 } // expect: + to - caught
        static LAZY: LazyLock<u8> = LazyLock::new(|| lazily(1));
        static ONCE: OnceLock<u8> = OnceLock::new();
        #[test] fn a_only_looks() { let _ = (*LAZY, ONCE.get_or_init(|| once(1))); }
        #[test] fn b_checks() { assert_eq!([*LAZY, *ONCE.get_or_init(|| once(1))], [2, 2]) }
        "#,
    );
    let judged = project.holds("");
    assert_eq!(judged.mutant("+ with - in lazily").reached_by.len(), 2);
}

#[test]
fn tests_that_pass_only_together_run_together() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn stored(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn weakly(a: u8) -> u8 { a + 0 } // expect: + to - missed
        pub fn in_a_file(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub const REBUILT: u8 = 1 + 0; // expect: + to - missed
        static STORE: std::sync::OnceLock<u8> = std::sync::OnceLock::new();
        #[test] fn a_stores() { STORE.set(stored(1)).unwrap() }
        #[test] fn b_checks() { assert_eq!(weakly(*STORE.get().unwrap()), 2) }
        --- tests/a_writes.rs
        #[test] fn writes() { std::fs::write("passed-on", [sample::in_a_file(1)]).unwrap() }
        --- tests/b_reads.rs
        #[test] fn reads() { assert_eq!(std::fs::read("passed-on").unwrap(), [sample::REBUILT + 1]) }
        "#,
    );
    project.holds("-F 'with -( |$)' -- --test-threads=1");
}

#[test]
fn fixed_files_and_ports_and_damage_catch_nothing() {
    let project = tree(
        r#"
        --- fixture.txt
        --- src/lib.rs
        use std::{env, fs, net::TcpListener, thread::sleep, time::Duration};
        pub fn damages(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn a(n: u8) -> u8 { n + 0 } // expect: + to - missed
        pub fn b(n: u8) -> u8 { n + 0 } // expect: + to - missed
        pub fn c(n: u8) -> u8 { n + 0 } // expect: + to - missed
        pub fn d(n: u8) -> u8 { n + 0 } // expect: + to - missed
        pub const LATER: u8 = 1 + 0; // expect: + to - missed
        #[test] fn cleans_up_only_if_it_passes() {
            fs::File::create_new("in-use").unwrap();
            if damages(1) != 2 {
                fs::remove_dir_all(env!("CARGO_MANIFEST_DIR")).unwrap();
                fs::remove_file(env::current_exe().unwrap()).unwrap();
                panic!();
            }
            fs::remove_file("in-use").unwrap();
        }
        #[test] fn has_the_files_to_itself() {
            a(b(LATER));
            fs::create_dir("never-removed").unwrap();
            fs::create_dir(env::temp_dir().join(env::var("PORT").unwrap())).unwrap();
            fs::rename("fixture.txt", "taken.txt").unwrap();
            sleep(Duration::from_millis(30));
            fs::remove_dir(env::temp_dir().join(env::var("PORT").unwrap())).unwrap();
        }
        #[test] fn has_the_port_to_itself() {
            c(d(1));
            let _held = TcpListener::bind(format!("127.0.0.1:{}", env::var("PORT").unwrap())).unwrap();
            sleep(Duration::from_millis(30));
        }
        "#,
    );
    let free = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let mut run = project.run("-j4 -F 'with -( |$)'");
    run.env("PORT", free.port().to_string());
    project.judge(&mut run).agrees_with(&project, "");
}

/// `unsteady` fails whenever `fails(n)` holds, where it has run `n` times before.
fn with_unsteady_test(fails: &str) -> Project {
    let project = tree(&format!(
        r#"
        --- src/lib.rs
        pub fn also_checked(a: u8) -> u8 {{ a + 1 }}
        pub fn only_here(a: u8) -> u8 {{ a + 0 }}
        #[test] fn unsteady() {{
            only_here(also_checked(1));
            let counter = std::env::var("COUNTER").unwrap();
            let n = std::fs::read(&counter).unwrap().len();
            std::fs::write(&counter, vec![0; n + 1]).unwrap();
            assert!(!({fails}));
        }}
        #[test] fn steady() {{
            std::thread::sleep(std::time::Duration::from_millis(50));
            assert_eq!(also_checked(1), 2);
        }}
        "#
    ));
    fs::write(project.beside("counter"), "").unwrap();
    project
}

#[test]
fn a_test_that_also_fails_unmutated_catches_nothing() {
    for fails in ["n >= 2", "n % 2 == 1"] {
        let project = with_unsteady_test(fails);
        let mut run = project.run("-j1 -F 'with - in'");
        let judged = project.judge(run.env("COUNTER", project.beside("counter")));
        let verdicts = judged.verdicts(["also_checked", "only_here"]);
        assert!(
            matches!(verdicts, [Caught, Flaky | Missed]),
            "{fails}: {verdicts:?}"
        );
        assert_eq!(
            judged.mutant("- in also_checked").killed_by,
            ["steady".into()]
        );
        judged.ran.says("unsteady");
    }
}

#[test]
fn a_red_or_broken_project_stops_the_run() {
    let project = with_unsteady_test("true");
    let mut run = project.run("");
    Ran::of(run.env("COUNTER", project.beside("counter")))
        .exits(4)
        .says("unsteady");
    project.write("src/lib.rs", "pub fn next(a: u8) -> u8 { a + missing }");
    Ran::of(&mut run)
        .exits(4)
        .says("cannot find value `missing`");
}

#[test]
fn an_edit_that_keeps_the_size_and_time_of_a_file_is_seen() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn by_test(a: u8) -> u8 { a + 1 }
        pub fn by_data(a: u8) -> u8 { a + 1 }
        --- limit.txt
        0
        --- tests/limits.rs
        #[test] fn in_code() { assert!(sample::by_test(1) >= 0) }
        #[test] fn in_data() { assert!(sample::by_data(1) >= std::fs::read("limit.txt").unwrap()[0] - b'0') }
        "#,
    );
    let verdicts = || {
        project
            .judge(&mut project.run(""))
            .verdicts(["by_test", "by_data"])
    };
    let edit = |file, change| {
        project.shell(&format!(
            "cp -p {file} ../old; sed '{change}' ../old > {file}; touch -r ../old {file}"
        ))
    };
    assert_eq!(verdicts(), [Missed, Missed]);
    edit("limit.txt", "s/0/2/");
    assert_eq!(verdicts(), [Missed, Caught]);
    edit("tests/limits.rs", "s/>= 0/>= 2/");
    assert_eq!(verdicts(), [Caught, Caught]);
}
