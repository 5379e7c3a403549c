//! Pure analyses of recorded test runs, internal to cargo-mutate.
