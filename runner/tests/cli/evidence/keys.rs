//! A key is made of what was tested.

use mutants_report::Verdict::{self, Caught, Missed};

use super::wait_for;
use crate::known::tree;
use crate::support::{Project, Ran};

fn verdict(project: &Project, tracer: &str) -> Verdict {
    let mut run = project.run(r"-F 'with \*'");
    let report = project.judge(run.env("CARGO_MUTATE_TRACER", tracer)).report;
    assert_eq!(report.mutants.len(), 1);
    report.mutants[0].verdict
}

#[test]
fn a_file_that_only_the_mutant_reads_counts_whether_or_not_that_was_seen() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub fn word(a: u8) -> String {
            if a + 3 > 7 { std::fs::read_to_string("word.txt").unwrap() } else { "hi".into() }
        }
        #[test] fn is_short() { assert_eq!(word(3), "hi") }
        "#,
    );
    for tracer in ["on", "off"] {
        project.write("word.txt", "good day");
        assert_eq!(verdict(&project, tracer), Caught);
        project.write("word.txt", "hi");
        assert_eq!(verdict(&project, tracer), Missed);
    }
}

#[test]
fn a_git_dependency_counts_by_its_commit_even_if_it_has_the_packages_own_name() {
    let project = tree(
        r#"
        --- ../upstream/Cargo.toml
        package sample
        --- ../upstream/src/lib.rs
        pub const SAMPLE: u8 = 3;
        --- other/Cargo.toml
        package other
        --- other/src/lib.rs
        --- src/lib.rs
        pub fn double(a: u8) -> u8 { a + a }
        #[test] fn doubles() { assert_eq!(double(upstream::SAMPLE), 2 * upstream::SAMPLE) }
        "#,
    );
    let upstream = project
        .beside("upstream")
        .display()
        .to_string()
        .replace('\\', "/");
    let manifest = format!(
        "[package]\nname = 'sample'\nversion = '0.1.0'\nedition = '2021'\n\
         [dev-dependencies]\nupstream = {{ package = 'sample', git = 'file://{upstream}' }}\n\
         [workspace]\nmembers = ['other']\n"
    );
    project.write("Cargo.toml", manifest);
    let home = project.beside("cargo-home");
    let publish = format!(
        "(cd ../upstream; git init -q; git add -A; git -c user.name=t -c user.email=t@example.com commit -qm new); CARGO_HOME='{}' cargo update -q",
        home.display()
    );
    for (sample, wanted) in [(3, Caught), (2, Missed)] {
        project.write(
            "../upstream/src/lib.rs",
            format!("pub const SAMPLE: u8 = {sample};"),
        );
        project.shell(&publish);
        let mut run = project.run(r"--workspace -F 'with \*'");
        let judged = project.judge(run.env("CARGO_HOME", &home));
        assert_eq!(judged.mutant("with * in double").verdict, wanted);
    }
}

#[test]
fn what_is_saved_during_a_run_has_no_part_in_it() {
    let project = tree(
        r#"
        --- src/lib.rs
        pub const SIZE: usize = 2 + 3;
        pub fn buffer() -> [u8; SIZE] { [0; SIZE] }
        --- least.txt
        5
        --- tests/size.rs
        #[test] fn has_room() {
            assert!(sample::buffer().len() >= 5 && std::fs::read_to_string("least.txt").unwrap() == "5\n");
            while std::path::Path::new(concat!(env!("BESIDE"), "/stall")).exists() {
                std::fs::write(concat!(env!("BESIDE"), "/reached"), "").unwrap();
                std::thread::sleep(std::time::Duration::from_millis(20));
            }
        }
        "#,
    );
    project.write("least.txt", "5\n").write("../stall", "");
    let mut run = project.run(r"-F 'with \*'");
    run.env("BESIDE", project.beside(""));
    std::thread::scope(|scope| {
        let running = scope.spawn(|| Ran::of(&mut run));
        wait_for(&project.beside("reached"));
        project.write("tests/size.rs", "#[test] fn has_room() { panic!() }");
        std::fs::remove_file(project.path("least.txt")).unwrap();
        std::fs::remove_file(project.beside("stall")).unwrap();
        running.join().unwrap().exits(2);
    });
    assert_eq!(project.last_report().mutants[0].verdict, Missed);
}

#[test]
fn a_program_that_a_crash_has_zeroed_is_built_again() {
    let project = tree(
        "\n--- src/lib.rs\npub fn next(a: u8) -> u8 { a + 1 }\n#[test] fn adds() { assert_eq!(next(1), 2) }",
    );
    assert_eq!(verdict(&project, "on"), Caught);
    for is_sealed in [true, false] {
        for entry in walkdir::WalkDir::new(project.cache())
            .into_iter()
            .map(Result::unwrap)
        {
            let (path, length) = (entry.path(), entry.metadata().unwrap().len());
            if path.parent().unwrap().ends_with("deps") && length > 100_000 {
                std::fs::write(path, vec![0; length as usize]).unwrap();
            } else if !is_sealed && path.ends_with("seal") {
                std::fs::remove_file(path).unwrap();
            }
        }
        let judged = project.judge(&mut project.run(r"--fresh -F 'with \*'"));
        assert_eq!(judged.report.mutants[0].verdict, Caught);
    }
}
