//! What the user has compiled is not compiled again, and stays as it is.

#![cfg(unix)]

use std::process::Command;

use crate::known::tree;
use crate::support::Project;

/// Adds packages of `../upstream` as git dependencies and builds the tests. Returns a run to make.
fn built_by_the_user(project: &Project, names: &[&str]) -> Command {
    let [upstream, home, builds] = ["upstream", "home", "builds"].map(|name| project.beside(name));
    let line = |name| format!("{name} = {{ git = 'file://{}' }}\n", upstream.display());
    let lines = String::from_iter(names.iter().map(line));
    project.write(
        "Cargo.toml",
        project.read("Cargo.toml") + "[dependencies]\n" + &lines,
    );
    project.shell(&format!(
        "(cd ../upstream; git init -q; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm new)
        CARGO_HOME={home:?} BUILDS={builds:?} cargo test -q --no-run"
    ));
    let mut run = project.run("-F 'with -$|with - in'");
    run.env("CARGO_HOME", home).env("BUILDS", builds);
    run
}

#[test]
fn the_users_compiled_dependencies_are_copied_unless_they_hold_a_path_into_the_target() {
    let project = tree(
        r#"
        --- ../upstream/Cargo.toml
        [workspace]
        members = ["counted", "bound"]
        --- ../upstream/counted/Cargo.toml
        package counted
        --- ../upstream/counted/build.rs
        use std::{env, fs, io::Write};
        fn main() {
            let log = fs::File::options().append(true).create(true).open(env::var("BUILDS").unwrap());
            log.unwrap().write_all(b"built\n").unwrap();
            let out = env::var("OUT_DIR").unwrap();
            fs::write(format!("{out}/real.rs"), "pub const TWO: u8 = 2;").unwrap();
            std::os::unix::fs::symlink(format!("{out}/real.rs"), format!("{out}/two.rs")).unwrap();
        }
        --- ../upstream/counted/src/lib.rs
        include!(concat!(env!("OUT_DIR"), "/two.rs"));
        --- ../upstream/bound/Cargo.toml
        package bound
        --- ../upstream/bound/build.rs
        fn main() {}
        --- ../upstream/bound/src/lib.rs
        pub fn touch() { std::fs::write(concat!(env!("OUT_DIR"), "/touched"), "").unwrap() }
        --- src/lib.rs
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        pub fn buffer() -> usize { [0; SIZE].len() }
        const SIZE: usize = 3 + 1; // expect: + to - caught
        #[test] fn adds() { bound::touch(); assert_eq!((next(1), buffer()), (counted::TWO, 4)) }
        "#,
    );
    let mut run = built_by_the_user(&project, &["counted", "bound"]);
    let target = || project.shell("find target -type f -exec cksum {} + | sort");
    let before = target();

    let judged = project.judge(&mut run);
    judged.agrees_with(&project, "").ran.says("Copying");
    assert_eq!(project.read("../builds"), "built\n");
    assert_eq!(target(), before);
}

#[test]
fn dependencies_that_do_not_work_as_copies_are_compiled_after_all() {
    let project = tree(
        r#"
        --- ../upstream/Cargo.toml
        package astray
        --- ../upstream/build.rs
        fn main() { std::fs::write(std::env::var("OUT_DIR").unwrap() + "/../../../deps/data", "").unwrap() }
        --- ../upstream/src/lib.rs
        pub fn has_data() -> bool { std::env::current_exe().unwrap().with_file_name("data").exists() }
        --- src/lib.rs
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        #[test] fn adds() { assert!(astray::has_data() && next(1) == 2) }
        "#,
    );
    let judged = project.judge(&mut built_by_the_user(&project, &["astray"]));
    assert_eq!(
        judged.mutant("with - in next").via,
        Some(mutants_report::Via::Switch)
    );
    judged.agrees_with(&project, "").ran.says("Copying");
}
