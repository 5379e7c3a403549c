//! Whatever the machine does, a run ends in the true verdicts or in an error.

use std::collections::{HashMap, HashSet};

use anyhow::bail;
use fastrand::Rng;
use mutants_os::{End, Limit};
use mutants_report::Verdict;

use super::world::{Disk, World, ended, verdicts};
use crate::execute::Run;

const SCHEDULES: u64 = 2000;
const RUNS_EACH: usize = 4;

#[test]
fn no_schedule_of_faults_ends_in_a_false_verdict() {
    let (mut finished, mut failed, mut reused) = (0, 0, 0);
    for seed in 0..SCHEDULES {
        let (mut rng, mut world, disk) = (Rng::with_seed(seed), World::new(seed), Disk::default());
        for round in 0..RUNS_EACH {
            let is_last = round + 1 == RUNS_EACH;
            let mut sometimes = |most| (!is_last && rng.u8(..4) == 0).then(|| rng.usize(..most));
            let (mut starts_left, writes_left) = (sometimes(20), sometimes(8));
            *disk.writes_left.lock().unwrap() = writes_left;
            // A fault that strikes the same job every time cannot be told from the mutant's doing.
            let (mut luck, mut was_struck) = (rng.fork(), HashMap::new());
            let result = world.run(&disk, rng.usize(1..=2), rng.u8(..4) == 0, |request, run| {
                if starts_left == Some(0) {
                    bail!("the run is killed");
                }
                starts_left = starts_left.map(|left| left - 1);
                let job = (request.tests.to_vec(), std::thread::current().id());
                let was_struck = was_struck.entry(job).or_insert(false);
                let fault = match luck.u8(..12) {
                    _ if *was_struck => None,
                    0 => Some(ended(End::Signalled(9))),
                    1 => Some(ended(End::Exited(128 + 15))),
                    2 => Some(ended(End::Exceeded(Limit::Wall))),
                    3 if !request.attempt.is_alone => Some(Run {
                        is_isolated: false,
                        ..ended(End::Exited(101))
                    }),
                    _ => None,
                };
                *was_struck = fault.map(|fault| *run = fault).is_some();
                Ok(())
            });
            match result {
                Ok(decisions) => {
                    assert_eq!(
                        verdicts(&decisions),
                        world.true_verdicts(),
                        "seed {seed}, round {round}"
                    );
                    reused += decisions
                        .iter()
                        .filter(|decision| decision.is_reused)
                        .count();
                    finished += 1;
                }
                Err(error) => {
                    assert!(!is_last, "seed {seed}: {error}");
                    failed += 1;
                }
            }
            if rng.u8(..10) == 0 {
                let mut text = disk.text.lock().unwrap();
                let (length, place) = (text.len(), rng.usize(..=text.len()));
                match rng.bool() {
                    true => text.truncate(place),
                    false => text[place..length.min(place + 40)].fill(0),
                }
            }
            (0..rng.u8(..3)).for_each(|_| world.edit(&mut rng));
        }
    }
    assert!(finished > SCHEDULES && failed > SCHEDULES / 4 && reused > SCHEDULES as usize);
}

#[test]
fn a_test_that_fails_every_third_time_kills_nothing_in_this_run_or_the_next() {
    let mut flaky = 0;
    for seed in 0..300 {
        let (world, disk, mut starts) = (World::new(seed), Disk::default(), seed);
        for _ in 0..2 {
            let decisions = world.run(&disk, 1, false, |request, run| {
                starts += u64::from(request.tests.contains(&0));
                if request.tests.contains(&0) && starts % 3 == 0 {
                    *run = ended(End::Exited(101));
                }
                Ok(())
            });
            for (found, truth) in verdicts(&decisions.unwrap())
                .into_iter()
                .zip(world.true_verdicts())
            {
                assert!(found == truth || found == Verdict::Flaky, "seed {seed}");
                flaky += usize::from(found == Verdict::Flaky);
            }
        }
    }
    assert!(flaky > 0);
}

#[test]
fn a_failure_is_looked_for_before_a_runaway_is_waited_for() {
    let mut spared = 0;
    for (seed, limit) in (0..50).zip([Limit::Steps, Limit::Cpu].into_iter().cycle()) {
        let (world, mut first_tests, mut waited) =
            (World::new(seed), HashMap::new(), HashSet::new());
        // The test that is tried first for a mutant never ends under it.
        let decisions = world.run(&Disk::default(), 1, false, |request, run| {
            if let ([switch], [test]) = (request.switches, request.tests)
                && first_tests.entry(switch.slot).or_insert(*test) == test
            {
                *run = ended(End::Exceeded(limit));
                waited.extend((!request.is_brief).then_some(switch.slot));
            }
            Ok(())
        });
        let verdicts = verdicts(&decisions.unwrap());
        let count = |wanted| verdicts.iter().filter(|it| **it == wanted).count();
        assert_eq!(count(Verdict::Missed), 0);
        assert_eq!(count(Verdict::Timeout), waited.len());
        spared += count(Verdict::Caught);
    }
    assert!(spared > 0);
}

#[test]
fn of_two_runaways_both_get_a_brief_turn_and_then_the_lighter_is_waited_for() {
    let mut pairs = 0;
    for seed in 0..50 {
        let (world, mut requests) = (World::new(seed), HashMap::<_, Vec<_>>::new());
        let work = |tests: &[usize]| world.suite().cost(tests).cpu;
        // Every test runs away under every mutant.
        let decisions = world.run(&Disk::default(), 1, false, |request, run| {
            if let [switch] = request.switches {
                *run = ended(End::Exceeded(Limit::Steps));
                let made = requests.entry(switch.slot).or_default();
                made.push((request.tests.len(), request.is_brief, work(request.tests)));
            }
            Ok(())
        });
        decisions.unwrap();
        for made in requests.values() {
            if let [(1, true, first), (1, true, second), whole, ..] = made[..] {
                assert_eq!(whole, (1, false, first.min(second)));
                pairs += usize::from(second < first);
            }
        }
    }
    assert!(pairs > 0);
}
