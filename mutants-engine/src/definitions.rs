//! The macros, enums and aliases that a project defines, by name. Paths and scopes are not resolved.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

use crate::macros::Rule;
use crate::pretty::pretty;

/// How deep calls may stand in each other's arguments and still be copied.
const MOST_NESTED_CALLS: usize = 3;

#[derive(Clone, Debug, Default)]
pub struct Definitions {
    /// The rules of every macro with the name.
    pub(crate) macros: HashMap<String, Vec<Arc<Rule>>>,
    /// None where several differ.
    pub(crate) types: HashMap<String, Option<NamedType>>,
    /// The macros whose arguments hold a recursion, or calls many levels deep.
    pub(crate) nested: HashSet<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum NamedType {
    /// Its variants that have no fields and are not its default.
    Enum(Vec<String>),
    Alias {
        parameters: Vec<String>,
        ty: String,
    },
}

impl Definitions {
    /// Tokens are searched, so that what stands in the call of a macro is found too.
    pub(crate) fn add_tokens(&mut self, tokens: TokenStream) {
        let tokens = Vec::from_iter(tokens);
        for (at, token) in tokens.iter().enumerate() {
            match (token, &tokens[at + 1..]) {
                (
                    TokenTree::Ident(word),
                    [_, TokenTree::Ident(name), TokenTree::Group(rules), ..],
                ) if word == "macro_rules" => {
                    let rules = Rule::all_in(rules.stream()).into_iter();
                    let known = self.macros.entry(name.to_string()).or_default();
                    known.extend(rules.map(|(rule, _)| Arc::new(rule)));
                }
                (TokenTree::Ident(word), [TokenTree::Ident(name), ..])
                    if word == "enum" || word == "type" =>
                {
                    let is_end = |token: &TokenTree| match token {
                        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
                        other => other.to_string() == ";",
                    };
                    let length = tokens[at..]
                        .iter()
                        .position(is_end)
                        .map_or(0, |end| end + 1);
                    if let Some(found) =
                        named_type(tokens[at..at + length].iter().cloned().collect())
                    {
                        self.add_type(name.to_string(), Some(found));
                    }
                }
                (TokenTree::Group(group), _) => self.add_tokens(group.stream()),
                _ => {}
            }
        }
    }

    /// `tokens` are in the rules of `defined`, and among the arguments of `callers`.
    pub(crate) fn add_nested(
        &mut self,
        tokens: TokenStream,
        defined: Option<&Ident>,
        callers: &mut Vec<String>,
    ) {
        let tokens = Vec::from_iter(tokens);
        for (at, token) in tokens.iter().enumerate() {
            let TokenTree::Group(group) = token else {
                continue;
            };
            match &tokens[..at] {
                [.., TokenTree::Ident(word), _, TokenTree::Ident(name)]
                    if word == "macro_rules" =>
                {
                    self.add_nested(group.stream(), Some(name), &mut Vec::new());
                }
                // Braces mostly hold items, which no switch encloses.
                [.., TokenTree::Ident(name), TokenTree::Punct(bang)]
                    if bang.as_char() == '!' && group.delimiter() != Delimiter::Brace =>
                {
                    if defined == Some(name) || callers.len() >= MOST_NESTED_CALLS {
                        self.nested.extend(callers.iter().cloned());
                    }
                    callers.push(name.to_string());
                    self.add_nested(group.stream(), defined, callers);
                    callers.pop();
                }
                _ => self.add_nested(group.stream(), defined, callers),
            }
        }
    }

    /// Adds those of another file.
    pub fn extend(&mut self, other: &Self) {
        self.nested.extend(other.nested.iter().cloned());
        for (name, rules) in &other.macros {
            let known = self.macros.entry(name.clone()).or_default();
            known.extend(rules.iter().cloned());
        }
        for (name, found) in &other.types {
            self.add_type(name.clone(), found.clone());
        }
    }

    pub fn has_macro(&self, name: &str) -> bool {
        self.macros.contains_key(name)
    }

    /// Whether these have further rules for a macro that `part` of them has.
    pub(crate) fn has_more_of(&self, name: &str, part: &Self) -> bool {
        let both = self.macros.get(name).zip(part.macros.get(name));
        both.is_some_and(|(all, own)| all.len() > own.len())
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.has_macro(name) || self.types.contains_key(name)
    }

    fn add_type(&mut self, name: String, found: Option<NamedType>) {
        let known = self.types.entry(name).or_insert(found.clone());
        known.take_if(|known| Some(&*known) != found.as_ref());
    }
}

fn named_type(tokens: TokenStream) -> Option<NamedType> {
    let is_plain = |variant: &&syn::Variant| {
        let is_special = |attribute: &syn::Attribute| {
            ["default", "cfg"]
                .iter()
                .any(|name| attribute.path().is_ident(name))
        };
        matches!(variant.fields, syn::Fields::Unit) && !variant.attrs.iter().any(is_special)
    };
    match syn::parse2(tokens).ok()? {
        syn::Item::Enum(item) => {
            let variants = item.variants.iter().filter(is_plain);
            Some(NamedType::Enum(
                variants.map(|variant| pretty(&variant.ident)).collect(),
            ))
        }
        syn::Item::Type(item) => Some(NamedType::Alias {
            parameters: item
                .generics
                .type_params()
                .map(|one| one.ident.to_string())
                .collect(),
            ty: quote::ToTokens::to_token_stream(&item.ty).to_string(),
        }),
        _ => None,
    }
}
