//! One binary operator in place of another.

use syn::Expr;

use super::{Operator, Preset};
use crate::Extent;
use crate::site::{Edit, Site, binds};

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
    propose: |site| {
        replace(
            site,
            &[
                ("+", &["-", "*"], &["/", "%"]),
                ("-", &["+", "/"], &["*", "%"]),
                ("*", &["+", "/"], &["-", "%"]),
                ("/", &["%", "*"], &["+", "-"]),
                ("%", &["/", "+"], &["-", "*"]),
            ],
        )
    },
};

pub static RELATIONAL: Operator = Operator {
    name: "relational",
    preset: Preset::Compat,
    summary: "One comparison for another; every pair in `all`",
    example: ("a < b", "a > b"),
    propose: |site| {
        replace(
            site,
            &[
                ("==", &["!="], &["<", "<=", ">", ">="]),
                ("!=", &["=="], &["<", "<=", ">", ">="]),
                ("<", &["==", ">", "<="], &["!=", ">="]),
                (">", &["==", "<", ">="], &["!=", "<="]),
                ("<=", &[">"], &["==", "!=", ">="]),
                (">=", &["<"], &["==", "!=", "<="]),
            ],
        )
    },
};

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
    propose: |site| {
        replace(
            site,
            &[
                ("&", &["|", "^"], &[]),
                ("|", &["&", "^"], &[]),
                ("^", &["|", "&"], &[]),
                ("<<", &[">>"], &[]),
                (">>", &["<<"], &[]),
            ],
        )
    },
};

pub static ASSIGNMENT: Operator = Operator {
    name: "assignment",
    preset: Preset::Compat,
    summary: "One compound assignment for another",
    example: ("a += b", "a -= b"),
    propose: |site| {
        replace(
            site,
            &[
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
            ],
        )
    },
};

pub(super) fn replace(site: &Site, table: &[Row]) -> Vec<Edit> {
    let Some(Expr::Binary(binary)) = site.expr() else {
        return vec![];
    };
    let bytes = binary.op.bytes();
    let Some((_, usual, more)) = table.iter().find(|row| row.0 == site.text(bytes.clone())) else {
        return vec![];
    };
    let edit = |new: &&str| Edit {
        unviable: match *new {
            "||" if in_let_chain(site) => Some("`||` cannot join a `let` condition"),
            "<" | "<<" if ends_in_type_name(&binary.left) => {
                Some("after a cast, `<` begins generic arguments")
            }
            _ => None,
        },
        ..site.replace(bytes.clone(), *new)
    };
    let more = more.iter().map(|new| edit(new).only_in(Preset::All));
    usual.iter().map(edit).chain(more).collect()
}

fn in_let_chain(site: &Site) -> bool {
    let chain = site.path.iter().rev().map_while(|node| node.expr());
    chain
        .take_while(|expr| matches!(expr, Expr::Binary(_)))
        .last()
        .is_some_and(binds)
}

fn ends_in_type_name(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(binary) => ends_in_type_name(&binary.right),
        Expr::Cast(cast) => {
            matches!(&*cast.ty, syn::Type::Path(name) if name.path.get_ident().is_some())
        }
        _ => false,
    }
}
