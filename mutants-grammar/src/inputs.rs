//! Inputs, where they come from, and what they cover.

use std::fmt;

use fixedbitset::FixedBitSet;
use serde::Serialize;

use crate::rules::Rules;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Inputs {
    pub inputs: Vec<Input>,
    pub coverage: Coverage,
    /// There are more derivations than were listed.
    pub capped: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Input {
    pub text: String,
    pub valid: bool,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Origin {
    /// Made to use this production, or a terminal in it.
    Cover { production: String, line: usize },
    /// The depth of its shallowest derivation.
    Derivation { depth: usize },
    Mutation {
        operator: Operator,
        production: String,
        line: usize,
        /// The symbol that was changed.
        symbol: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        replacement: Option<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Operator {
    ReplaceTerminal,
    DeleteTerminal,
    DuplicateTerminal,
    ReplaceNonterminal,
    DeleteNonterminal,
    DuplicateNonterminal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Coverage {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub terminals: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub productions: Option<Count>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operators: Option<Count>,
    /// Pairs of an operator and a production where it applies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutations: Option<Count>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Count {
    pub covered: usize,
    pub total: usize,
}

impl Inputs {
    /// Adds the inputs of [`Grammar::mutate_once`](crate::Grammar::mutate_once) or its like.
    pub fn add_mutants(&mut self, mutants: Self) {
        self.inputs.extend(mutants.inputs);
        self.coverage.operators = mutants.coverage.operators;
        self.coverage.mutations = mutants.coverage.mutations;
    }
}

impl Coverage {
    pub(crate) fn of(bnf: &Rules, productions: &FixedBitSet) -> Self {
        let used = productions
            .ones()
            .flat_map(|id| bnf.productions[id].terminals());
        let count = |set: &FixedBitSet, total| {
            Some(Count {
                covered: set.count_ones(..),
                total,
            })
        };
        Self {
            terminals: count(&used.collect(), bnf.terminals.len()),
            productions: count(productions, bnf.productions.len()),
            ..Self::default()
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            (self.terminals, "terminals"),
            (self.productions, "productions"),
            (self.operators, "operators"),
            (self.mutations, "mutations"),
        ];
        let parts = parts.into_iter().filter_map(|(count, name)| {
            count.map(|Count { covered, total }| format!("{covered}/{total} {name}"))
        });
        f.write_str(&parts.collect::<Vec<_>>().join(", "))
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cover { production, line } => write!(f, "line {line}: use {production}"),
            Self::Derivation { depth } => write!(f, "depth {depth}"),
            Self::Mutation {
                operator,
                production,
                line,
                symbol,
                replacement,
            } => {
                let verb = match operator {
                    Operator::ReplaceTerminal | Operator::ReplaceNonterminal => "replace",
                    Operator::DeleteTerminal | Operator::DeleteNonterminal => "delete",
                    Operator::DuplicateTerminal | Operator::DuplicateNonterminal => "duplicate",
                };
                write!(f, "line {line}: {verb} {symbol}")?;
                if let Some(replacement) = replacement {
                    write!(f, " with {replacement}")?;
                }
                write!(f, " in {production}")
            }
        }
    }
}
