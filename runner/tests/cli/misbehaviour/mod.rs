//! Tests, mutants and circumstances that get in the way of a true verdict.

mod machine;
mod mutants;
mod tests;
mod tool;

use std::thread;
use std::time::{Duration, Instant};

#[track_caller]
fn eventually(condition: impl Fn() -> bool) {
    let began = Instant::now();
    while !condition() {
        assert!(began.elapsed().as_secs() < 200, "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}
