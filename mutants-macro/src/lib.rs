//! The [`mutate`] attribute, which marks code for `cargo mutate`.

use mutants_plan::{Annotation, PLANS_VARIABLE, plan_path, splice};
use proc_macro::TokenStream;
use proc_macro2::Span;

/// Only to refuse a misspelt one. A test compares this with the engine's registry.
const OPERATORS: &str = "body arithmetic relational logical bitwise assignment unary match_arm \
    match_guard struct_field boundary condition operand literal statement loop_control error method \
    text variable zero swap iterator";

/// Marks a function, method, impl block, trait or inline module for mutation testing.
///
/// Under `cargo mutate`, every mutant of the item is compiled in behind a runtime switch, and
/// only marked items are tested. In any other build the item is handed back untouched.
///
/// `only(..)` and `except(..)` choose operators, by the names that `cargo mutate operators` lists.
///
/// ```
/// use mutants_macro::mutate;
///
/// #[mutate(only(arithmetic, relational))]
/// fn fits(used: u32, more: u32) -> bool {
///     used + more <= 100
/// }
///
/// assert!(fits(60, 40));
/// ```
#[proc_macro_attribute]
pub fn mutate(arguments: TokenStream, item: TokenStream) -> TokenStream {
    expand(arguments, item.clone()).unwrap_or_else(|error| {
        // With the item kept, this is the only error that the user sees.
        TokenStream::from_iter([error.into_compile_error().into(), item])
    })
}

fn expand(arguments: TokenStream, item: TokenStream) -> syn::Result<TokenStream> {
    Annotation::parse(arguments.into(), &Vec::from_iter(OPERATORS.split(' ')))?;
    check_item(item.clone())?;
    let Some(plan) = plan() else { return Ok(item) };
    Ok(splice(item.into(), &plan)?.into())
}

/// Refuses an item that holds no function body.
fn check_item(item: TokenStream) -> syn::Result<()> {
    let refusal = match syn::parse2(item.into()) {
        Ok(syn::Item::Fn(_) | syn::Item::Impl(_) | syn::Item::Trait(_)) | Err(_) => return Ok(()),
        Ok(syn::Item::Mod(module)) if module.content.is_some() => return Ok(()),
        Ok(syn::Item::Mod(_)) => {
            "`#[mutate]` needs an inline module; put it on the items in the file"
        }
        Ok(_) => {
            "`#[mutate]` goes on a function or method with a body, an impl block, a trait or an inline module"
        }
    };
    Err(syn::Error::new(Span::call_site(), refusal))
}

fn plan() -> Option<String> {
    let plans = std::env::var_os(PLANS_VARIABLE)?;
    let source = Span::call_site().local_file()?.canonicalize().ok()?;
    std::fs::read_to_string(plan_path(plans.as_ref(), &source)).ok()
}
