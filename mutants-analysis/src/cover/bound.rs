//! A cost that no answer can beat, by Lagrangian relaxation.
//!
//! Put any price on each need. An answer costs at least the sum of the prices, less the profit of
//! every test whose needs are worth more than it costs. Subgradient steps look for good prices.

use super::problem::Problem;

const MOST_STEPS: usize = 1000;
/// How many bits of the matrix may be visited in all.
const WORK: usize = 400_000_000;

/// `known` is the cost of some answer.
pub fn lower_bound(problem: &Problem, known: u64) -> u64 {
    let fixed = problem.cost_of(&problem.essential);
    let target = (known - fixed) as f64;
    let rows = problem.rows();
    let share = |&test: &usize| problem.costs[test] as f64 / rows[test].len() as f64;
    let mut prices: Vec<f64> = (problem.needs.iter())
        .map(|need| need.iter().map(share).fold(f64::INFINITY, f64::min))
        .collect();

    let steps = (WORK / problem.ones().max(1)).clamp(1, MOST_STEPS);
    let mut best = 0.0_f64;
    for step in 0..steps {
        let mut bound: f64 = prices.iter().sum();
        let mut slopes = vec![1.0; prices.len()];
        for (row, &cost) in rows.iter().zip(&problem.costs) {
            let profit = row.iter().map(|&need| prices[need]).sum::<f64>() - cost as f64;
            if profit > 0.0 {
                bound -= profit;
                row.iter().for_each(|&need| slopes[need] -= 1.0);
            }
        }
        best = best.max(bound);
        let movable = (slopes.iter().zip(&prices)).filter(|&(&s, &price)| s > 0.0 || price > 0.0);
        let steepness: f64 = movable.map(|(slope, _)| slope * slope).sum();
        if steepness == 0.0 || best > target - 0.5 {
            break;
        }
        let remaining = 1.0 - step as f64 / steps as f64;
        let stride = remaining * remaining * remaining * (target - bound) / steepness;
        for (price, slope) in prices.iter_mut().zip(slopes) {
            *price = (*price + stride * slope).max(0.0);
        }
    }
    // Costs are whole, so round up; but never on the strength of a rounding error.
    fixed + (best * (1.0 - 1e-10)).ceil() as u64
}
