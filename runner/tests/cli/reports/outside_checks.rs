//! What others' tools say of our output. `npm ci` in `runner/tests/tools` installs the Node ones.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use mutants_report::Verdict;

use super::fixture::{after, full_of_markup, report_of, sample, start_repository};
use crate::support::{Project, Ran, repository};

fn tool(path: &str) -> PathBuf {
    repository().join("runner/tests/tools").join(path)
}

fn check(command: &mut Command, input: &str) -> Ran {
    let project = Project::empty();
    let input = File::open(project.write("input", input).path("input"));
    Ran::of(command.stdin(input.unwrap()))
}

#[test]
#[ignore = "needs the npm packages"]
fn stryker_and_sarif_fit_their_published_schemas() {
    let mut every_verdict = sample();
    every_verdict.run.repository_prefix = "my crates/é".to_owned();
    every_verdict.mutants[2].accepted = true;
    for verdict in Verdict::ALL {
        let mut mutant = every_verdict.mutants[5].clone();
        (mutant.id.0, mutant.verdict) = (verdict.to_string(), verdict);
        every_verdict.mutants.push(mutant);
    }
    let projects = [every_verdict, full_of_markup(), report_of("", Vec::new())].map(|r| after(&r));
    for (format, allowed) in [("stryker", "\"Killed\""), ("sarif", "\"warning\"")] {
        let mut node = Command::new("node");
        node.arg(tool("validate.cjs")).arg(format);
        let render = |project: &Project| project.mutate(&["report", "--format", format]).stdout;
        for project in &projects {
            check(&mut node, &render(project)).exits(0);
        }
        let spoiled = render(&projects[0]).replace(allowed, "\"other\"");
        check(&mut node, &spoiled).exits(2).says("allowed values");
    }
}

#[test]
#[ignore = "needs the npm packages"]
fn the_pages_script_is_well_typed() {
    let settings = repository().join("mutants-report/src/formats/html/jsconfig.json");
    let mut tsc = Command::new(tool("node_modules/.bin/tsc"));
    Ran::of(tsc.arg("--project").arg(settings)).exits(0);
}

#[test]
#[ignore = "needs actionlint"]
fn the_github_recipes_pass_actionlint() {
    let manual = fs::read_to_string(repository().join("docs/ci.md")).unwrap();
    let (_, section) = manual.split_once("## GitHub Actions").unwrap();
    let (section, _) = section.split_once("## GitLab").unwrap();
    let blocks = section
        .split("```")
        .filter_map(|it| it.strip_prefix("yaml\n"));
    let workflows = Vec::from_iter(blocks);
    assert_eq!(workflows.len(), 2);
    // As a local action, its inputs and outputs are checked too.
    let project = Project::empty();
    start_repository(project.write(
        "action.yml",
        fs::read(repository().join("action.yml")).unwrap(),
    ));
    for workflow in workflows {
        let local = workflow.replace("OWNER/cargo-mutate@COMMIT", "./");
        project.write(".github/workflows/mutants.yml", local);
        Ran::of(Command::new("actionlint").current_dir(project.root())).exits(0);
    }
}
