//! The weaving of one item inside the compiler, for `#[mutate]`.
//!
//! The runner writes a file's insertions down by line and column. The macro makes them in its
//! item's tokens, which keep their spans.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use proc_macro2::{Group, LineColumn, Span, TokenStream, TokenTree};

use super::{Insertion, RUNTIME};
use crate::Lines;
use crate::pretty::brackets;

/// Names the folder of the written insertions. It is set only in builds by `cargo mutate`.
pub const PLANS_VARIABLE: &str = "CARGO_MUTATE_PLANS";
const PLACEHOLDER: &str = "__mutate_token_";

/// Where the insertions for the source file at this absolute path are kept.
pub fn plan_path(plans: &Path, source: &Path) -> PathBuf {
    plans.join(source.components().skip(1).collect::<PathBuf>())
}

/// One line for each insertion.
pub fn write_down(text: &str, insertions: &[Insertion]) -> String {
    let lines = Lines::of(text);
    insertions.iter().fold(
        String::new(),
        |mut plan,
         Insertion {
             offset,
             text: inserted,
         }| {
            let _ = writeln!(
                plan,
                "{} {} {inserted}",
                lines.line(*offset),
                lines.column(text, *offset) - 1
            );
            plan
        },
    )
}

pub fn splice(item: TokenStream, plan: &str) -> Result<TokenStream, proc_macro2::LexError> {
    // An outer `#[mutate]` has woven this item already.
    if item
        .to_string()
        .contains(&format!("extern crate {RUNTIME}"))
    {
        return Ok(item);
    }
    let Some(first) = item.clone().into_iter().next() else {
        return Ok(item);
    };
    let insertions = plan.lines().filter_map(|line| {
        let (line, rest) = line.split_once(' ')?;
        let (column, text) = rest.split_once(' ')?;
        Some((
            LineColumn {
                line: line.parse().ok()?,
                column: column.parse().ok()?,
            },
            text,
        ))
    });
    let mut pending: Vec<_> = insertions
        .filter(|(at, _)| *at > first.span().start())
        .collect();
    pending.reverse();
    // An insertion opens brackets that a later one closes, so the whole is put together as text.
    let mut outline = Outline {
        pending,
        text: String::new(),
        originals: Vec::new(),
    };
    outline.add(item);
    Ok(restore(
        outline.text.parse()?,
        &outline.originals,
        &mut first.span(),
    ))
}

struct Outline<'a> {
    /// The next one is last.
    pending: Vec<(LineColumn, &'a str)>,
    text: String,
    originals: Vec<TokenTree>,
}

impl Outline<'_> {
    fn add(&mut self, tokens: TokenStream) {
        for token in tokens {
            self.insert_up_to(token.span().start());
            let _ = write!(self.text, " {PLACEHOLDER}{} ", self.originals.len());
            self.originals.push(token.clone());
            if let TokenTree::Group(group) = token {
                let (open, close) = brackets(group.delimiter());
                self.text += open;
                self.add(group.stream());
                self.insert_up_to(group.span_close().start());
                self.text += close;
            }
        }
    }

    fn insert_up_to(&mut self, position: LineColumn) {
        while let Some((_, text)) = self.pending.pop_if(|(at, _)| *at <= position) {
            self.text.extend([" ", text, " "]);
        }
    }
}

/// Inserted tokens take the span of the original before them, so errors point near the site.
fn restore(outline: TokenStream, originals: &[TokenTree], near: &mut Span) -> TokenStream {
    let mut tokens = Vec::new();
    for mut token in outline {
        let original = match &token {
            TokenTree::Ident(name) => name
                .to_string()
                .strip_prefix(PLACEHOLDER)
                .and_then(|n| n.parse::<usize>().ok()),
            _ => None,
        };
        match (original.map(|index| &originals[index]), &token) {
            (Some(TokenTree::Group(group)), _) => *near = group.span(),
            (Some(original), _) => {
                *near = original.span();
                tokens.push(original.clone());
            }
            (None, TokenTree::Group(group)) => {
                let span = *near;
                let mut restored =
                    Group::new(group.delimiter(), restore(group.stream(), originals, near));
                restored.set_span(span);
                tokens.push(restored.into());
            }
            (None, _) => {
                token.set_span(*near);
                tokens.push(token);
            }
        }
    }
    tokens.into_iter().collect()
}
