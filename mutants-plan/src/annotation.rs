//! The arguments of `#[mutate]`.

use proc_macro2::TokenStream;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Ident, Token};

/// Which operators an annotated item gets.
#[derive(Clone, Debug, Default)]
pub struct Annotation {
    only: Vec<String>,
    except: Vec<String>,
}

impl Annotation {
    pub fn parse(arguments: TokenStream, operators: &[&str]) -> syn::Result<Self> {
        let lists = |input: ParseStream| Self::lists(input, operators);
        lists.parse2(arguments).map_err(|error| {
            let message = format!("{error}; the operators are {}", operators.join(", "));
            syn::Error::new(error.span(), message)
        })
    }

    fn lists(input: ParseStream, operators: &[&str]) -> syn::Result<Self> {
        let mut annotation = Self::default();
        while !input.is_empty() {
            let start = input.span();
            let usage = "expected `only(..)` or `except(..)` with operator names";
            let list = input.parse::<syn::MetaList>().ok();
            let (chosen, list) = match list.filter(|list| !list.tokens.is_empty()) {
                Some(list) if list.path.is_ident("only") => (&mut annotation.only, list),
                Some(list) if list.path.is_ident("except") => (&mut annotation.except, list),
                _ => return Err(syn::Error::new(start, usage)),
            };
            for name in list.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated)? {
                if !operators.iter().any(|known| name == known) {
                    let message = format!("unknown operator `{name}`");
                    return Err(syn::Error::new(name.span(), message));
                }
                chosen.push(name.to_string());
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(annotation)
    }

    pub fn allows(&self, operator: &str) -> bool {
        !self.except.iter().any(|name| name == operator)
            && (self.only.is_empty() || self.names(operator))
    }

    /// An operator that is asked for by name applies whatever the default preset holds.
    pub fn names(&self, operator: &str) -> bool {
        self.only.iter().any(|name| name == operator)
    }
}
