//! Lanes, with real processes.

mod board;
mod guard;
mod limits;
mod runner;
mod running;
mod support;

// The test harness owns `main`, so the other roles of this program start ahead of it.
#[used]
#[unsafe(link_section = ".init_array")]
static ROLES: extern "C" fn() = roles;

extern "C" fn roles() {
    // SAFETY: sets no handler. Rust does the same before `main`.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    mutants_os::serve_if_supervisor();
    runner::act_if_asked();
}
