//! How many real faults are left, taking mutants for faults that were seeded on purpose.

use serde::Serialize;

/// The chance left outside each end of the 95% interval.
const TAIL: f64 = 0.025;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// N(1-s)/s. None if no mutant was detected.
    pub left: Option<f64>,
    pub low: u64,
    /// None if no mutant was detected: then any number of faults fits.
    pub high: Option<u64>,
}

/// The interval holds each number of faults left for which Fisher's exact test accepts that
/// faults and mutants are detected at one rate. So it allows for chance in both counts.
pub fn faults_left(found: u32, detected: usize, undetected: usize) -> Estimate {
    let tails = |left: u64| tails(found as usize, left as f64, detected, undetected);
    let any_detected = detected > 0;
    Estimate {
        left: any_detected.then(|| f64::from(found) * undetected as f64 / detected as f64),
        low: least(|left| tails(left).0 > TAIL),
        high: any_detected.then(|| least(|left| tails(left).1 <= TAIL).saturating_sub(1)),
    }
}

/// Were the detections dealt at random among faults and mutants, the chances that the mutants get
/// at most, and at least, as many as they did.
fn tails(found: usize, left: f64, detected: usize, undetected: usize) -> (f64, f64) {
    let (mutants, detections) = (detected + undetected, detected + found);
    let fewest = (detected as f64 - left).max(0.0) as usize;
    let mut logs = vec![0.0];
    for dealt in fewest..mutants.min(detections) {
        let ways_up = (mutants - dealt) as f64 * (detections - dealt) as f64;
        let ways_down = (dealt + 1) as f64 * (left + (dealt + 1) as f64 - detected as f64);
        logs.push(logs[logs.len() - 1] + (ways_up / ways_down).ln());
    }
    let peak = logs.iter().copied().fold(0.0, f64::max);
    let mass = |logs: &[f64]| logs.iter().map(|log| (log - peak).exp()).sum::<f64>();
    let (seen, all) = (detected - fewest, mass(&logs));
    (mass(&logs[..=seen]) / all, mass(&logs[seen..]) / all)
}

/// The least number for which `holds`, given that it then holds for all greater ones.
fn least(holds: impl Fn(u64) -> bool) -> u64 {
    let (mut low, mut high) = (0, u64::MAX);
    while low < high {
        let middle = low.midpoint(high);
        if holds(middle) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    low
}
