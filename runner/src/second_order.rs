//! Pairs of mutants that mask each other.
