//! What the cache keeps, and what it must not.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::bail;
use fastrand::Rng;
use mutants_report::Verdict;

use super::world::{Disk, World, verdicts};
use crate::cache::{CacheKeys, Trace, Unseen};
use crate::ids::Digest;

/// The tests that a run starts.
fn started(world: &World, disk: &Disk) -> Vec<usize> {
    let mut started = Vec::new();
    let decisions = world.run(disk, 1, false, |request, _| {
        started.extend(request.tests);
        Ok(())
    });
    assert_eq!(verdicts(&decisions.unwrap()), world.true_verdicts());
    started
}

#[test]
fn with_nothing_changed_no_test_is_started() {
    for seed in 0..100 {
        let (world, disk) = (World::new(seed), Disk::default());
        let has_work = world
            .true_verdicts()
            .iter()
            .any(|verdict| *verdict != Verdict::Uncovered);
        assert_eq!(started(&world, &disk).is_empty(), !has_work);
        assert_eq!(started(&world, &disk), [0; 0]);
    }
}

#[test]
fn an_edited_test_is_the_only_one_that_a_survivor_meets_again() {
    let mut tried = 0;
    for seed in 0..300 {
        let (mut world, disk) = (World::new(seed), Disk::default());
        started(&world, &disk);
        // Where it was the killer, the others have yet to be asked.
        let first = world.run(&disk, 1, false, |_, _| Ok(())).unwrap();
        if first
            .iter()
            .all(|decision| !decision.killed_by.contains(&"t2".into()))
        {
            world.tests[2] = 1;
            let again = started(&world, &disk);
            assert!(
                again.iter().all(|&test| test == 2),
                "seed {seed}: {again:?}"
            );
            tried += again.len();
        }
    }
    assert!(tried > 0);
}

#[test]
fn a_run_that_is_killed_keeps_each_verdict_that_it_reached() {
    let mut kept = 0;
    for seed in 0..100 {
        let (world, disk, starts) = (World::new(seed), Disk::default(), AtomicUsize::new(0));
        let last = Rng::with_seed(seed).usize(..20);
        let _ = world.run(&disk, 1, false, |_, _| {
            match starts.fetch_add(1, Relaxed) < last {
                true => Ok(()),
                false => bail!("killed"),
            }
        });
        let saved = disk
            .text
            .lock()
            .unwrap()
            .iter()
            .filter(|&&byte| byte == b'\n')
            .count();
        let decisions = world.run(&disk, 1, false, |_, _| Ok(())).unwrap();
        assert_eq!(
            decisions
                .iter()
                .filter(|decision| decision.is_reused)
                .count(),
            saved
        );
        kept += saved;
    }
    assert!(kept > 0);
}

fn key(functions: &[(u32, u8)], sources: u8, slots: &[u32], unseen: Unseen) -> Digest {
    let keys = CacheKeys {
        foundation: Digest::default(),
        sources: Digest::of(sources),
        functions: functions
            .iter()
            .map(|&(slot, text)| (slot, Digest::of(text)))
            .collect(),
        files: Box::new(|_| Digest::default()),
    };
    keys.key(
        Digest::default(),
        &Trace {
            slots: slots.to_vec(),
            unseen,
            ..Trace::default()
        },
    )
}

#[test]
fn a_key_follows_the_text_of_what_was_entered_and_not_its_slot() {
    let usual = key(&[(0, 10), (5, 11), (9, 12)], 0, &[0, 5], Unseen::Nothing);
    assert_eq!(
        key(&[(7, 10), (2, 11), (9, 99)], 1, &[2, 7], Unseen::Nothing),
        usual
    );
    assert_ne!(
        key(&[(0, 10), (5, 99), (9, 12)], 0, &[0, 5], Unseen::Nothing),
        usual
    );
}

#[test]
fn a_run_that_was_not_seen_depends_on_every_source() {
    assert_ne!(
        key(&[], 0, &[], Unseen::Everything),
        key(&[], 1, &[], Unseen::Everything)
    );
}
