//! Random decisions through the real binary, against plain evaluation.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::items;
use crate::support::Project;

enum Node {
    Input(usize),
    Not(Box<Node>),
    Join(Box<Node>, &'static str, Box<Node>),
}

impl Node {
    fn random(rng: &mut fastrand::Rng, inputs: std::ops::Range<usize>) -> Self {
        let node = if inputs.len() == 1 {
            Self::Input(inputs.start)
        } else {
            let middle = rng.usize(inputs.start + 1..inputs.end);
            let left = Self::random(rng, inputs.start..middle);
            let right = Self::random(rng, middle..inputs.end);
            Self::Join(left.into(), ["&&", "||"][rng.usize(..2)], right.into())
        };
        if rng.u8(..4) == 0 {
            Self::Not(node.into())
        } else {
            node
        }
    }

    fn text(&self) -> String {
        match self {
            Self::Input(index) => format!("x[{index}]"),
            Self::Not(inner) => format!("!{}", inner.text()),
            Self::Join(left, operator, right) => {
                format!("({} {operator} {})", left.text(), right.text())
            }
        }
    }

    fn run(&self, row: &[bool], letters: &mut [char]) -> bool {
        match self {
            Self::Input(index) => {
                letters[*index] = if row[*index] { 'T' } else { 'F' };
                row[*index]
            }
            Self::Not(inner) => !inner.run(row, letters),
            Self::Join(left, "&&", right) => left.run(row, letters) && right.run(row, letters),
            Self::Join(left, _, right) => left.run(row, letters) || right.run(row, letters),
        }
    }
}

/// Decisions, each with the inputs that it is run on.
struct Sample(Vec<(Node, Vec<Vec<bool>>)>);

impl Sample {
    fn new(decisions: usize) -> Self {
        let mut rng = fastrand::Rng::with_seed(178);
        let decision = |_| {
            let inputs = rng.usize(2..=12);
            let node = Node::random(&mut rng, 0..inputs);
            let rows = (0..rng.usize(2..24)).map(|_| (0..inputs).map(|_| rng.bool()).collect());
            (node, rows.collect())
        };
        Self((0..decisions).map(decision).collect())
    }

    fn project(&self) -> Project {
        let (mut source, mut calls) = (String::new(), String::new());
        for (n, (node, rows)) in self.0.iter().enumerate() {
            let text = node.text();
            let body = match n % 3 {
                0 => format!("if {text} {{ 1 }} else {{ 0 }}"),
                1 => format!("u8::from({text})"),
                _ => format!("match () {{ () if {text} => 1, () => 0 }}"),
            };
            writeln!(source, "pub fn f{n}(x: &[bool]) -> u8 {{ {body} }}").unwrap();
            writeln!(calls, "for row in {rows:?} {{ f{n}(&row); }}").unwrap();
        }
        Project::library(&format!("{source}#[test] fn all() {{ {calls} }}"))
    }
}

#[test]
fn recorded_vectors_are_those_of_plain_evaluation() {
    let sample = Sample::new(45);
    let json = sample.project().mutate(&["mcdc", "--json"]).exits(0).json();
    assert_eq!(items(&json["decisions"]).count(), sample.0.len());
    for ((node, rows), decision) in sample.0.iter().zip(items(&json["decisions"])) {
        let evaluate = |row: &Vec<bool>| {
            let mut letters = vec!['-'; row.len()];
            let outcome = node.run(row, &mut letters);
            format!("\"{}\" {outcome}", String::from_iter(letters))
        };
        let expected: BTreeSet<String> = rows.iter().map(evaluate).collect();
        let recorded = items(&decision["vectors"]);
        let recorded = recorded.map(|row| format!("{} {}", row["vector"], row["outcome"]));
        assert_eq!(BTreeSet::from_iter(recorded), expected, "{}", node.text());
    }
}
