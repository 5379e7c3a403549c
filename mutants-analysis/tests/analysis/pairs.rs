use std::ops::Range;

use mutants_analysis::pairs::sample;
use mutants_report::{Mutant, Verdict};

fn mutant(function: &str, bytes: Range<usize>, verdict: Verdict) -> Mutant {
    Mutant {
        function: Some(function.into()),
        bytes,
        verdict,
        ..Mutant::default()
    }
}

#[test]
fn a_pair_is_two_detected_and_separate_edits_of_one_function() {
    let mutants = [
        mutant("f", 0..9, Verdict::Caught),
        mutant("f", 1..2, Verdict::Caught),
        mutant("f", 2..3, Verdict::Timeout),
        mutant("f", 4..5, Verdict::Missed),
        mutant("f", 6..7, Verdict::Caught),
        mutant("g", 10..11, Verdict::Caught),
    ];
    let drawn = sample(&mutants.each_ref(), |pair| pair != [2, 4], usize::MAX, 0);
    assert_eq!(drawn.pairs, [[1, 2], [1, 4]]);
    assert_eq!((drawn.eligible, drawn.inseparable), (2, 1));
}

#[test]
fn the_budget_and_the_seed_decide_the_sample() {
    let mutants: Vec<_> = (0..20)
        .map(|at| mutant("f", at..at + 1, Verdict::Caught))
        .collect();
    let draw = |seed| sample(&Vec::from_iter(&mutants), |_| true, 5, seed);
    assert_eq!((draw(1).pairs.len(), draw(1).eligible), (5, 190));
    assert_eq!(draw(1).pairs, draw(1).pairs);
    assert_ne!(draw(1).pairs, draw(2).pairs);
}
