//! A part of an expression deleted.

use syn::{Expr, Member, UnOp};

use super::{Operator, Preset};
use crate::Extent;
use crate::pretty::pretty;
use crate::site::{Edit, Site};

pub static UNARY: Operator = Operator {
    name: "unary",
    preset: Preset::Compat,
    summary: "A `!` or `-` deleted",
    example: ("-a", "a"),
    propose: |site| match site.expr() {
        Some(Expr::Unary(unary)) if matches!(unary.op, UnOp::Not(_) | UnOp::Neg(_)) => {
            vec![site.delete(unary.op.bytes())]
        }
        _ => vec![],
    },
};

pub static STRUCT_FIELD: Operator = Operator {
    name: "struct_field",
    preset: Preset::Compat,
    summary: "A field left to the `..base` of a struct expression",
    example: ("Point { x: a, ..b }", "Point {  ..b }"),
    propose: fields,
};

fn fields(site: &Site) -> Vec<Edit> {
    let Some(Expr::Struct(literal @ syn::ExprStruct { rest: Some(_), .. })) = site.expr() else {
        return vec![];
    };
    let deleted = literal.fields.pairs().filter_map(|field| {
        let Member::Named(name) = &field.value().member else {
            return None;
        };
        let description = format!(
            "delete field {name} from struct {} expression",
            pretty(&literal.path)
        );
        Some(site.delete(field.bytes()).described(description))
    });
    deleted.collect()
}
