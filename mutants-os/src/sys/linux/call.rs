//! Calls of libc.

use std::io;

/// The result of a call that returns -1 on failure.
pub fn checked<T: PartialOrd + Default>(result: T) -> io::Result<T> {
    if result < T::default() {
        return Err(io::Error::last_os_error());
    }
    Ok(result)
}
