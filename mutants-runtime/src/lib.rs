//! The run-time switch, internal to cargo-mutate.
