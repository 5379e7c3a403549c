//! The lines that a diff changes.
