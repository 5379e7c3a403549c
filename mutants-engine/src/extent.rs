//! The bytes that a node covers.

use std::ops::Range;

use quote::ToTokens;
use syn::{Expr, Stmt};

/// Takes time in proportion to the node's size; [`expr_range`] does not.
pub trait Extent {
    fn bytes(&self) -> Range<usize>;
}

impl<T: ToTokens + ?Sized> Extent for T {
    fn bytes(&self) -> Range<usize> {
        let mut ranges = self
            .to_token_stream()
            .into_iter()
            .map(|token| token.span().byte_range());
        let first = ranges.next().unwrap_or_default();
        first.start..ranges.last().map_or(first.end, |last| last.end)
    }
}

/// The expression without its outer attributes.
pub fn expr_range(expr: &Expr) -> Range<usize> {
    start(expr)..end(expr)
}

/// The statement with its `;`. That of an expression or macro leaves out the attributes.
pub fn stmt_range(stmt: &Stmt) -> Range<usize> {
    match stmt {
        Stmt::Expr(expr, semi) => start(expr)..semi.map_or_else(|| end(expr), |s| s.bytes().end),
        Stmt::Macro(call) => call.mac.path.bytes().start..call.bytes().end,
        other => other.bytes(),
    }
}

/// What stands between the braces, after any inner attributes.
pub fn content_range(block: &syn::Block) -> Range<usize> {
    let close = block.brace_token.span.close().byte_range().start;
    block
        .stmts
        .first()
        .map_or(close, |first| first.bytes().start)..close
}

fn start(expr: &Expr) -> usize {
    let labelled = |label: &Option<syn::Label>, keyword: proc_macro2::Span| match label {
        Some(label) => label.bytes().start,
        None => keyword.byte_range().start,
    };
    match expr {
        Expr::Assign(e) => start(&e.left),
        Expr::Await(e) => start(&e.base),
        Expr::Binary(e) => start(&e.left),
        Expr::Call(e) => start(&e.func),
        Expr::Cast(e) => start(&e.expr),
        Expr::Field(e) => start(&e.base),
        Expr::Index(e) => start(&e.expr),
        Expr::MethodCall(e) => start(&e.receiver),
        Expr::Try(e) => start(&e.expr),
        Expr::Range(syn::ExprRange {
            start: Some(from), ..
        }) => start(from),
        Expr::If(e) => e.if_token.span.byte_range().start,
        Expr::Match(e) => e.match_token.span.byte_range().start,
        Expr::Paren(e) => e.paren_token.span.open().byte_range().start,
        Expr::Unary(e) => e.op.bytes().start,
        Expr::Block(e) => labelled(&e.label, e.block.brace_token.span.open()),
        Expr::ForLoop(e) => labelled(&e.label, e.for_token.span),
        Expr::Loop(e) => labelled(&e.label, e.loop_token.span),
        Expr::While(e) => labelled(&e.label, e.while_token.span),
        other => {
            let mut tokens = other.to_token_stream().into_iter();
            while let Some(token) = tokens.next() {
                match &token {
                    proc_macro2::TokenTree::Punct(p) if p.as_char() == '#' => drop(tokens.next()),
                    _ => return token.span().byte_range().start,
                }
            }
            other.bytes().start
        }
    }
}

fn end(expr: &Expr) -> usize {
    let closing = |span: proc_macro2::extra::DelimSpan| span.close().byte_range().end;
    match expr {
        Expr::Assign(e) => end(&e.right),
        Expr::Await(e) => e.await_token.bytes().end,
        Expr::Binary(e) => end(&e.right),
        Expr::Block(e) => closing(e.block.brace_token.span),
        Expr::Call(e) => closing(e.paren_token.span),
        Expr::Closure(e) => end(&e.body),
        Expr::Field(e) => e.member.bytes().end,
        Expr::ForLoop(e) => closing(e.body.brace_token.span),
        Expr::If(syn::ExprIf {
            else_branch: Some((_, other)),
            ..
        }) => end(other),
        Expr::If(e) => closing(e.then_branch.brace_token.span),
        Expr::Index(e) => closing(e.bracket_token.span),
        Expr::Loop(e) => closing(e.body.brace_token.span),
        Expr::Match(e) => closing(e.brace_token.span),
        Expr::MethodCall(e) => closing(e.paren_token.span),
        Expr::Paren(e) => closing(e.paren_token.span),
        Expr::Try(e) => e.question_token.bytes().end,
        Expr::Unary(e) => end(&e.expr),
        Expr::While(e) => closing(e.body.brace_token.span),
        other => other.bytes().end,
    }
}
