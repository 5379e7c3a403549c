//! `cargo mutate shell`.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::Value;

use crate::support::{Project, Ran};

/// Has one mutant, which deletes its command.
const GREETER: &str = "echo hello\n";
const GREETS: &str = "[ \"$(sh s.sh)\" = hello ]";

fn script(text: &str) -> Project {
    let project = Project::empty();
    project.write("s.sh", text);
    project
}

fn shell(project: &Project, test: &str, flags: &[&str]) -> Ran {
    project.mutate(&[&["shell", "s.sh", "--test", test], flags].concat())
}

fn mutants(project: &Project) -> Vec<Value> {
    project.report()["mutants"].as_array().unwrap().clone()
}

fn with_verdict(project: &Project, verdict: &str) -> Vec<String> {
    let mutants = mutants(project)
        .into_iter()
        .filter(|mutant| mutant["verdict"] == verdict);
    mutants
        .map(|mutant| mutant["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn the_example_gets_the_verdicts_of_making_each_edit() {
    let project = Project::copy_of("examples/shell");
    let original = project.read("prune.sh");
    project
        .mutate(&["shell", "prune.sh", "--test", "./test.sh", "--timeout", "3"])
        .exits(2)
        .says("replace -lt with -le");
    assert_eq!(project.read("prune.sh"), original);
    assert_eq!(
        with_verdict(&project, "skipped"),
        ["prune.sh:18:3: delete echo \"removed $1\""]
    );
    assert_eq!(with_verdict(&project, "missed").len(), 5);

    for mutant in mutants(&project)
        .iter()
        .filter(|mutant| mutant["verdict"] != "skipped")
    {
        let offset = |end: &str| mutant["bytes"][end].as_u64().unwrap() as usize;
        let mut edited = original.clone();
        edited.replace_range(
            offset("start")..offset("end"),
            mutant["replacement"].as_str().unwrap(),
        );
        project.write("prune.sh", edited);
        let passed = Ran::of(
            Command::new("sh")
                .arg("test.sh")
                .current_dir(project.root()),
        )
        .code
            == 0;
        assert_eq!(
            mutant["verdict"],
            if passed { "missed" } else { "caught" },
            "{mutant}"
        );
    }
    project
        .mutate(&["report", "--format", "markdown"])
        .exits(0)
        .says("prune.sh");
}

#[test]
fn every_run_starts_from_the_same_files_modes_and_empty_folders() {
    let project = script("# kept\r\necho 1 # \r\necho 2 # \r\necho 3 # \r\n");
    project.write("data/file", "clean").write("gone", "");
    fs::set_permissions(project.path("s.sh"), Permissions::from_mode(0o550)).unwrap();
    symlink(project.path("data"), project.path("link")).unwrap();
    let test = r#"set -e; sh s.sh
        [ "$(stat -c %a s.sh) $(grep -c "$(printf '\r')$" s.sh) $(cat data/file)" = "550 4 clean" ]
        [ "$(ls -A "$HOME")$(ls -A "$TMPDIR")$(ls | xargs)" = "data gone link s.sh" ]
        printf dirty > link/file; rm gone; mkdir -p cache/deep; chmod 500 cache; touch ~/a "$TMPDIR/b""#;
    shell(&project, test, &["-j1"]).exits(2);
    assert_eq!(with_verdict(&project, "missed").len(), 3);
    assert_eq!(project.read("data/file"), "clean");
    assert!(project.path("gone").exists() && !project.path("cache").exists());
}

#[test]
fn the_baseline_must_pass_twice() {
    let project = script(GREETER);
    shell(&project, "echo broken; exit 3", &[])
        .exits(4)
        .says("exited with 3")
        .says("broken");
    project.write("../runs", "");
    let once = format!(
        "sh s.sh; [ ! -s '{0}' ] && echo 1 >> '{0}'",
        project.path("../runs").display()
    );
    shell(&project, &once, &[])
        .exits(4)
        .says("passed the first time");
}

#[test]
fn tests_that_never_run_the_copy_are_an_error_and_weak_ones_are_not() {
    let project = script(GREETER);
    let absolute = format!("sh '{}'", project.path("s.sh").display());
    shell(&project, &absolute, &[])
        .exits(1)
        .says("never runs the copy of s.sh");
    shell(&project, &format!("grep hello s.sh && {absolute}"), &[])
        .exits(1)
        .says("never runs the copy of s.sh");
    shell(&project, &format!("sh s.sh; {absolute}"), &[])
        .exits(2)
        .says("and not its copy");
    shell(&project, "sh s.sh || true", &[]).exits(2);
    shell(&project, "sh s.sh || true", &["--min-score", "0"]).exits(0);
}

#[test]
fn the_output_folder_may_hold_tests_and_is_checked_before_they_run() {
    let project = script(GREETER);
    project.write("tests/t.sh", GREETS);
    shell(&project, "sh tests/t.sh", &["-o", "tests"]).exits(0);
    shell(&project, "false", &["-o", "s.sh/out"])
        .exits(1)
        .says("cannot create s.sh/out");
}

#[test]
fn a_hang_is_a_timeout_and_bad_syntax_is_unviable() {
    let project = script(
        "go=no\nwhile (( ${#go} == 0 )) do sleep 9; done # mutate: skip(equality, statement)\n",
    );
    let ran = shell(&project, "bash s.sh", &["--timeout", "2", "--json"]).exits(0);
    assert_eq!(ran.json(), project.report());
    assert_eq!(
        with_verdict(&project, "timeout"),
        ["s.sh:1:1: delete go=no"]
    );
    assert_eq!(
        with_verdict(&project, "unviable"),
        ["s.sh:2:7: replace (( ${#go} == 0 )) with false"]
    );
}

#[test]
fn the_wrapper_sees_the_private_folders_and_gets_the_command_unchanged() {
    let project = script(GREETER);
    let test = format!("{GREETS} && [ \"$SEEN\" = \"$HOME\"' x' ]");
    shell(&project, &test, &["--wrap", "env SEEN=\"$HOME x\""]).exits(0);
    assert_eq!(
        with_verdict(&project, "caught"),
        ["s.sh:1:1: delete echo hello"]
    );
}

#[test]
fn tests_that_collide_catch_nothing_by_it() {
    let project = script("echo 1\necho 2\n");
    let test = format!(
        "sh s.sh; mkdir '{0}' && sleep 0.5 && rmdir '{0}'",
        project.cache().display()
    );
    shell(&project, &test, &["-j2"]).exits(2);
    assert_eq!(with_verdict(&project, "missed").len(), 2);
    shell(&project, &test, &["-j2", "--wrap", "env"])
        .exits(2)
        .says("one at a time");
    assert_eq!(with_verdict(&project, "missed").len(), 2);
}

#[test]
fn accepted_survivors_pass_also_below_a_cargo_project() {
    let project = Project::library("");
    project.write("tools/s.sh", GREETER);
    let run = || shell(&project, "sh s.sh", &["-d", "tools"]);
    run().exits(2);
    project.mutate(&["accept"]).exits(0);
    run().exits(0);
    project.write("Cargo.toml", "broken");
    run().exits(2).says("delete echo hello");
}

#[test]
fn a_diff_a_shard_and_skip_comments_select_mutants() {
    let project = script(
        "a\nb\n# mutate: skip why\nf() { c; }\nd # mutate: skip(status)\ne # mutate: skip(typo)\n",
    );
    project.write(
        "change.diff",
        "--- a/s.sh\n+++ b/s.sh\n@@ -1 +1,2 @@\n a\n+b\n",
    );
    let list = |flags: &[&str]| {
        project
            .mutate(&[&["shell", "s.sh", "--list"], flags].concat())
            .exits(0)
    };
    let all = list(&[])
        .says("s.sh:5: the skip comment matches no mutant")
        .says("s.sh:6: the skip comment names the unknown operator `typo`");
    assert_eq!(
        all.stdout,
        "s.sh:1:1: delete a\ns.sh:2:1: delete b\ns.sh:5:1: delete d\ns.sh:6:1: delete e\n"
    );
    assert_eq!(
        list(&["--in-diff", "change.diff"]).stdout,
        "s.sh:2:1: delete b\n"
    );
    assert_eq!(
        list(&["--shard", "1/2"]).stdout,
        "s.sh:5:1: delete d\ns.sh:6:1: delete e\n"
    );
}

#[test]
fn names_and_ids_do_not_depend_on_how_the_file_was_saved() {
    let listed = |text: &str| {
        let mutants = script(text)
            .mutate(&["shell", "s.sh", "--list", "--json"])
            .exits(0)
            .json();
        let mutants = mutants.as_array().unwrap().iter();
        mutants
            .map(|mutant| format!("{} {}", mutant["id"], mutant["name"]))
            .collect::<Vec<_>>()
    };
    let clean = "é=1 && a |\n  b\nexit 1\n";
    assert!(listed(clean)[1].ends_with("s.sh:1:5: replace && with ||\""));
    assert_eq!(
        listed(&format!(
            "\u{feff}{}",
            clean.trim_end().replace('\n', "\r\n")
        )),
        listed(clean)
    );
}

#[test]
fn bad_scripts_are_refused_with_the_cause() {
    let project = script("a\nif b; then c; done\n");
    shell(&project, "true", &[]).exits(1).says("s.sh:2:");
    project
        .mutate(&["shell", "none.sh", "--list"])
        .exits(1)
        .says("cannot read");
    project.write("../outside.sh", GREETER);
    project
        .mutate(&["shell", "../outside.sh", "--list"])
        .exits(1)
        .says("is not inside");
}
