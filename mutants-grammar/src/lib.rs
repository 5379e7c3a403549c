//! Test inputs from a grammar, internal to cargo-mutate.
