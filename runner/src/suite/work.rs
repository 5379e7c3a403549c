//! Whether the tests cost more than an optimised build would.

use std::time::Duration;

use super::baseline::Baseline;

/// With fewer steps, a test's time goes to the system or to other crates.
const BUSY_STEPS: u64 = 10_000;
/// A slow test runs for about one in this many of the mutants that it reaches.
const SURVIVAL: u32 = 10;
/// How many plain builds an optimised one costs.
const BUILD_FACTOR: u32 = 4;
/// Below this, it is not worth even the small risk that optimised code behaves differently.
const LEAST_WORK: Duration = Duration::from_secs(10);

/// `build` is what the project's own crates take to compile.
pub fn repays_optimising(baselines: &[Baseline], rebuilt: usize, build: Duration) -> bool {
    let busy = baselines.iter().filter(|it| it.cost.steps >= BUSY_STEPS);
    let runs = |test: &Baseline| test.trace.slots.len() as u32 / SURVIVAL + rebuilt as u32 / 2;
    let work: Duration = busy.map(|test| test.cost.cpu * runs(test)).sum();
    // A rebuild compiles only a part again.
    work > LEAST_WORK + build * (BUILD_FACTOR + rebuilt as u32 / 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_much_work_in_the_mutated_code_repays() {
        let repays = |seconds, steps, reached, build| {
            let mut test = Baseline::default();
            (test.cost.cpu, test.cost.steps) = (Duration::from_secs(seconds), steps);
            test.trace.slots = (0..reached).collect();
            repays_optimising(&[test], 0, Duration::from_secs(build))
        };
        assert!(repays(3, 1_000_000, 200, 2));
        assert!(!repays(3, 100, 200, 2));
        assert!(!repays(3, 1_000_000, 20, 2));
        assert!(!repays(3, 1_000_000, 200, 60));
    }
}
