//! What switches cost while they are off: a hot loop as written, and with its `default` mutants woven in.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use criterion::{BenchmarkId, Criterion};
use mutants_engine::operators::Preset;
use mutants_engine::weave::RUNTIME;

use crate::weaving::woven;

const HOT: &str = "
fn edit_distance(from: &[u8], to: &[u8]) -> usize {
    let mut row: Vec<usize> = (0..=to.len()).collect();
    for i in 0..from.len() {
        let mut diagonal = row[0];
        row[0] = i + 1;
        for j in 0..to.len() {
            let cost = if from[i] == to[j] { 0 } else { 1 };
            let best = (diagonal + cost).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = row[j + 1];
            row[j + 1] = best;
        }
    }
    row[to.len()]
}";

/// Prints the nanoseconds that the calls took, so that the start of the process does not count.
const DRIVER: &str = r#"
fn main() {
    let calls: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let (from, to) = (b"kitten ".repeat(10), b"sitting ".repeat(10));
    let start = std::time::Instant::now();
    for _ in 0..calls {
        assert_eq!(edit_distance(std::hint::black_box(&from), &to), 30);
    }
    print!("{}", start.elapsed().as_nanos());
}"#;

fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{stderr}");
    String::from_utf8(output.stdout).unwrap()
}

fn compile(folder: &Path, name: &str, source: &str, flags: &[&str]) {
    let file = format!("{name}.rs");
    std::fs::write(folder.join(&file), source).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.args([&file, "--edition=2021", "--cap-lints=allow", "-L."]);
    stdout_of(rustc.args(flags).current_dir(folder));
}

pub fn bench(criterion: &mut Criterion) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = scratch.path();
    let as_runtime = mutants_runtime::FLAGS;
    compile(folder, RUNTIME, mutants_runtime::SOURCE, &as_runtime);
    let mut group = criterion.benchmark_group("inactive switches");
    for (profile, level) in [("debug", "-Copt-level=0"), ("release", "-Copt-level=3")] {
        let forms = [
            ("plain", HOT.to_owned()),
            ("woven", woven(HOT, Preset::Default, profile == "release")),
        ];
        for (form, function) in &forms {
            let source = format!("{function}{DRIVER}");
            compile(folder, form, &source, &[level, "--extern", RUNTIME]);
            group.bench_function(BenchmarkId::new(profile, form), |bencher| {
                bencher.iter_custom(|calls| {
                    let mut program = Command::new(folder.join(form));
                    let printed = stdout_of(program.arg(calls.to_string()));
                    Duration::from_nanos(printed.parse().unwrap())
                });
            });
        }
    }
}
