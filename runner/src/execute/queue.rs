//! The open mutants, sorted by what it takes to judge them.

use std::collections::HashMap;

use mutants_report::Verdict;

use super::rebuilt::{RebuiltCase, Recalled};
use super::scheduler::Scheduler;
use super::switched::SwitchedCase;
use super::target::Target;
use super::verdict::Decision;
use crate::build::{Binaries, BuildResult, Context, Switch, Weaver};
use crate::discover::{Catalog, FunctionAt, MutantAt};
use crate::ids::Digest;

/// Each under its index in the catalog.
#[derive(Default)]
pub struct WorkQueue<'a> {
    pub decided: Vec<(usize, Decision)>,
    pub switched: (Vec<usize>, Vec<SwitchedCase<'a>>),
    pub rebuilt: (Vec<usize>, Vec<RebuiltCase<'a>>),
}

impl<'a> WorkQueue<'a> {
    pub fn new(
        catalog: &'a Catalog,
        weaver: &Weaver,
        binaries: &Binaries,
        scheduler: &Scheduler,
        targets: &'a [Target<'a>],
    ) -> Self {
        let (context, mut queue) = (weaver.dir.context, Self::default());
        let Context {
            project,
            sources,
            prints,
            ..
        } = context;
        let exits = exits(context, &weaver.frames());
        let passes_an_exit = |&test: &usize| {
            exits
                .iter()
                .any(|&slot| scheduler.suite.baselines[test].reaches(slot))
        };
        for (index, entry) in catalog
            .entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| entry.is_open())
        {
            let (at, id) = (entry.at, &entry.mutant.id);
            let result = weaver.result(binaries, at);
            let tests = match &result {
                BuildResult::Switched(switches) => {
                    reaching(context, binaries, scheduler, at, switches)
                }
                _ => Vec::new(),
            };
            let function = at.function(sources);
            let decision = match result {
                _ if tests.is_empty() && !binaries.units.hold(at.file, &at.get(sources).cfgs) => {
                    Decision::unrun(
                        Verdict::NotBuilt,
                        "a `cfg` or a feature leaves this code out of the build",
                    )
                }
                BuildResult::Unviable(error) => Decision::unviable(error),
                BuildResult::SameValue => {
                    Decision::unrun(Verdict::Missed, "the constant keeps its value")
                }
                BuildResult::Switched(switches) => {
                    let hosts = switches
                        .iter()
                        .map(|switch| scheduler.keys.functions.get(&switch.frame));
                    let own = Digest::of_each(hosts);
                    let may_exit = function
                        .is_some_and(|function| body(context, function).contains("exit("))
                        || tests.iter().any(passes_an_exit);
                    queue.switched.extend([(
                        index,
                        SwitchedCase {
                            id,
                            own,
                            switches,
                            tests,
                            may_exit,
                        },
                    )]);
                    continue;
                }
                BuildResult::Rebuild => {
                    let judges = project.judges(&sources[at.file].owners);
                    let case = RebuiltCase {
                        entry,
                        own: Digest::of(function.map(|function| prints.function(function))),
                        targets: (targets
                            .iter()
                            .filter(|target| judges.contains(&target.invocation.package)))
                        .collect(),
                    };
                    let Recalled::All(decision) = case.recall(scheduler) else {
                        queue.rebuilt.extend([(index, case)]);
                        continue;
                    };
                    decision
                }
            };
            queue.decided.push((index, decision));
        }
        queue
    }
}

/// The tests that reach a mutant and have a say about it.
pub fn reaching(
    context: &Context,
    binaries: &Binaries,
    scheduler: &Scheduler,
    mutant: MutantAt,
    switches: &[Switch],
) -> Vec<usize> {
    let judges = context.project.judges(&context.sources[mutant.file].owners);
    let package =
        |test: &usize| &binaries.build.invocations[scheduler.suite.tests[*test].invocation].package;
    let tests = scheduler.reaching(switches).into_iter();
    tests
        .filter(|test| judges.contains(package(test)))
        .collect()
}

/// The slots of the library functions that may end their process with success.
fn exits(context: &Context, frames: &HashMap<u32, FunctionAt>) -> Vec<u32> {
    let exits = |function: FunctionAt| {
        let file = &context.sources[function.file];
        let is_program = file.path.ends_with("main.rs") || file.name.contains("src/bin/");
        let mut calls = body(context, function).split("exit(").skip(1);
        !is_program && calls.any(|rest| !rest.starts_with(|first| matches!(first, '1'..='9' | ')')))
    };
    let exiting = frames.iter().filter(|(_, function)| exits(**function));
    exiting.map(|(slot, _)| *slot).collect()
}

fn body(context: &Context, function: FunctionAt) -> &str {
    &context.sources[function.file].text[function.get(&context.sources).content.clone()]
}
