//! The limits that take a look at the processes: time, memory and deadlock.

use crate::job::{Limit, Limits};
use crate::sys::{ProcessTree, Usage};
use std::time::{Duration, Instant};

/// The least and the most time between looks. An old job, or one with many threads, gets the most.
const INTERVAL: (Duration, Duration) = (Duration::from_millis(10), Duration::from_millis(50));
/// A deadlock must stand for this many looks in a row.
const STUCK_LOOKS: u32 = 3;
/// No more than this counts of the time between two readings of the clock.
const LONGEST_GAP: Duration = Duration::from_millis(100);
/// A gap that is long enough to upset a test's own deadlines.
const PAUSE: Duration = Duration::from_millis(500);

pub struct Meter {
    limits: Limits,
    last_reading: Instant,
    /// Without pauses.
    elapsed: Duration,
    pub was_paused: bool,
    next_look: Duration,
    /// Time that the job lost to the machine's load or to the supervisor.
    excused: Duration,
    stuck_looks: u32,
    pub peak: Usage,
}

impl Meter {
    pub fn start(limits: Limits) -> Meter {
        Meter {
            limits,
            last_reading: Instant::now(),
            elapsed: Duration::ZERO,
            was_paused: false,
            next_look: INTERVAL.0,
            excused: Duration::ZERO,
            stuck_looks: 0,
            peak: Usage::default(),
        }
    }

    /// The clock is read at every tick, so a long gap means that the supervisor stood still.
    pub fn elapsed(&mut self) -> Duration {
        let gap = self.last_reading.elapsed();
        self.last_reading += gap;
        self.was_paused |= gap > PAUSE;
        self.elapsed += gap.min(LONGEST_GAP);
        self.elapsed
    }

    /// The time so far counts against no limit, but a pause in it may have stopped the job too.
    pub fn restart(&mut self) {
        self.elapsed();
        self.elapsed = Duration::ZERO;
    }

    pub fn excuse(&mut self, delay: Duration) {
        self.excused += delay;
    }

    /// Takes a look if one is due.
    pub fn check(&mut self, tree: &mut ProcessTree) -> Option<Limit> {
        let now = self.elapsed();
        if now < self.next_look {
            return None;
        }
        let Usage { cpu, memory } = tree.look();
        self.peak.cpu = self.peak.cpu.max(cpu);
        self.peak.memory = self.peak.memory.max(memory);
        if self.limits.wall.is_some() || self.limits.deadlock {
            let waits = tree.waits(self.limits.deadlock);
            self.excuse(waits.queued);
            self.stuck_looks = if waits.is_stuck {
                self.stuck_looks + 1
            } else {
                0
            };
        }
        let interval = (20 * (self.elapsed() - now)).max(now / 8);
        self.next_look = self.elapsed() + interval.clamp(INTERVAL.0, INTERVAL.1);

        // Threads that queue behind each other are no excuse, so CPU time always counts.
        let wall = now.saturating_sub(self.excused).max(cpu.min(now));
        let limits = self.limits;
        let verdicts = [
            (
                Limit::Memory,
                limits.memory.is_some_and(|most| memory > most),
            ),
            (Limit::Cpu, limits.cpu.is_some_and(|most| cpu > most)),
            (Limit::Deadlock, self.stuck_looks >= STUCK_LOOKS),
            (Limit::Wall, limits.wall.is_some_and(|most| wall > most)),
        ];
        let exceeded = verdicts.into_iter().find(|(_, exceeded)| *exceeded);
        exceeded.map(|(limit, _)| limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_while_the_job_is_started_is_seen_and_takes_none_of_its_time() {
        let mut meter = Meter::start(Limits::default());
        meter.last_reading -= 2 * PAUSE;
        meter.restart();
        assert!(meter.was_paused && meter.elapsed.is_zero());
    }
}
