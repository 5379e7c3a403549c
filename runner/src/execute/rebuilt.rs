//! A mutant that cannot be switched, and so needs a build of its own.

use std::collections::BTreeSet;
use std::sync::Mutex;

use anyhow::Result;
use mutants_os::{Lane, Limit};
use mutants_report::{Mutant, TestName, Verdict, Via};

use super::builder::Builder;
use super::scheduler::{Scheduler, Subject};
use super::session::Session;
use super::target::Target;
use super::target_run::{TargetResult, TargetRun};
use super::verdict::Decision;
use crate::build::Switch;
use crate::cache::{CachedMutant, Outcome, Unbuilt};
use crate::discover::Entry;
use crate::ids::Digest;

/// How many of the tests that enter a mutant's function get a process of their own.
const LIKELIEST: usize = 2;

pub struct RebuiltCase<'a> {
    subject: Subject,
    mutant: Mutant,
    file: usize,
    /// Those that have a say, in the order to try them.
    targets: Vec<&'a Target<'a>>,
    /// The tests to try first: its last killer, and the cheapest that enter its function.
    likeliest: Vec<usize>,
    /// If it is in a procedural macro, and can be switched on there.
    pub switches: Option<Vec<Switch>>,
}

pub enum Recalled<'a> {
    All(Decision),
    /// With the targets that are left to try.
    Part(CachedMutant, Vec<&'a Target<'a>>),
}

impl<'a> RebuiltCase<'a> {
    pub fn new(session: &Session, entry: &Entry, subject: Subject, all: &'a [Target]) -> Self {
        let (context, file) = (session.context, entry.at.file);
        let judges = context.project.judges(&context.sources[file].owners);
        let mut targets = Vec::from_iter(all);
        targets.retain(|target| judges.contains(&target.invocation.package));
        let has_killed = |&test: &usize| session.scheduler.was_last_killer(test, &subject);
        let (frames, baselines) = (
            session.weaver.frames_of(entry.at),
            &session.suite().baselines,
        );
        let enters = |&test: &usize| frames.iter().any(|&slot| baselines[test].reaches(slot));
        let all = targets.iter().flat_map(|target| &target.tests).copied();
        let mut likeliest = Vec::from_iter(all.filter(|test| has_killed(test) || enters(test)));
        likeliest.sort_by_key(|&test| {
            let is_doctest = session.suite().tests[test].doctest.is_some();
            (!has_killed(&test), is_doctest, baselines[test].cost.wall)
        });
        likeliest.truncate(LIKELIEST);
        targets.sort_by_key(|target| !target.tests.iter().any(has_killed));
        Self {
            subject,
            mutant: entry.mutant.clone(),
            file,
            targets,
            likeliest,
            switches: None,
        }
    }

