use std::collections::BTreeSet;
use std::process::Command;

use serde_json::json;

use super::fixture::{SOURCE, conclude, sample};
use crate::support::{Project, Ran};

const OWN: &str = ".cargo/mutate.toml";
const THEIRS: &str = ".cargo/mutants.toml";

/// The functions that have listed mutants.
#[track_caller]
fn listed(project: &Project, flags: &[&str]) -> String {
    let ran = project.mutate(&[&["--list", "--json"], flags].concat());
    let mutants = ran.exits(0).json();
    let mutants = mutants.as_array().unwrap().iter();
    let functions: BTreeSet<_> = mutants.filter_map(|m| m["function"].as_str()).collect();
    Vec::from_iter(functions).join(" ")
}

fn add_to_manifest(project: &Project, text: &str) {
    project.write("Cargo.toml", project.read("Cargo.toml") + text);
}

#[test]
fn the_first_source_with_a_key_decides_it_and_flags_add_to_lists() {
    let project = Project::library(SOURCE);
    project.write(THEIRS, "exclude_re = ['sum']");
    assert_eq!(listed(&project, &[]), "below scale");
    add_to_manifest(
        &project,
        "[workspace.metadata.mutate]\nexclude-re = ['below']",
    );
    assert_eq!(listed(&project, &[]), "scale sum");
    project.write(
        OWN,
        "\u{feff}# Saved on Windows.\r\nexclude_re = [\r\n  'scale',\r\n]",
    );
    assert_eq!(listed(&project, &["-d", "src"]), "below sum");
    assert_eq!(listed(&project, &["-E", "sum"]), "below");
    assert_eq!(listed(&project, &["--no-config"]), "below scale sum");
}

#[test]
fn list_files_shows_what_the_globs_leave() {
    let project = Project::library("mod kept;\nmod made;");
    project
        .write("src/kept.rs", SOURCE)
        .write("src/made/mod.rs", SOURCE);
    let ran = project
        .write(OWN, "exclude_globs = ['made']")
        .mutate(&["--list-files"]);
    assert_eq!(ran.exits(0).stdout, "src/kept.rs\nsrc/lib.rs\n");
}

#[test]
fn a_flag_wins_over_a_setting() {
    let project = Project::library(SOURCE);
    let list = |flags: &[&str]| project.mutate(&[&["--list"], flags].concat()).stdout;
    let (compat, all) = (list(&["--preset=compat"]), list(&["--preset=all"]));
    assert_ne!(compat, all);
    project.write(OWN, "preset = 'compat'");
    assert_eq!((list(&[]), list(&["--preset=all"])), (compat, all));
}

#[test]
fn a_wrong_key_or_value_is_named_with_its_fix() {
    let project = Project::library(SOURCE);
    for (text, message) in [
        (
            "exlude_re = []",
            "unknown key `exlude_re`; did you mean `exclude_re`?",
        ),
        ("file = []", "did you mean `examine_globs`?"),
        (
            "[mutate]\njobs = 1",
            "unknown key `mutate`; the keys are preset, ",
        ),
        (
            "preset = 'most'",
            "`preset` cannot be \"most\"; give one of compat, default, all",
        ),
        ("features = 'a'", "give a list of strings"),
        ("all = 'yes'", "give true or false"),
        ("jobs = 0", "give a whole number from 1"),
        ("min_score = 101", "from 0 to 100"),
        ("timeout = -1", "positive number of seconds"),
        ("memory_limit = 500", "with its unit"),
        ("exclude_re = ['(']", "unclosed group"),
        ("exclude_globs = ['[']", "unclosed character class"),
        ("jobs = 1\njobs", "line 2"),
    ] {
        let ran = project.write(OWN, text).mutate(&["--list"]);
        ran.exits(1).says(OWN).says(message);
    }
    add_to_manifest(
        project.write(OWN, ""),
        "[workspace.metadata.mutate]\njob = 1",
    );
    let ran = project.mutate(&["--list"]).exits(1);
    ran.says("[workspace.metadata.mutate]: unknown key `job`; did you mean `jobs`?");
}

#[test]
fn settings_that_have_no_effect_are_named() {
    let project = Project::library(SOURCE);
    project.write(
        THEIRS,
        "cap_lints = true\ngitignore = true\nexamine_re = ['sum']",
    );
    add_to_manifest(&project, "[package.metadata.mutate]\njobs = 1");
    project
        .mutate(&["--list"])
        .says(".cargo/mutants.toml has keys that do not apply here: `cap_lints`, `gitignore`\n")
        .says("[package.metadata.mutate] of sample is not read");
    assert_eq!(listed(&project, &[]), "sum");
}

#[test]
fn features_and_test_arguments_reach_cargo_and_the_tests() {
    let project = Project::library(
        "/// ```\n/// panic!();\n/// ```\npub fn not(a: bool) -> bool { !a }\n\
         #[cfg(feature = \"extra\")] #[test] fn negates() { assert!(not(false) && !not(true)); }\n\
         #[test] fn broken() { panic!(); }",
    );
    add_to_manifest(&project, "[features]\nextra = []");
    let settings = "features = ['extra']\n\
        additional_cargo_test_args = ['--lib', '--jobs', '1', '--', '--skip', 'broken']";
    project.write(THEIRS, settings).mutate(&[]).exits(0);
    let mutant = &project.report()["mutants"][0];
    assert_eq!(mutant["killed_by"], json!(["negates"]));
    project
        .mutate(&["test", mutant["id"].as_str().unwrap()])
        .exits(0);
}

#[test]
fn merge_takes_the_minimum_score_from_the_settings() {
    let project = Project::library("");
    conclude(project.write(OWN, "min_score = 40"), &sample(), &[]).exits(0);
    conclude(&project, &sample(), &["--min-score", "50"]).exits(2);
}

#[test]
fn bash_completes_commands_flags_and_values() {
    let project = Project::empty();
    project.write("script", project.mutate(&["completions", "bash"]).stdout);
    let complete = r#"
        _cargo() { COMPREPLY=(from-cargo); }
        source ./script
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _cargo_with_mutate cargo "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}""#;
    for (typed, offered) in [
        ("cargo mutate acc", "accept\n"),
        ("cargo mutate --iter", "--iterate\n"),
        ("cargo mutate report --format j", "junit\n"),
        ("cargo build --rel", "from-cargo\n"),
    ] {
        let mut bash = Command::new("bash");
        project.enter(bash.args(["-c", complete, "bash"]).args(typed.split(' ')));
        assert_eq!(Ran::of(&mut bash).stdout, offered);
    }
}

#[test]
fn other_shells_get_a_script_too() {
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        let ran = Project::empty().mutate(&["completions", shell]);
        ran.exits(0).says("min-score");
    }
}
