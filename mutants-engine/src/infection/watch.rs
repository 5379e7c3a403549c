//! The text that takes a digest of a function's result: its value and its `&mut` arguments.

use syn::{FnArg, Pat, ReturnType, Signature};

use super::{Part, Wrap};
use crate::weave::{RUNTIME, flattened};
use crate::{Extent, Function, words};

/// A parameter whose type has one of these words may carry away what a digest does not show.
const OUTLETS: &[&str] = &[
    "mut", "Fn", "FnMut", "FnOnce", "Write", "Cell", "RefCell", "Sender",
];

/// With the arguments, and then without them, for a value that keeps them borrowed.
pub fn watches(
    text: &str,
    function: &Function,
    signature: &Signature,
    numbers: &[u32],
) -> Vec<Part> {
    let returned = match &signature.output {
        ReturnType::Type(_, returned) => flattened(&text[returned.bytes()]),
        ReturnType::Default => "()".to_owned(),
    };
    // What is left after `drop` is not fit to be looked at.
    let has_no_result = function.is_async || returned == "!" || signature.ident == "drop";
    if has_no_result || words(&returned).any(|word| word == "impl") {
        return Vec::new();
    }
    let has_outlet = |code: &str| words(code).any(|word| OUTLETS.contains(&word));
    let (mut arguments, mut is_whole) = (Vec::new(), true);
    for input in &signature.inputs {
        let (name, kind) = match input {
            FnArg::Receiver(_) => {
                let written = text[input.bytes()].trim_start_matches("mut self");
                (Some("self".to_owned()), written.trim_start_matches("self"))
            }
            FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(binding) => (Some(binding.ident.to_string()), &text[typed.ty.bytes()]),
                _ => (None, &text[typed.ty.bytes()]),
            },
        };
        let is_lent = kind.trim_start_matches([':', ' ']).starts_with('&')
            && words(kind).take(2).any(|word| word == "mut");
        match name.filter(|_| is_lent) {
            Some(name) => arguments.push(name),
            None => is_whole &= !has_outlet(kind),
        }
    }
    let generics = &signature.generics;
    is_whole &=
        !has_outlet(&text[generics.bytes()]) && !has_outlet(&text[generics.where_clause.bytes()]);
    // What a function does that gives nothing back, it does out of sight.
    let gives_nothing =
        returned == "()" || returned.contains("Result<()") || returned.ends_with("Result");
    is_whole &= !(gives_nothing && arguments.is_empty());
    let watch = |arguments: &[String], is_whole: bool| {
        let digest = |name: &str| format!("{RUNTIME}::digest::seen(&{name}).digest()");
        let rest = arguments.iter().map(|name| digest(name));
        let all = rest.fold(digest("__result"), |all, next| format!("{all}.and({next})"));
        let doubt = if is_whole { "" } else { ".partial()" };
        let open = format!(
            "let __call = {RUNTIME}::probe::Call::enter(&{numbers:?}); \
             let __result = __call.run(|| -> {returned} {{"
        );
        let close = format!("}}); __call.leave(|| {all}{doubt}); __result");
        Part::of(Wrap::new(function.content.clone(), open, close))
    };
    let mut watches = vec![watch(&arguments, is_whole)];
    watches.extend((!arguments.is_empty()).then(|| watch(&[], false)));
    watches
}