    /// What earlier runs know.
    pub fn recall(&self, scheduler: &Scheduler) -> Recalled<'a> {
        let mut cached = scheduler.recall(&self.subject);
        (cached.unbuilt).take_if(|(key, _)| *key != scheduler.key_of_everything());
        let void = |(key, name, outcome): &(Digest, TestName, Outcome)| {
            let test = self.test_named(scheduler, name);
            let is_lone = test.is_some_and(|test| scheduler.key(test) == *key);
            let is_whole = self.targets.iter().any(|target| target.key == *key);
            let is_upheld = test.is_none_or(|test| scheduler.policy(test).upholds(outcome));
            (!is_upheld || !(is_whole || is_lone && !scheduler.rules.is_matrix)).then_some(*key)
        };
        let void: Vec<Digest> = cached.outcomes.iter().filter_map(void).collect();
        cached.outcomes.retain(|(key, ..)| !void.contains(key));
        let mut untried = self.targets.clone();
        untried.retain(|target| cached.outcomes.iter().all(|(key, ..)| *key != target.key));
        let is_reused =
            untried.is_empty() && !cached.outcomes.is_empty() || is_settled(scheduler, &cached);
        tracing::debug!(id = %self.subject.id, is_reused, new_or_changed_targets = untried.len(), "judging");
        match is_reused {
            true => Recalled::All(Decision {
                is_reused,
                ..self.decision(scheduler, &cached)
            }),
            false => Recalled::Part(cached, untried),
        }
    }

    pub fn decide(
        &self,
        session: &Session,
        builder: &mut Builder,
        control_lane: &Mutex<Lane>,
    ) -> Result<Decision> {
        let scheduler = &session.scheduler;
        let (mut cached, untried) = match self.recall(scheduler) {
            Recalled::All(decision) => return Ok(decision),
            Recalled::Part(cached, untried) => (cached, untried),
        };
        // An earlier outcome shows that the other targets compile.
        let selection =
            Target::selection(session, &untried).filter(|_| !cached.outcomes.is_empty());
        let (edit, mut invocations) = ((self.file, &self.mutant), Vec::new());
        let switched =
            (self.switches.as_ref()).map(|it| builder.switch(session, it, &self.targets));
        let built = match switched.transpose()?.flatten() {
            Some(built) => built,
            None => builder.edit(session, edit, &self.targets, &selection.unwrap_or_default())?,
        };
        let rebuilder = &mut builder.rebuilder;
        match built {
            Ok(build) => invocations = build.invocations,
            // Only steps come out the same each time.
            Err(unbuilt @ Unbuilt::Runaway(limit)) if limit != Limit::Steps => {
                return Ok(Decision::unbuilt(unbuilt));
            }
            Err(unbuilt) => cached.unbuilt = Some((scheduler.key_of_everything(), unbuilt)),
        }
        for target in untried {
            if builder.spared.contains(&target.key) && cached.unbuilt.is_none() {
                (cached.outcomes).push((target.key, TestName::default(), Outcome::Passed));
                continue;
            }
            let edited = (invocations.iter()).find(|it| it.is_same_target(target.invocation));
            let Some(edited) = edited.filter(|_| !is_settled(scheduler, &cached)) else {
                continue;
            };
            let run = TargetRun {
                session,
                target,
                mutant: &self.mutant,
                likeliest: &self.likeliest,
                control_lane,
                lane: &mut rebuilder.lane,
                edited: (edited, &invocations),
                result: TargetResult::default(),
            };
            let mut result = run.run()?;
            let (key, usual) = match result.lone_killer {
                Some(test) => (scheduler.key(test), &scheduler.suite.baselines[test].trace),
                None => (target.key, &target.trace),
            };
            let mut trace = rebuilder.dir.as_if_in(&session.weaver.dir, result.trace);
            trace.subtract(usual);
            cached.trace.add(trace);
            if result.outcomes.is_empty() {
                result.outcomes.push((TestName::default(), Outcome::Passed));
            }
            for (name, mut outcome) in result.outcomes {
                if let Outcome::Killed(kill) = &mut outcome {
                    kill.output = rebuilder.dir.unshadowed(&kill.output);
                }
                cached.outcomes.push((key, name, outcome));
            }
        }
        if !is_settled(scheduler, &cached) {
            cached.trace.add_slots(self.only_compiled(session));
        }
        let decision = self.decision(scheduler, &cached);
        scheduler.save(&self.subject, cached).map(|()| decision)
    }

    /// The functions that no target enters. An edit of one may still keep a survivor from compiling.
    fn only_compiled(&self, session: &Session) -> impl Iterator<Item = u32> {
        let is_idle = |&slot: &u32| !self.targets.iter().any(|target| target.trace.reaches(slot));
        session.weaver.frames().into_keys().filter(is_idle)
    }

    fn tests(&self) -> impl Iterator<Item = usize> {
        self.targets.iter().flat_map(|it| &it.tests).copied()
    }

    fn test_named(&self, scheduler: &Scheduler, name: &TestName) -> Option<usize> {
        (self.tests()).find(|&test| scheduler.suite.tests[test].name == *name)
    }

    fn decision(&self, scheduler: &Scheduler, cached: &CachedMutant) -> Decision {
        if let Some((_, unbuilt)) = &cached.unbuilt {
            return Decision::unbuilt(unbuilt.clone());
        }
        let (mut outcomes, mut rests_on) = (Vec::new(), Vec::new());
        for (key, name, outcome) in cached.outcomes.iter().cloned() {
            let lone = (self.test_named(scheduler, &name)).filter(|&it| scheduler.key(it) == key);
            rests_on.extend(lone.map(|test| (test, outcome.clone())));
            outcomes.push((name, outcome));
        }
        let tests = BTreeSet::from_iter(self.tests()).into_iter();
        let names = tests.map(|test| scheduler.name(test)).collect();
        let mut decision = Decision::of(Via::Rebuild, names, &outcomes);
        if decision.verdict == Verdict::Missed && decision.reached_by.is_empty() {
            decision.verdict = Verdict::Uncovered;
        }
        decision.rests_on = rests_on;
        decision
    }
}

fn is_settled(scheduler: &Scheduler, cached: &CachedMutant) -> bool {
    let has_kill = (cached.outcomes.iter()).any(|(.., outcome)| outcome.kill().is_some());
    cached.unbuilt.is_some() || has_kill && !scheduler.rules.is_matrix
}
