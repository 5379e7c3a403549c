//! Finds mutants in shell scripts, internal to cargo-mutate.
