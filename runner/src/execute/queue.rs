//! The open mutants, sorted by what it takes to judge them.

use std::collections::HashMap;

use mutants_report::{MutantId, Verdict};

use super::absent::{self, Reach};
use super::rebuilt::{RebuiltCase, Recalled};
use super::scheduler::Subject;
use super::session::Session;
use super::switched::SwitchedCase;
use super::target::Target;
use super::verdict::Decision;
use crate::build::BuildResult;
use crate::discover::{Catalog, Entry, FunctionAt, SourceFile};
use crate::ids::Digest;
use crate::suite::Test;

/// Each under its index in the catalog.
#[derive(Default)]
pub struct WorkQueue<'a> {
    pub decided: Vec<(usize, Decision)>,
    pub switched: (Vec<usize>, Vec<SwitchedCase>),
    pub rebuilt: (Vec<usize>, Vec<RebuiltCase<'a>>),
    /// Each with the rebuilt mutant that makes the same program, and whose verdict it gets.
    pub alike: Vec<(usize, usize)>,
}

impl<'a> WorkQueue<'a> {
    pub fn new(session: &Session, catalog: &Catalog, targets: &'a [Target<'a>]) -> Self {
        let (sources, mut queue) = (&session.context.sources, Self::default());
        let (mut rebuilt, mut by_value) = (Vec::new(), HashMap::new());
        let mut exits = session.weaver.frames();
        exits.retain(|_, function| may_exit_with_success(sources, *function));
        let passes_an_exit = |&test: &usize| {
            (exits.keys()).any(|&slot| session.suite().baselines[test].reaches(slot))
        };
        let package = |test: &Test| session.invocations()[test.invocation].package;
        let unswitchable = session.suite().hiding_the_switch().map(package).collect();
        // A cache around rustc, or a cargo that a test starts, would not know that a switch was turned.
        let may_switch_macros =
            session.context.toolchain.wrapper.is_none() && !session.context.may_start_cargo();
        let entries = catalog.entries.iter().enumerate();
        for (index, entry) in entries.filter(|(_, entry)| entry.is_open()) {
            let (at, mut case) = (entry.at, switched_case(session, &[entry]));
            let judges = session.context.project.judges(&sources[at.file].owners);
            let result = session.weaver.result(&session.binaries, at);
            let is_switched =
                matches!(result, BuildResult::Switched(_)) && judges.is_disjoint(&unswitchable);
            let is_seen = |&test: &usize| {
                let baseline = &session.suite().baselines[test];
                case.switches.iter().any(|it| baseline.reaches(it.slot))
            };
            let reach = match case.tests.is_empty() {
                true if is_switched => Reach::Never,
                true => Reach::Unknown,
                false if case.tests.iter().any(is_seen) => Reach::Seen,
                false => Reach::Possible,
            };
            let decision = match result {
                _ if let Some(absent) = absent::decision(session, at, reach) => absent,
                BuildResult::Unviable(error) => Decision::unviable(error),
                BuildResult::SameValue => {
                    Decision::unrun(Verdict::Missed, "the constant keeps its value")
                }
                BuildResult::Switched(_) if is_switched => {
                    case.may_exit |= case.tests.iter().any(passes_an_exit);
                    queue.switched.extend([(index, case)]);
                    continue;
                }
                BuildResult::Switched(_) | BuildResult::InMacro(_) | BuildResult::Rebuild => {
                    let value = session.binaries.values.of(sources, at);
                    let first = value.map_or(index, |it| *by_value.entry(it).or_insert(index));
                    if first != index {
                        queue.alike.push((index, first));
                        continue;
                    }
                    let expansions = session.context.prints.expansions(sources, at);
                    case.subject.own = Digest::of((case.subject.own, expansions));
                    let mut case = RebuiltCase::new(session, entry, case.subject, targets);
                    if let BuildResult::InMacro(switches) = result {
                        let is_heard = may_switch_macros && judges.is_disjoint(&unswitchable);
                        case.switches = is_heard.then_some(switches);
                    }
                    let Recalled::All(decision) = case.recall(&session.scheduler) else {
                        rebuilt.push((index, case));
                        continue;
                    };
                    decision
                }
            };
            queue.decided.push((index, decision));
        }
        // A build folder changes from woven text to plain text only once.
        rebuilt.sort_by_key(|(_, case)| case.switches.is_none());
        queue.rebuilt = rebuilt.into_iter().unzip();
        queue
    }
}

/// Mutants of one function, all on at once.
pub fn switched_case(session: &Session, entries: &[&Entry]) -> SwitchedCase {
    let (context, at) = (session.context, entries[0].at);
    let (mut switches, mut ids) = (Vec::new(), Vec::new());
    for entry in entries {
        ids.push(&*entry.mutant.id.0);
        if let BuildResult::Switched(more) = session.weaver.result(&session.binaries, entry.at) {
            switches.extend(more);
        }
    }
    let judges = context.project.judges(&context.sources[at.file].owners);
    let package =
        |test: usize| session.invocations()[session.suite().tests[test].invocation].package;
    let mut tests = Vec::from_iter(session.scheduler.reaching(&switches));
    tests.retain(|&test| judges.contains(&package(test)));
    let function = at.function(&context.sources);
    let own = Digest::of(function.map(|function| context.prints.function(function)));
    SwitchedCase {
        subject: Subject {
            id: MutantId(ids.join("+")),
            own,
        },
        switches,
        tests,
        may_exit: function.is_some_and(|it| body(&context.sources, it).contains("exit(")),
    }
}

/// For a function of a library. A program is expected to exit.
fn may_exit_with_success(sources: &[SourceFile], function: FunctionAt) -> bool {
    let file = &sources[function.file];
    let is_program = file.path.ends_with("main.rs") || file.name.contains("src/bin/");
    let mut calls = body(sources, function).split("exit(").skip(1);
    !is_program && calls.any(|rest| !rest.starts_with(|first| matches!(first, '1'..='9' | ')')))
}

fn body(sources: &[SourceFile], function: FunctionAt) -> &str {
    &sources[function.file].text[function.get(sources).content.clone()]
}
