//! Whether the tests cost more than an optimised build would.

use std::time::Duration;

use crate::limits::Cost;

/// With fewer steps, a test's time goes to the system or to other crates.
const BUSY_STEPS: u64 = 10_000;
/// A slow test runs for about one in this many of the mutants that it reaches.
const SURVIVAL: u32 = 10;
/// Optimised tests still take about one part in this many, for what they spend in other crates.
const SPEED_UP: u32 = 2;
/// How many plain builds an optimised one costs.
const BUILD_FACTOR: u32 = 4;
/// Below this, it is not worth even the small risk that optimised code behaves differently.
const LEAST_WORK: Duration = Duration::from_secs(10);
/// A test is weighed by itself once it would repay optimising if it reached this many mutants.
const USUAL_REACH: u32 = 100;

/// What optimising would cost.
#[derive(Clone, Copy)]
pub struct Optimising {
    /// How many mutants are rebuilt.
    pub rebuilt: usize,
    /// What the project's own crates take to compile.
    pub build: Duration,
}

/// The baseline was given up, since a part of one test repays optimising already.
#[derive(Debug, thiserror::Error)]
#[error("a test is too slow without optimisation")]
pub struct SlowTest;

impl Optimising {
    /// Each test comes with the number of slots that it reaches.
    pub fn repays(self, tests: impl IntoIterator<Item = (Cost, usize)>) -> bool {
        let busy = tests
            .into_iter()
            .filter(|(cost, _)| cost.steps >= BUSY_STEPS);
        let work = busy.map(|(cost, reached)| cost.cpu * self.runs(reached as u32));
        let (work, enough) = (work.sum::<Duration>(), self.enough_work());
        tracing::debug!(?work, ?enough, "weighing an optimised build");
        work > enough
    }

    /// The steps and the CPU time past which it is worth asking whether a test needs to go on.
    pub(super) fn patience(self) -> (u64, Duration) {
        (BUSY_STEPS, self.enough_work() / self.runs(USUAL_REACH))
    }

    fn runs(self, reached: u32) -> u32 {
        reached / SURVIVAL + self.rebuilt as u32 / 2
    }

    fn enough_work(self) -> Duration {
        // A rebuild compiles only a part again.
        let cost = LEAST_WORK + self.build * (BUILD_FACTOR + self.rebuilt as u32 / 2);
        cost * SPEED_UP / (SPEED_UP - 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_much_work_in_the_mutated_code_repays() {
        let repays = |seconds, steps, reached, build| {
            let mut cost = Cost::default();
            (cost.cpu, cost.steps) = (Duration::from_secs(seconds), steps);
            let build = Duration::from_secs(build);
            Optimising { rebuilt: 0, build }.repays([(cost, reached)])
        };
        assert!(repays(3, 1_000_000, 200, 2));
        assert!(!repays(3, 100, 200, 2));
        assert!(!repays(3, 1_000_000, 100, 2));
        assert!(!repays(3, 1_000_000, 200, 60));
    }
}
