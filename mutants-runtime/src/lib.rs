//! The run-time switch, internal to cargo-mutate.
//!
//! Woven code and the runner talk through a *board*: shared memory with one slot for each
//! function and each mutant. A process that finds no board runs the original code.
//!
//! The runner compiles [`SOURCE`] with the project's own rustc, as edition 2021 and with
//! [`FLAGS`]. It must link into any crate, so it never panics, and on Linux uses not even libc.
//!
//! The switches are `const fn`, so that they can stand in one. That rules out atomics: threads
//! that race can lose steps, which only makes a budget more generous. Evaluating a switch at
//! compile time fails with E0080, which is how the runner learns what needs a rebuild.

#![no_std]

// Here these are only checked. They run where `SOURCE` holds them.
#[cfg(not(woven))]
#[allow(dead_code)]
mod attach;
#[cfg(not(woven))]
pub mod coverage;
#[cfg(not(woven))]
pub mod digest;
#[cfg(not(woven))]
pub mod inlined;
#[cfg(not(woven))]
mod items;
#[cfg(not(woven))]
mod name;
#[cfg(not(woven))]
pub mod probe;
#[cfg(not(woven))]
pub mod search;
#[cfg(not(woven))]
mod thread;
#[cfg(not(woven))]
mod tried;
#[cfg(not(woven))]
pub mod watch;

pub use items::{Items, stand_in};

/// [`SOURCE`] has only the way to the board that this machine's supervisor offers. For a target of
/// another system that does not compile, and then mutants are rebuilt.
#[cfg(not(woven))]
mod ways;
#[cfg(not(woven))]
use ways::{system, system_source};

/// This crate as one file.
#[cfg(not(woven))]
pub const SOURCE: &str = concat!(
    include_str!("lib.rs"),
    concat!("mod attach {\n", include_str!("attach.rs"), "}\n"),
    concat!("pub mod inlined {\n", include_str!("inlined.rs"), "}\n"),
    concat!("mod items {\n", include_str!("items.rs"), "}\n"),
    concat!("mod name {\n", include_str!("name.rs"), "}\n"),
    concat!("pub mod watch {\n", include_str!("watch.rs"), "}\n"),
    concat!("mod system {\n", system_source!(), "}\n"),
);

/// The flags that [`SOURCE`] is compiled with. A cold run may wait for this, and the functions
/// are too small to gain from more optimisation.
#[cfg(not(woven))]
pub const FLAGS: [&str; 4] = [
    "-Copt-level=s",
    "-Ccodegen-units=1",
    "--crate-type=rlib",
    "--cfg=woven",
];

/// What follows [`SOURCE`] in a build with probes. This part uses `core::fmt`.
#[cfg(not(woven))]
pub const PROBE_SOURCE: &str = concat!(
    concat!("pub mod digest {\n", include_str!("digest.rs"), "}\n"),
    concat!("pub mod probe {\n", include_str!("probe.rs"), "}\n"),
    concat!("mod thread {\n", include_str!("thread.rs"), "}\n"),
    concat!("mod tried {\n", include_str!("tried.rs"), "}\n"),
);

/// What follows [`SOURCE`] in a build that measures coverage.
#[cfg(not(woven))]
pub const COVERAGE_SOURCE: &str = concat!(
    "pub use coverage::*;\n",
    concat!("mod coverage {\n", include_str!("coverage.rs"), "}\n"),
    concat!("mod tried {\n", include_str!("tried.rs"), "}\n"),
);

/// What stands in the place of [`SOURCE`] in a build that searches for inputs. It needs `std`.
#[cfg(not(woven))]
pub const SEARCH_SOURCE: &str = concat!(
    "pub use {items::{Items, stand_in}, search::{any, enter, enter as resume, on, reach, step}};\n",
    concat!("mod items {\n", include_str!("items.rs"), "}\n"),
    concat!("pub mod search {\n", include_str!("search.rs"), "}\n"),
);

/// What the name of a board's memory begins with.
pub const BOARD_NAME: &str = "mutants-board";

/// Holds the process id of the supervisor, in the environment of each job.
pub const LANE_VARIABLE: &str = "CARGO_MUTATE_LANE";

/// Is in the file of every program that will look for a board. It is written in two parts, so
/// that [`SOURCE`] does not hold it.
pub const MARK: &[u8] = concat!("<mutants-runtime:", "attaches-before-main>").as_bytes();

/// The size of the trace area. Only the pages that are touched take memory.
pub const TRACE_BYTES: usize = 64 << 20;

/// The byte offset of each part of a board.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub slots: usize,
}

impl Layout {
    /// A `u64`.
    pub const STEPS: usize = TRACE_BYTES;
    /// A `u64`: the most steps that one call had taken at a turn of a loop of its own.
    pub const CALL_STEPS: usize = Self::STEPS + 8;
    /// A byte that each process sets when it finds the board.
    pub const HANDSHAKE: usize = Self::STEPS + 64;
    /// A byte that is set once the trace area may have been written.
    pub const HAS_TRACE: usize = Self::STEPS + 65;
    /// A `u32`: the number of slots.
    pub const SLOTS: usize = Self::STEPS + 72;
    /// A `u64` for each slot: which mutants of that function are armed.
    pub const MASKS: usize = Self::STEPS + 128;
    /// [`TRACE_BYTES`] bytes for analyses.
    pub const TRACE: usize = 0;

    /// # Safety
    /// `board` must be the start of a board, mapped as far as [`MASKS`](Self::MASKS).
    unsafe fn at(board: *const u8) -> Layout {
        // SAFETY: the caller's promise.
        let slots = unsafe { board.add(Self::SLOTS).cast::<u32>().read() } as usize;
        Layout { slots }
    }

