//! Ctrl-C and its kin.

use crate::sys;
use std::io;
use std::process::ChildStdin;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError, Weak};

/// The pipe to a supervisor, which ends its job and exits when this is closed.
pub type Line = Mutex<Option<ChildStdin>>;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static LINES: Mutex<Vec<Weak<Line>>> = Mutex::new(Vec::new());

/// From now on, Ctrl-C, SIGTERM and SIGHUP end every running and later job as
/// [`End::Interrupted`](crate::End::Interrupted), and do not end this process.
pub fn watch_interrupts() -> io::Result<()> {
    let interrupt = || {
        INTERRUPTED.store(true, Ordering::SeqCst);
        let lines = LINES.lock().unwrap_or_else(PoisonError::into_inner);
        for line in lines.iter().filter_map(Weak::upgrade) {
            hang_up(&line);
        }
    };
    sys::keeping_nohup(|| ctrlc::set_handler(interrupt)).map_err(io::Error::other)
}

/// Whether one of the watched signals has come.
pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

/// A line that an interrupt closes.
pub fn line(pipe: Option<ChildStdin>) -> Arc<Line> {
    let line = Arc::new(Mutex::new(pipe));
    let mut lines = LINES.lock().unwrap_or_else(PoisonError::into_inner);
    lines.retain(|line| line.strong_count() > 0);
    lines.push(Arc::downgrade(&line));
    line
}

pub fn hang_up(line: &Line) {
    line.lock().unwrap_or_else(PoisonError::into_inner).take();
}
