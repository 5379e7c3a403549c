//! Inputs made from a grammar, and what a parser does with them.

pub mod corpus;
mod listing;
pub mod parser;

pub use listing::Listing;
