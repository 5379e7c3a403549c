//! One build for all mutants against one build for each, in mutants a second.

use std::process::Command;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion, SamplingMode, Throughput};
use serde_json::Value;
use tempfile::TempDir;

/// Runs of one example with one strategy. They share built dependencies, and no verdict.
struct Runs {
    example: &'static str,
    strategy: &'static str,
    scratch: TempDir,
}

impl Runs {
    fn mutate(&self, arguments: &[&str]) -> Value {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mutate-under-test"));
        command
            .current_dir(crate::repository().join("examples").join(self.example))
            .env("CARGO_MUTATE_CACHE", self.scratch.path().join("cache"))
            .env("CARGO_TARGET_DIR", self.scratch.path().join("target"))
            .args(["--json", "--min-score=0", "--strategy", self.strategy]);
        let output = command.args(arguments).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{stderr}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Without the woven copy, cargo builds the example again as it would after an edit.
    fn forget_build(&self) {
        for project in self.scratch.path().join("cache").read_dir().unwrap() {
            let copy = project.unwrap().path().join("woven/copy");
            if copy.exists() {
                std::fs::remove_dir_all(copy).unwrap();
            }
        }
    }

    fn measured(&self) {
        self.forget_build();
        let run = &self.mutate(&["--fresh"])["run"];
        assert!(run["reused"] == 0 && run["builds"] != 0, "{run}");
    }
}

pub fn bench(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("mutants");
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    group.warm_up_time(Duration::from_millis(1));
    for example in ["power", "luhn"] {
        for strategy in ["schemata", "rebuild"] {
            let runs = Runs {
                example,
                strategy,
                scratch: TempDir::new().unwrap(),
            };
            let mutants = runs.mutate(&["--list"]).as_array().unwrap().len();
            group.throughput(Throughput::Elements(mutants as u64));
            let dependencies = std::sync::Once::new();
            group.bench_function(BenchmarkId::new(example, strategy), |bencher| {
                dependencies.call_once(|| drop(runs.mutate(&[])));
                bencher.iter(|| runs.measured());
            });
        }
    }
}
