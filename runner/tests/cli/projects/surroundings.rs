//! What a test finds around it: variables, files, git and cargo.

use crate::known::tree;

#[test]
fn a_test_gets_what_cargo_would_give_it() {
    let project = tree(
        r#"
        --- Cargo.toml
        package sample
        description = "two\nlines"
        [lib]
        doctest = false
        --- build.rs
        fn main() { println!("cargo:rustc-env=FROM_SCRIPT=yes") }
        --- src/main.rs
        fn main() { print!("{} {}", sample::beside(1), sample::through_cargo(1)) }
        --- src/lib.rs
        pub fn weakly(a: u8) -> u8 { a + 0 } // expect: + to - missed
        pub fn beside(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn through_cargo(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub const PLACE: (&str, u32) = (file!(), line!());
        --- tests/around.rs
        use std::{env, fs, path::Path, process::Command};
        #[test] fn variables() {
            assert_eq!(sample::weakly(1), 1);
            assert_eq!(env::current_dir().unwrap(), Path::new(env!("CARGO_MANIFEST_DIR")));
            macro_rules! as_when_built { ($($name:literal)*) => { $(assert_eq!(env::var($name).unwrap(), env!($name));)* } }
            as_when_built!("CARGO" "CARGO_MANIFEST_DIR" "CARGO_PKG_DESCRIPTION" "OUT_DIR" "FROM_SCRIPT");
            assert_eq!(env::var("FROM_USER").unwrap(), "kept");
            assert_eq!(sample::PLACE, ("src/lib.rs", 4));
            fs::create_dir(concat!(env!("CARGO_TARGET_TMPDIR"), "/fixed")).unwrap();
        }
        #[test] fn the_source_is_as_written() {
            assert_eq!(sample::weakly(1), 1);
            for text in [&fs::read_to_string("src/lib.rs").unwrap(), include_str!("../src/lib.rs")] {
                assert!(text.lines().all(|line| line.len() < 100));
            }
        }
        #[test] fn the_binary_is_beside_the_test() {
            let binary = env::current_exe().unwrap().parent().unwrap().with_file_name("sample");
            assert!(Command::new(binary).output().unwrap().stdout.starts_with(b"2"));
        }
        #[test] fn cargo_runs_the_binary() {
            let output = Command::new(env!("CARGO")).arg("run").output().unwrap();
            assert!(output.stdout.ends_with(b"2"), "{output:?}");
        }
        "#,
    );
    let mut run = project.run("-F 'with - in'");
    project
        .judge(run.env("FROM_USER", "kept"))
        .agrees_with(&project, "");
}

#[test]
fn ignored_files_and_the_git_checkout_are_there() {
    let project = tree(
        r#"
        --- .gitignore
        secret.txt
        generated.rs
        --- code/app/secret.txt
        1
        --- code/app/Cargo.toml
        package app
        [workspace]
        --- code/app/tests/fixtures/target/kept.txt
        --- code/app/script.sh
        #!/bin/sh
        --- code/app/src/generated.rs
        pub const ONE: u8 = include!("../secret.txt");
        --- code/app/src/lib.rs
        mod generated;
        pub fn next(a: u8) -> u8 { a + generated::ONE } // expect: + to - caught
        pub fn weakly(a: u8) -> u8 { a + 0 } // expect: + to - missed
        #[test] fn in_a_checkout() {
            assert_eq!(weakly(next(1)), 2);
            let script = "./script.sh; test -d empty; test -f tests/fixtures/target/kept.txt
                test $(git log -1 --format=%s) = first; test $(git describe --tags) = v1
                test $(git rev-parse --show-prefix) = code/app/; git ls-files | grep -q script.sh
                git tag made-by-a-test; git add src";
            assert!(std::process::Command::new("sh").args(["-exc", script]).status().unwrap().success());
        }
        "#,
    );
    project.shell(
        "rm Cargo.toml; mkdir code/app/empty; git init -q; git add .
        git -c user.name=a -c user.email=a@example.com commit -qm first; git tag v1",
    );
    project
        .judge(&mut project.run("-d code/app"))
        .agrees_with(&project, "code/app");
}

