//! A file of any edition, parsed so that every node knows its bytes.

mod functions;
mod limits;
mod modernise;

use std::ops::Range;
use std::sync::Arc;

use proc_macro2::TokenStream;

use crate::definitions::{Definitions, NamedType};
use crate::macros::{Arguments, Readings, Rule};
use limits::{MAX_BYTES, MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_TOKENS, MAX_NESTING};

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
    #[error("one expression or type has more levels than the limit of {MAX_EXPRESSION_DEPTH}")]
    TooManyLevels,
}

pub struct Source<'a> {
    pub text: &'a str,
    pub edition: Edition,
    pub file: syn::File,
    pub arguments: Arguments,
    pub(crate) readings: Readings,
    /// Those of this file, and those of the project. None unless it is extended.
    definitions: Option<(Definitions, &'a Definitions)>,
    lexed: TokenStream,
}

impl<'a> Source<'a> {
    /// The bytes of every token and bracket, in order. A doc comment counts several times.
    pub fn tokens(&self) -> Vec<Range<usize>> {
        crate::extent::leaves(quote::ToTokens::to_token_stream(&self.file))
    }

    /// Call this, and whatever walks the result, inside [`with_deep_stack`].
    pub fn parse(text: &'a str, edition: Edition) -> Result<Self, ParseError> {
        if text.len() > MAX_BYTES {
            return Err(ParseError::TooLarge);
        }
        let syntax = |error: syn::Error| ParseError::Syntax {
            line: error.span().start().line,
            message: error.to_string(),
        };
        let lexed = without_preamble(text).parse::<TokenStream>();
        let mut tokens = lexed.map_err(|error| syntax(error.into()))?;
        limits::check_group(tokens.clone(), 0, 0)?;
        if edition < Edition::E2021 {
            tokens = modernise::modernised(tokens, edition);
        }
        let file = syn::parse2(tokens.clone()).map_err(syntax)?;
        limits::check_tree(&file)?;
        let arguments = Arguments::of(&file);
        Ok(Self {
            text,
            edition,
            file,
            arguments,
            readings: Readings::default(),
            definitions: None,
            lexed: tokens,
        })
    }

    /// Reads the macros too, so that a survey has the extended set of mutants.
    /// What the file defines itself comes before what the `project` does.
    pub fn extended(mut self, project: &'a Definitions) -> Self {
        let mut own = Definitions::default();
        own.add_tokens(self.lexed.clone());
        own.add_nested(self.lexed.clone(), None, &mut Vec::new());
        self.definitions = Some((own, project));
        let mut arguments = std::mem::take(&mut self.arguments);
        let readings = Readings::of(
            &self.file,
            &|name| self.rules(name),
            &mut arguments,
            limits::is_shallow,
        );
        Self {
            arguments,
            readings,
            ..self
        }
    }

    /// What the file defines. None unless it is extended.
    pub fn definitions(&self) -> Option<&Definitions> {
        self.definitions.as_ref().map(|(own, _)| own)
    }

    pub(crate) fn rules(&self, name: &str) -> &[Arc<Rule>] {
        self.look_up(|defined| defined.macros.get(name))
            .map_or(&[], Vec::as_slice)
    }

    /// Whether another file defines a macro with the name of one of this file.
    pub(crate) fn has_namesake_elsewhere(&self, name: &str) -> bool {
        (self.definitions.as_ref()).is_some_and(|(own, project)| project.has_more_of(name, own))
    }

    /// Whether a call that is a statement may leave names in scope.
    pub(crate) fn may_declare(&self, call: &syn::Macro) -> bool {
        let Some(name) = call.path.get_ident().map(ToString::to_string) else {
            return true;
        };
        let rules = self.rules(&name);
        rules.is_empty()
            || rules.iter().any(|rule| rule.may_declare)
            || self.has_namesake_elsewhere(&name)
    }

    pub(crate) fn is_nested(&self, name: &str) -> bool {
        self.look_up(|defined| defined.nested.get(name)).is_some()
    }

    pub(crate) fn named_type(&self, name: &str) -> Option<&NamedType> {
        self.look_up(|defined| defined.types.get(name))?.as_ref()
    }

    fn look_up<'s, T>(&'s self, find: impl Fn(&'s Definitions) -> Option<T>) -> Option<T> {
        let (own, project) = self.definitions.as_ref()?;
        find(own).or_else(|| find(project))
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
    let opens_attribute = |rest: &str| {
        ["[", "//", "/*"]
            .iter()
            .any(|lead| rest.trim_start().starts_with(lead))
    };
    if code
        .strip_prefix("#!")
        .is_some_and(|rest| !opens_attribute(rest))
    {
        code = &code[code.find('\n').unwrap_or(code.len())..];
    }
    " ".repeat(text.len() - code.len()) + code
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
