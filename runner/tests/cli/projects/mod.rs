//! If `cargo test` passes, `cargo mutate` runs, and says what `cargo test` would.

mod building;
mod configuration;
mod dependencies;
mod surroundings;
mod targets;
mod workspaces;
