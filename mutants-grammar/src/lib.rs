//! Test inputs from a grammar, internal to cargo-mutate.
//!
//! [`Grammar::parse`] lowers EBNF to plain productions and checks them. The other methods of
//! [`Grammar`] make inputs, and depend on nothing but the grammar and a seed.

mod check;
mod cover;
mod derivations;
mod grammar;
mod inputs;
mod lex;
mod mutate;
mod parse;
mod recognise;
mod shortest;
mod terminal;

pub use grammar::Grammar;
pub use inputs::{Count, Coverage, Input, Inputs, Origin};
pub use mutate::Operator;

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
