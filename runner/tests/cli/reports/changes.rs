//! `--in-diff` and `--since`, on what git really writes.

use std::collections::BTreeSet;
use std::fs::File;

use super::fixture::{commit, git, start_repository};
use crate::support::{Project, Ran};

const MANIFEST: &str = "[package]\nname = \"sample\"\nversion = \"0.1.0\"\nedition = \"2021\"\n";

/// One function a line.
fn functions(names: &str) -> String {
    names
        .chars()
        .map(|name| format!("pub fn {name}(x: u8) -> u8 {{ x + 1 }}\n"))
        .collect()
}

/// The functions that have selected mutants.
#[track_caller]
fn selected(project: &Project, flags: &[&str]) -> String {
    let listed = project
        .mutate(&[&["--list", "--preset", "compat"], flags].concat())
        .exits(0)
        .stdout;
    let ends = listed
        .lines()
        .filter_map(|line| line.split_once("replace + with - in "));
    ends.map(|(_, name)| &name[..1])
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

/// A workspace in `folder` with every kind of change staged. It touches `c`, `d`, `f`, `n` and `z`.
fn changed(folder: &str) -> Project {
    let project = Project::empty();
    let write = |file: &str, text: String| project.write(&format!("{folder}/{file}"), text);
    let modules = "mod same;\n#[path = \"néw file.rs\"] mod new;\nmod moved;\n";
    write("Cargo.toml", MANIFEST.to_owned());
    write("src/lib.rs", functions("abdefgh"));
    write("src/old.rs", functions("ijklm"));
    write("src/unchanged.rs", functions("stu"));
    write("src/gone.rs", "// Soon gone.\n".to_owned());
    project
        .write("outside/lib.rs", "// Before.\n")
        .write("logo.bin", [0, 1])
        .write("latin.txt", [0xe9]);
    start_repository(&project);
    write("src/lib.rs", functions("abcdfgh") + modules);
    write(
        "src/moved.rs",
        functions("ijklmn").replace("pub fn n", "pub  fn n"),
    );
    write("src/same.rs", functions("stu"));
    write(
        "src/néw file.rs",
        format!("\u{feff}// New.\r\n{}", functions("z").trim_end()),
    );
    project
        .write("outside/lib.rs", "// After.\n")
        .write("logo.bin", [0, 2])
        .write("latin.txt", [0xe8]);
    git(
        &project,
        &[
            "-C",
            folder,
            "rm",
            "src/old.rs",
            "src/unchanged.rs",
            "src/gone.rs",
        ],
    );
    git(&project, &["add", "--all"]);
    project
}

#[test]
fn every_form_of_a_diff_selects_the_same_lines() {
    for folder in [".", "nested/ws"] {
        let project = changed(folder);
        let diff = |flags: &[&str]| {
            git(
                &project,
                &[&["-C", folder, "diff", "--cached"], flags].concat(),
            )
        };
        let forms = [
            diff(&[]),
            diff(&["--no-prefix"]),
            diff(&[]).replace(".rs\n", ".rs  \n"),
            diff(&["--relative", "--unified=0"]),
            diff(&[
                "--binary",
                "--stat",
                "--patch",
                "--src-prefix=old/",
                "--dst-prefix=new/",
            ]),
            format!("\u{feff}{}", diff(&[]).replace('\n', "\r\n").trim_end()),
        ];
        for form in forms {
            project.write("change.diff", &form);
            assert_eq!(
                selected(&project, &["-d", folder, "--in-diff", "change.diff"]),
                "cdfnz",
                "{form}"
            );
        }
        assert_eq!(
            selected(&project, &["-d", folder, "--since", "HEAD"]),
            "cdfnz"
        );
    }
}

#[test]
fn a_file_of_the_same_name_outside_the_workspace_is_not_ours() {
    let project = Project::empty();
    project
        .write("ws/Cargo.toml", MANIFEST)
        .write("ws/src/lib.rs", functions("ab"));
    start_repository(project.write("src/lib.rs", functions("a")));
    project
        .write("src/lib.rs", functions("ab"))
        .write("change.diff", git(&project, &["diff"]));
    assert_eq!(selected(&project, &["-d", "ws", "-D", "change.diff"]), "");
}

#[test]
fn since_takes_commits_edits_and_new_files_but_not_the_other_branchs_work() {
    let project = Project::library(&functions("abc"));
    start_repository(&project);
    git(&project, &["config", "color.ui", "always"]);
    git(&project, &["branch", "work"]);
    commit(project.write("src/lib.rs", functions("bc")));
    git(&project, &["switch", "work"]);
    commit(project.write("src/lib.rs", functions("abcd")));
    project
        .write("src/lib.rs", functions("abcde") + "mod new;\n")
        .write("src/new.rs", functions("f"));
    assert_eq!(selected(&project, &["--since", "main"]), "def");
    project
        .mutate(&["--since", "nowhere"])
        .exits(1)
        .says("branched from `nowhere`");
}

#[test]
fn a_plain_diff_can_come_on_stdin() {
    let project = Project::library(&functions("ab"));
    let diff = format!(
        "--- src/lib.rs.orig\t2020-01-01\n+++ src/lib.rs\t2020-01-02\n@@ -1,0 +2 @@\n+{}",
        functions("b")
    );
    let input = File::open(project.write("change.diff", diff).path("change.diff")).unwrap();
    let ran = Ran::of(project.command(&["--list", "--in-diff", "-"]).stdin(input))
        .exits(0)
        .says("src/lib.rs:2:");
    assert!(!ran.stdout.contains("src/lib.rs:1:"));
}

#[test]
fn an_empty_diff_passes_and_a_wrong_one_is_refused() {
    let project = Project::library(&functions("ab"));
    let adding = |file: &str| format!("--- a/{file}\n+++ b/{file}\n@@ -1,0 +2 @@\n+stale\n");
    for (diff, code, message) in [
        ("\n".to_owned(), 0, "nothing was tested"),
        (adding("README.md"), 0, "nothing was tested"),
        (adding("src/lib.rs"), 5, "src/lib.rs differs at line 2"),
        (adding("src/absent.rs"), 5, "src/absent.rs does not exist"),
        (
            adding("src/lib.rs").replace("+2", "+2,5"),
            6,
            "not a unified diff",
        ),
        ("src/lib.rs | 2 +-\n".to_owned(), 6, "not a unified diff"),
        (
            "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@@ -1 -1 +1 @@@\n".to_owned(),
            6,
            "no hunks",
        ),
    ] {
        project
            .write("change.diff", diff)
            .mutate(&["--in-diff", "change.diff"])
            .exits(code)
            .says(message);
    }
    project
        .mutate(&["--in-diff", "absent.diff"])
        .exits(6)
        .says("cannot read the diff absent.diff");
}
