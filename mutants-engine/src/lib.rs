//! Finds mutants in Rust source and weaves them behind switches, internal to cargo-mutate.
//!
//! [`Source`] parses a file, [`Survey`] lists its functions and mutants, and [`weave`] gives the
//! text to insert so that one build holds them all. Nothing here touches a file or runs a program.

mod anchor;
mod conditional;
mod constant;
mod definitions;
mod extent;
mod filters;
pub mod infection;
mod locals;
pub mod macros;
pub mod operators;
mod pretty;
mod site;
mod source;
mod survey;
pub mod weave;

pub use conditional::removed_by_cfg;
pub use definitions::Definitions;
pub use extent::{Extent, content_range, expr_range, leaves, spliced};
pub use filters::Reason;
pub use site::{is_lazy, without_parens, words};
pub use source::{Edition, Lines, ParseError, Source, with_deep_stack};
pub use survey::{
    Annotated, Callable, Choices, Comment, Constant, ConstantKind, Function, Holder, MacroRule,
    Mention, Module, Mutant, Spelling, Survey, TestFunction,
};
