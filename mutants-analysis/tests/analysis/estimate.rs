use fastrand::Rng;
use mutants_analysis::estimate::{Estimate, faults_left};

#[test]
fn the_interval_is_that_of_fishers_exact_test() {
    // The ends were found with exact fractions, from the binomial coefficients.
    for (found, detected, undetected, left, low, high) in [
        (20, 80, 20, 5.0, 1, 12),
        (12, 3, 9, 36.0, 6, 236),
        (10, 50, 0, 0.0, 0, 2),
        (0, 30, 30, 0.0, 0, 5),
    ] {
        let (left, high) = (Some(left), Some(high));
        assert_eq!(
            faults_left(found, detected, undetected),
            Estimate { left, low, high }
        );
    }
}

#[test]
fn with_no_mutant_detected_there_is_only_a_floor() {
    let Estimate { left, low, high } = faults_left(3, 0, 40);
    assert_eq!((left, low, high), (None, 15, None));
    assert_eq!(faults_left(0, 0, 40).low, 0);
}

#[test]
fn the_interval_holds_the_truth_nineteen_times_in_twenty() {
    let mut rng = Rng::with_seed(1);
    let hits = (0..400).filter(|_| {
        let (rate, faults, mutants) = (rng.f64(), rng.usize(..60), rng.usize(1..100));
        let mut detect = |count| (0..count).filter(|_| rng.f64() < rate).count();
        let (found, detected) = (detect(faults), detect(mutants));
        let estimate = faults_left(found as u32, detected, mutants - detected);
        (estimate.low..=estimate.high.unwrap_or(u64::MAX)).contains(&((faults - found) as u64))
    });
    assert!(hits.count() >= 380);
}

#[test]
fn huge_counts_stay_in_order() {
    let Estimate { left, low, high } = faults_left(u32::MAX, 1, 5000);
    assert!((low as f64..high.unwrap() as f64).contains(&left.unwrap()));
}
