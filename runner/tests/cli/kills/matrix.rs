use serde_json::json;

use super::{analyses, named, strings};
use crate::support::Project;

const SOURCE: &str = "\
pub fn is_adult(age: u32) -> bool { age > 17 }
pub fn untested() -> bool { is_adult(1) }

#[test] fn child() { assert!(!is_adult(5)) }
#[test] fn nearly() { assert!(!is_adult(17)) }
#[test] fn adult() { assert!(is_adult(40)) }
#[test] fn idle() { is_adult(3); }
";

#[test]
fn a_matrix_run_knows_every_killer_and_says_what_follows() {
    let project = Project::library(SOURCE);
    let run = project.mutate(&["--matrix", "--preset=compat"]).exits(2);
    run.says("Of 5 detected mutants, 0 are trivial")
        .says("The score is 71.4%, or 50.0% without 0 duplicates and 3 subsumed mutants.")
        .says("Of 4 tests, 1 kills no mutant and 2 are the only killer of one.");
    let report = project.report();
    let always = named(&report["mutants"], "is_adult -> bool with true");
    assert_eq!(strings(&always["killed_by"]), ["child", "nearly"]);
    assert_eq!(strings(&always["reached_by"]).len(), 4);
    let page = project.mutate(&["report", "--format=html"]).exits(0);
    page.says("Tests that kill nothing");

    let shown = project.mutate(&["matrix", "--json"]).exits(0);
    assert_eq!(shown.stderr, "", "nothing was lacking");
    let found = shown.json();
    let boundary = &named(&found["mutants"], "with >= in is_adult")["id"];
    let always = named(&found["mutants"], "is_adult -> bool with true");
    assert_eq!(always["subsumed_by"], *boundary);
    let nearly = named(&found["tests"], "nearly");
    assert_eq!(nearly["alone_kills"], json!([boundary]));
    assert_eq!(named(&found["tests"], "idle")["kills"], 0);

    let csv = project.mutate(&["matrix", "--csv"]).exits(0);
    assert_eq!(csv.stdout.lines().count(), 8);
    csv.says("mutant,verdict,adult,child,idle,nearly\n")
        .says("replace > with >= in is_adult,caught,0,0,0,1\n")
        .says("untested -> bool with true,uncovered,,,,\n");
}

#[test]
fn what_the_last_run_lacks_is_recorded_in_its_scope() {
    let project = Project::library(SOURCE);
    project
        .mutate(&["--preset=compat", "-F=with true"])
        .exits(2);
    assert!(analyses(&project.report()).is_empty());
    project.mutate(&["accept"]).exits(0);
    project
        .mutate(&["--preset=compat", "-F=with true"])
        .exits(0);
    project.mutate(&["estimate", "--found=1"]).exits(0);

    let killers = || {
        let found = project.mutate(&["matrix", "--json"]).exits(0).json();
        named(&found["mutants"], "")["killed_by"].clone()
    };
    assert_eq!(killers(), 2);
    let report = project.report();
    assert_eq!(analyses(&report), ["estimate", "matrix"]);
    let survivor = named(&report["mutants"], "untested -> bool with true");
    assert_eq!(survivor["accepted"], true);

    let new_test = "#[test] fn baby() { assert!(!sample::is_adult(0)) }";
    project.write("tests/more.rs", new_test);
    assert_eq!(killers(), 3);
    assert_eq!(analyses(&project.report()), ["matrix"]);
}

#[test]
fn shards_that_were_completed_merge_into_one_matrix() {
    let project = Project::library(SOURCE);
    for (shard, folder) in [("0/2", "target/0"), ("1/2", "target/1")] {
        project.mutate(&["--preset=compat", "--shard", shard, "-o", folder]);
        project.mutate(&["matrix", "-o", folder]).exits(0);
    }
    project.mutate(&["merge", "target/0", "target/1"]).exits(2);
    assert_eq!(analyses(&project.report()), ["matrix"]);
    let shown = project.mutate(&["matrix"]).exits(0);
    assert_eq!(shown.stderr, "");
    shown.says("Of 5 detected mutants");
}
