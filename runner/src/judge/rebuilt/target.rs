//! The test targets that judge a rebuilt mutant.

use mutants_report::TestName;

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
}
