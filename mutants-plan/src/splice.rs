//! The weaving of one item inside the compiler, for `#[mutate]`.
//!
//! The runner writes a file's insertions down by line and column. The macro makes them in its
//! item's tokens, which keep their spans.

use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Component, Path, PathBuf};

use proc_macro2::{Delimiter, Group, LineColumn, Span, TokenStream, TokenTree};

/// The name under which woven code knows the runtime.
pub const RUNTIME: &str = "__mutants";
/// Names the folder of the written insertions. It is set only in builds by `cargo mutate`.
pub const PLANS_VARIABLE: &str = "CARGO_MUTATE_PLANS";
const PLACEHOLDER: &str = "__mutate_token_";

/// Where the insertions for the source file at this absolute path are kept.
pub fn plan_path(plans: &Path, source: &Path) -> PathBuf {
    let is_name = |part: &Component| matches!(part, Component::Normal(_));
    plans.join(source.components().filter(is_name).collect::<PathBuf>())
}

/// Each line of a plan holds a line, a column and the text to insert there.
fn read(plan: &str) -> HashMap<LineColumn, Vec<&str>> {
    let entries = plan.lines().filter_map(|entry| {
        let (line, rest) = entry.split_once(' ')?;
        let (column, text) = rest.split_once(' ')?;
        let (line, column) = (line.parse().ok()?, column.parse().ok()?);
        Some((LineColumn { line, column }, text))
    });
    let mut insertions: HashMap<_, Vec<_>> = HashMap::new();
    entries.for_each(|(at, text)| insertions.entry(at).or_default().push(text));
    insertions
}

/// `item` with those insertions of `plan` that lie between its tokens.
pub fn splice(item: TokenStream, plan: &str) -> Result<TokenStream, proc_macro2::LexError> {
    let Some(first) = item.clone().into_iter().next() else {
        return Ok(item);
    };
    // An outer `#[mutate]` has woven this item already.
    if item
        .to_string()
        .split([' ', '\n', ';'])
        .any(|word| word == RUNTIME)
    {
        return Ok(item);
    }
    let mut pending = read(plan);
    pending.remove(&first.span().start());
    // An insertion opens brackets that a later one closes, so the whole is put together as text.
    let mut outline = Outline {
        pending,
        text: String::new(),
        originals: Vec::new(),
        last_end: None,
    };
    outline.add(item);
    Ok(restore(
        outline.text.parse()?,
        &outline.originals,
        &mut first.span(),
    ))
}

enum Original {
    Kept(TokenTree),
    /// A group with insertions in it. Its brackets and content follow in the outline.
    Opened(Span),
}

struct Outline<'a> {
    pending: HashMap<LineColumn, Vec<&'a str>>,
    text: String,
    originals: Vec<Original>,
    last_end: Option<LineColumn>,
}

impl Outline<'_> {
    fn add(&mut self, tokens: TokenStream) {
        for token in tokens {
            self.pass(match &token {
                TokenTree::Group(group) => group.span_open(),
                leaf => leaf.span(),
            });
            let index = self.originals.len();
            let _ = write!(self.text, " {PLACEHOLDER}{index} ");
            self.originals.push(Original::Kept(token.clone()));
            let TokenTree::Group(group) = token else {
                continue;
            };
            let (length, pending) = (self.text.len(), self.pending.len());
            let (open, close) = brackets(group.delimiter());
            self.text += open;
            self.add(group.stream());
            self.pass(group.span_close());
            self.text += close;
            if self.pending.len() == pending {
                // Handed back whole, a group keeps the spacing that `stringify!` shows.
                self.text.truncate(length);
            } else {
                self.originals[index] = Original::Opened(group.span());
            }
        }
    }

    /// Makes the insertions between the last token and this one.
    fn pass(&mut self, token: Span) {
        // The tokens of a doc comment or a lifetime overlap.
        let last_end = self
            .last_end
            .replace(token.end())
            .filter(|end| *end <= token.start());
        for at in last_end.into_iter().chain([token.start()]) {
            for insertion in self.pending.remove(&at).unwrap_or_default() {
                self.text.extend([" ", insertion, " "]);
            }
        }
    }
}

/// Inserted tokens take the span of the original before them, so errors point near the site.
fn restore(outline: TokenStream, originals: &[Original], near: &mut Span) -> TokenStream {
    let mut tokens = Vec::new();
    for mut token in outline {
        match (placeholder(&token).map(|index| &originals[index]), &token) {
            (Some(Original::Opened(span)), _) => *near = *span,
            (Some(Original::Kept(original)), _) => {
                *near = original.span();
                tokens.push(original.clone());
            }
            (None, TokenTree::Group(group)) => {
                let span = *near;
                let content = restore(group.stream(), originals, near);
                let mut restored = Group::new(group.delimiter(), content);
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

fn placeholder(token: &TokenTree) -> Option<usize> {
    let TokenTree::Ident(name) = token else {
        return None;
    };
    name.to_string().strip_prefix(PLACEHOLDER)?.parse().ok()
}

pub fn brackets(delimiter: Delimiter) -> (&'static str, &'static str) {
    match delimiter {
        Delimiter::Parenthesis => ("(", ")"),
        Delimiter::Brace => ("{", "}"),
        Delimiter::Bracket => ("[", "]"),
        Delimiter::None => ("", ""),
    }
}
