//! Syntax of early editions, respelled so that syn takes it. Every token keeps its span.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};

use super::Edition;

pub fn modernised(tokens: TokenStream, edition: Edition) -> TokenStream {
    let tokens = Vec::from_iter(tokens);
    let mut respelled = Vec::with_capacity(tokens.len());
    for (index, token) in tokens.iter().enumerate() {
        let (before, next) = (&tokens[..index], tokens.get(index + 1));
        match token {
            TokenTree::Ident(name) if edition == Edition::E2015 && is_later_keyword(name, next) => {
                respelled.push(Ident::new_raw(&name.to_string(), name.span()).into());
            }
            TokenTree::Ident(name) if is_bare_closure_type(before, name, next) => {
                respelled.extend([Ident::new("dyn", name.span()).into(), token.clone()]);
            }
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), modernised(group.stream(), edition));
                inner.set_span(group.span());
                respelled.push(inner.into());
            }
            other => respelled.push(other.clone()),
        }
    }
    respelled.into_iter().collect()
}

/// In 2015 `async`, `await`, `try` and mostly `dyn` are plain names.
fn is_later_keyword(name: &Ident, next: Option<&TokenTree>) -> bool {
    let bound_follows = || match next {
        Some(TokenTree::Ident(next)) => !is_among(next, &["as", "in", "if", "else"]),
        Some(TokenTree::Punct(next)) => next.as_char() == '\'',
        _ => false,
    };
    is_among(name, &["async", "await", "try"]) || name == "dyn" && !bound_follows()
}

/// `Box<Fn(u8)>` or `&'a mut FnMut()`, with no `dyn`.
fn is_bare_closure_type(before: &[TokenTree], name: &Ident, next: Option<&TokenTree>) -> bool {
    let expects_type = match before {
        [.., TokenTree::Punct(last)] => matches!(last.as_char(), '<' | '&'),
        [.., TokenTree::Punct(quote), _] if quote.as_char() == '\'' => true,
        [.., TokenTree::Ident(last)] => last == "mut" || last == "const",
        _ => false,
    };
    expects_type
        && is_among(name, &["Fn", "FnMut", "FnOnce"])
        && matches!(next, Some(TokenTree::Group(inputs)) if inputs.delimiter() == Delimiter::Parenthesis)
}

fn is_among(name: &Ident, names: &[&str]) -> bool {
    names.iter().any(|other| name == other)
}
