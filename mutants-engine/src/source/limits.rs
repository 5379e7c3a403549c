//! Source that would overflow the stack or take minutes is refused.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::visit::{self, Visit};

use super::ParseError;
use crate::macros::Arguments;

pub const MAX_BYTES: usize = 8 << 20;
pub const MAX_NESTING: usize = 400;
/// The parser may recurse once for each token of an expression.
pub const MAX_EXPRESSION_TOKENS: usize = 20_000;
/// Each link of a chain of operators, calls or `else if` is a level.
pub const MAX_EXPRESSION_DEPTH: usize = 1_000;

/// A level of generic arguments takes as much stack as this many other tokens.
const ANGLE_WEIGHT: usize = 4;

/// The token before the present one.
#[derive(Clone, Copy)]
enum Last {
    Block,
    /// Or the first half of a shift after one.
    Literal,
    /// The `#` or `#!` of an attribute.
    Hash,
    Other,
}

/// `outer` tokens of an expression stand around this group.
pub fn check_group(tokens: TokenStream, nesting: usize, outer: usize) -> Result<(), ParseError> {
    if nesting > MAX_NESTING {
        return Err(ParseError::TooDeep);
    }
    let (mut length, mut last) = (outer, Last::Other);
    // A comma after `<` or `|` may part the parameters of one long type or closure.
    let mut kept_past_commas = 0;
    for token in tokens {
        let punct = match &token {
            TokenTree::Punct(punct) => Some(punct.as_char()),
            _ => None,
        };
        match (punct, last) {
            _ if begins_anew(&token, last) => (length, kept_past_commas) = (outer, 0),
            (Some(','), _) => length = outer + kept_past_commas,
            // Each line of a doc comment is an attribute.
            (Some('#'), _) | (_, Last::Hash) => {}
            (Some(opener @ ('<' | '|')), Last::Other | Last::Block) => {
                let weight = if opener == '<' { ANGLE_WEIGHT } else { 1 };
                (length, kept_past_commas) = (length + weight, kept_past_commas + weight);
            }
            _ => length += 1,
        }
        if length > MAX_EXPRESSION_TOKENS {
            return Err(ParseError::TooLong);
        }
        last = match (&token, punct, last) {
            (TokenTree::Group(group), ..) if group.delimiter() == Delimiter::Brace => Last::Block,
            (TokenTree::Literal(_), ..) | (_, Some('<'), Last::Literal) => Last::Literal,
            (_, Some('#'), _) | (_, Some('!'), Last::Hash) => Last::Hash,
            _ => Last::Other,
        };
        if let TokenTree::Group(group) = token {
            check_group(group.stream(), nesting + 1, length)?;
        }
    }
    Ok(())
}

/// Whether a new item, statement or arm begins.
fn begins_anew(token: &TokenTree, last: Last) -> bool {
    let after_block = matches!(last, Last::Block);
    match token {
        TokenTree::Punct(punct) => punct.as_char() == ';' || after_block && punct.as_char() == '#',
        TokenTree::Ident(ident) => after_block && ident != "else" && ident != "as",
        TokenTree::Literal(_) => after_block,
        TokenTree::Group(_) => false,
    }
}

pub fn check_tree(file: &syn::File) -> Result<(), ParseError> {
    let mut depth = Depth::default();
    depth.visit_file(file);
    if depth.greatest > MAX_EXPRESSION_DEPTH {
        return Err(ParseError::TooManyLevels);
    }
    Ok(())
}

pub fn is_shallow(stmt: &syn::Stmt) -> bool {
    let mut depth = Depth::default();
    depth.visit_stmt(stmt);
    depth.greatest <= MAX_EXPRESSION_DEPTH
}

#[derive(Default)]
struct Depth {
    present: usize,
    greatest: usize,
}

impl Depth {
    fn deeper(&mut self, visit: impl FnOnce(&mut Self)) {
        self.present += 1;
        self.greatest = self.greatest.max(self.present);
        visit(self);
        self.present -= 1;
    }
}

impl Visit<'_> for Depth {
    fn visit_expr(&mut self, expr: &syn::Expr) {
        self.deeper(|depth| visit::visit_expr(depth, expr));
    }

    fn visit_type(&mut self, ty: &syn::Type) {
        self.deeper(|depth| visit::visit_type(depth, ty));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        for argument in &Arguments::parse(call).unwrap_or_default() {
            self.visit_expr(argument);
        }
    }
}
