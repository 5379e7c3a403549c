//! The limits that take a look at `/proc`: time, memory and deadlock.

use super::deadlock;
use super::processes::{Family, Process, numbered};
use crate::{Limit, Limits};
use std::time::{Duration, Instant};
use std::{collections::BTreeMap, fs};

/// The least and the most time between looks. A job with many threads gets the most.
const INTERVAL: (Duration, Duration) = (Duration::from_millis(10), Duration::from_millis(50));
/// A deadlock must stand for this many looks in a row.
const STUCK_LOOKS: u32 = 3;

/// A thread's `schedstat`.
#[derive(Clone, Copy, Default, PartialEq)]
struct Schedule {
    queued: Duration,
    turns: u64,
}

impl Schedule {
    fn read(pid: u32, thread: u32) -> Option<Schedule> {
        let text = fs::read_to_string(format!("/proc/{pid}/task/{thread}/schedstat")).ok()?;
        let mut fields = text.split_whitespace().skip(1);
        let queued = Duration::from_nanos(fields.next()?.parse().ok()?);
        let turns = fields.next()?.parse().ok()?;
        Some(Schedule { queued, turns })
    }
}

pub struct Meter {
    limits: Limits,
    began: Instant,
    next_look: Duration,
    /// Time that the job lost to the machine's load or to the supervisor.
    excused: Duration,
    schedules: BTreeMap<u32, Schedule>,
    stuck_looks: u32,
    pub cpu: Duration,
    pub peak_memory: u64,
}

impl Meter {
    pub fn start(limits: Limits) -> Meter {
        Meter {
            limits,
            began: Instant::now(),
            next_look: INTERVAL.0,
            excused: Duration::ZERO,
            schedules: BTreeMap::new(),
            stuck_looks: 0,
            cpu: Duration::ZERO,
            peak_memory: 0,
        }
    }

    pub fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    pub fn excuse(&mut self, delay: Duration) {
        self.excused += delay;
    }

    /// Takes a look if one is due.
    pub fn check(&mut self, family: &mut Family) -> Option<Limit> {
        let now = self.elapsed();
        if now < self.next_look {
            return None;
        }
        let members = family.members();
        let cpu: Duration = members.iter().map(|process| process.cpu).sum();
        let memory = members.iter().map(|process| process.memory).sum();
        self.cpu = family.reaped.cpu + cpu;
        self.peak_memory = self.peak_memory.max(memory);
        if self.limits.wall.is_some() || self.limits.deadlock {
            let idle = self.follow_threads(&members);
            let stuck = self.limits.deadlock && idle && deadlock::holds(&members);
            self.stuck_looks = if stuck { self.stuck_looks + 1 } else { 0 };
        }
        self.next_look =
            self.elapsed() + (20 * (self.elapsed() - now)).clamp(INTERVAL.0, INTERVAL.1);

        // Threads that queue behind each other are no excuse, so CPU time always counts.
        let wall = now.saturating_sub(self.excused).max(self.cpu.min(now));
        let limits = self.limits;
        let verdicts = [
            (
                Limit::Memory,
                limits.memory.is_some_and(|most| memory > most),
            ),
            (Limit::Cpu, limits.cpu.is_some_and(|most| self.cpu > most)),
            (Limit::Deadlock, self.stuck_looks >= STUCK_LOOKS),
            (Limit::Wall, limits.wall.is_some_and(|most| wall > most)),
        ];
        let exceeded = verdicts.into_iter().find(|(_, exceeded)| *exceeded);
        exceeded.map(|(limit, _)| limit)
    }

    /// Excuses the longest wait for a processor since the last look, and tells whether no thread
    /// has run since then.
    fn follow_threads(&mut self, members: &[Process]) -> bool {
        let mut schedules = BTreeMap::new();
        let mut longest = Duration::ZERO;
        for &Process { pid, .. } in members {
            for (thread, _) in numbered(&format!("/proc/{pid}/task")) {
                let now = Schedule::read(pid, thread).unwrap_or_default();
                let before = self.schedules.get(&thread).copied().unwrap_or_default();
                longest = longest.max(now.queued.saturating_sub(before.queued));
                schedules.insert(thread, now);
            }
        }
        self.excuse(longest);
        let idle = schedules == self.schedules;
        self.schedules = schedules;
        idle
    }
}
