//! What changes: one file for each family, and the registry.

mod binary;
pub(crate) mod body;
mod boundary;
mod condition;
pub(crate) mod fitted;
mod literal;
mod matching;
mod method;
mod statement;
mod structure;
mod value;

pub use crate::site::Preset;
use crate::site::{Edit, Site};

pub struct Operator {
    pub name: &'static str,
    pub preset: Preset,
    pub summary: &'static str,
    /// Code before and after one of its edits. A test checks each.
    pub example: (&'static str, &'static str),
    /// None if the site is not of its kind.
    pub(crate) propose: fn(&Site) -> Option<Vec<Edit>>,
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
#[error("unknown operator `{0}`; the operators are {names}", names = names().join(", "))]
pub struct UnknownOperator(String);

pub fn named(name: &str) -> Result<&'static Operator, UnknownOperator> {
    let found = REGISTRY.iter().find(|operator| operator.name == name);
    found
        .copied()
        .ok_or_else(|| UnknownOperator(name.to_owned()))
}

pub(crate) fn names() -> Vec<&'static str> {
    REGISTRY.iter().map(|operator| operator.name).collect()
}

impl std::fmt::Debug for Operator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}
