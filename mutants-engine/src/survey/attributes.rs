//! What an attribute means for the code under it.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{AttrStyle, Attribute, LitStr, Meta, Token};

use crate::pretty::pretty;
use crate::words;

/// Attributes that leave a function as it is written.
const INERT: &str = "allow automatically_derived clippy cold coverage deny deprecated diagnostic doc \
    expect export_name forbid inline link_section macro_export macro_use must_use no_implicit_prelude no_mangle \
    panic_handler rustfmt target_feature track_caller unsafe warn";

pub enum Meaning {
    Cfg(String),
    /// `cfg(test)`.
    TestCode,
    /// `cfg(all(test, ..))`, with its predicate.
    NarrowTestCode(String),
    /// `test`, `tokio::test` and the like.
    Test,
    Skip,
    /// With its regex.
    ExcludeNames(String),
    Mutate(TokenStream),
    Path(String),
    /// The body is assembly, and nothing may be added to it.
    Naked,
    /// Perhaps a macro that rewrites the item.
    Foreign,
    Inert,
}

/// Each meaning comes with the predicate of the `cfg_attr` that it stands in.
pub fn meanings(attribute: &Attribute) -> Vec<(Option<String>, Meaning)> {
    let mut found = Vec::new();
    collect(&attribute.meta, None, &mut found);
    if let AttrStyle::Inner(_) = attribute.style {
        // On stable Rust no macro stands there.
        found.retain(|(_, meaning)| !matches!(meaning, Meaning::Foreign));
    }
    found
}

fn collect(meta: &Meta, condition: Option<String>, found: &mut Vec<(Option<String>, Meaning)>) {
    if !meta.path().is_ident("cfg_attr") {
        return found.push((condition, meaning(meta)));
    }
    if let [predicate, attributes @ ..] = arguments(meta).as_slice() {
        let predicate = predicate.to_token_stream().to_string();
        let both = condition.map_or(predicate.clone(), |outer| {
            format!("all({outer}, {predicate})")
        });
        attributes
            .iter()
            .for_each(|inner| collect(inner, Some(both.clone()), found));
    }
}

fn arguments(meta: &Meta) -> Vec<Meta> {
    let list = meta
        .require_list()
        .and_then(|l| l.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated));
    list.map(Vec::from_iter).unwrap_or_default()
}

fn meaning(meta: &Meta) -> Meaning {
    let path = pretty(meta.path());
    let names: Vec<&str> = words(&path).collect();
    let tokens = || match meta {
        Meta::List(list) => list.tokens.clone(),
        _ => TokenStream::new(),
    };
    let is_test = |meta: &Meta| matches!(meta, Meta::Path(word) if word.is_ident("test"));
    match (names.as_slice(), meta) {
        (["cfg"], _) => match arguments(meta).as_slice() {
            [only] if is_test(only) => Meaning::TestCode,
            [all] if all.path().is_ident("all") && arguments(all).iter().any(is_test) => {
                Meaning::NarrowTestCode(tokens().to_string())
            }
            _ => Meaning::Cfg(tokens().to_string()),
        },
        ([.., "test"], _) => Meaning::Test,
        (["mutants", "skip"], _) => Meaning::Skip,
        // Anything but a string becomes a regex that is refused, and shows what was written.
        (["mutants", "exclude_re"], _) => Meaning::ExcludeNames(syn::parse2(tokens()).map_or_else(
            |_| format!("exclude_re({}", tokens()),
            |it: LitStr| it.value(),
        )),
        (["mutate"] | ["mutants_macro", "mutate"], _) => Meaning::Mutate(tokens()),
        (["path"], Meta::NameValue(pair)) => syn::parse2(pair.value.to_token_stream())
            .map_or(Meaning::Inert, |path: LitStr| Meaning::Path(path.value())),
        (["unsafe"], _) if tokens().to_string() == "naked" => Meaning::Naked,
        ([first, ..], _) if INERT.split(' ').any(|inert| inert == *first) => Meaning::Inert,
        _ => Meaning::Foreign,
    }
}
