//! Errors that name their cause.

use std::{io, path::Path};

/// Puts what was being done in front of an error.
pub fn while_trying(to: &str, path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |error| {
        let message = format!("cannot {to} {}: {error}", path.display());
        io::Error::new(error.kind(), message)
    }
}
