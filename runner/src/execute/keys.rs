//! The project in the terms that cache keys are made of.

use std::collections::HashSet;

use crate::build::{Binaries, Context, Weaver};
use crate::cache::{Basis, CacheKeys, Inputs, Variables};
use crate::discover::FunctionAt;
use crate::ids::Digest;
use crate::suite::Suite;

pub fn keys(weaver: &Weaver, binaries: &Binaries, suite: &Suite, inputs: Inputs) -> CacheKeys {
    let (context, mut frames) = (weaver.dir.context, weaver.frames());
    // What runs during the build leaves no record.
    frames.retain(|_, function| !binaries.units.runs_at_build_time(function.file));
    let prints = &context.prints;
    let framed: HashSet<_> = frames.values().collect();
    let unwatched = context
        .functions()
        .filter(|function| !framed.contains(function));

    let foundation = (
        prints.shape,
        Digest::of_each(unwatched.map(|function| prints.function(function))),
        prints.tests_besides(suite.tests.iter().flat_map(|test| test.libtest_name())),
        binaries.units.externals,
        (inputs.settings, limits(context)),
    );
    let print =
        |(slot, function): (&u32, &FunctionAt)| (*slot, Digest::of(prints.function(*function)));
    CacheKeys {
        foundation: Digest::of(foundation),
        sources: prints.everything,
        functions: frames.iter().map(print).collect(),
        files: Box::new(move |trace| inputs.of(trace)),
    }
}

/// The same, in the parts that a user can tell apart.
pub fn basis(context: &Context, binaries: &Binaries, inputs: &Inputs) -> Basis {
    Basis {
        variables: [false, true].map(|it| Variables::of(&inputs.environment, it)),
        flags: Digest::of((inputs.flags, limits(context))),
        build: binaries.units.externals,
        shape: context.prints.shape,
        sources: context.prints.everything,
    }
}

fn limits(context: &Context) -> Digest {
    let limits = context.project.config.limits;
    Digest::of((limits.timeout, limits.memory_limit, limits.clock))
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
