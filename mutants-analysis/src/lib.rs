//! Pure analyses of recorded test runs, internal to cargo-mutate.

pub mod cover;
pub mod estimate;
pub mod matrix;
pub mod pairs;
mod subsets;
