use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use mutants_analysis::cover::Obligation::{self, AnyOf, AnyPair};
use mutants_analysis::cover::cheapest;

fn meets(obligation: &Obligation<u32>, kept: &impl Fn(&u32) -> bool) -> bool {
    match obligation {
        AnyOf(tests) => tests.iter().any(kept),
        AnyPair(pairs) => (pairs.iter()).any(|pair| pair.iter().all(|side| side.iter().any(kept))),
    }
}

fn unit_costs(tests: u32) -> BTreeMap<u32, u64> {
    (0..tests).map(|test| (test, 1)).collect()
}

/// The lines of the affine space over GF(3): three points whose digits sum to 0 in every place.
fn steiner_triples(dimension: u32) -> Vec<Obligation<u32>> {
    let points = 3_u32.pow(dimension);
    let third = |a: u32, b: u32| {
        let places = (0..dimension).map(|digit| 3_u32.pow(digit));
        (places.map(|place| (6 - a / place % 3 - b / place % 3) % 3 * place)).sum::<u32>()
    };
    let pairs = (0..points).flat_map(|a| (0..a).map(move |b| (a, b)));
    let lines = pairs.filter(|&(a, b)| third(a, b) < b);
    lines.map(|(a, b)| AnyOf(vec![a, b, third(a, b)])).collect()
}

#[test]
fn reaches_the_optimum_of_the_steiner_triple_problems() {
    for (dimension, lines, optimum) in [(3, 117, 18), (4, 1080, 61)] {
        let triples = steiner_triples(dimension);
        assert_eq!(triples.len(), lines);
        let cover = cheapest(&unit_costs(3_u32.pow(dimension)), &triples, 0);
        assert_eq!(cover.keep.len(), optimum);
        assert!((triples.iter()).all(|line| meets(line, &|test| cover.keep.contains(test))));
    }
}

#[test]
fn matches_brute_force_on_small_random_problems() {
    let mut beat_greedy = 0;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let tests = rng.u32(4..=11);
        let dearest = [1, 20, 1_000_000][seed as usize % 3];
        let costs: BTreeMap<u32, u64> = (0..tests).map(|t| (t, rng.u64(1..=dearest))).collect();
        let some = |rng: &mut Rng, least| {
            Vec::from_iter((0..rng.u32(least..least + 3)).map(|_| rng.u32(..tests)))
        };
        let obligations: Vec<Obligation<u32>> = (0..rng.u32(1..25))
            .map(|_| match seed % 2 == 1 && rng.bool() {
                true => AnyPair((0..3).map(|_| [some(rng, 1), some(rng, 1)]).collect()),
                false => AnyOf(some(rng, 2)),
            })
            .collect();

        let optimum = (0..1_u32 << tests)
            .filter(|set| (obligations.iter()).all(|o| meets(o, &|test| set >> test & 1 == 1)))
            .map(|set| {
                (0..tests)
                    .map(|t| u64::from(set >> t & 1) * costs[&t])
                    .sum::<u64>()
            })
            .min();
        let cover = cheapest(&costs, &obligations, seed);
        assert!((obligations.iter()).all(|o| meets(o, &|test| cover.keep.contains(test))));
        assert_eq!(cover.keep.iter().map(|t| costs[t]).sum::<u64>(), cover.cost);
        assert_eq!(Some(cover.cost), optimum, "seed {seed}");
        assert!(cover.lower_bound <= cover.cost, "seed {seed}");
        beat_greedy += usize::from(cover.cost < cover.greedy_cost);
    }
    assert!(
        beat_greedy > 0,
        "the problems are too easy to try the search"
    );
}

#[test]
fn halves_of_two_different_pairs_do_not_show_independence() {
    let costs = BTreeMap::from([(0, 1), (1, 5), (2, 9), (3, 1)]);
    let pairs = AnyPair(vec![[vec![0], vec![1]], [vec![2], vec![3]]]);
    assert_eq!(cheapest(&costs, &[pairs], 0).keep, [0, 1]);
}

#[test]
fn the_bound_proves_what_no_reduction_can() {
    let ring: Vec<_> = (0..9).map(|at| AnyOf(vec![at, (at + 1) % 9])).collect();
    let cover = cheapest(&unit_costs(9), &ring, 0);
    assert_eq!((cover.cost, cover.lower_bound), (5, 5));
}

#[test]
fn the_seed_decides_between_equal_answers() {
    let answer = |seed| cheapest(&unit_costs(9), &steiner_triples(2), seed).keep;
    assert_eq!(answer(7), answer(7));
    assert!((0..4).map(answer).collect::<BTreeSet<_>>().len() > 1);
}

#[test]
fn what_no_test_meets_asks_for_no_test() {
    let unmet = [
        AnyOf(vec![]),
        AnyOf(vec![9]),
        AnyPair(vec![[vec![0], vec![]]]),
    ];
    for tests in [0, 2] {
        let cover = cheapest(&unit_costs(tests), &unmet, 0);
        assert_eq!((cover.keep, cover.lower_bound), (vec![], 0));
    }
}
