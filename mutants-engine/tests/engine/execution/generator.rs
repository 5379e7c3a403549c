//! Random function bodies, all of whose mutants compile: every variable is an `i64`.
//!
//! Operators are joined as text, so precedence, not the generator, decides how they group.

use fastrand::Rng;
use mutants_engine::Edition;

/// In a template `N` is a number, `B` a condition, `S` a statement, `V` a variable, `L` a literal,
/// `O` an arithmetic operator and `C` a comparison.
const NUMBERS: &[&str] = &[
    "N O N",
    "N O N",
    "N O N O N",
    "(N)",
    "-V",
    "!note(N)",
    "(V << 2)",
    "(V as u8 as i64)",
    "note(N)",
    "pair(N, N)",
    "noisy(N).0",
    "noisy(N).0",
    "V.min(N)",
    "note(if B { N } else { N })",
    "note(match note(N) { 0 => N, 1 | 2 if B => N, _ => N })",
    "note(match noisy(N).0 O V { 3 => { N } _ => N })",
    "note({ let _kept = noisy(N); N })",
    "note(unsafe { N })",
    "(|| -> i64 { N })()",
    "(move || note(N))()",
    "vec![N, V].into_iter().sum::<i64>()",
];
const CONDITIONS: &[&str] = &[
    "V C N",
    "note(N) C N",
    "noisy(N).0 C V",
    "B && B",
    "B || B",
    "!(B)",
    "matches!(note(N), 0..=3)",
];
const STATEMENTS: &[&str] = &[
    "let mut m: i64 = N;",
    "m = N;",
    "m O= N;",
    "note(N);",
    "if B { S }",
    "if B { S } else if B { return N; }",
    "if let 1.. = noisy(N).0 O V { S } else { S }",
    "while B { turn!(); S if B { break; } }",
    "for _ in V..N { turn!(); if B { continue; } S }",
    "assert!(B || V != 9);",
    "let Some(_) = V.checked_sub(N) else { return N };",
];
const LET_CHAIN: &str = "if (B) && let 1.. = noisy(N).0 && V C N { S }";

pub struct Generator {
    random: Rng,
    statements: Vec<&'static str>,
}

impl Generator {
    pub fn new(random: Rng, edition: Edition) -> Self {
        let mut statements = STATEMENTS.to_vec();
        statements.extend((edition >= Edition::E2024).then_some(LET_CHAIN));
        Self { random, statements }
    }

    pub fn body(&mut self) -> String {
        self.fill("let mut m: i64 = a; S note(N) O m", 3)
    }

    fn fill(&mut self, template: &str, depth: u32) -> String {
        let mut code = String::new();
        let mut letters = template.chars().peekable();
        while let Some(letter) = letters.next() {
            let is_hole = letters.peek().is_none_or(|next| !next.is_alphabetic());
            let is_leaf = depth == 0 || depth < 3 && self.random.bool();
            let choices: &[&'static str] = match letter {
                _ if !is_hole => &[],
                'N' if is_leaf => &["V", "V", "L"],
                'N' => NUMBERS,
                'B' if is_leaf => &["V C V", "V C L"],
                'B' => CONDITIONS,
                'S' if is_leaf => &["m O= V;", "note(V);"],
                'S' => &self.statements,
                'V' => &["a", "b", "c", "m"],
                'L' => &["1", "2", "5i64"],
                'O' => &["+", "-", "*", "/", "%", "&", "|", "^"],
                'C' => &["==", "!=", "<", "<=", ">", ">="],
                _ => &[],
            };
            match self.random.choice(choices).copied() {
                Some(chosen) => code += &self.fill(chosen, depth.saturating_sub(1)),
                None => code.push(letter),
            }
        }
        code
    }
}
