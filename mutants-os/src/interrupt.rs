//! Ctrl-C and its kin.

use crate::system::checked;
use rustix::event::{EventfdFlags, eventfd};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{io, mem, ptr};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);
static BELL: OnceLock<OwnedFd> = OnceLock::new();

/// From now on, Ctrl-C, SIGTERM and SIGHUP end every running and later job as
/// [`End::Interrupted`](crate::End::Interrupted), and do not end this process.
pub fn watch_interrupts() -> io::Result<()> {
    let bell = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?;
    BELL.get_or_init(|| bell);
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: all zeroes is a valid `sigaction`, and `ring` is async-signal-safe.
        unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            checked(libc::sigaction(signal, ptr::null(), &mut action))?;
            let under_nohup = signal == libc::SIGHUP && action.sa_sigaction == libc::SIG_IGN;
            if !under_nohup {
                action.sa_sigaction = ring as *const () as usize;
                action.sa_flags = libc::SA_RESTART;
                checked(libc::sigaction(signal, &action, ptr::null_mut()))?;
            }
        }
    }
    Ok(())
}

/// Whether one of the watched signals has come.
pub fn interrupted() -> bool {
    INTERRUPTED.load(Ordering::SeqCst)
}

/// Becomes readable at an interrupt, and stays so.
pub(crate) fn bell() -> Option<BorrowedFd<'static>> {
    BELL.get().map(AsFd::as_fd)
}

extern "C" fn ring(_signal: libc::c_int) {
    INTERRUPTED.store(true, Ordering::SeqCst);
    if let Some(bell) = bell() {
        _ = rustix::io::write(bell, &1u64.to_ne_bytes());
    }
}
