//! The open mutants, sorted by what it takes to judge them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

use mutants_report::{MutantId, Verdict};

use super::absent::{self, Reach};
use super::rebuilt::{RebuiltCase, Recalled};
use super::scheduler::Subject;
use super::session::Session;
use super::switched::{Rebuild, SwitchedCase};
use super::target::Target;
use super::verdict::Decision;
use crate::build::{BuildResult, ConstantValue};
use crate::discover::{Catalog, Entry, FunctionAt, SourceFile};
use crate::ids::Digest;
use crate::suite::Test;

/// Each under its index in the catalog.
#[derive(Default)]
pub struct WorkQueue<'a> {
    decided: Vec<(usize, Decision)>,
    pub switched: (Vec<usize>, Vec<SwitchedCase>),
    pub rebuilt: (Vec<usize>, Vec<RebuiltCase<'a>>),
    /// Each with the rebuilt mutant that makes the same program, and whose verdict it gets.
    alike: Vec<(usize, usize)>,
    by_value: HashMap<ConstantValue, usize>,
    /// The switched mutants that are rebuilt after all.
    handed_on: HashSet<usize>,
}

impl<'a> WorkQueue<'a> {
    pub fn new(session: &Session, catalog: &Catalog, targets: &'a [Target<'a>]) -> Self {
        let (sources, mut queue) = (&session.context.sources, Self::default());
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
            let has_switch = match result {
                BuildResult::Switched(_) => true,
                BuildResult::SwitchedInPart(_) => !session.scheduler.rules.is_matrix,
                _ => false,
            };
            let is_switched = has_switch && judges.is_disjoint(&unswitchable);
            let is_seen = |&test: &usize| {
                let baseline = &session.suite().baselines[test];
                case.switches.iter().any(|it| baseline.reaches(it.slot))
            };
            let reach = match case.tests.is_empty() {
                true if is_switched && case.rebuild != Rebuild::Always => Reach::Never,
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
                _ if is_switched => {
                    case.may_exit |= case.tests.iter().any(passes_an_exit);
                    queue.switched.extend([(index, case)]);
                    continue;
                }
                _ => {
                    let is_heard = may_switch_macros && judges.is_disjoint(&unswitchable);
                    let switches = match result {
                        BuildResult::InMacro(switches) if is_heard => Some(switches),
                        _ => None,
                    };
                    let case = queue.rebuilt_case(session, (index, entry), case.subject, targets);
                    queue.rebuilt.extend(case.map(|mut case| {
                        case.switches = switches;
                        (index, case)
                    }));
                    continue;
                }
            };
            queue.decided.push((index, decision));
        }
        queue
    }

    /// `built` are the mutants that the folders hold already, and go first, so that a folder mostly gets its own.
    pub fn order_rebuilds(&mut self, catalog: &Catalog, built: &[MutantId]) {
        let (indices, cases) = std::mem::take(&mut self.rebuilt);
        let mut all = Vec::from_iter(indices.into_iter().zip(cases));
        all.sort_by_key(|(index, case)| {
            let folder = (built.iter()).position(|id| *id == catalog.entries[*index].mutant.id);
            // A build folder changes from woven text to plain text only once.
            (case.switches.is_none(), folder.unwrap_or(built.len()))
        });
        self.rebuilt = all.into_iter().unzip();
    }

    /// Whether a mutant is switched for only some of its tests.
    pub fn has_partial(&self) -> bool {
        self.switched
            .1
            .iter()
            .any(|it| it.rebuild == Rebuild::Always)
    }

    /// Queues the switched mutants that await a rebuild, and tells how many more rebuilds that makes.
    pub fn add_handed_on(
        &mut self,
        (session, catalog, targets): (&Session, &Catalog, &'a [Target<'a>]),
        by_switch: &[Option<Decision>],
    ) -> usize {
        let before = self.rebuilt.0.len();
        for (position, decision) in by_switch.iter().enumerate() {
            let (index, own) = (
                self.switched.0[position],
                &self.switched.1[position].subject,
            );
            if decision.iter().any(Decision::awaits_rebuild) && self.handed_on.insert(index) {
                // What its switch showed is remembered too.
                let subject = Subject {
                    id: MutantId(format!("{}+rebuilt", own.id)),
                    own: own.own,
                };
                let entry = (index, &catalog.entries[index]);
                let case = self.rebuilt_case(session, entry, subject, targets);
                self.rebuilt.extend(case.map(|case| (index, case)));
            }
        }
        self.rebuilt.0.len() - before
    }

    /// Every verdict by its index in the catalog, given those of the two kinds of cases in their order.
    pub fn into_decisions(
        self,
        by_switch: Vec<Option<Decision>>,
        by_rebuild: Vec<Option<Decision>>,
    ) -> BTreeMap<usize, Decision> {
        let switched = self.switched.0.into_iter().zip(by_switch);
        let judged = switched.chain(self.rebuilt.0.into_iter().zip(by_rebuild));
        let judged = judged.filter_map(|(index, decision)| Some((index, decision?)));
        let judged = judged.filter(|(_, decision)| !decision.awaits_rebuild());
        let mut decisions = BTreeMap::from_iter(judged.chain(self.decided));
        for (index, first) in self.alike {
            let shared = decisions.get(&first).map(|decision| Decision {
                time: Duration::ZERO,
                ..decision.clone()
            });
            decisions.extend(shared.map(|decision| (index, decision)));
        }
        decisions
    }

    /// None if another mutant or an earlier run gives it its verdict.
    fn rebuilt_case(
        &mut self,
        session: &Session,
        (index, entry): (usize, &Entry),
        mut subject: Subject,
        targets: &'a [Target<'a>],
    ) -> Option<RebuiltCase<'a>> {
        let sources = &session.context.sources;
        let value = session.binaries.values.of(sources, entry.at);
        let first = value.map_or(index, |it| *self.by_value.entry(it).or_insert(index));
        if first != index {
            self.alike.push((index, first));
            return None;
        }
        let expansions = session.context.prints.expansions(sources, entry.at);
        subject.own = Digest::of((subject.own, expansions));
        let case = RebuiltCase::new(session, entry, subject, targets);
        let Recalled::All(decision) = case.recall(&session.scheduler) else {
            return Some(case);
        };
        self.decided.push((index, decision));
        None
    }
}

