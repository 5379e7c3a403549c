//! A mutant that cannot be switched, and so needs a build of its own.

use std::sync::Mutex;

use anyhow::Result;
use mutants_os::Lane;
use mutants_report::{TestName, Verdict, Via};

use super::lanes::Launcher;
use super::scheduler::Scheduler;
use super::target::Target;
use super::target_run::{TargetResult, TargetRun};
use super::verdict::Decision;
use crate::build::{BuildDir, Rebuilder, Rebuilt};
use crate::cache::{CachedMutant, Outcome};
use crate::discover::Entry;
use crate::ids::Digest;

pub struct RebuiltCase<'a> {
    pub entry: &'a Entry,
    /// Of the function that holds it.
    pub own: Digest,
    /// Those that have a say, in the order to try them.
    pub targets: Vec<&'a Target<'a>>,
}

pub enum Recalled<'a> {
    All(Decision),
    /// With the targets that are left to try.
    Part(CachedMutant, Vec<&'a Target<'a>>),
}

/// What rebuilt mutants share.
pub struct Rebuilds<'a> {
    pub scheduler: &'a Scheduler<'a>,
    pub launcher: &'a Launcher<'a>,
    pub woven: &'a BuildDir<'a>,
    pub woven_lane: Mutex<Lane>,
}

