//! Which conditions of a decision test the same thing.

use mutants_engine::without_parens;
use proc_macro2::{Delimiter, TokenTree};
use quote::ToTokens;
use syn::{BinOp, Expr};

use super::syntax::tokens;
use crate::logic::Coupling;

/// Calls whose names start so are taken to change what a second call would return.
const CHANGING: [&str; 14] = [
    "advance", "bump", "consume", "eat", "fetch", "insert", "next", "poll", "pop", "read", "recv",
    "remove", "take", "try_",
];

#[derive(PartialEq)]
enum Fact {
    /// Of the condition at this position only.
    Own(usize),
    /// Text, and how many earlier `let`s may have changed what its names mean.
    Shared(String, usize),
}

pub(super) fn coupling(conditions: &[&Expr]) -> Coupling {
    let fact = |(position, condition): (usize, &&Expr)| {
        if matches!(condition, Expr::Let(_)) || may_have_effects(condition) {
            return (Fact::Own(position), true);
        }
        let used = names(condition);
        let rebinds = |earlier: &&&Expr| match earlier {
            Expr::Let(binding) => names(&binding.pat).iter().any(|name| used.contains(name)),
            _ => false,
        };
        let rebindings = conditions[..position].iter().filter(rebinds).count();
        let (text, states) = normal_form(condition);
        (Fact::Shared(text, rebindings), states)
    };
    Coupling::new(&conditions.iter().enumerate().map(fact).collect::<Vec<_>>())
}

/// What the condition tests, spelled one way, and whether it states or denies that.
fn normal_form(condition: &Expr) -> (String, bool) {
    let text = |expr| without_parens(expr).to_token_stream().to_string();
    match condition {
        Expr::Binary(binary) => {
            let (left, right) = (text(&binary.left), text(&binary.right));
            let less = |low: &str, high: &str| format!("({low}) < ({high})");
            let equal = format!("({}) == ({})", (&left).min(&right), (&left).max(&right));
            match binary.op {
                BinOp::Eq(_) => (equal, true),
                BinOp::Ne(_) => (equal, false),
                BinOp::Lt(_) => (less(&left, &right), true),
                BinOp::Ge(_) => (less(&left, &right), false),
                BinOp::Gt(_) => (less(&right, &left), true),
                BinOp::Le(_) => (less(&right, &left), false),
                _ => (text(condition), true),
            }
        }
        Expr::MethodCall(call) if call.args.is_empty() => {
            let (method, states) = match &*call.method.to_string() {
                "is_some" => ("is_some", true),
                "is_none" => ("is_some", false),
                "is_ok" => ("is_ok", true),
                "is_err" => ("is_ok", false),
                _ => return (text(condition), true),
            };
            (format!("({}).{method}()", text(&call.receiver)), states)
        }
        _ => (text(condition), true),
    }
}

fn may_have_effects(condition: &Expr) -> bool {
    let tokens = tokens(condition);
    let followed = tokens.iter().skip(1).map(Some).chain([None]);
    tokens.iter().zip(followed).any(|pair| match pair {
        (TokenTree::Group(group), _) => group.delimiter() == Delimiter::Brace,
        (TokenTree::Ident(word), _) if word == "mut" || word == "await" => true,
        (TokenTree::Ident(name), Some(TokenTree::Group(arguments))) => {
            let name = name.to_string();
            arguments.delimiter() == Delimiter::Parenthesis
                && CHANGING.iter().any(|start| name.starts_with(start))
        }
        _ => false,
    })
}

fn names(node: &impl ToTokens) -> Vec<String> {
    let name = |token| match token {
        TokenTree::Ident(name) => Some(name.to_string()),
        _ => None,
    };
    tokens(node).into_iter().filter_map(name).collect()
}
