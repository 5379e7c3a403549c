//! Commands that read a finished run's report.
