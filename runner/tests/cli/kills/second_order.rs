use serde_json::{Value, json};

use super::{analyses, named};
use crate::support::Project;

const POWER: &str = "\
pub fn power(x: u64, n: u32) -> u64 {
    let mut z = 1;
    let mut i = 1;
    while i <= n {
        z *= x;
        i += 1;
    }
    z
}

#[test] fn two_cubed() { assert_eq!(power(2, 3), 8) }
#[test] fn first_power() { assert_eq!(power(999, 1), 999) }
";

fn pairs(report: &Value) -> &Vec<Value> {
    report["second_order"]["pairs"].as_array().unwrap()
}

#[test]
fn starting_early_and_ending_early_mask_each_other() {
    let project = Project::library(POWER);
    let run = project.mutate(&["--order=2"]).exits(0);
    run.says("Pairs that mask each other");
    let report = project.report();
    assert_eq!(analyses(&report), ["order"]);
    let edits = [
        ":3:17: replace 1 with 0 in power",
        ":4:13: replace <= with < in power",
    ];
    let [start, end] = edits.map(|name| named(&report["mutants"], name));
    assert_eq!([&start["verdict"], &end["verdict"]], ["caught"; 2]);
    let survivors = pairs(&report).iter().filter(|p| p["verdict"] == "missed");
    let survivors: Vec<&Value> = survivors.map(|pair| &pair["mutants"]).collect();
    assert_eq!(survivors, [&json!([start["id"], end["id"]])]);
    assert_eq!(report["second_order"]["eligible"], pairs(&report).len());

    let sample = |seed| {
        let run = project.mutate(&["--order=2", "--budget=4", "--json", seed]);
        pairs(&run.exits(0).json()).clone()
    };
    let first = sample("--seed=1");
    assert_eq!(first.len(), 4);
    assert_eq!(first, sample("--seed=1"));
    assert_ne!(first, sample("--seed=2"));
}

#[test]
fn a_switch_is_not_paired_with_one_that_it_encloses() {
    let project = Project::library(
        "pub fn sum(a: i32, b: i32, c: i32) -> i32 { a + b * c }
         #[test] fn sums() { assert_eq!(sum(1, 5, 7), 36) }",
    );
    let run = project.mutate(&["--order=2", "--preset=compat"]).exits(0);
    run.says("cannot be switched on together");
    let tried = &project.report()["second_order"];
    assert_eq!(
        *tried,
        json!({"eligible": 0, "inseparable": 4, "pairs": []})
    );
}

#[test]
fn only_the_first_two_orders_exist() {
    let project = Project::library(POWER);
    (project.mutate(&["--order=3"]).exits(1)).says("[possible values: 1, 2]");
    (project.mutate(&["--budget=5"]).exits(1)).says("--order");
    (project.mutate(&["--order=2", "--iterate"]).exits(1)).says("--iterate");
}
