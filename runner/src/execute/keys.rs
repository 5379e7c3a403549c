//! The project in the terms that cache keys are made of.

use std::collections::{HashMap, HashSet};

use crate::build::{Binaries, Context};
use crate::cache::{CacheKeys, Trace};
use crate::discover::FunctionAt;
use crate::ids::Digest;
use crate::suite::Suite;

/// `frames` are the functions that tell when they are entered, by their slots.
pub fn keys<'a>(
    context: &Context,
    binaries: &Binaries,
    suite: &Suite,
    frames: &HashMap<u32, FunctionAt>,
    settings: Digest,
    files: &'a (dyn Fn(&Trace) -> Digest + Sync),
) -> CacheKeys<'a> {
    let Context {
        project,
        sources,
        prints,
        ..
    } = context;
    let framed: HashSet<_> = frames.values().collect();
    let products = sources
        .iter()
        .enumerate()
        .filter(|(_, source)| source.is_product());
    let functions = products.flat_map(|(file, source)| {
        (0..source.survey.functions.len()).map(move |index| FunctionAt { file, index })
    });
    let unwatched = functions.filter(|function| !framed.contains(function));
    let limits = project.config.limits;
    let foundation = (
        prints.shape,
        Digest::of_each(unwatched.map(|function| prints.function(function))),
        prints.tests_besides(suite.tests.iter().flat_map(|test| test.libtest_name())),
        binaries.units.externals,
        (settings, limits.timeout, limits.memory_limit),
    );
    let print =
        |(slot, function): (&u32, &FunctionAt)| (*slot, Digest::of(prints.function(*function)));
    CacheKeys {
        foundation: Digest::of(foundation),
        sources: prints.everything,
        functions: frames.iter().map(print).collect(),
        files,
    }
}

/// Of the name and the text of each test.
pub fn identities(context: &Context, binaries: &Binaries, suite: &Suite) -> Vec<Digest> {
    let identity = |(index, test): (usize, &crate::suite::Test)| {
        let origin = test.origin(&context.project, &binaries.build.invocations);
        let text = test.libtest_name().map(|name| context.prints.test(name));
        // A target that runs as one unit may hold any test.
        let whole = test
            .bare_name
            .is_none()
            .then_some(context.prints.everything);
        Digest::of((
            origin.package,
            origin.kind,
            origin.target,
            suite.steady_name(index),
            text,
            whole,
        ))
    };
    suite.tests.iter().enumerate().map(identity).collect()
}
