//! The tests that fail with no mutant active, and what can be done about them.

use anyhow::Result;
use mutants_report::{abridged, count, some_of};

use super::baseline::Symptoms;
use super::stacks::{Needs, Stack};
use super::test::Test;
use super::{text_checks, transcript};
use crate::build::{Binaries, Build, BuildDir, Invocation, Rebuilder, Weaver};
use crate::exit::Failure;

/// Never empty.
pub struct Red(pub Vec<(Test, Symptoms)>);

impl Red {
    /// Finds out why the first of them fails, and tells whether that could be mended: by leaving out
    /// a test of the source text, by a larger stack, or by taking the switches out of a function.
    pub fn is_mended(&self, weaver: &mut Weaver, binaries: &Binaries) -> Result<bool> {
        let (context, invocations) = (weaver.dir.context, &binaries.build.invocations);
        let is_woven = !weaver.frames().is_empty();
        if is_woven && self.get_larger_stacks(&weaver.dir, &binaries.build)? {
            return Ok(true);
        }
        let suspect = text_checks::suspect(context, invocations, &self.0[0]);
        if let Some(check) = suspect.filter(|_| is_woven) {
            let plain = weaver.dir.build_originals()?;
            let passes = self.passes_in(invocations, &weaver.dir, &plain)?;
            return passes
                .then(|| text_checks::remember(context, check))
                .transpose()
                .map(|_| passes);
        }
        let Symptoms { output, reached } = &self.0[0].1;
        let passes = |dir: &mut BuildDir, build: &Build| {
            self.passes_in(&binaries.build.invocations, dir, build)
        };
        weaver.bisection().of_test_failure(output, reached, passes)
    }

    /// Whether the first of them passes in another build of the same targets as `earlier`.
    pub fn passes_in(&self, earlier: &[Invocation], dir: &BuildDir, build: &Build) -> Result<bool> {
        passes(&self.0[0].0, None, earlier, (dir, build))
    }

    /// Tells whether any overflowed its stack only because the code is woven.
    fn get_larger_stacks(&self, dir: &BuildDir, woven: &Build) -> Result<bool> {
        let (context, invocations, mut deep) = (dir.context, &woven.invocations, Vec::new());
        for (test, symptoms) in &self.0 {
            let is_deep = transcript::has_overflowed(&symptoms.output)
                && test.nextest.is_none()
                && test.stack.is_none();
            let Some(name) = test.libtest_name().filter(|_| is_deep) else {
                continue;
            };
            for stack in Stack::larger(context) {
                if passes(test, Some(stack), invocations, (dir, woven))? {
                    deep.push((test, name, stack));
                    break;
                }
            }
        }
        if deep.is_empty() {
            return Ok(false);
        }
        // In the folder of the rebuilds, which leaves the woven build as it is.
        let mut other = Rebuilder::open(context, 0, None)?.dir;
        let (plain, mut needs) = (other.build_originals()?, Needs::recall(context));
        for (test, name, stack) in deep {
            if !passes(test, None, invocations, (&other, &plain))? {
                return Ok(false);
            }
            needs.add(&invocations[test.invocation], name, stack);
        }
        needs.save(context).map(|()| true)
    }

    pub fn failure(&self, dir: &BuildDir) -> Failure {
        let mut names: Vec<&str> = Vec::new();
        for (test, symptoms) in &self.0 {
            let inner = transcript::culprits(&symptoms.output);
            match test.bare_name.is_none() && !inner.is_empty() {
                true => names.extend(inner),
                false => names.push(&test.name.0),
            }
        }
        Failure::Baseline(format!(
            "{} with no mutant active, so every mutant would look caught: {}\n\
             make `cargo test` pass first, or leave a test out with `-- --skip NAME`\n\n{}",
            count(names.len(), "test") + if names.len() == 1 { " fails" } else { " fail" },
            some_of(&names, 20),
            abridged(&dir.unshadowed(transcript::gist(&self.0[0].1.output)), 4000)
        ))
    }
}

/// Runs a test of the targets `earlier` in a build of the same ones.
fn passes(
    test: &Test,
    stack: Option<Stack>,
    earlier: &[Invocation],
    (dir, build): (&BuildDir, &Build),
) -> Result<bool> {
    let is_same = |found: &Invocation| found.is_same_target(&earlier[test.invocation]);
    let Some(invocation) = build.invocations.iter().position(is_same) else {
        return Ok(false);
    };
    let test = Test {
        nextest: test.nextest.clone(),
        stack,
        ..Test::new(invocation, test.libtest_name(), None)
    };
    let (mut lane, mut job) = (dir.lanes(1, 0)?.remove(0), test.job(&build.invocations));
    job.limits.wall = dir.context.project.config.limits.with_no_mutant();
    let finished = test.run(&mut lane, &job, &build.invocations[invocation])?;
    Ok(test.passed(&finished))
}
