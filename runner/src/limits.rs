//! How much a test may cost under a mutant, given what it cost without one.

use std::time::Duration;

use mutants_os::{Finished, Limits};
use serde::{Deserialize, Serialize};

/// A mutant may do this many times the usual work before it is a timeout.
const WORK_FACTOR: u32 = 100;
const MIN_STEPS: u64 = 2_000_000;
/// So many steps take seconds. Beyond them a smaller multiple counts as slow, or each runaway would take minutes.
const VAST_STEPS: u64 = 500_000_000;
const FACTOR_WHEN_VAST: u64 = 10;
/// A thread may spin for as long as another waits for a processor.
const MIN_STEPS_WITH_THREADS: u64 = 100 * MIN_STEPS;
/// A loop that calls the system at each turn would use up its CPU time long before its steps.
const MIN_SLOW_STEPS: u64 = 10_000;
const SPARE_CPU_WHEN_SLOW: Duration = Duration::from_millis(100);
const CPU_FACTOR_WHEN_SLOW: u32 = 10;
/// No flag sets a limit below this multiple of the usual, or every mutant would pass it.
const LEAST_FACTOR: u32 = 2;
const SPARE_CPU: Duration = Duration::from_secs(3);
const WALL_FACTOR: u32 = 20;
const SPARE_WALL: Duration = Duration::from_secs(10);
const BRIEF_FACTOR: u64 = 4;
const CLOCK_DISCOUNT: u32 = 10;
const MEMORY_FACTOR: u64 = 10;
const MIN_MEMORY: u64 = 1 << 30;
const CHEAP: Duration = Duration::from_millis(100);
const MIN_IDLE: Duration = Duration::from_millis(20);
const IDLE_FACTOR: u32 = 10;
const MIN_OUTPUT: u64 = 32 << 20;
const BUILD_FACTOR: u32 = 5;
const MIN_BUILD_MEMORY: u64 = 4 << 30;

/// The user's say in the limits.
#[derive(Clone, Copy, Debug)]
pub struct LimitConfig {
    /// How many tests run at once, but for those that only sleep.
    pub jobs: usize,
    pub timeout: Option<Duration>,
    pub memory_limit: Option<u64>,
    /// With this, time alone makes a timeout, and no count of steps.
    pub clock: Option<Clock>,
}

/// How long a test may take when no `timeout` is given.
#[derive(Clone, Copy, Debug, Hash)]
pub struct Clock {
    pub least: Duration,
    /// For each second that it usually takes.
    pub per_second: Duration,
}

/// What a test cost with no mutant active.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Cost {
    pub wall: Duration,
    pub cpu: Duration,
    pub steps: u64,
    /// Of its longest call with a loop.
    pub call_steps: u64,
    pub memory: u64,
    pub output: u64,
    pub has_threads: bool,
}

impl From<&Finished> for Cost {
    fn from(run: &Finished) -> Self {
        Self {
            wall: run.wall,
            cpu: run.cpu,
            steps: run.steps,
            call_steps: run.call_steps,
            memory: run.peak_memory,
            output: run.output_bytes,
            has_threads: false,
        }
    }
}

impl Cost {
    /// Such a test is run once more whenever that can show something.
    pub fn is_cheap(self) -> bool {
        self.wall < CHEAP
    }

    /// Such a test takes next to nothing from one that runs beside it.
    pub fn is_idle(self) -> bool {
        self.wall > MIN_IDLE + self.cpu * IDLE_FACTOR && self.memory < MIN_MEMORY / MEMORY_FACTOR
    }

    /// Past this, a run of an idle test is not idle.
    pub fn most_cpu_when_idle(self) -> Duration {
        MIN_IDLE + self.cpu * LEAST_FACTOR
    }

    /// The cost of both, one after the other in one process.
    pub fn and(self, other: Self) -> Self {
        Self {
            wall: self.wall + other.wall,
            cpu: self.cpu + other.cpu,
            steps: self.steps + other.steps,
            call_steps: self.call_steps.max(other.call_steps),
            memory: self.memory.max(other.memory),
            output: self.output + other.output,
            has_threads: self.has_threads || other.has_threads,
        }
    }
}

impl LimitConfig {
    /// For cargo-mutants, `--timeout` holds for the baseline too.
    pub fn with_no_mutant(&self) -> Option<Duration> {
        self.clock.and(self.timeout)
    }

    /// Rebuilt code may have no steps to count, and then the clock must not take long to end a runaway.
    pub fn rebuilt(&self, usual: Cost) -> Limits {
        if self.clock.is_some() {
            return self.given(usual);
        }
        let (wall, cpu) = (usual.wall / CLOCK_DISCOUNT, usual.cpu / CLOCK_DISCOUNT);
        let limits = self.given(Cost { wall, cpu, ..usual });
        Limits {
            wall: limits.wall.max(Some(usual.wall * LEAST_FACTOR)),
            ..limits
        }
    }

    /// For a build that runs the mutant, in a macro or a build script.
    pub fn build(&self, usual: Cost) -> Limits {
        Limits {
            wall: Some(SPARE_WALL + usual.wall * BUILD_FACTOR),
            memory: Some(MIN_BUILD_MEMORY.max(usual.memory * u64::from(LEAST_FACTOR))),
            // With none counted, the usual build has not run the code that is mutated.
            steps: self.given(usual).steps.filter(|_| usual.steps > 0),
            ..Limits::default()
        }
    }

