//! Source that would overflow the stack or take minutes is refused.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::visit::{self, Visit};

use super::{ParseError, Source};

pub const MAX_BYTES: usize = 8 << 20;
pub const MAX_NESTING: usize = 400;
/// The parser may recurse once for each token of an expression.
pub const MAX_EXPRESSION_TOKENS: usize = 20_000;
/// Each link of a chain of operators, calls or `else if` is a level.
pub const MAX_EXPRESSION_DEPTH: usize = 1_000;

pub fn check_tokens(tokens: TokenStream) -> Result<(), ParseError> {
    check_group(tokens, 0, 0)
}

fn check_group(tokens: TokenStream, nesting: usize, outer: usize) -> Result<(), ParseError> {
    if nesting > MAX_NESTING {
        return Err(ParseError::TooDeep);
    }
    let (mut length, mut after_block) = (outer, false);
    for token in tokens {
        let begins_anew = match &token {
            TokenTree::Punct(punct) => matches!(punct.as_char(), ';' | ',' | '#'),
            TokenTree::Ident(ident) => after_block && ident != "else" && ident != "as",
            TokenTree::Literal(_) => after_block,
            TokenTree::Group(_) => false,
        };
        length = if begins_anew { outer } else { length + 1 };
        if length > MAX_EXPRESSION_TOKENS {
            return Err(ParseError::TooLong);
        }
        after_block = false;
        if let TokenTree::Group(group) = token {
            after_block = group.delimiter() == Delimiter::Brace;
            check_group(group.stream(), nesting + 1, length)?;
        }
    }
    Ok(())
}

pub fn check_tree(source: &Source) -> Result<(), ParseError> {
    let mut depth = Depth {
        source,
        present: 0,
        greatest: 0,
    };
    depth.visit_file(&source.file);
    if depth.greatest > MAX_EXPRESSION_DEPTH {
        return Err(ParseError::TooManyLevels);
    }
    Ok(())
}

struct Depth<'a> {
    source: &'a Source<'a>,
    present: usize,
    greatest: usize,
}

impl Visit<'_> for Depth<'_> {
    fn visit_expr(&mut self, expr: &syn::Expr) {
        self.present += 1;
        self.greatest = self.greatest.max(self.present);
        visit::visit_expr(self, expr);
        self.present -= 1;
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        for argument in self.source.arguments.get(call).unwrap_or_default() {
            self.visit_expr(argument);
        }
    }
}
