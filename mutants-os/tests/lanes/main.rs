//! Lanes, with real processes.

mod board;
mod limits;
mod support;
mod untraced;

// These look into `/proc`, or need GNU tools.
#[cfg(all(target_os = "linux", not(feature = "portable")))]
mod guard;
#[cfg(target_os = "linux")]
mod runner;
#[cfg(target_os = "linux")]
mod running;
#[cfg(target_os = "linux")]
mod world;

// The test harness owns `main`, so the other roles of this program start ahead of it.
#[used]
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
#[cfg_attr(
    target_os = "macos",
    unsafe(link_section = "__DATA,__mod_init_func,mod_init_funcs")
)]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
static ROLES: extern "C" fn() = roles;

extern "C" fn roles() {
    #[cfg(unix)]
    // SAFETY: sets no handler. Rust does the same before `main`.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_IGN)
    };
    mutants_os::serve_if_supervisor();
    #[cfg(target_os = "linux")]
    runner::act_if_asked();
}
