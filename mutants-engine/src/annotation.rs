//! The arguments of `#[mutate]`.

use proc_macro2::TokenStream;
use syn::parse::Parser;

use crate::operators::{self, Operator};

/// Which operators an annotated item gets.
#[derive(Clone, Debug, Default)]
pub struct Annotation {
    only: Option<Vec<&'static str>>,
    except: Vec<&'static str>,
}

impl Annotation {
    pub fn parse(arguments: TokenStream) -> syn::Result<Self> {
        let mut annotation = Self::default();
        let parser = syn::meta::parser(|list| {
            let is_only = list.path.is_ident("only");
            if !is_only && !list.path.is_ident("except") || !list.input.peek(syn::token::Paren) {
                return Err(list.error("expected `only(..)` or `except(..)` with operator names"));
            }
            let chosen = if is_only {
                annotation.only.get_or_insert_default()
            } else {
                &mut annotation.except
            };
            list.parse_nested_meta(|name| {
                let written = crate::pretty::pretty(&name.path);
                chosen.push(
                    operators::named(&written)
                        .map_err(|error| name.error(error))?
                        .name,
                );
                Ok(())
            })
        });
        parser.parse2(arguments)?;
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