    pub fn given(&self, usual: Cost) -> Limits {
        let counted = self.counted(usual);
        let Some(Clock { least, per_second }) = self.clock else {
            return counted;
        };
        let scaled =
            Duration::try_from_secs_f64(usual.wall.as_secs_f64() * per_second.as_secs_f64());
        let time = (self.timeout).unwrap_or(least.max(scaled.unwrap_or(Duration::MAX)));
        let time = time.max(usual.wall.max(usual.cpu) * LEAST_FACTOR);
        Limits {
            // A test that spins meets the other limit first, which needs no second try.
            wall: Some(time.saturating_add(time / 10)),
            cpu: (!usual.has_threads).then_some(time),
            steps: None,
            call_steps: None,
            ..counted
        }
    }

    /// For a run whose failure decides nothing, and so may come early.
    pub fn brief(&self, usual: Cost) -> Limits {
        let limits = self.counted(usual);
        let steps = usual.steps.saturating_mul(BRIEF_FACTOR).max(MIN_SLOW_STEPS);
        Limits {
            steps: limits.steps.filter(|_| usual.has_threads).or(Some(steps)),
            // A runaway in a test's own code or in another crate takes no steps.
            cpu: limits.slow_steps.map(|(_, cpu)| cpu).or(limits.cpu),
            ..limits
        }
    }

    /// With steps counted, whatever the clock.
    fn counted(&self, usual: Cost) -> Limits {
        let cpu = SPARE_CPU + usual.cpu * WORK_FACTOR;
        let wall = SPARE_WALL + usual.wall * WALL_FACTOR + usual.cpu * WORK_FACTOR;
        let vast = VAST_STEPS.max(usual.steps.saturating_mul(FACTOR_WHEN_VAST));
        let many = usual.steps.saturating_mul(WORK_FACTOR.into());
        let slow_steps = (
            many.clamp(MIN_SLOW_STEPS, vast),
            SPARE_CPU_WHEN_SLOW + usual.cpu * CPU_FACTOR_WHEN_SLOW,
        );
        // An endless loop shows long before a test of many short calls has used up its steps.
        let call_steps = (usual.call_steps.saturating_mul(WORK_FACTOR.into()))
            .max(usual.steps.saturating_mul(FACTOR_WHEN_VAST))
            .max(MIN_STEPS);
        let steps = if usual.has_threads {
            MIN_STEPS_WITH_THREADS
        } else {
            MIN_STEPS
        };
        Limits {
            wall: Some(self.timeout.unwrap_or(wall).max(usual.wall * LEAST_FACTOR)),
            cpu: self.timeout.is_none().then_some(cpu),
            memory: Some(
                self.memory_limit
                    .unwrap_or(MIN_MEMORY.max(usual.memory * MEMORY_FACTOR))
                    .max(usual.memory * u64::from(LEAST_FACTOR)),
            ),
            output: Some(MIN_OUTPUT.max(usual.output * u64::from(WORK_FACTOR))),
            steps: Some(steps.max(many)),
            call_steps: (!usual.has_threads).then_some(call_steps),
            slow_steps: Some(slow_steps).filter(|_| self.timeout.is_none() && !usual.has_threads),
            deadlock: true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: LimitConfig = LimitConfig {
        jobs: 1,
        timeout: None,
        memory_limit: None,
        clock: None,
    };

    #[test]
    fn a_long_test_gets_a_smaller_multiple_of_its_steps() {
        let budget = |steps| {
            PLAIN
                .given(Cost {
                    steps,
                    ..Cost::default()
                })
                .slow_steps
                .map(|(steps, _)| steps)
        };
        let usual = [10, 1_000_000, 20_000_000, 100_000_000];
        let allowed = [10_000, 100_000_000, 500_000_000, 1_000_000_000];
        assert_eq!(usual.map(budget), allowed.map(Some));
    }

    #[test]
    fn one_call_gets_a_multiple_of_the_longest_and_of_the_whole_test() {
        let budget = |(call_steps, steps, has_threads)| {
            let usual = Cost {
                steps,
                call_steps,
                has_threads,
                ..Cost::default()
            };
            PLAIN.given(usual).call_steps
        };
        let usual = [
            (10, 1_000, false),
            (10, 50_000_000, false),
            (20_000_000, 50_000_000, false),
            (10, 1_000, true),
        ];
        let allowed = [
            Some(2_000_000),
            Some(500_000_000),
            Some(2_000_000_000),
            None,
        ];
        assert_eq!(usual.map(budget), allowed);
    }

    #[test]
    fn a_brief_run_gets_little_cpu_time_unless_it_has_threads() {
        let cpu = |has_threads| {
            let usual = Cost {
                cpu: Duration::from_millis(10),
                has_threads,
                ..Cost::default()
            };
            PLAIN.brief(usual).cpu.map(|it| it.as_millis())
        };
        assert_eq!([false, true].map(cpu), [Some(200), Some(4_000)]);
    }

    #[test]
    fn slow_steps_end_only_a_test_with_one_thread_and_no_timeout_of_the_users() {
        let (cpu, second) = (Duration::from_millis(10), Duration::from_secs(1));
        let slow_steps = |timeout, has_threads| {
            LimitConfig { timeout, ..PLAIN }
                .given(Cost {
                    cpu,
                    steps: 500,
                    has_threads,
                    ..Cost::default()
                })
                .slow_steps
        };
        assert_eq!(
            slow_steps(None, false),
            Some((50_000, Duration::from_millis(200)))
        );
        assert_eq!(slow_steps(None, true), None);
        assert_eq!(slow_steps(Some(second), false), None);
    }
}
