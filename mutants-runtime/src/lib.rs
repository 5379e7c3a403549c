//! The run-time switch, internal to cargo-mutate.
//!
//! Woven code and the runner talk through a *board*: shared memory with one slot for each
//! function and each mutant. A process that finds no board runs the original code.
//!
//! The runner compiles this one file with the project's own rustc, as edition 2021 and with
//! `--cfg woven`. It must link into any crate, so it never panics and uses not even libc.
//!
//! The switches are `const fn`, so that they can stand in one. That rules out atomics: threads
//! that race can lose steps, which only makes a budget more generous. Evaluating a switch at
//! compile time fails with E0080, which is how the runner learns what needs a rebuild.

#![no_std]

/// The text of this file.
#[cfg(not(woven))]
pub const SOURCE: &str = include_str!("lib.rs");

/// The name of a board's memfd. It is the standard input of an ancestor of every woven process.
pub const BOARD_NAME: &str = "mutants-board";

/// The size of the trace area. Only the pages that are touched take memory.
pub const TRACE_BYTES: usize = 64 << 20;

/// The byte offset of each part of a board.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub slots: usize,
}

impl Layout {
    /// A `u64`, alone in its cache line.
    pub const STEPS: usize = TRACE_BYTES;
    /// A `u64` for each slot: which mutants of that function are armed.
    pub const MASKS: usize = Self::STEPS + 128;
    /// [`TRACE_BYTES`] bytes for analyses.
    pub const TRACE: usize = 0;

    /// The layout of a board that is `bytes` long.
    pub const fn of_size(bytes: usize) -> Layout {
        let slots = bytes.saturating_sub(Self::MASKS) / 10;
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

    pub const fn size(self) -> usize {
        self.seen() + self.slots
    }
}

/// This process's view of the board. The arrays are `slots` long.
#[derive(Clone, Copy)]
struct Board {
    slots: usize,
    steps: *mut u64,
    masks: *const u64,
    switches: *const u8,
    seen: *mut u8,
    trace: *mut u8,
}

/// Takes the writes that have no place on a board. The initialiser of a `static` may read
/// another static but not write one, so writing here is what makes it fail with E0080.
static mut NOWHERE: u64 = 0;

static mut BOARD: Board = Board {
    slots: 0,
    steps: &raw mut NOWHERE,
    masks: core::ptr::null(),
    switches: core::ptr::null(),
    seen: core::ptr::null_mut(),
    trace: core::ptr::null_mut(),
};

#[inline(always)]
const fn count_step() {
    // SAFETY: `BOARD` is written only before `main`, and `steps` always points at a `u64`.
    unsafe { *BOARD.steps = (*BOARD.steps).wrapping_add(1) }
}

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
    count_step();
    if !on_board(function_slot) {
        return 0;
    }
    // SAFETY: the slot is within both arrays.
    unsafe {
        *BOARD.seen.add(function_slot as usize) = 1;
        *BOARD.masks.add(function_slot as usize)
    }
}

/// Counts a step: one turn of a loop.
#[inline(never)]
pub const fn step() {
    count_step();
}

/// Whether a mutant is on.
#[inline(never)]
pub const fn on(slot: u32) -> bool {
    // SAFETY: the slot is within the array.
    on_board(slot) && unsafe { *BOARD.switches.add(slot as usize) != 0 }
}

/// Marks all the mutants of a site as seen, and tells whether one of them is on.
#[inline(never)]
pub const fn any(mut slots: &[u32]) -> bool {
    let mut switches = 0;
    while let [slot, rest @ ..] = slots {
        if on_board(*slot) {
            // SAFETY: the slot is within both arrays.
            unsafe {
                *BOARD.seen.add(*slot as usize) = 1;
                switches |= *BOARD.switches.add(*slot as usize);
            }
        }
        slots = rest;
    }
    switches != 0
}

/// Marks slots as seen.
#[inline(never)]
pub const fn reach(slots: &[u32]) {
    any(slots);
}

/// The start of the trace area, or null with no board. It is page-aligned, [`TRACE_BYTES`] long,
/// zero when a job starts and shared by all of the job's processes.
#[inline(never)]
pub const fn trace() -> *mut u8 {
    // SAFETY: `BOARD` is written only before `main`.
    unsafe { BOARD.trace }
}

/// Finds the board before `main`. The supervisor adopts orphans, so it is an ancestor of every
/// process of a job, whatever that process does to its environment, descriptors or session.
#[cfg(woven)]
mod attach {
    use super::{BOARD, BOARD_NAME, Board, Layout};
    use core::ffi::CStr;

    // The priority puts this ahead of the project's own constructors.
    #[used]
    #[unsafe(link_section = ".init_array.00098")]
    static HOOK: extern "C" fn() = attach;

    const AT_FDCWD: usize = -100isize as usize;
    const O_RDWR: usize = 2;
    const SEEK_END: usize = 2;
    const PROT_READ_WRITE: usize = 3;
    const MAP_SHARED: usize = 1;
    const PR_SET_PDEATHSIG: usize = 1;
    const SIGKILL: usize = 9;

