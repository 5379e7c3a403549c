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
            Some(vec![site.delete(unary.op.bytes())])
        }
        _ => None,
    },
};

pub static STRUCT_FIELD: Operator = Operator {
    name: "struct_field",
    preset: Preset::Compat,
    summary: "A field left to the `..base` of a struct expression",
    example: ("Point { x: a, ..b }", "Point {  ..b }"),
    propose: fields,
};

fn fields(site: &Site) -> Option<Vec<Edit>> {
    let Some(Expr::Struct(literal @ syn::ExprStruct { rest: Some(_), .. })) = site.expr() else {
        return None;
    };
    let deleted = literal.fields.pairs().filter_map(|field| {
        let Member::Named(name) = &field.value().member else {
            return None;
        };
        let path = pretty(&literal.path);
        let description = format!("delete field {name} from struct {path} expression");
        Some(site.delete(field.bytes()).described(description))
    });
    Some(deleted.collect())
}
