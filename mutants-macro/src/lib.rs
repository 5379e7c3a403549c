//! The [`mutate`] attribute, which marks code for `cargo mutate`.

use mutants_engine::annotation::{Annotation, check_item};
use mutants_engine::weave::splice::{PLANS_VARIABLE, plan_path, splice};
use proc_macro::TokenStream;
use proc_macro2::Span;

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
    Annotation::parse(arguments.into())?;
    check_item(item.clone().into())?;
    let Some(plan) = plan() else { return Ok(item) };
    Ok(splice(item.into(), &plan)?.into())
}

fn plan() -> Option<String> {
    let plans = std::env::var_os(PLANS_VARIABLE)?;
    let source = Span::call_site().local_file()?.canonicalize().ok()?;
    std::fs::read_to_string(plan_path(plans.as_ref(), &source)).ok()
}
