//! The rules of `execute` and `cache`, tried with no cargo and no process.

mod faults;
mod policy;
mod reuse;
mod world;
