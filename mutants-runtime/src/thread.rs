//! The state that probes keep for each thread.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// Stands in for thread-local storage, which needs `std`.
pub struct Thread {
    pub muted: AtomicU32,
    pub depth: AtomicU32,
    pub calls: AtomicU32,
}

impl Thread {
    pub fn current() -> &'static Self {
        const PRIME: usize = 262_139;
        static THREADS: [Thread; PRIME] = [const {
            Thread {
                muted: AtomicU32::new(0),
                depth: AtomicU32::new(0),
                calls: AtomicU32::new(0),
            }
        }; PRIME];
        &THREADS[crate::system::thread_id() % PRIME]
    }
}

/// While it lives, this thread runs the original code and records nothing.
pub struct Muted;

impl Muted {
    pub fn new() -> Self {
        Thread::current().muted.fetch_add(1, Relaxed);
        Self
    }
}

impl Drop for Muted {
    fn drop(&mut self) {
        Thread::current().muted.fetch_sub(1, Relaxed);
    }
}
