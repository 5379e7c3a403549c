//! From source text to woven text, in bytes a second.

use criterion::{BenchmarkId, Criterion, Throughput};
use mutants_engine::operators::Preset;
use mutants_engine::weave::{Plan, PlannedSwitch, Rung, render, weave};
use mutants_engine::{Edition, Source, Survey};

const SAMPLE: &str = include_str!("../../runner/src/build/weave/placements.rs");

/// The text with every mutant behind its narrowest switch.
pub fn woven(text: &str, preset: Preset, is_optimised: bool) -> String {
    let survey = Survey::of(&Source::parse(text, Edition::E2024).unwrap(), preset, &[]);
    let functions = survey.functions.len();
    let placements = survey.mutants.iter().enumerate();
    let placements = placements
        .filter(|(_, mutant)| mutant.left_alone.is_none() && mutant.unviable.is_none())
        .filter_map(|(index, mutant)| {
            Some(PlannedSwitch {
                mutant: index,
                function: mutant.function?,
                slot: (functions + index) as u32,
                rung: survey.rung(mutant, Rung::Narrow)?,
            })
        });
    let plan = Plan {
        frames: (0..functions).zip(0..).collect(),
        switches: placements.collect(),
        is_optimised,
        ..Plan::default()
    };
    render(text, &weave(text, &survey, &plan))
}

pub fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("weaving");
    group.throughput(Throughput::Bytes(SAMPLE.len() as u64));
    for (name, preset) in [
        ("compat", Preset::Compat),
        ("default", Preset::Default),
        ("all", Preset::All),
    ] {
        group.bench_function(BenchmarkId::from_parameter(name), |bencher| {
            bencher.iter(|| woven(SAMPLE, preset, false));
        });
    }
}
