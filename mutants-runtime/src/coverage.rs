//! What the code of `cargo mutate mcdc` calls.
//!
//! A vector is summed in a local of the running function, so recursion and threads cannot mix two.

use crate::reach;
use crate::tried::Tried;

/// Flags an increment after which the decision is settled.
pub const SETTLES: u32 = 1 << 31;

pub const fn point(slot: u32) {
    if at_run_time() {
        reach(&[slot]);
    }
}

/// Lets a `const fn` be measured although constants call it too. x86-64 and AArch64 keep the
/// payload of a NaN, and rustc's evaluator drops it. If it ever keeps it, such a function fails to
/// compile and is reported as not measured.
const fn at_run_time() -> bool {
    let nan = core::hint::black_box(f32::from_bits(0x7fc0_0001));
    (nan * nan).to_bits() & 1 == 1
}

/// The only condition of a decision.
pub const fn only(value: bool, if_false: u32, if_true: u32) -> bool {
    point(if value { if_true } else { if_false });
    value
}

pub const fn first(value: bool, path: &mut u32, if_false: u32, if_true: u32) -> bool {
    *path = 0;
    later(value, path, if_false, if_true)
}

pub const fn later(value: bool, path: &mut u32, if_false: u32, if_true: u32) -> bool {
    let increment = if value { if_true } else { if_false };
    *path += increment & !SETTLES;
    if increment & SETTLES != 0 {
        point(*path);
    }
    value
}

/// Marks an exit once its value is known.
pub const fn leave<T>(value: T, slot: u32) -> T {
    point(slot);
    value
}

/// Marks the exit that `?` is about to take, if it will.
pub fn tried<T: Tried>(value: T, slot: u32) -> T {
    if value.returns_early() {
        point(slot);
    }
    value
}