    extern "C" fn attach() {
        // SAFETY: takes no pointer.
        let parent = unsafe { call(sys::GETPPID, [0; 6]) };
        let mut ancestor = parent;
        while let Some(pid @ 1..) = ancestor {
            let stdin = ProcPath::new(pid, c"/fd/0");
            if stdin.is_board() {
                stdin.with_open(O_RDWR, map);
                if ancestor == parent {
                    // A runaway must not outlive a supervisor that is killed outright.
                    // SAFETY: takes no pointer.
                    unsafe { call(sys::PRCTL, [PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0, 0]) };
                }
                return;
            }
            ancestor = ProcPath::new(pid, c"/stat").with_open(0, parent_in_stat);
        }
    }

    fn map(fd: usize) -> Option<()> {
        // SAFETY: the mapping is new, is never unmapped and covers the layout. No other thread
        // can be running this copy of the runtime yet.
        unsafe {
            let size = call(sys::LSEEK, [fd, 0, SEEK_END, 0, 0, 0])?;
            let base = call(sys::MMAP, [0, size, PROT_READ_WRITE, MAP_SHARED, fd, 0])? as *mut u8;
            let layout = Layout::of_size(size);
            BOARD = Board {
                slots: layout.slots,
                steps: base.add(Layout::STEPS).cast(),
                masks: base.add(Layout::MASKS).cast(),
                switches: base.add(layout.switches()),
                seen: base.add(layout.seen()),
                trace: base.add(Layout::TRACE),
            };
        }
        Some(())
    }

    /// Reads `PID (NAME) STATE PARENT ...`, where only the name can hold a parenthesis.
    fn parent_in_stat(fd: usize) -> Option<usize> {
        let mut text = [0u8; 64];
        let start = text.as_mut_ptr() as usize;
        // SAFETY: the buffer is as long as the call is told.
        unsafe { call(sys::READ, [fd, start, text.len(), 0, 0, 0])? };
        let name_end = text.iter().rposition(|&byte| byte == b')')?;
        let rest = text.get(name_end + ") S ".len()..)?;
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit());
        Some(digits.fold(0, |pid, digit| pid * 10 + usize::from(digit - b'0')))
    }

    /// `/proc/PID/...`, ending in a zero byte.
    struct ProcPath([u8; 32]);

    impl ProcPath {
        fn new(pid: usize, file: &CStr) -> ProcPath {
            let mut path = [0; 32];
            let mut places = path.iter_mut();
            let mut push = |byte| places.next().map(|place| *place = byte);
            b"/proc/".iter().for_each(|&byte| _ = push(byte));
            let mut unit = 1_000_000_000;
            while unit > 0 {
                if pid >= unit {
                    push(b'0' + (pid / unit % 10) as u8);
                }
                unit /= 10;
            }
            file.to_bytes().iter().for_each(|&byte| _ = push(byte));
            ProcPath(path)
        }

        fn is_board(&self) -> bool {
            let mut link = [0u8; 32];
            let (path, start) = (self.0.as_ptr() as usize, link.as_mut_ptr() as usize);
            // SAFETY: the path ends in a zero, and the buffer is as long as the call is told.
            unsafe { call(sys::READLINKAT, [AT_FDCWD, path, start, link.len(), 0, 0]) };
            let expected = "/memfd:".bytes().chain(BOARD_NAME.bytes()).chain([b' ']);
            expected.zip(&link).all(|(want, &got)| want == got)
        }

        fn with_open<T>(&self, flags: usize, work: impl Fn(usize) -> Option<T>) -> Option<T> {
            let path = self.0.as_ptr() as usize;
            // SAFETY: the path ends in a zero.
            let fd = unsafe { call(sys::OPENAT, [AT_FDCWD, path, flags, 0, 0, 0])? };
            let result = work(fd);
            // SAFETY: the descriptor is ours.
            unsafe { call(sys::CLOSE, [fd, 0, 0, 0, 0, 0]) };
            result
        }
    }

    /// A system call, or `None` if it fails. The arguments must be valid for it.
    unsafe fn call(number: usize, [a, b, c, d, e, f]: [usize; 6]) -> Option<usize> {
        let result: usize;
        // SAFETY: the kernel's calling convention.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            core::arch::asm!("syscall", inlateout("rax") number => result, in("rdi") a,
                in("rsi") b, in("rdx") c, in("r10") d, in("r8") e, in("r9") f,
                lateout("rcx") _, lateout("r11") _, options(nostack));
            #[cfg(target_arch = "aarch64")]
            core::arch::asm!("svc 0", in("x8") number, inlateout("x0") a => result, in("x1") b,
                in("x2") c, in("x3") d, in("x4") e, in("x5") f, options(nostack));
        }
        (result as isize >= 0).then_some(result)
    }

    #[cfg(not(all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    )))]
    compile_error!("switches work on Linux on x86-64 and AArch64; use `--strategy rebuild`");

    /// System call numbers.
    mod sys {
        const fn number(x86_64: usize, aarch64: usize) -> usize {
            if cfg!(target_arch = "x86_64") {
                x86_64
            } else {
                aarch64
            }
        }

        pub const READ: usize = number(0, 63);
        pub const CLOSE: usize = number(3, 57);
        pub const LSEEK: usize = number(8, 62);
        pub const MMAP: usize = number(9, 222);
        pub const GETPPID: usize = number(110, 173);
        pub const PRCTL: usize = number(157, 167);
        pub const OPENAT: usize = number(257, 56);
        pub const READLINKAT: usize = number(267, 78);
    }
}