/// Mutants of one function, all on at once.
pub fn switched_case(session: &Session, entries: &[&Entry]) -> SwitchedCase {
    let (context, at) = (session.context, entries[0].at);
    let (mut switches, mut ids, mut is_partial) = (Vec::new(), Vec::new(), false);
    for entry in entries {
        ids.push(&*entry.mutant.id.0);
        let result = session.weaver.result(&session.binaries, entry.at);
        is_partial |= matches!(result, BuildResult::SwitchedInPart(_));
        if let BuildResult::Switched(more) | BuildResult::SwitchedInPart(more) = result {
            switches.extend(more);
        }
    }
    let judges = context.project.judges(&context.sources[at.file].owners);
    let target = |test: usize| &session.invocations()[session.suite().tests[test].invocation];
    let mut tests = Vec::from_iter(session.scheduler.reaching(&switches));
    tests.retain(|&test| judges.contains(&target(test).package));
    tests.retain(|&test| !(is_partial && target(test).is_rustdoc()));
    let function = at.function(&context.sources);
    let own = Digest::of(function.map(|function| context.prints.function(function)));
    SwitchedCase {
        subject: Subject {
            id: MutantId(ids.join("+")),
            own,
        },
        switches,
        tests,
        rebuild: match entries {
            [_] if is_partial => Rebuild::Always,
            [_] => Rebuild::IfInDoubt,
            _ => Rebuild::Never,
        },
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
