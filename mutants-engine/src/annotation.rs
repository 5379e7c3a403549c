//! The arguments of `#[mutate]`.

use proc_macro2::TokenStream;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Ident, Token};

use crate::operators::{self, Operator};

/// Which operators an annotated item gets.
#[derive(Clone, Debug, Default)]
pub struct Annotation {
    only: Option<Vec<&'static str>>,
    except: Vec<&'static str>,
}

impl Annotation {
    pub fn parse(arguments: TokenStream) -> syn::Result<Self> {
        Self::lists.parse2(arguments).map_err(|error| {
            let message = format!("{error}; the operators are {}", operators::names());
            syn::Error::new(error.span(), message)
        })
    }

    fn lists(input: ParseStream) -> syn::Result<Self> {
        let mut annotation = Self::default();
        while !input.is_empty() {
            let start = input.span();
            let usage = "expected `only(..)` or `except(..)` with operator names";
            let list = input
                .parse::<syn::MetaList>()
                .ok()
                .filter(|list| !list.tokens.is_empty());
            let (chosen, list) = match list {
                Some(list) if list.path.is_ident("only") => {
                    (annotation.only.get_or_insert_default(), list)
                }
                Some(list) if list.path.is_ident("except") => (&mut annotation.except, list),
                _ => return Err(syn::Error::new(start, usage)),
            };
            for name in list.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated)? {
                let unknown =
                    |_| syn::Error::new(name.span(), format!("unknown operator `{name}`"));
                chosen.push(operators::named(&name.to_string()).map_err(unknown)?.name);
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(annotation)
    }

    pub fn allows(&self, operator: &Operator) -> bool {
        !self.except.contains(&operator.name)
            && self
                .only
                .as_ref()
                .is_none_or(|only| only.contains(&operator.name))
    }

    /// An operator that is asked for by name applies whatever the default preset holds.
    pub fn names(&self, operator: &Operator) -> bool {
        self.only
            .as_ref()
            .is_some_and(|only| only.contains(&operator.name))
    }
}

/// Refuses an item that holds no function body.
pub fn check_item(item: TokenStream) -> syn::Result<()> {
    let refusal = match syn::parse2(item.clone()) {
        Ok(syn::Item::Fn(_) | syn::Item::Impl(_) | syn::Item::Trait(_)) | Err(_) => return Ok(()),
        Ok(syn::Item::Mod(module)) if module.content.is_some() => return Ok(()),
        Ok(syn::Item::Mod(_)) => {
            "`#[mutate]` needs an inline module; put it on the items in the file"
        }
        Ok(_) => {
            "`#[mutate]` goes on a function or method with a body, an impl block, a trait or an inline module"
        }
    };
    Err(syn::Error::new(proc_macro2::Span::call_site(), refusal))
}
