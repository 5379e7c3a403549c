//! What a team needs to switch over: cargo-mutants' interface, nextest, and a gate for pull requests.

#[cfg(unix)]
mod action;
mod cargo_mutants;
mod choices;
mod gate;
mod hints;
mod nextest;
mod variables;

use crate::support::Project;

const COMPAT: &str = "--preset=compat";
/// Only a test of a number other than 2 notices `x + 2`.
const DOUBLE: &str = "pub fn double(x: u32) -> u32 { x * 2 }\n";
const PLUS: &str = "replace * with +";

fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n{rest}\n")
}

/// Each member is its name, the rest of its manifest, and its library.
fn workspace(members: &[(&str, &str, &str)]) -> Project {
    let (project, names) = (Project::empty(), members.iter().map(|member| member.0));
    let root = format!(
        "[workspace]\nresolver = \"2\"\nmembers = {:?}\n",
        Vec::from_iter(names)
    );
    project.write("Cargo.toml", root);
    for (name, rest, library) in members {
        project.write(&format!("{name}/Cargo.toml"), manifest(name, rest));
        project.write(&format!("{name}/src/lib.rs"), library);
    }
    project
}

/// Of the first mutant of the last run whose name holds this.
#[track_caller]
fn verdict(project: &Project, name: &str) -> String {
    let report = project.report();
    let mut mutants = report["mutants"].as_array().unwrap().iter();
    let mutant = mutants.find(|it| it["name"].as_str().unwrap().contains(name));
    mutant.unwrap()["verdict"].as_str().unwrap().to_owned()
}
