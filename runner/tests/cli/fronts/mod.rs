//! Commands that mutate something other than Rust source.
