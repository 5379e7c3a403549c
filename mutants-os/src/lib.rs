//! Process control and all other OS-specific code, internal to cargo-mutate.
