//! Test inputs from a grammar, internal to cargo-mutate.
//!
//! [`Grammar::parse`] lowers EBNF to plain productions and checks them. The other methods of
//! [`Grammar`] make inputs, and depend on nothing but the grammar and a seed.

mod check;
mod cover;
mod derivations;
mod inputs;
mod lex;
mod mutate;
mod parse;
mod recognise;
mod rules;
mod shortest;
mod terminal;

pub use inputs::{Count, Coverage, Input, Inputs, Operator, Origin};
use rules::Rules;
use shortest::Shortest;

/// Rules that are all defined, reachable and able to end.
#[derive(Debug)]
pub struct Grammar {
    bnf: Rules,
    shortest: Shortest,
}

impl Grammar {
    /// The problems are ordered by line.
    pub fn parse(source: &str) -> Result<Self, Vec<Problem>> {
        let bnf = parse::rules(source).map_err(|problem| vec![problem])?;
        check::rules(&bnf)?;
        let shortest = Shortest::of(&bnf).map_err(|problem| vec![problem])?;
        Ok(Self { bnf, shortest })
    }
}

/// What is wrong with a grammar.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}: {message}")]
pub struct Problem {
    /// From 1.
    pub line: usize,
    pub message: String,
}

impl Problem {
    fn new(line: usize, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { line, message }
    }
}
