//! Finds and weaves mutants in Rust source, internal to cargo-mutate.
