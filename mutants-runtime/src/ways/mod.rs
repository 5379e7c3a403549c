//! The ways to the board: `map_board` and `thread_id` for each system, as a module and as text.

#[cfg(all(target_os = "linux", not(feature = "portable")))]
pub mod linux;
#[cfg(all(target_os = "linux", not(feature = "portable")))]
pub use linux as system;
#[cfg(all(target_os = "linux", not(feature = "portable")))]
macro_rules! system_source {
    () => {
        include_str!("ways/linux.rs")
    };
}

#[cfg(all(unix, any(not(target_os = "linux"), feature = "portable")))]
pub mod posix;
#[cfg(all(unix, any(not(target_os = "linux"), feature = "portable")))]
pub use posix as system;
#[cfg(all(unix, any(not(target_os = "linux"), feature = "portable")))]
macro_rules! system_source {
    () => {
        include_str!("ways/posix.rs")
    };
}

#[cfg(windows)]
pub mod windows;
#[cfg(windows)]
pub use windows as system;
#[cfg(windows)]
macro_rules! system_source {
    () => {
        include_str!("ways/windows.rs")
    };
}

pub(crate) use system_source;
