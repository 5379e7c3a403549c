//! Where a report is kept, and how it ends a run.
