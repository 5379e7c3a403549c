//! Tests, mutants and circumstances that get in the way of a true verdict.

mod mutants;
mod tests;
mod tool;
