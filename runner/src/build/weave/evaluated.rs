//! The functions that the compiler runs.
//!
//! It stops at the first switch that it meets, and so would name one function in each round. A
//! function that is wrongly taken for one has its mutants rebuilt, and none of them can be `uncovered`.

use std::collections::{BTreeSet, HashMap};

use mutants_engine::Callable;

use crate::build::Context;
use crate::discover::FunctionAt;

/// The `const` functions, by how a call names them.
struct Callables<'a>(HashMap<&'a Callable, Vec<FunctionAt>>);

/// Those that the constants of every build call.
pub fn foreseen(context: &Context) -> BTreeSet<FunctionAt> {
    let callables = &Callables::of(context);
    let sources = context.products();
    let called = sources
        .filter(|(_, source)| source.inherited.cfgs.is_empty())
        .flat_map(|(file, source)| {
            let callees = source.survey.called_by_constants.iter();
            callees.filter_map(move |callee| callables.find(callee, file))
        });
    with_callees(context, called.collect())
}

/// These, and what they are sure to call.
pub fn with_callees(context: &Context, mut unvisited: Vec<FunctionAt>) -> BTreeSet<FunctionAt> {
    let (callables, mut evaluated) = (Callables::of(context), BTreeSet::new());
    while let Some(caller) = unvisited.pop() {
        if evaluated.insert(caller) {
            let callees = caller.get(&context.sources).callees.iter();
            unvisited.extend(callees.filter_map(|callee| callables.find(callee, caller.file)));
        }
    }
    evaluated
}

impl<'a> Callables<'a> {
    fn of(context: &'a Context) -> Self {
        let mut all = HashMap::<_, Vec<_>>::new();
        for function in context.functions() {
            if let Some(callable) = &function.get(&context.sources).callable {
                all.entry(callable).or_default().push(function);
            }
        }
        Self(all)
    }

    /// The only one of that name in the caller's file, or else in the project.
    fn find(&self, callee: &Callable, file: usize) -> Option<FunctionAt> {
        let all = self.0.get(callee)?.iter().copied();
        let (near, far): (Vec<_>, Vec<_>) = all.partition(|it| it.file == file);
        match (&near[..], &far[..]) {
            ([only], _) | ([], [only]) => Some(*only),
            _ => None,
        }
    }
}
