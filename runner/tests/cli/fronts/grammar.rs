//! `cargo mutate grammar`.

use std::fs;

use serde_json::{Value, json};

use crate::support::Project;

fn example() -> Project {
    Project::copy_of("examples/grammar")
}

fn inputs(listing: &Value) -> &[Value] {
    listing["inputs"].as_array().unwrap()
}

#[test]
fn both_sets_are_listed_and_the_seed_decides_them() {
    let project = example();
    let run = |seed| {
        project
            .mutate(&[
                "grammar", "json.bnf", "--cover", "terminal", "--mutate", "operator", "--json",
                "--seed", seed,
            ])
            .exits(0)
            .json()
    };
    let listing = run("1");
    assert_eq!(listing, run("1"));
    assert_ne!(inputs(&listing), inputs(&run("2")));
    assert_eq!(
        listing["coverage"]["terminals"]["covered"],
        listing["coverage"]["terminals"]["total"]
    );
    let of_kind = |kind: &str| {
        inputs(&listing)
            .iter()
            .filter(|input| input["origin"]["kind"] == kind)
            .count()
    };
    assert!(of_kind("cover") > 0 && of_kind("mutation") == 6);
    for input in inputs(&listing) {
        let parsed = serde_json::from_str::<serde::de::IgnoredAny>(input["text"].as_str().unwrap());
        assert_eq!(input["valid"], parsed.is_ok(), "{input}");
    }
}

#[test]
fn the_planted_fault_is_found_and_its_repair_passes() {
    let project = example();
    let arguments = ["grammar", "version.bnf", "--test", "sh parse-version.sh"];
    project
        .mutate(&arguments)
        .exits(2)
        .says("accepted the invalid input")
        .says("replace \".\"");
    project.write(
        "parse-version.sh",
        project.read("parse-version.sh").replace(").(", ")[.]("),
    );
    project
        .mutate(&arguments)
        .exits(0)
        .says("wrong on 0 inputs");
}

#[test]
fn refusals_crashes_and_hangs_are_told_apart() {
    let project = Project::empty();
    project.write("g.bnf", "<s> ::= [a-f]");
    let parser = "case $(cat) in b) exit 255;; c) kill -KILL $$;; d) sh -c 'kill -KILL $$'; exit;; e) exit 101;; f) sleep 60;; esac";
    let ran = project.mutate(&[
        "grammar",
        "g.bnf",
        "--cover",
        "derivation",
        "--test",
        parser,
        "--timeout",
        "2",
        "--json",
    ]);
    let listing = ran.exits(2).json();
    let outcomes: Vec<_> = inputs(&listing)
        .iter()
        .map(|input| json!([input["outcome"], input["fault"]]))
        .collect();
    let expected = [
        "accepted", "refused", "crashed", "crashed", "crashed", "hung",
    ];
    assert_eq!(
        outcomes,
        expected.map(|outcome| json!([outcome, outcome != "accepted"]))
    );
    project
        .mutate(&["grammar", "g.bnf", "--test", "./absent"])
        .exits(1)
        .says("could not be run");
}

#[test]
fn out_replaces_its_own_files_and_no_others() {
    let project = example();
    project.write("corpus/valid-mine", "1.0");
    project
        .mutate(&["grammar", "json.bnf", "--out", "corpus"])
        .exits(0);
    let listing = project
        .mutate(&["grammar", "version.bnf", "--out", "corpus", "--json"])
        .exits(0)
        .json();
    assert_eq!(
        fs::read_dir(project.path("corpus")).unwrap().count(),
        inputs(&listing).len() + 1
    );
    for input in inputs(&listing) {
        let name = input["file"].as_str().unwrap();
        assert_eq!(input["text"], project.read(&format!("corpus/{name}")));
        assert_eq!(input["valid"], name.starts_with("valid"));
    }
    assert_eq!(project.read("corpus/valid-mine"), "1.0");
}

#[test]
fn the_cap_on_derivations_is_stated() {
    let ran = example().mutate(&[
        "grammar",
        "json.bnf",
        "--cover",
        "derivation",
        "--depth",
        "99",
        "--cap",
        "20",
    ]);
    assert_eq!(
        ran.exits(0)
            .says("more derivations than the 20 listed")
            .stdout
            .lines()
            .count(),
        20
    );
}

#[test]
fn every_faulty_rule_is_named_with_its_line() {
    let project = Project::empty();
    project.write("g.bnf", "<s> ::= <a> | <b>\n<b> ::= <b> 'x'\n<c> ::= 'y'\n");
    let ran = project.mutate(&["grammar", "g.bnf", "--json"]).exits(1);
    assert_eq!(ran.stdout, "");
    ran.says("g.bnf:1: <a> is undefined")
        .says("g.bnf:2: <b> never ends")
        .says("g.bnf:3: <c> is unreachable");
}
