//! One binary operator in place of another.

use super::{Operator, Preset};
use crate::Extent;
use crate::site::{Edit, Site};

/// An operator, its replacements in `compat`, and those that `all` adds.
type Row = (
    &'static str,
    &'static [&'static str],
    &'static [&'static str],
);

pub static ARITHMETIC: Operator = Operator {
    name: "arithmetic",
    preset: Preset::Compat,
    summary: "One arithmetic operator for another; every pair in `all`",
    example: ("a + b", "a - b"),
    propose: |site| replace(site, ARITHMETIC_ROWS),
};
const ARITHMETIC_ROWS: &[Row] = &[
    ("+", &["-", "*"], &["/", "%"]),
    ("-", &["+", "/"], &["*", "%"]),
    ("*", &["+", "/"], &["-", "%"]),
    ("/", &["%", "*"], &["+", "-"]),
    ("%", &["/", "+"], &["-", "*"]),
];

pub static RELATIONAL: Operator = Operator {
    name: "relational",
    preset: Preset::Compat,
    summary: "One comparison for another; every pair in `all`",
    example: ("a < b", "a > b"),
    propose: |site| replace(site, RELATIONAL_ROWS),
};
const RELATIONAL_ROWS: &[Row] = &[
    ("==", &["!="], &["<", "<=", ">", ">="]),
    ("!=", &["=="], &["<", "<=", ">", ">="]),
    ("<", &["==", ">", "<="], &["!=", ">="]),
    (">", &["==", "<", ">="], &["!=", "<="]),
    ("<=", &[">"], &["==", "!=", ">="]),
    (">=", &["<"], &["==", "!=", "<="]),
];

pub static LOGICAL: Operator = Operator {
    name: "logical",
    preset: Preset::Compat,
    summary: "`&&` and `||` exchanged",
    example: ("a && b", "a || b"),
    propose: |site| replace(site, &[("&&", &["||"], &[]), ("||", &["&&"], &[])]),
};

pub static BITWISE: Operator = Operator {
    name: "bitwise",
    preset: Preset::Compat,
    summary: "One bit operator or shift for another",
    example: ("a & b", "a | b"),
    propose: |site| replace(site, BITWISE_ROWS),
};
const BITWISE_ROWS: &[Row] = &[
    ("&", &["|", "^"], &[]),
    ("|", &["&", "^"], &[]),
    ("^", &["|", "&"], &[]),
    ("<<", &[">>"], &[]),
    (">>", &["<<"], &[]),
];

pub static ASSIGNMENT: Operator = Operator {
    name: "assignment",
    preset: Preset::Compat,
    summary: "One compound assignment for another",
    example: ("a += b", "a -= b"),
    propose: |site| replace(site, ASSIGNMENT_ROWS),
};
const ASSIGNMENT_ROWS: &[Row] = &[
    ("+=", &["-=", "*="], &["/=", "%="]),
    ("-=", &["+=", "/="], &["*=", "%="]),
    ("*=", &["+=", "/="], &["-=", "%="]),
    ("/=", &["%=", "*="], &["+=", "-="]),
    ("%=", &["/=", "+="], &["-=", "*="]),
    ("&=", &["|="], &["^="]),
    ("|=", &["&="], &["^="]),
    ("^=", &["|=", "&="], &[]),
    ("<<=", &[">>="], &[]),
    (">>=", &["<<="], &[]),
];

pub(super) fn replace(site: &Site, table: &[Row]) -> Option<Vec<Edit>> {
    let bytes = site.binary()?.op.bytes();
    let (_, usual, more) = table.iter().find(|row| row.0 == site.text(bytes.clone()))?;
    let edit = |new: &&str| site.replace(bytes.clone(), *new);
    let more = more.iter().map(|new| edit(new).only_in(Preset::All));
    Some(usual.iter().map(edit).chain(more).collect())
}
