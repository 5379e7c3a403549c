//! What the expansion of a rule may leave behind for the code after its call.

use proc_macro2::{TokenStream, TokenTree};

use super::known::kind_named;
use super::template::{Fragment, Variables, is_braces, is_punct, is_word};

const DECLARING: &str =
    "let fn struct enum union const static use mod type trait impl extern macro_rules pin";

/// Erring towards yes costs only build time.
pub fn may_declare(body: TokenStream, variables: &Variables) -> bool {
    let (tokens, mut is_in_value) = (Vec::from_iter(body), false);
    tokens.iter().enumerate().any(|(at, token)| {
        is_in_value =
            is_punct(token, "=") || is_in_value && !(is_punct(token, ";") || is_braces(token));
        match (&tokens[..at], token) {
            ([.., dollar], TokenTree::Group(repeated)) if is_punct(dollar, "$") => {
                may_declare(repeated.stream(), variables)
            }
            ([.., dollar], TokenTree::Ident(name)) if is_punct(dollar, "$") => {
                match variables.fragments.get(&name.to_string()) {
                    Some(Fragment::Item | Fragment::Stmt | Fragment::Tt) => true,
                    // It may be a keyword.
                    Some(Fragment::Ident) => tokens.get(at + 1).is_some_and(|next| {
                        matches!(next, TokenTree::Ident(_)) && !is_in_value || is_punct(next, "$")
                    }),
                    Some(_) => false,
                    None => name != "crate",
                }
            }
            ([.., lead], _) if is_word(lead, "if") || is_word(lead, "while") => false,
            ([.., TokenTree::Ident(name), bang], TokenTree::Group(_)) if is_punct(bang, "!") => {
                !is_in_value && kind_named(&name.to_string()).is_none()
            }
            _ => is_punct(token, "#") || DECLARING.split(' ').any(|word| is_word(token, word)),
        }
    })
}

/// Whether it gives a variable a value that is made of nothing but other arguments and numbers.
pub fn may_set_a_number(body: TokenStream) -> bool {
    let tokens = Vec::from_iter(body);
    let sets_one = |statement: &[TokenTree]| {
        let is_sign =
            |pair: &[TokenTree]| matches!(pair[0], TokenTree::Ident(_)) && is_punct(&pair[1], "=");
        let Some(at) = statement.windows(2).position(is_sign) else {
            return false;
        };
        let (name, value) = (statement[at].to_string(), &statement[at + 1..]);
        value.windows(2).all(|pair| match &pair[1] {
            TokenTree::Ident(word) => is_punct(&pair[0], "$") && *word != name,
            _ => true,
        })
    };
    tokens.split(|token| is_punct(token, ";")).any(sets_one)
        || (tokens.iter())
            .any(|it| matches!(it, TokenTree::Group(it) if may_set_a_number(it.stream())))
}
