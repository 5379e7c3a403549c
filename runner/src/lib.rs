//! Mutation testing for Rust that builds once.
