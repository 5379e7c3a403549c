//! What the user has compiled is not compiled again, and stays as it is. Nor is what no test names.

#![cfg(unix)]

use std::process::Command;

use crate::known::tree;
use crate::support::Project;

/// Adds packages of `../upstream` to a table of the manifest, as git dependencies. Returns a run to make.
fn with_upstream(project: &Project, table: &str, names: &[&str]) -> Command {
    let [upstream, home, builds] = ["upstream", "home", "builds"].map(|name| project.beside(name));
    let line = |name| format!("{name} = {{ git = 'file://{}' }}\n", upstream.display());
    let lines = String::from_iter(names.iter().map(line));
    let manifest = project.read("Cargo.toml");
    project.write("Cargo.toml", format!("{manifest}[{table}]\n{lines}"));
    project.shell(
        "cd ../upstream; git init -q; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm new",
    );
    let mut run = project.run("-F 'with -$|with - in'");
    run.env("CARGO_HOME", home).env("BUILDS", builds);
    run
}

fn built_by_the_user(project: &Project, names: &[&str]) -> Command {
    let run = with_upstream(project, "dependencies", names);
    let [home, builds] = ["home", "builds"].map(|name| project.beside(name));
    project.shell(&format!(
        "CARGO_HOME={home:?} BUILDS={builds:?} cargo test -q --no-run"
    ));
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

/// `timer` counts its builds, and turns on a feature of `shared`. `hidden!` expands to its name.
fn with_a_bench_harness(library: &str) -> (Project, Command) {
    let project = tree(&format!(
        r#"
        --- ../upstream/Cargo.toml
        [workspace]
        members = ["timer", "timer_parts", "shared"]
        --- ../upstream/timer/Cargo.toml
        package timer
        [dependencies]
        shared = {{ path = "../shared", features = ["two"] }}
        timer_parts = {{ path = "../timer_parts" }}
        --- ../upstream/timer/build.rs
        use std::{{env, fs, io::Write}};
        fn main() {{
            let log = fs::File::options().append(true).create(true).open(env::var("BUILDS").unwrap());
            log.unwrap().write_all(b"built\n").unwrap();
        }}
        --- ../upstream/timer/src/lib.rs
        pub const TWO: u8 = timer_parts::two!();
        --- ../upstream/timer_parts/Cargo.toml
        package timer_parts
        [lib]
        proc-macro = true
        --- ../upstream/timer_parts/src/lib.rs
        #[proc_macro] pub fn two(_: proc_macro::TokenStream) -> proc_macro::TokenStream {{ "2".parse().unwrap() }}
        --- ../upstream/shared/Cargo.toml
        package shared
        [features]
        two = []
        --- ../upstream/shared/src/lib.rs
        pub const TWO: u8 = if cfg!(feature = "two") {{ 2 }} else {{ 0 }};
        #[macro_export] macro_rules! hidden {{ () => {{ timer::TWO }} }}
        --- ../builds
        --- benches/speed.rs
        fn main() {{ timer::TWO; }}
        --- src/lib.rs
        {library}
        pub fn next(a: u8) -> u8 {{ a + 1 }} // expect: + to - caught
        pub fn buffer() -> usize {{ [0; SIZE].len() }}
        const SIZE: usize = 3 + 1; // expect: + to - caught
        #[test] fn adds() {{ assert_eq!((next(1), buffer()), (shared::TWO, 4)) }}
        #[cfg(feature = "timed")] use timer::TWO;
        "#
    ));
    let run = with_upstream(&project, "dev-dependencies", &["timer", "shared"]);
    (project, run)
}

#[test]
fn a_dev_dependency_is_compiled_only_once_a_test_names_it_and_its_features_count_all_along() {
    let (project, mut run) = with_a_bench_harness("");
    project.judge(&mut run).agrees_with(&project, "");
    assert_eq!(project.judge(&mut run).report.run.builds, 0);
    assert_eq!(project.read("../builds").trim(), "");

    project.write(
        "tests/timed.rs",
        "#[test] fn two() { assert_eq!(timer::TWO, 2) }",
    );
    project.judge(&mut run).agrees_with(&project, "");
    assert!(project.read("../builds").contains("built"));
}

#[test]
fn a_dev_dependency_that_only_a_macro_names_is_compiled_after_all() {
    for user in [
        "#[test] fn two() { assert_eq!(shared::hidden!(), 2) }",
        "#[doc = \"```\\nassert_eq!(shared::hidden!(), 2)\\n```\"]",
    ] {
        let (project, mut run) = with_a_bench_harness(user);
        let judged = project.judge(&mut run).agrees_with(&project, "");
        let via = judged.mutant("with - in next").via;
        assert_eq!(via, Some(mutants_report::Via::Switch));
        assert_eq!(project.judge(&mut run).report.run.builds, 0);
    }
}
