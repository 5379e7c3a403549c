//! The test targets that judge a rebuilt mutant.

use std::sync::Mutex;

use mutants_report::TargetKind;

use super::policy::{KillPolicy, Traits};
use super::session::Session;
use crate::build::{Invocation, target_flags};
use crate::cache::{Steadiness, Trace};
use crate::ids::Digest;
use crate::limits::Cost;
use crate::parallel;
use crate::suite::{Temporary, WORTH_MERGING};

pub struct Target<'a> {
    /// In the woven build.
    pub invocation: &'a Invocation,
    pub tests: Vec<usize>,
    /// Of all its tests, in the form in which the baseline ran them.
    pub cost: Cost,
    /// It has doctests that we compile together, and cargo does not.
    pub is_merged: bool,
    /// It has no tests, and compiles if the others do.
    pub is_needless: bool,
    /// Changes with that of any of its tests.
    pub key: Digest,
    /// All that those keys cover.
    pub trace: Trace,
    /// For all its tests in one process.
    pub policy: KillPolicy,
    /// The test that last killed a rebuilt mutant by itself.
    pub last_killer: Mutex<Option<usize>>,
}

impl<'a> Target<'a> {
    /// The cheapest first, and doctests last.
    pub fn all(session: &'a Session) -> Vec<Self> {
        let (scheduler, suite) = (&session.scheduler, session.suite());
        let target = |(index, invocation): (usize, &'a Invocation)| {
            let tests =
                (0..suite.tests.len()).filter(|&test| suite.tests[test].invocation == index);
            let (tests, mut trace, mut traits) =
                (Vec::from_iter(tests), Trace::default(), Traits::default());
            let build = invocation.is_rustdoc().then_some(suite.doctest_build);
            let cost = suite.cost(&tests).and(build.unwrap_or_default());
            for baseline in tests.iter().map(|&test| &suite.baselines[test]) {
                trace.add(baseline.trace.clone());
                traits.has_effects |= baseline.has_effects;
            }
            // Then even the tests that could do without it write to the shared folder.
            traits.has_effects |= suite.temporary(&tests) == Temporary::Shared;
            let mut keys = Vec::from_iter(tests.iter().map(|&test| scheduler.key(test)));
            keys.sort();
            let key = Digest::of((invocation.identity(), keys, scheduler.rules.is_matrix));
            let is_merged =
                |&test: &usize| suite.tests[test].is_merged_by_us(session.invocations());
            let policy = KillPolicy::new(traits, Steadiness::Steady);
            Self {
                invocation,
                is_merged: tests.iter().any(is_merged),
                is_needless: tests.is_empty()
                    && (session.units())
                        .repeats_another(&session.context.sources, &invocation.stem()),
                tests,
                cost,
                key,
                trace,
                policy,
                last_killer: Mutex::default(),
            }
        };
        let mut targets = Vec::from_iter(session.invocations().iter().enumerate().map(target));
        targets.sort_by_key(|target| (target.invocation.is_rustdoc(), target.cost.wall));
        targets
    }

    /// About what its tests cost as cargo runs them.
    pub fn cost_apart(&self) -> Cost {
        if !self.is_merged {
            return self.cost;
        }
        let times = self.tests.len().div_ceil(WORTH_MERGING) as u32;
        Cost {
            wall: self.cost.wall * times,
            cpu: self.cost.cpu * times,
            memory: self.cost.memory * parallel::cores().min(self.tests.len()) as u64,
            ..self.cost
        }
    }

    /// Cargo's flags to build just these. None if it has none for that, or if a test could then
    /// run a program that is left from another mutant.
    pub fn selection(session: &Session, targets: &[&Self]) -> Option<Vec<&'a str>> {
        let project = &session.context.project;
        let mut all = (project.tested.iter()).flat_map(|&member| &project.package(member).targets);
        let has_programs = all.any(|target| target.is_bin() || target.is_example());
        let cargo = &project.config.cargo;
        let has_own_flags = cargo.flags != cargo.build_flags || !cargo.test_args.is_empty();
        let needs_all = session.suite().has_verbatim();
        if has_programs || has_own_flags || needs_all || project.tested.len() > 1 {
            return None;
        }
        let flags = |target: &&Self| {
            let Invocation { kind, target, .. } = target.invocation;
            matches!(kind, TargetKind::Lib | TargetKind::Test).then(|| target_flags(*kind, target))
        };
        Some(
            targets
                .iter()
                .map(flags)
                .collect::<Option<Vec<_>>>()?
                .concat(),
        )
    }
}
