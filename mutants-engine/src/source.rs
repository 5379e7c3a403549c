//! A file of any edition, parsed so that every node knows its bytes.

use std::ops::Range;

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};

use crate::macros::Arguments;

const MAX_BYTES: usize = 8 << 20;
const MAX_NESTING: usize = 400;
/// Each token of an expression can be a level of its tree.
const MAX_EXPRESSION_TOKENS: usize = 20_000;
const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    E2015,
    E2018,
    E2021,
    E2024,
}

#[derive(Debug, thiserror::Error)]
pub enum ParseError {
    #[error("line {line}: {message}")]
    Syntax { line: usize, message: String },
    #[error("it is larger than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("its brackets nest deeper than the limit of {MAX_NESTING}")]
    TooDeep,
    #[error("one expression is longer than the limit of {MAX_EXPRESSION_TOKENS} tokens")]
    TooLong,
}

pub struct Source<'a> {
    pub text: &'a str,
    pub edition: Edition,
    pub file: syn::File,
    pub arguments: Arguments,
}

impl<'a> Source<'a> {
    /// Call this, and whatever walks the result, inside [`with_deep_stack`].
    pub fn parse(text: &'a str, edition: Edition) -> Result<Self, ParseError> {
        if text.len() > MAX_BYTES {
            return Err(ParseError::TooLarge);
        }
        let syntax = |error: syn::Error| ParseError::Syntax {
            line: error.span().start().line,
            message: error.to_string(),
        };
        let mut tokens: TokenStream = syn::parse::Parser::parse_str(
            |input: syn::parse::ParseStream| input.parse(),
            &without_preamble(text),
        )
        .map_err(syntax)?;
        check_size(tokens.clone(), 0, 0)?;
        if edition == Edition::E2015 {
            tokens = escape_later_keywords(tokens);
        }
        let file = syn::parse2(tokens).map_err(syntax)?;
        let arguments = Arguments::of(&file);
        Ok(Self {
            text,
            edition,
            file,
            arguments,
        })
    }
}

/// Runs `work` on a thread whose stack holds any source that is within the limits.
/// The positions that the parser keeps for each thread are freed with it.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> std::io::Result<T> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new()
            .stack_size(1 << 30)
            .spawn_scoped(scope, work)?;
        Ok(thread
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}

/// Blanks a byte order mark and a `#!` line, so that offsets stay as they are in the file.
fn without_preamble(text: &str) -> String {
    let mut code = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
    if code
        .strip_prefix("#!")
        .is_some_and(|rest| !rest.trim_start().starts_with(['[', '/']))
        || code.starts_with("#!/") && !code.starts_with("#!//") && !code.starts_with("#!/*")
    {
        code = &code[code.find('\n').unwrap_or(code.len())..];
    }
    " ".repeat(text.len() - code.len()) + code
}

fn check_size(tokens: TokenStream, nesting: usize, outer: usize) -> Result<(), ParseError> {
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
            check_size(group.stream(), nesting + 1, length)?;
        }
    }
    Ok(())
}

/// In 2015 `async`, `await`, `try` and mostly `dyn` are plain names, which syn takes only in raw form.
fn escape_later_keywords(tokens: TokenStream) -> TokenStream {
    let mut tokens = tokens.into_iter().peekable();
    let mut escaped = TokenStream::new();
    while let Some(token) = tokens.next() {
        let path_follows = match tokens.peek() {
            Some(TokenTree::Ident(next)) => !["as", "in", "if", "else"].iter().any(|k| next == k),
            Some(TokenTree::Punct(next)) => next.as_char() == '\'',
            _ => false,
        };
        escaped.extend([match token {
            TokenTree::Ident(name)
                if name == "async"
                    || name == "await"
                    || name == "try"
                    || name == "dyn" && !path_follows =>
            {
                Ident::new_raw(&name.to_string(), name.span()).into()
            }
            TokenTree::Group(group) => {
                let mut inner =
                    Group::new(group.delimiter(), escape_later_keywords(group.stream()));
                inner.set_span(group.span());
                inner.into()
            }
            other => other,
        }]);
    }
    escaped
}

/// Turns offsets into the lines and columns that rustc reports.
#[derive(Clone, Debug, Default)]
pub struct Lines {
    starts: Vec<usize>,
}

impl Lines {
    pub fn of(text: &str) -> Self {
        let first = text.len() - text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text).len();
        let later = text.match_indices('\n').map(|(offset, _)| offset + 1);
        Self {
            starts: std::iter::once(first).chain(later).collect(),
        }
    }

    /// From 1.
    pub fn line(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset).max(1)
    }

    /// From 1, in characters.
    pub fn column(&self, text: &str, offset: usize) -> usize {
        text[self.starts[self.line(offset) - 1]..offset]
            .chars()
            .count()
            + 1
    }

    pub fn spanning(&self, bytes: &Range<usize>) -> std::ops::RangeInclusive<usize> {
        self.line(bytes.start)..=self.line(bytes.end)
    }
}
