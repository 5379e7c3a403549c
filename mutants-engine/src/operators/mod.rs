//! What changes: one file for each family, and the registry.

mod binary;
pub(crate) mod body;
mod boundary;
mod condition;
mod literal;
mod matching;
mod method;
mod statement;
mod structure;
mod value;

use crate::site::{Edit, Site};

/// Each preset holds those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Preset {
    Compat,
    #[default]
    Default,
    All,
}

pub struct Operator {
    pub name: &'static str,
    pub preset: Preset,
    pub summary: &'static str,
    /// Code before and after one of its edits. A test checks each.
    pub example: (&'static str, &'static str),
    pub(crate) propose: fn(&Site) -> Vec<Edit>,
}

/// Where two operators make the same edit, the earlier one keeps it.
pub static REGISTRY: &[&Operator] = &[
    &body::BODY,
    &binary::ARITHMETIC,
    &binary::RELATIONAL,
    &binary::LOGICAL,
    &binary::BITWISE,
    &binary::ASSIGNMENT,
    &structure::UNARY,
    &matching::MATCH_ARM,
    &matching::MATCH_GUARD,
    &structure::STRUCT_FIELD,
    &boundary::BOUNDARY,
    &condition::CONDITION,
    &condition::OPERAND,
    &literal::LITERAL,
    &statement::STATEMENT,
    &statement::LOOP_CONTROL,
    &statement::ERROR,
    &method::METHOD,
    &literal::TEXT,
    &value::VARIABLE,
    &value::ZERO,
    &value::SWAP,
    &method::ITERATOR,
];

#[derive(Debug, thiserror::Error)]
#[error("unknown operator `{0}`; the operators are {names}", names = names())]
pub struct UnknownOperator(String);

pub fn named(name: &str) -> Result<&'static Operator, UnknownOperator> {
    let found = REGISTRY
        .iter()
        .copied()
        .find(|operator| operator.name == name);
    found.ok_or_else(|| UnknownOperator(name.to_owned()))
}

pub(crate) fn names() -> String {
    REGISTRY
        .iter()
        .map(|operator| operator.name)
        .collect::<Vec<_>>()
        .join(", ")
}

impl std::fmt::Debug for Operator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}
