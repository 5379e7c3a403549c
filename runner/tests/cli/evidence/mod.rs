//! The rules of evidence: no verdict rests on a signal that is merely missing.

mod cargo;
mod controls;
mod keys;
mod silence;
mod work;

use std::path::Path;
use std::time::Duration;

/// Waits for a test to say, by making this file, that the run has got to it.
#[track_caller]
fn wait_for(file: &Path) {
    for _ in 0..6000 {
        if file.exists() {
            return;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    panic!("{} never came", file.display());
}
