//! The #[mutate] attribute of cargo-mutate.
