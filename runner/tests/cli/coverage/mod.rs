//! Commands that measure structural coverage.
