//! Code as it is spelled in the names of mutants. The spacing is part of the `compat` names.

use mutants_plan::brackets;
use proc_macro2::TokenTree;
use quote::ToTokens;

/// Stands for the `$` of a macro's variable, since the parser takes only a letter.
pub const DOLLAR_IN_NAMES: char = 'ǂ';

pub fn pretty(node: &impl ToTokens) -> String {
    let mut text = String::new();
    let mut tokens = node.to_token_stream().into_iter().peekable();
    while let Some(token) = tokens.next() {
        let space_after = match (&token, tokens.peek()) {
            (_, None) | (TokenTree::Group(_), _) => false,
            (TokenTree::Punct(punct), _) => {
                matches!(punct.as_char(), ',' | ';')
                    || punct.as_char() == '>' && text.ends_with('-')
            }
            (_, Some(TokenTree::Punct(next))) => !",;<>:.!".contains(next.as_char()),
            (_, Some(next)) => !matches!(next, TokenTree::Group(_)),
        };
        let space_before = match &token {
            TokenTree::Punct(punct) => {
                punct.as_char() == '|' && !text.is_empty() && !text.ends_with([' ', '|'])
            }
            TokenTree::Group(_) => false,
            _ => text.ends_with(['=', '|']) || text.ends_with("=>"),
        };
        text.extend(space_before.then_some(' '));
        match token {
            TokenTree::Group(group) => {
                let (open, close) = brackets(group.delimiter());
                text.extend([open, &pretty(&group.stream()), close]);
            }
            TokenTree::Ident(name) => text += &name.to_string().replace(DOLLAR_IN_NAMES, "$"),
            leaf => text += &leaf.to_string(),
        }
        text.extend(space_after.then_some(' '));
    }
    text
}

pub fn one_line(text: &str) -> String {
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// One line of at most 60 characters.
pub fn brief(text: &str) -> String {
    let line = one_line(text);
    match line.char_indices().nth(60) {
        Some(_) => line.chars().take(57).chain("...".chars()).collect(),
        None => line,
    }
}
