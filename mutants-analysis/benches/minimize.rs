//! The smallest suite of 5,000 tests for 50,000 mutants.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use fastrand::Rng;
use mutants_analysis::cover::{Obligation, cheapest};

const TESTS: usize = 5_000;
const MUTANTS: usize = 50_000;

/// Each mutant's killers are drawn from `spread` neighbouring tests.
fn kills(killers: RangeInclusive<usize>, spread: usize) -> Vec<Obligation<usize>> {
    let mut rng = Rng::with_seed(1);
    let mut mutant = |_| {
        let (count, first) = (rng.usize(killers.clone()), rng.usize(..TESTS));
        let killers = (0..count).map(|_| (first + rng.usize(..spread)) % TESTS);
        Obligation::AnyOf(killers.collect())
    };
    (0..MUTANTS).map(&mut mutant).collect()
}

fn minimize(criterion: &mut Criterion) {
    let mut rng = Rng::with_seed(2);
    let costs: BTreeMap<usize, u64> = (0..TESTS).map(|t| (t, rng.u64(1_000..100_000))).collect();
    let mut group = criterion.benchmark_group("minimize");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    group.warm_up_time(Duration::from_millis(1));
    // No reduction applies to the scattered matrix, so all of it is searched.
    for (name, kills) in [
        ("clustered", kills(1..=60, 100)),
        ("scattered", kills(10..=100, TESTS)),
    ] {
        group.bench_function(name, |bencher| bencher.iter(|| cheapest(&costs, &kills, 0)));
    }
    group.finish();
}

criterion_group!(benches, minimize);
criterion_main!(benches);
