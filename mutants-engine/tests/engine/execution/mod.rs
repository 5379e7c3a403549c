//! Woven code is compiled beside the plain edit of each mutant, and both are run.

mod generator;
mod macros;

use std::fmt::Write;
use std::process::Command;

use mutants_engine::Edition;
use mutants_engine::operators::Preset;
use mutants_engine::weave::{RUNTIME, Rung, render, weave};

use crate::support::{extended_in, plan};
use generator::Generator;

const SEED: u64 = 1;
const FUNCTIONS: usize = 12;

/// Shapes that the generator is unlikely to meet. Every mutant of each must compile.
const SHAPES: &[&str] = &[
    "(!0x8000_0000 as u64 / 3) as i64",
    "10 - 2 * 3 + a",
    "a + b - c + a + b * c - a + b + c - a + b - note(c) + a + b + c - a * b + c + a - b + c + a + b - c",
    "(a + (b - (c + a * (b - (c + (a - (b + (c - (a + (b - (c + (a - (b + (c - (a + (b - (c + (a - (b + (c - (a + b) + c) - a))))))))) - b + c))))))))))",
    "((((((((((((((((((((((a + b) - c) + a) - b) + c) - a) + b) - c) + a) - b) + c) - a) + b) - c) + a) - b) + c) - a) + b) - c) + a) - b)",
    "match noisy(a).0 + b { 3 => note(c), _ => note(b) }",
    "let n: i64 = noisy(a).0 + { let _kept = noisy(c); noisy(b).0 * 2 }; note(n)",
    "let _kept = noisy(c); note(noisy(a).0 - noisy(b).0)",
    "let n: i64 = 7; size_of_val(&move || a + n) as i64",
    "size_of_val(&|| note(a) + a) as i64",
    "let n: i64 = 3; macro_rules! sum { ($($x:expr),*) => { n $(+ $x)* } } sum!(a, b) * c",
    "let mut n = 250; n += a as u8 & 3; n <<= 1; n as i64",
    "let mut n: i64 = a; while n < b { turn!(); n += 2; } n",
    "let mut n: i64 = a; if { for _ in 0..b { turn!(); n += c; } n > 3 } { note(n); } n",
    "const N: i64 = 3; fn inner(mut n: i64) -> i64 { while n > 0 { turn!(); n -= 2; } n } inner(a + N)",
    "struct Twice; impl Twice { fn of(n: i64) -> i64 { n * 2 } } let mut n: i64 = a; n += Twice::of(b); note(n) - c",
    "(0..a).rev().skip(1).take(4).filter(|&n| n % 2 != b).sum()",
];

fn function(body: &str) -> String {
    format!("pub fn f(a: i64, b: i64, c: i64) -> i64 {{ {body} }}")
}

/// Compiles one program, which checks each mutant of each text. Each defines `f`.
/// Returns how many it checked.
fn compare(
    edition: Edition,
    year: u32,
    preset: Preset,
    texts: &[String],
    mut rung: impl FnMut() -> Rung,
) -> usize {
    let mut program = include_str!("program.rs").to_owned();
    let mut cases = String::new();
    for (number, text) in texts.iter().enumerate() {
        let survey = extended_in(edition, preset, text);
        let plan = plan(&survey, |_| Some(rung()));
        let woven = render(text, &weave(text, &survey, &plan));
        let woven = woven.replace(
            &format!("extern crate {RUNTIME}"),
            &format!("use crate::runtime as {RUNTIME}"),
        );
        writeln!(program, "mod woven_{number} {{ use super::*; {woven} }}").unwrap();
        writeln!(program, "mod original_{number} {{ use super::*; {text} }}").unwrap();
        for placement in &plan.switches {
            let plain = survey.mutants[placement.mutant].applied(text, 0..text.len());
            let (slot, frame) = (placement.slot, plan.frames[&placement.function]);
            writeln!(
                program,
                "mod plain_{number}_{slot} {{ use super::*; {plain} }}"
            )
            .unwrap();
            writeln!(cases, "Case {{ frame: {frame}, slot: {slot}, original: original_{number}::f, woven: woven_{number}::f, plain: plain_{number}_{slot}::f, text: {plain:?} }},").unwrap();
        }
    }
    writeln!(program, "static CASES: &[Case] = &[{cases}];").unwrap();

    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("program.rs"), program).unwrap();
    let mut rustc = Command::new("rustc");
    rustc.args([
        "program.rs",
        "--cap-lints=allow",
        "--error-format=short",
        &format!("--edition={year}"),
    ]);
    let [_, checked] = [rustc, Command::new(folder.path().join("program"))].map(|mut command| {
        let output = command.current_dir(&folder).output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    });
    checked.trim().parse().unwrap()
}

/// `MUTATE_SEED` tries other functions.
fn seed() -> u64 {
    std::env::var("MUTATE_SEED").map_or(SEED, |seed| seed.parse().unwrap())
}

fn check_edition(edition: Edition, year: u32) {
    let mut random = fastrand::Rng::with_seed(seed() * 10_000 + u64::from(year));
    let mut generator = Generator::new(random.fork(), edition);
    let generated = (0..FUNCTIONS).map(|_| generator.body());
    let bodies = Vec::from_iter(
        SHAPES
            .iter()
            .map(|shape| shape.to_string())
            .chain(generated),
    );
    let texts = Vec::from_iter(bodies.iter().map(|body| function(body)));
    let rung = || {
        if random.u8(..8) == 0 {
            Rung::Body
        } else {
            Rung::Narrow
        }
    };
    let checked = compare(edition, year, Preset::All, &texts, rung);
    assert!(checked > 500, "only {checked} mutants");
}

#[test]
fn woven_code_computes_what_the_plain_edit_does_in_2021() {
    check_edition(Edition::E2021, 2021);
}

#[test]
fn woven_code_computes_what_the_plain_edit_does_in_2024() {
    check_edition(Edition::E2024, 2024);
}
