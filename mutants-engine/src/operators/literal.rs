//! Literals changed.

use syn::{Expr, Lit};

use super::{Operator, Preset};
use crate::Extent;
use crate::site::{Edit, Site};

pub static LITERAL: Operator = Operator {
    name: "literal",
    preset: Preset::Default,
    summary: "A number replaced by 0, 1, n + 1 or n - 1; `true` and `false` exchanged",
    example: ("f(7)", "f(8)"),
    propose: |site| replace(site, number_or_bool),
};

pub static TEXT: Operator = Operator {
    name: "text",
    preset: Preset::All,
    summary: "A string emptied or filled; a character or byte replaced",
    example: ("f(\"yes\")", "f(\"\")"),
    propose: |site| replace(site, text),
};

fn replace(site: &Site, others: fn(&Lit) -> Option<Vec<String>>) -> Option<Vec<Edit>> {
    let Expr::Lit(syn::ExprLit { lit, .. }) = site.expr()? else {
        return None;
    };
    let edit = |other| site.replace(lit.bytes(), other);
    Some(others(lit)?.into_iter().map(edit).collect())
}

fn number_or_bool(literal: &Lit) -> Option<Vec<String>> {
    Some(match literal {
        Lit::Bool(value) => vec![(!value.value).to_string()],
        Lit::Int(number) => {
            let n: u128 = number.base10_parse().ok()?;
            let others = [Some(0), Some(1), n.checked_add(1), n.checked_sub(1)].into_iter();
            let (written, suffix) = (number.to_string(), number.suffix());
            let spell = |other: u128| match written.get(..2) {
                Some("0x") if other > 1 => format!("{other:#x}{suffix}"),
                Some("0o") if other > 1 => format!("{other:#o}{suffix}"),
                Some("0b") if other > 1 => format!("{other:#b}{suffix}"),
                _ => format!("{other}{suffix}"),
            };
            let usable = others.flatten().filter(|&other| other != n);
            usable.map(spell).collect()
        }
        Lit::Float(number) => {
            let (n, suffix): (f64, _) = (number.base10_parse().ok()?, number.suffix());
            let others = [0.0, 1.0, n + 1.0, n - 1.0].into_iter();
            let usable = others.filter(|&other| other != n && other >= 0.0 && other.is_finite());
            usable.map(|other| format!("{other:?}{suffix}")).collect()
        }
        _ => return None,
    })
}

fn text(literal: &Lit) -> Option<Vec<String>> {
    let other = match literal {
        Lit::Str(text) if text.value().is_empty() => "\"xyzzy\"",
        Lit::Str(_) => "\"\"",
        Lit::Char(letter) if letter.value() == 'x' => "'y'",
        Lit::Char(_) => "'x'",
        Lit::Byte(byte) if byte.value() == b'x' => "b'y'",
        Lit::Byte(_) => "b'x'",
        _ => return None,
    };
    Some(vec![other.to_owned()])
}
