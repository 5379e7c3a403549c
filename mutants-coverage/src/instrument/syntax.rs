//! Questions about syntax alone.

use std::ops::Range;

use mutants_engine::{Extent, leaves, macros};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Lifetime, Macro, Meta, Stmt};

/// Every token, with a group before its contents.
pub(super) fn tokens(node: &impl ToTokens) -> Vec<TokenTree> {
    let flatten = |token: TokenTree| {
        let inner = match &token {
            TokenTree::Group(group) => tokens(&group.stream()),
            _ => Vec::new(),
        };
        std::iter::once(token).chain(inner)
    };
    let stream = node.to_token_stream();
    stream.into_iter().flat_map(flatten).collect()
}

/// The contents of a node's outer attributes, and the tokens that follow them.
pub(super) fn split_attributes(node: &impl ToTokens) -> (Vec<TokenStream>, TokenStream) {
    let all: Vec<TokenTree> = node.to_token_stream().into_iter().collect();
    let (mut attributes, mut rest) = (Vec::new(), &all[..]);
    while let [TokenTree::Punct(pound), TokenTree::Group(group), tail @ ..] = rest
        && pound.as_char() == '#'
        && group.delimiter() == Delimiter::Bracket
    {
        attributes.push(group.stream());
        rest = tail;
    }
    (attributes, rest.iter().cloned().collect())
}

/// The bytes of a node without its outer attributes.
pub(super) fn bare(node: &impl ToTokens) -> Range<usize> {
    split_attributes(node).1.bytes()
}

/// The predicates of the node's `#[cfg]` attributes.
pub(super) fn cfgs(node: &impl ToTokens) -> Vec<String> {
    let predicate = |attribute| match syn::parse2(attribute) {
        Ok(Meta::List(list)) if list.path.is_ident("cfg") => Some(list.tokens.to_string()),
        _ => None,
    };
    let attributes = split_attributes(node).0.into_iter();
    attributes.filter_map(predicate).collect()
}

/// The attributes that make another statement be built only if the node is.
pub(super) fn cfg_attributes(node: &impl ToTokens) -> String {
    let attribute = |predicate| format!("#[cfg({predicate})] ");
    cfgs(node).iter().map(attribute).collect()
}

pub(super) fn is_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Macro(call) => macros::name(&call.mac) == "cfg",
        _ => matches!(expr, Expr::Lit(_)),
    }
}

/// Whether `!expr` is plainly not worth a try as a decision.
pub(super) fn is_number_or_named_constant(expr: &Expr) -> bool {
    match expr {
        Expr::Cast(_) => true,
        Expr::Binary(binary) => matches!(
            binary.op,
            BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) | BinOp::Shl(_) | BinOp::Shr(_)
        ),
        Expr::Path(path) => (path.path.segments.last())
            .is_some_and(|last| !last.ident.to_string().contains(char::is_lowercase)),
        _ => false,
    }
}

/// Whether the statement plainly never lets control pass to the next.
pub(super) fn diverges(statement: &Stmt) -> bool {
    match statement {
        Stmt::Expr(expr, _) => never_finishes(expr),
        Stmt::Macro(call) => panics(&call.mac),
        _ => false,
    }
}

pub(super) fn never_finishes(expr: &Expr) -> bool {
    match expr {
        Expr::Return(_) => true,
        Expr::Macro(call) => panics(&call.mac),
        Expr::Loop(repeat) => {
            let mut breaks = Breaks {
                label: repeat.label.as_ref().map(|label| &label.name),
                nested: false,
                found: false,
            };
            breaks.visit_block(&repeat.body);
            !breaks.found
        }
        _ => false,
    }
}

fn panics(mac: &Macro) -> bool {
    ["panic", "todo", "unimplemented", "unreachable"].contains(&&*macros::name(mac))
}

/// Looks for a `break` out of one loop.
struct Breaks<'a> {
    label: Option<&'a Lifetime>,
    nested: bool,
    found: bool,
}

impl Visit<'_> for Breaks<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let nested = self.nested;
        match expr {
            Expr::Break(leave) => {
                self.found |= match &leave.label {
                    Some(label) => Some(label) == self.label,
                    None => !nested,
                }
            }
            Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => self.nested = true,
            _ => {}
        }
        visit::visit_expr(self, expr);
        self.nested = nested;
    }
}

/// Whether evaluating the expression might leave the function.
pub(super) fn may_return(expr: &Expr) -> bool {
    let returns = |token: &TokenTree| matches!(&*token.to_string(), "?" | "return" | "r#try");
    let mut words = tokens(expr).into_iter();
    !matches!(expr, Expr::Closure(_) | Expr::Async(_))
        && words.any(|token| !matches!(token, TokenTree::Group(_)) && returns(&token))
}

/// For tokens that cannot be parsed or instrumented.
pub(super) fn may_hold_decision(node: &impl ToTokens) -> bool {
    let text = node
        .to_token_stream()
        .to_string()
        .replace(['(', '['], " , ");
    let words = || text.split_whitespace();
    // A `||` that follows no operand starts a closure.
    let is_operator = |(before, word): (&str, &str)| {
        matches!(word, "&&" | "||") && ![",", "=", "move", ":"].contains(&before)
    };
    let is_keyword = |word| matches!(word, "if" | "while");
    words().any(is_keyword) || words().zip(words().skip(1)).any(is_operator)
}

/// The node's text without its comments and line breaks.
pub(super) fn one_line(text: &str, node: &impl ToTokens) -> String {
    let pieces = leaves(split_attributes(node).1).into_iter();
    let pieces = pieces.filter(|piece| !piece.is_empty());
    let (mut line, mut end) = (String::new(), None);
    for piece in pieces {
        let start = piece.start.max(end.unwrap_or(0));
        let gap = &text[end.unwrap_or(start)..start];
        let token = text.get(start..piece.end).unwrap_or_default();
        let tight = line.ends_with(['(', '[']) || [".", ")", "]"].contains(&token);
        if !(gap.is_empty() || tight && gap.contains('\n')) {
            line.push(' ');
        }
        line += &token.lines().collect::<Vec<_>>().join(" ");
        end = Some(piece.end.max(start));
    }
    line
}
