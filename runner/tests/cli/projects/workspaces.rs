//! Which packages are mutated, and whose tests judge them.

use mutants_report::Verdict::{Caught, Missed, Uncovered};

use mutants_report::Via;

use crate::known::tree;
use crate::support::{Project, Ran};

fn workspace() -> Project {
    tree(
        r#"
        --- Cargo.toml
        [workspace]
        members = ["crates/*"]
        default-members = ["crates/base"]
        resolver = "3"
        --- crates/base/Cargo.toml
        package base
        --- crates/base/src/lib.rs
        pub fn here(a: u8) -> u8 { a + 1 }
        pub fn there(a: u8) -> u8 { a + 1 }
        #[test] fn works() { assert_eq!(here(1), 2) }
        --- crates/user/Cargo.toml
        package user
        [dependencies]
        renamed = { package = "base", path = "../base" }
        --- crates/user/src/lib.rs
        pub fn own(a: u8) -> u8 { a + 0 }
        #[test] fn works() { assert_eq!(own(renamed::there(1)), 2) }
        "#,
    )
}

#[test]
fn only_the_selected_packages_must_build_and_pass() {
    let project = workspace();
    project.write("crates/user/src/lib.rs", "this is not Rust {");
    for (folder, flags) in [
        ("", ""),
        ("crates/user", "-p base"),
        ("crates/base/src", ""),
    ] {
        let judged = project.judge(project.run(flags).current_dir(project.path(folder)));
        assert_eq!(judged.verdicts(["here", "there"]), [Caught, Uncovered]);
        let mut files = judged.report.mutants.iter().map(|mutant| &mutant.file);
        assert!(files.all(|file| file == "crates/base/src/lib.rs"));
    }
    Ran::of(&mut project.run("-p absent"))
        .exits(1)
        .says("absent");
}

#[test]
fn tests_of_other_members_count_only_on_request() {
    let project = workspace();
    let functions = ["here", "there", "own"];
    let judged = project.judge(&mut project.run("--workspace"));
    assert_eq!(judged.verdicts(functions), [Caught, Uncovered, Missed]);

    let judged = project.judge(&mut project.run("-d crates/base --test-workspace"));
    assert_eq!(judged.verdicts(["here", "there"]), [Caught, Caught]);
    let killers = |name| &judged.mutant(name).killed_by;
    assert_ne!(killers("+ with - in here"), killers("+ with - in there"));
}

#[test]
fn a_member_may_be_used_by_a_package_that_is_none() {
    let project = tree(
        r#"
        --- Cargo.toml
        package top
        [dev-dependencies]
        helper = { path = "vendor/helper" }
        [workspace]
        exclude = ["vendor"]
        --- src/lib.rs
        pub fn next(a: u8) -> u8 { a + 1 } // expect: + to - caught
        --- tests/through.rs
        #[test] fn through() { assert_eq!(helper::twice(2), 4) }
        --- vendor/helper/Cargo.toml
        package helper
        [dependencies]
        top = { path = "../.." }
        --- vendor/helper/src/lib.rs
        pub fn twice(a: u8) -> u8 { top::next(a) + 1 }
        "#,
    );
    let files = project.holds("").report.files;
    assert_eq!(files.into_keys().collect::<Vec<_>>(), ["src/lib.rs"]);
}

#[test]
fn a_feature_of_one_member_does_not_stop_the_rebuild_of_another() {
    let project = workspace();
    project.shell("printf '[features]\\nextra = []' >> crates/user/Cargo.toml");
    project.write(
        "crates/base/src/lib.rs",
        "pub const TWO: usize = 1 + 1;\npub struct Pair([u8; TWO]);\npub fn there(_: u8) -> u8 { size_of::<Pair>() as u8 }\n#[test] fn runs() { assert_eq!(there(0), 2) }",
    );
    let judged = project.judge(&mut project.run("--workspace --features extra -F 'with -$'"));
    let mutant = judged.mutant("replace + with -");
    assert_eq!((mutant.verdict, mutant.via), (Caught, Some(Via::Rebuild)));
}

#[test]
fn a_member_may_be_named_by_its_absolute_path() {
    let project = workspace();
    project.shell(r#"sed -i "s|../base|$(pwd -P)/crates/base|" crates/user/Cargo.toml"#);
    let judged = project.judge(&mut project.run("--workspace --test-workspace -F 'with - in'"));
    assert_eq!(judged.verdicts(["here", "there"]), [Caught, Caught]);
}

#[test]
fn a_member_may_be_a_shared_library() {
    let project = workspace();
    project.shell("printf '[lib]\\ncrate-type = [\"dylib\"]' >> crates/base/Cargo.toml");
    project.write(
        ".cargo/config.toml",
        "build.rustflags = ['-Cprefer-dynamic']",
    );
    let judged = project.judge(&mut project.run("--workspace --test-workspace -F 'with - in'"));
    assert_eq!(
        judged.verdicts(["here", "there", "own"]),
        [Caught, Caught, Missed]
    );
}

#[test]
fn a_member_with_no_selected_mutant_is_built_only_if_the_others_need_its_features() {
    let project = workspace();
    let dependency = project.beside("shared");
    project.shell(&format!(
        r#"cargo new -q --lib {0}; cd {0}
        printf '[features]\nmore = []' >> Cargo.toml
        echo '#[cfg(feature = "more")] pub const MORE: u8 = 1;' > src/lib.rs
        git add .; git -c user.name=a -c user.email=a@example.com commit -qm a; cd -
        printf '[dependencies]\nshared = {{ git = "file://{0}" }}' >> crates/base/Cargo.toml
        echo 'shared = {{ git = "file://{0}", features = ["more"] }}' >> crates/user/Cargo.toml"#,
        dependency.display()
    ));
    let verdict = || {
        let mut run = project.run("--workspace -F 'with - in here'");
        let judged = project.judge(run.env("CARGO_HOME", project.beside("home")));
        judged.verdicts(["here"])
    };
    project.write("crates/user/src/lib.rs", "compile_error!(\"built\");");
    assert_eq!(verdict(), [Caught]);
    project.write("crates/user/src/lib.rs", "");
    project.shell("echo 'pub use shared::MORE;' >> crates/base/src/lib.rs");
    assert_eq!(verdict(), [Caught]);
}