#[test]
fn sources_behind_symlinks_are_mutated_and_never_written() {
    let project = tree(
        r#"
        --- app/Cargo.toml
        package app
        [workspace]
        --- app/src/lib.rs
        mod file;
        mod folder;
        #[path = "../../common/far.rs"] mod far;
        #[test] fn all() { assert_eq!([file::f(1), folder::f(1), far::f(1)], [2; 3]) }
        --- common/file.rs
        pub fn f(a: u8) -> u8 { a + 1 } // expect: + to - caught
        --- common/far.rs
        pub fn f(a: u8) -> u8 { a + 1 } // expect: + to - caught
        --- common/folder/mod.rs
        pub fn f(a: u8) -> u8 { a + 1 } // expect: + to - caught
        "#,
    );
    project.shell(
        "rm Cargo.toml; ln -s app entrance; cd app; mkfifo pipe; chmod a-w src/lib.rs
        ln -s ../../common/file.rs src; ln -s $PWD/../common/folder src; ln -s . loop",
    );
    let before = project.shell("stat -c %y common/*.rs common/*/*");
    project
        .judge(&mut project.run("-d entrance"))
        .agrees_with(&project, "app");
    assert_eq!(project.shell("stat -c %y common/*.rs common/*/*"), before);
}

#[test]
fn a_crate_that_a_test_builds_has_its_own_lints_and_target_folder() {
    let project = tree(
        r#"
        --- fixture/Cargo.toml
        package fixture
        [dependencies]
        sample = { path = ".." }
        [features]
        sloppy = []
        --- fixture/src/main.rs
        #![deny(unused_must_use)]
        fn main() {
            #[cfg(feature = "sloppy")] "1".parse::<u8>();
            print!("{}", sample::next(1));
        }
        --- src/lib.rs
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn weakly(a: u8) -> u8 { a + 0 } // expect: + to - missed
        #[test] fn builds() {
            weakly(1);
            let script = "cd fixture; $CARGO check --features sloppy && exit 1
                $CARGO build; test $(target/debug/fixture) = 2";
            assert!(std::process::Command::new("sh").args(["-ec", script]).status().unwrap().success());
        }
        "#,
    );
    let judged = project.holds("-F 'with - in' -- --lib");
    assert_eq!(
        judged.mutant("- in next").via,
        Some(mutants_report::Via::Switch)
    );
}

#[test]
fn a_test_may_expect_a_backtrace() {
    let project = tree(
        r#"
        --- .cargo/config.toml
        env.RUST_BACKTRACE = "1"
        --- src/lib.rs
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        #[test] fn traced() {
            assert!(std::backtrace::Backtrace::capture().to_string().contains("src/lib.rs:3"));
            assert_eq!(next(1), 2);
        }
        "#,
    );
    let mut run = project.run("-F 'with - in'");
    project
        .judge(run.env_remove("RUST_BACKTRACE"))
        .agrees_with(&project, "");
}

#[test]
fn a_linked_git_worktree_keeps_its_index_and_refs() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        #[test] fn in_a_checkout() {
            let script = "test $(git branch --show-current) = linked; git tag by-a-test; git add .";
            assert!(std::process::Command::new("sh").args(["-ec", script]).status().unwrap().success());
            assert_eq!(next(1), 2);
        }
        "#,
    );
    project.shell(
        "git init -q; git add .; git -c user.name=a -c user.email=a@example.com commit -qm first
        mkdir main; mv .git main; git -C main worktree add -q ../linked; rm -r src Cargo.toml",
    );
    project
        .judge(&mut project.run("-d linked -F 'with - in'"))
        .agrees_with(&project, "linked");
}

#[cfg(target_os = "linux")]
#[test]
fn a_library_that_only_a_mutant_loads_is_found_as_under_cargo() {
    let project = tree(
        r#"
        --- build.rs
        fn main() {
            let out = std::env::var("OUT_DIR").unwrap();
            let mut cc = std::process::Command::new("cc");
            cc.args(["-shared", "-xc", "/dev/null", "-o", &format!("{out}/libextra.so")]);
            assert!(cc.status().unwrap().success());
            println!("cargo::rustc-link-search=native={out}");
        }
        --- src/lib.rs
        extern "C" { fn dlopen(name: *const u8, flags: i32) -> *const u8; }
        pub fn is_ready(a: u8) -> bool {
            a + 1 > 1 || unsafe { !dlopen(b"libextra.so\0".as_ptr(), 1).is_null() } // expect: + to - missed
        }
        #[test] fn ready() { assert!(is_ready(1)) }
        "#,
    );
    project.holds("-F 'with -'");
}
