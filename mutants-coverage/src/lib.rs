//! MC/DC and structural coverage, internal to cargo-mutate.
