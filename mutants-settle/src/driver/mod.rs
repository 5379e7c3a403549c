//! What runs inside the project's test program: it makes the calls that it is asked to, with each
//! mutant on and off. It is compiled there from [`source`], with nothing but the standard library.

pub mod calls;
mod compare;
pub mod protocol;
pub mod serve;

/// The crate that a build for the search links in the place of the usual runtime.
pub fn source() -> String {
    let module = |name: &str, text: &str| format!("pub mod {name} {{\n{text}}}\n");
    [
        mutants_runtime::SEARCH_SOURCE.to_owned(),
        module("calls", include_str!("calls.rs")),
        module("compare", include_str!("compare.rs")),
        module("protocol", include_str!("protocol.rs")),
        module("serve", include_str!("serve.rs")),
    ]
    .concat()
}

use mutants_runtime::search;