impl<'a> RebuiltCase<'a> {
    /// What earlier runs know.
    pub fn recall(&self, scheduler: &Scheduler) -> Recalled<'a> {
        let (
            Scheduler {
                cache, keys, rules, ..
            },
            id,
        ) = (scheduler, &self.entry.mutant.id);
        let mut cached = match rules.reuses {
            true => cache.recall(id, self.own, keys),
            false => CachedMutant::default(),
        };
        if let Some((_, error)) = cached
            .unviable
            .take()
            .filter(|(key, _)| *key == keys.everything())
        {
            return Recalled::All(Decision {
                is_reused: true,
                ..Decision::unviable(error)
            });
        }
        let tests = || self.targets.iter().flat_map(|target| &target.tests);
        let void = |(key, name, outcome): &(Digest, TestName, Outcome)| {
            let test = tests().find(|&&test| scheduler.suite.tests[test].name == *name);
            let is_lone =
                !rules.is_matrix && test.is_some_and(|&test| scheduler.tests[test].0 == *key);
            let is_known = is_lone || self.targets.iter().any(|target| target.key == *key);
            let is_upheld = test.is_none_or(|&test| scheduler.policy(test).upholds(outcome));
            (!is_known || !is_upheld).then_some(*key)
        };
        let void: Vec<Digest> = cached.outcomes.iter().filter_map(void).collect();
        cached.outcomes.retain(|(key, ..)| !void.contains(key));
        let mut untried = self.targets.clone();
        untried.retain(|target| cached.outcomes.iter().all(|(key, ..)| *key != target.key));
        let is_reused =
            !cached.outcomes.is_empty() && (untried.is_empty() || is_settled(scheduler, &cached));
        tracing::debug!(%id, is_reused, new_or_changed_targets = untried.len(), "judging by a rebuild");
        if is_reused {
            return Recalled::All(Decision {
                is_reused,
                ..self.decision(scheduler, &cached)
            });
        }
        let has_killed = |target: &Target| {
            (target.tests.iter())
                .any(|&test| Some(&scheduler.suite.tests[test].name) == cache.last_killer(id))
        };
        untried.sort_by_key(|target| !has_killed(target));
        Recalled::Part(cached, untried)
    }

    /// With the outcomes that the decision rests on.
    pub fn decide(
        &self,
        rebuilds: &Rebuilds,
        rebuilder: &mut Rebuilder,
    ) -> Result<(Decision, Vec<(usize, Outcome)>)> {
        let Rebuilds {
            scheduler,
            launcher,
            woven,
            woven_lane,
        } = rebuilds;
        let (mut cached, untried) = match self.recall(scheduler) {
            Recalled::All(decision) => return Ok((decision, Vec::new())),
            Recalled::Part(cached, untried) => (cached, untried),
        };
        let (mutant, file) = (
            &self.entry.mutant,
            &rebuilder.dir.context.sources[self.entry.at.file],
        );
        let save = |cached| {
            scheduler
                .cache
                .save(&mutant.id, self.own, scheduler.keys, cached)
        };
        // An earlier outcome shows that the other targets compile.
        let selection =
            Target::selection(launcher, &untried).filter(|_| !cached.outcomes.is_empty());
        let build = match rebuilder.build(file, mutant, &selection.unwrap_or_default())? {
            Rebuilt::Tests(build) => build,
            Rebuilt::Unviable(error) => {
                let mut cached = CachedMutant::default();
                cached.unviable = Some((scheduler.keys.everything(), error.clone()));
                return save(cached).map(|()| (Decision::unviable(error), Vec::new()));
            }
            Rebuilt::Runaway(limit) => {
                let runaway = Decision::unrun(Verdict::Timeout, &format!("the build {limit}"));
                return Ok((
                    Decision {
                        via: Some(Via::Rebuild),
                        ..runaway
                    },
                    Vec::new(),
                ));
            }
        };
        let (mut doubtful, mut rests_on) = (Vec::new(), Vec::new());
        for target in untried {
            let edited =
                (build.invocations.iter()).find(|edited| edited.is_same_target(target.invocation));
            let Some(edited) = edited.filter(|_| !is_settled(scheduler, &cached)) else {
                continue;
            };
            let (lane, edited) = (&mut rebuilder.lane, (edited, &build.invocations[..]));
            let run = TargetRun {
                scheduler,
                launcher,
                target,
                woven_lane,
                lane,
                edited,
                result: TargetResult::default(),
            };
            let TargetResult {
                mut outcomes,
                lone_killer,
                trace,
            } = run.run()?;
            let (key, usual) = match lone_killer {
                Some(test) => (
                    scheduler.tests[test].0,
                    &scheduler.suite.baselines[test].trace,
                ),
                None => (target.key, &target.trace),
            };
            let mut trace = rebuilder.dir.as_if_in(woven, trace);
            trace.subtract(usual);
            cached.trace.add(trace);
            outcomes.retain(|(_, outcome)| lone_killer.is_none() || outcome.kill().is_some());
            outcomes.extend(
                outcomes
                    .is_empty()
                    .then(|| (TestName::default(), Outcome::Passed)),
            );
            for (name, mut outcome) in outcomes {
                if let Outcome::Killed(kill) = &mut outcome {
                    kill.output = rebuilder.dir.unshadowed(&kill.output);
                }
                doubtful
                    .extend(matches!(outcome, Outcome::Sometimes | Outcome::Flaky).then_some(key));
                rests_on.extend(lone_killer.map(|test| (test, outcome.clone())));
                cached.outcomes.push((key, name, outcome));
            }
        }
        let decision = self.decision(scheduler, &cached);
        // A doubt is no result, and is tried again next time.
        cached.outcomes.retain(|(key, ..)| !doubtful.contains(key));
        save(cached).map(|()| (decision, rests_on))
    }

    fn decision(&self, scheduler: &Scheduler, cached: &CachedMutant) -> Decision {
        let mut tests = Vec::from_iter(self.targets.iter().flat_map(|target| &target.tests));
        tests.sort();
        let outcomes = cached
            .outcomes
            .iter()
            .map(|(_, test, outcome)| (test.clone(), outcome.clone()));
        let names = tests.iter().map(|&&test| scheduler.name(test)).collect();
        match Decision::of(Via::Rebuild, names, &Vec::from_iter(outcomes)) {
            decision if decision.verdict == Verdict::Missed && tests.is_empty() => Decision {
                verdict: Verdict::Uncovered,
                ..decision
            },
            decision => decision,
        }
    }
}

fn is_settled(scheduler: &Scheduler, cached: &CachedMutant) -> bool {
    !scheduler.rules.is_matrix
        && (cached.outcomes.iter()).any(|(.., outcome)| outcome.kill().is_some())
}
