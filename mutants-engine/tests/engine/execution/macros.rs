//! The same comparison for code in macros, where a mutant acts in every expansion.

use mutants_engine::Edition;
use mutants_engine::operators::Preset;
use mutants_engine::weave::Rung;

use super::generator::Generator;
use super::{compare, function, seed};

/// Definitions, and a body of `f` that uses them. Every mutant must compile.
const CORPUS: &[(&str, &str)] = &[
    (
        "macro_rules! m { ($($x:expr),*) => { $( note($x - 1); )* #[cfg(all())] note(2); } }",
        "m!(a, b); m!(); c",
    ),
    (
        "macro_rules! m { ($x:expr) => { note($x) * 2 - 1 } }",
        "m!(a + b) - m!(m!(c))",
    ),
    (
        "macro_rules! m { ($($x:expr),*) => { note(1) $(+ $x * 3)* } }",
        "m!(a, b) * m!() * m!(c)",
    ),
    (
        "macro_rules! m { ($($x:expr),*) => { i64::from($($x > 1)&&* || note(2) == 3) } }",
        "m!(a, b, c)",
    ),
    (
        "macro_rules! m { ($x:ident $op:tt $y:ident) => { i64::from($x > 1 && $y $op $x) } }",
        "m!(a < b) + m!(b == c)",
    ),
    (
        "macro_rules! m { ($n:ident; $($x:expr),*) => {{ $( $n += $x; note($n); )* $n - 1 }} }",
        "let mut n = a; m!(n; b, c) + m!(n;)",
    ),
    (
        "macro_rules! m { ($n:ident = $x:expr) => { let $n: i64 = $x - 1; let _kept = noisy($n); note($n + 1); } }",
        "m!(n = a); m!(a = b); note(n * a)",
    ),
    (
        "macro_rules! m { ($x:expr, $($p:pat => $e:expr),*) => { match $x + 1 { $($p => $e,)* _ => note(7) } } }",
        "m!(a, 1 => b, 2..=5 => c)",
    ),
    (
        "macro_rules! m { ($($c:expr => $e:expr),*) => { $(if $c > 2 { note($e) } else)* { note(5) } } }",
        "m!(a => b, b => c)",
    ),
    (
        "macro_rules! m { ($x:expr) => { $x }; ($x:expr, $($r:expr),+) => {{ let x: i64 = $x - 1; x.max(m!($($r),+)) }} }",
        "m!(a, b, c, a, b, c, a, b, c, a, b, c)",
    ),
    (
        "macro_rules! m { ($($(#[$m:meta])* $v:vis $f:ident: $t:ty),*) => { $($(#[$m])* $v fn $f(x: $t) -> $t { if x > 2 { x - 1 } else { x * 3 } })* } } m!(#[inline] pub g: i64, h: i8);",
        "g(a) + i64::from(h(b as i8))",
    ),
    (
        "macro_rules! m { ($x:ident, $b:block) => { fn g($x: i64) -> i64 $b } } m!(x, { note(x) - 2 });",
        "g(a)",
    ),
    (
        "macro_rules! m { ($f:ident, $x:ident, $e:expr) => { fn $f($x: i64) -> i64 { $e } } } m!(g, x, x * 3 - note(x));",
        "g(a)",
    ),
    (
        "macro_rules! m { ($($i:item)*) => { $($i)* } } m! { fn g(mut x: i64) -> i64 { while x > 0 { turn!(); x -= 2; } x } }",
        "g(a)",
    ),
    (
        "macro_rules! m { ($e:expr) => { note(stringify!($e).replace(' ', \"\").len() as i64) + $e } }",
        "m!(a + 10) + m!(b * c)",
    ),
    (
        "macro_rules! m { ($x:ident, $e:expr) => { fn g($x: i64) -> i64 { stringify!($e).len() as i64 + $e } } } m!(x, x + 10);",
        "g(a)",
    ),
    (
        "macro_rules! m { ($s:ident) => { $s[1 - 1] } }",
        "let mut s: [i64; 3] = [a, b, c]; m!(s) = 9; s.iter().sum()",
    ),
    (
        "macro_rules! m { ($x:expr) => { if $x < 2 { return note($x); } } }",
        "m!(a); m!(b); c",
    ),
    (
        "macro_rules! m { ($n:ident = $x:expr) => { let $n: i64 = $x; } }",
        "m!(a = b * 2); note(a)",
    ),
    (
        "macro_rules! m { ($x:expr) => {{ let n: i64 = note(1) + $x; note(n) }} }",
        "m!(noisy(a).0 + b)",
    ),
];

fn check_edition(edition: Edition, year: u32) {
    let mut random = fastrand::Rng::with_seed(seed() * 10_000 + u64::from(year));
    let mut generator = Generator::new(random.fork(), edition);
    let corpus = CORPUS
        .iter()
        .map(|(items, body)| format!("{items} {}", function(body)));
    let generated = (0..4).map(|number| {
        let body = generator.body();
        // Written with the variables of a rule, in a function or in a block.
        let pieces = body.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
        let is_variable = |piece: &str| matches!(mutants_engine::words(piece).next(), Some("a" | "b" | "c"));
        let body: String = pieces.map(|piece| format!("{}{piece}", if is_variable(piece) { "$" } else { "" })).collect();
        let rule = "macro_rules! m { ($a:ident, $b:ident, $c:ident) =>";
        match number % 2 {
            0 => format!("{rule} {{ pub fn f($a: i64, $b: i64, $c: i64) -> i64 {{ {body} }} }} }} m!(x, y, z);"),
            _ => format!("{rule} {{{{ let n: i64 = {{ {body} }}; n }}}} }} {}", function("m!(a, b, c)")),
        }
    });
    let texts = Vec::from_iter(corpus.chain(generated));
    let rung = || [Rung::Narrow, Rung::Body][usize::from(random.u8(..8) == 0)];
    let checked = compare(edition, year, Preset::Default, &texts, rung);
    assert!(checked > 250, "only {checked} mutants");
}

#[test]
fn a_woven_macro_computes_what_the_plain_edit_does_in_2021() {
    check_edition(Edition::E2021, 2021);
}

#[test]
fn a_woven_macro_computes_what_the_plain_edit_does_in_2024() {
    check_edition(Edition::E2024, 2024);
}
