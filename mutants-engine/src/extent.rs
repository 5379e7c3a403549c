//! The bytes that a node covers.

use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Expr, Stmt};

/// Takes time in proportion to the node's size; [`expr_range`] does not.
pub trait Extent {
    fn bytes(&self) -> Range<usize>;
}

impl<T: ToTokens + ?Sized> Extent for T {
    fn bytes(&self) -> Range<usize> {
        covered(self.to_token_stream()).unwrap_or_default()
    }
}

/// Printing a tree may add parentheses and commas, which are nowhere in the text.
fn covered(tokens: TokenStream) -> Option<Range<usize>> {
    let range = |token: &TokenTree| match (token.span().byte_range(), token) {
        (bytes, _) if !bytes.is_empty() => Some(bytes),
        (_, TokenTree::Group(added)) => covered(added.stream()),
        _ => None,
    };
    let tokens = Vec::from_iter(tokens);
    Some(tokens.iter().find_map(range)?.start..tokens.iter().rev().find_map(range)?.end)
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
        Expr::Array(e) => e.bracket_token.span.open().byte_range().start,
        Expr::Reference(e) => e.and_token.bytes().start,
        Expr::Tuple(e) => e.paren_token.span.open().byte_range().start,
        other => {
            let mut tokens = other.to_token_stream().into_iter().peekable();
            let is_hash =
                |token: &TokenTree| matches!(token, TokenTree::Punct(p) if p.as_char() == '#');
            while tokens.next_if(is_hash).is_some() {
                tokens.next();
            }
            covered(tokens.collect()).unwrap_or_default().start
        }
    }
}

fn end(expr: &Expr) -> usize {
    let closing = |span: proc_macro2::extra::DelimSpan| span.close().byte_range().end;
    match expr {
        Expr::Array(e) => closing(e.bracket_token.span),
        Expr::Assign(e) => end(&e.right),
        Expr::Await(e) => e.await_token.bytes().end,
        Expr::Binary(e) => end(&e.right),
        Expr::Block(e) => closing(e.block.brace_token.span),
        Expr::Call(e) => closing(e.paren_token.span),
        Expr::Cast(e) => e.ty.bytes().end,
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
        Expr::Reference(e) => end(&e.expr),
        Expr::Try(e) => e.question_token.bytes().end,
        Expr::Tuple(e) => closing(e.paren_token.span),
        Expr::Unary(e) => end(&e.expr),
        Expr::While(e) => closing(e.body.brace_token.span),
        other => other.bytes().end,
    }
}

/// The bytes of every token and bracket, in order. A doc comment counts several times.
pub fn leaves(tokens: TokenStream) -> Vec<Range<usize>> {
    fn collect(tokens: TokenStream, found: &mut Vec<Range<usize>>) {
        for token in tokens {
            if let TokenTree::Group(group) = token {
                found.push(group.span_open().byte_range());
                collect(group.stream(), found);
                found.push(group.span_close().byte_range());
            } else {
                found.push(token.span().byte_range());
            }
        }
    }
    let mut found = Vec::new();
    collect(tokens, &mut found);
    found
}

/// `bytes` of `text`, with each piece in the place of its own bytes. The pieces are in order.
pub fn spliced(
    text: &str,
    bytes: Range<usize>,
    pieces: impl IntoIterator<Item = (Range<usize>, impl AsRef<str>)>,
) -> String {
    let (mut code, mut done) = (String::new(), bytes.start);
    for (replaced, piece) in pieces {
        code.extend([&text[done..replaced.start], piece.as_ref()]);
        done = replaced.end;
    }
    code + &text[done..bytes.end]
}

pub fn holds(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// The least range that holds both.
pub fn hull(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    a.start.min(b.start)..a.end.max(b.end)
}
