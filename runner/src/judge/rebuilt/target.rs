//! The test targets that judge a rebuilt mutant.

use mutants_report::{TargetKind, TestName};

use crate::discover::MutantAt;
use crate::judge::Court;
use crate::limits::Cost;

pub struct Target {
    /// An index into the woven build's invocations.
    pub invocation: usize,
    pub tests: Vec<usize>,
    pub cost: Cost,
}

impl Target {
    /// In the order to try them: that of the last killer, then the cheapest, and doctests last.
    pub fn all(court: &Court, mutant: MutantAt, last_killer: Option<&TestName>) -> Vec<Self> {
        let (suite, context) = (court.suite, court.context);
        let packages = context.project.judges(&context.sources[mutant.file].owners);
        let invocations = court
            .invocations
            .iter()
            .enumerate()
            .filter(|(_, invocation)| packages.contains(&invocation.package));
        let target = |(index, invocation): (usize, &crate::workshop::Invocation)| {
            let tests: Vec<usize> = (0..suite.tests.len())
                .filter(|&test| suite.tests[test].invocation == index)
                .collect();
            let start = if invocation.is_rustdoc() {
                suite.doctest_build
            } else {
                Cost::default()
            };
            let cost = tests
                .iter()
                .map(|&test| suite.baselines[test].cost)
                .fold(start, Cost::and);
            Self {
                invocation: index,
                tests,
                cost,
            }
        };
        let mut targets: Vec<Self> = invocations.map(target).collect();
        targets.sort_by_cached_key(|target| {
            let has_killed = target
                .tests
                .iter()
                .any(|&test| Some(&suite.tests[test].name) == last_killer);
            (
                !has_killed,
                court.invocations[target.invocation].is_rustdoc(),
                target.cost.wall,
            )
        });
        targets
    }

    /// Cargo's flags to build just these. None if it has none for that, or if a test could then
    /// run a program that is left from another mutant.
    pub fn selection<'a>(court: &Court<'a>, targets: &[Self]) -> Option<Vec<&'a str>> {
        let project = &court.context.project;
        let mut all = (project.tested.iter()).flat_map(|&member| &project.package(member).targets);
        let has_programs = all.any(|target| target.is_bin() || target.is_example());
        let cargo = &project.args.cargo;
        let has_own_flags = !(cargo.cargo_arg.is_empty() && cargo.trailing.is_empty());
        let needs_all = court.suite.tests.iter().any(|test| test.is_verbatim);
        if has_programs || has_own_flags || needs_all || project.tested.len() > 1 {
            return None;
        }
        let mut flags = Vec::new();
        for target in targets {
            let invocation = &court.invocations[target.invocation];
            match invocation.kind {
                TargetKind::Lib => flags.push("--lib"),
                TargetKind::Test => flags.extend(["--test", &invocation.target]),
                _ => return None,
            }
        }
        Some(flags)
    }
}
