//! The baselines of the last run that still hold. Each test program keeps or loses its own.

use std::collections::BTreeSet;

use anyhow::Result;

use super::record::Suite;
use super::red::Red;
use super::work::Optimising;
use crate::build::{Binaries, BuildDir, Context, Invocation};
use crate::cache::{Inputs, Trace, Unseen};
use crate::files;
use crate::ids::Digest;
use crate::timings::Stopwatch;

const MEMORY: &str = "suite";

/// All that a baseline rests on.
struct Grounds<'a> {
    context: &'a Context,
    binaries: &'a Binaries,
    inputs: &'a Inputs,
}

impl Suite {
    /// The last run's tests where their program and their inputs are unchanged, and new ones elsewhere.
    pub fn of(
        dir: &mut BuildDir,
        binaries: &Binaries,
        inputs: &Inputs,
        (slots, optimising): (usize, Option<Optimising>),
        stopwatch: &mut Stopwatch,
    ) -> Result<Result<Self, Red>> {
        let (context, invocations) = (dir.context, &binaries.build.invocations);
        let grounds = Grounds {
            context,
            binaries,
            inputs,
        };
        let last: Self = context.recall(MEMORY).unwrap_or_default();
        let (kept, wanted) = grounds.current_part(last);
        if wanted.is_empty() && kept.targets.len() == invocations.len() {
            tracing::debug!("the baseline is reused");
            return Ok(Ok(kept));
        }
        let mut recorded =
            kept.add_targets(dir, (invocations, &wanted), (slots, optimising), stopwatch)?;
        if let Ok(suite) = &mut recorded {
            let print = |(index, it)| (identity(it), grounds.basis(it, suite, index));
            suite.targets = invocations.iter().enumerate().map(print).collect();
            context.cache.write(MEMORY, suite)?;
        }
        Ok(recorded)
    }
}

impl Grounds<'_> {
    /// What holds of a suite, and the invocations that it lacks then.
    fn current_part(&self, mut suite: Suite) -> (Suite, BTreeSet<usize>) {
        let invocations = &self.binaries.build.invocations;
        let current = |invocation: &Invocation| {
            let own = identity(invocation);
            let old = suite.targets.iter().position(|(it, _)| *it == own)?;
            (suite.targets[old].1 == self.basis(invocation, &suite, old)).then_some(old)
        };
        let mut old = Vec::from_iter(invocations.iter().map(current));
        let mut doctests = suite.tests.iter().flat_map(|test| &test.doctest);
        // All doctests are compiled into one folder.
        let keeps_doctests = doctests.all(|doctest| doctest.program.exists())
            && (invocations.iter().zip(&old)).all(|(it, old)| old.is_some() || !it.is_rustdoc());
        for (invocation, old) in invocations.iter().zip(&mut old) {
            old.take_if(|_| invocation.is_rustdoc() && !keeps_doctests);
        }
        let is_whole = old.iter().copied().eq((0..suite.targets.len()).map(Some));
        let is_divisible = suite.text_checks.is_empty()
            && !self.context.project.config.cargo.is_nextest()
            && !suite.has_verbatim();
        if !(is_whole || is_divisible) {
            return (Suite::default(), (0..invocations.len()).collect());
        }
        suite.renumber(|index| old.iter().position(|it| *it == Some(index)));
        let wanted = (0..old.len()).filter(|&index| old[index].is_none());
        (suite, wanted.collect())
    }

    /// Of an invocation whose tests have this index in the suite.
    fn basis(&self, invocation: &Invocation, suite: &Suite, index: usize) -> Digest {
        let prints = &self.context.prints;
        let all = suite.tests.iter().zip(&suite.baselines);
        let own = all.filter(|(test, _)| test.invocation == index);
        let mut traces = Vec::from_iter(own.map(|(_, baseline)| &baseline.trace));
        // A document that rustdoc includes may get its first doctest.
        let documents = Trace {
            unseen: Unseen::Files,
            ..Trace::default()
        };
        traces.extend((invocation.is_rustdoc() && traces.is_empty()).then_some(&documents));
        let traces = traces.into_iter().map(|trace| {
            let sources = (trace.unseen != Unseen::Nothing).then_some(prints.everything);
            (self.inputs.of(trace), sources)
        });
        Digest::of((
            self.binaries.units.stamp,
            files::stamp(&invocation.program),
            // Only rustdoc compiles what is under `cfg(doctest)`.
            prints.shape,
            self.inputs.settings,
            Digest::of_each(traces),
        ))
    }
}

fn identity(invocation: &Invocation) -> Digest {
    Digest::of(invocation.identity())
}