    /// A byte for each slot: whether that mutant is on.
    pub const fn switches(self) -> usize {
        Self::MASKS + 8 * self.slots
    }

    /// A byte for each slot: whether it was reached.
    pub const fn seen(self) -> usize {
        self.switches() + self.slots
    }

    /// A byte for each slot: whether that mutant was seen to give the original's answer.
    pub const fn agrees(self) -> usize {
        self.seen() + self.slots
    }

    /// A byte for each slot: whether it was seen to give another, or may have.
    pub const fn differs(self) -> usize {
        self.agrees() + self.slots
    }

    pub const fn size(self) -> usize {
        self.differs() + self.slots
    }
}

/// This process's view of the board. The arrays are `slots` long.
#[derive(Clone, Copy)]
struct Board {
    slots: usize,
    steps: *mut u64,
    call_steps: *mut u64,
    masks: *const u64,
    switches: *const u8,
    seen: *mut u8,
    agrees: *mut u8,
    differs: *mut u8,
    trace: *mut u8,
}

/// Takes the writes that have no place on a board. The initialiser of a `static` may read
/// another static but not write one, so writing here is what makes it fail with E0080.
static mut NOWHERE: u64 = 0;

static mut BOARD: Board = Board {
    slots: 0,
    steps: &raw mut NOWHERE,
    call_steps: &raw mut NOWHERE,
    masks: core::ptr::null(),
    switches: core::ptr::null(),
    seen: core::ptr::null_mut(),
    agrees: core::ptr::null_mut(),
    differs: core::ptr::null_mut(),
    trace: core::ptr::null_mut(),
};

#[inline(always)]
const fn on_board(slot: u32) -> bool {
    // SAFETY: `BOARD` is written only before `main`, and nothing depends on `NOWHERE`'s value.
    unsafe {
        if (slot as usize) < BOARD.slots {
            return true;
        }
        NOWHERE = 0;
    }
    false
}

/// Counts a step, marks a function as seen and returns the mask of its armed mutants.
#[inline(never)]
pub const fn enter(function_slot: u32) -> u64 {
    inlined::enter(function_slot)
}

/// The same in the middle of a call, where the mask is not at hand.
#[inline(never)]
pub const fn resume(function_slot: u32) -> u64 {
    inlined::resume(function_slot)
}

/// Counts a step: one turn of a loop in that function.
#[inline(never)]
pub const fn step(function_slot: u32) {
    inlined::step(function_slot);
}

/// Whether a mutant is on.
#[cold]
#[inline(never)]
pub const fn on(slot: u32) -> bool {
    // SAFETY: the slot is within the array.
    on_board(slot) && unsafe { *BOARD.switches.add(slot as usize) != 0 }
}

/// Marks all the mutants of a site as seen, and tells whether one of them is on.
#[cold]
#[inline(never)]
pub const fn any(slots: &[u32]) -> bool {
    /// Marks the first of a site's slots once all are seen and off, which spares later visits the rest.
    const IDLE: u8 = 2;
    let (mut rest, mut switches) = (slots, 0);
    // SAFETY: each slot that is on the board is within both arrays.
    unsafe {
        let mark = match slots {
            [first, ..] if on_board(*first) => BOARD.seen.add(*first as usize),
            _ => return false,
        };
        if *mark == IDLE {
            return false;
        }
        while let [slot, later @ ..] = rest {
            if on_board(*slot) {
                *BOARD.seen.add(*slot as usize) = 1;
                switches |= *BOARD.switches.add(*slot as usize);
            }
            rest = later;
        }
        if switches == 0 {
            *mark = IDLE;
        }
    }
    switches != 0
}

/// Marks slots as seen.
#[cold]
#[inline(never)]
pub const fn reach(slots: &[u32]) {
    any(slots);
}

/// Whether two constants are the same, byte for byte.
///
/// # Safety
/// Only the compiler may evaluate this. It refuses to read padding or a pointer.
pub const unsafe fn has_same_bytes<T>(one: &T, other: &T) -> bool {
    let (one, other) = (
        (one as *const T).cast::<u8>(),
        (other as *const T).cast::<u8>(),
    );
    let mut offset = 0;
    // SAFETY: the offset is within both values, and the compiler checks each read.
    while offset < size_of::<T>() && unsafe { *one.add(offset) == *other.add(offset) } {
        offset += 1;
    }
    offset == size_of::<T>()
}

/// A digest of a constant's bytes: FNV-1a.
///
/// # Safety
/// As for [`has_same_bytes`].
pub const unsafe fn digest_of<T>(value: &T) -> usize {
    let (mut digest, mut offset) = (0xcbf2_9ce4_8422_2325_u64, 0);
    while offset < size_of::<T>() {
        // SAFETY: the offset is within the value, and the compiler checks each read.
        let byte = unsafe { *(value as *const T).cast::<u8>().add(offset) };
        digest = (digest ^ byte as u64).wrapping_mul(0x100_0000_01b3);
        offset += 1;
    }
    digest as usize
}

/// The start of the trace area, or null with no board. It is page-aligned, [`TRACE_BYTES`] long,
/// zero when a job starts and shared by all of the job's processes.
#[inline(never)]
pub const fn trace() -> *mut u8 {
    // SAFETY: `BOARD` is written only before `main`, and the trace area is the start of the board.
    unsafe {
        if !BOARD.trace.is_null() {
            *BOARD.trace.add(Layout::HAS_TRACE) = 1;
        }
        BOARD.trace
    }
}
