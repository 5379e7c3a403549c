//! Whether the expansion of a rule may declare names for the code after its call.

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
