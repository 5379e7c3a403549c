//! Finds the board with no libc, as the standard input of an ancestor. The supervisor adopts
//! orphans, so it is one whatever a process does to its environment, descriptors or session.

use crate::BOARD_NAME;
use crate::name::{Name, leading_number};

#[cfg(not(all(
    target_os = "linux",
    target_pointer_width = "64",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod unsupported {
    #[cfg(woven)]
    compile_error!("switches need Linux on x86-64 or AArch64; use `--strategy rebuild`");
    #[cfg(not(woven))]
    compile_error!("cargo-mutate needs `--features portable` on this processor");
}

const fn number(x86_64: usize, aarch64: usize) -> usize {
    if cfg!(target_arch = "x86_64") {
        x86_64
    } else {
        aarch64
    }
}

const READ: usize = number(0, 63);
const CLOSE: usize = number(3, 57);
const LSEEK: usize = number(8, 62);
const MMAP: usize = number(9, 222);
const GETPPID: usize = number(110, 173);
const PRCTL: usize = number(157, 167);
const OPENAT: usize = number(257, 56);
const READLINKAT: usize = number(267, 78);
const GETSID: usize = number(124, 156);

const O_RDONLY: usize = 0;
const O_RDWR: usize = 2;
const AT_FDCWD: usize = -100isize as usize;
const PR_SET_PDEATHSIG: usize = 1;
const SIGKILL: usize = 9;
const SEEK_END: usize = 2;
const PROT_READ_WRITE: usize = 3;
const MAP_SHARED: usize = 1;
const STDIN: &str = "/fd/0";

pub fn map_board() -> Option<*mut u8> {
    // SAFETY: neither takes a pointer.
    let (parent, session) = unsafe { (call(GETPPID, []), call(GETSID, [0])) };
    let ancestors = core::iter::successors(parent, |&pid| parent_of(pid));
    // Where a sandbox lets it adopt no orphans, it still leads their session.
    let supervisor = ancestors.chain(session).find(|&pid| has_board(pid))?;
    let board = ProcPath::of(supervisor, STDIN).open(O_RDWR)?;
    // SAFETY: takes no pointer, and the mapping is a new one.
    unsafe {
        if Some(supervisor) == parent {
            // A runaway must not outlive a supervisor that is killed outright.
            call(PRCTL, [PR_SET_PDEATHSIG, SIGKILL]);
        }
        let size = call(LSEEK, [board.0, 0, SEEK_END])?;
        Some(call(MMAP, [0, size, PROT_READ_WRITE, MAP_SHARED, board.0])? as *mut u8)
    }
}

fn has_board(pid: usize) -> bool {
    let expected = "/memfd:".bytes().chain(BOARD_NAME.bytes()).chain([b' ']);
    expected
        .zip(&ProcPath::of(pid, STDIN).link())
        .all(|(want, &got)| want == got)
}

/// Reads `PID (NAME) STATE PARENT ...`, where only the name can hold a parenthesis.
fn parent_of(pid: usize) -> Option<usize> {
    let mut text = [0u8; 64];
    ProcPath::of(pid, "/stat").open(O_RDONLY)?.read(&mut text)?;
    let name_end = text.iter().rposition(|&byte| byte == b')')?;
    let rest = text.get(name_end + ") S ".len()..)?;
    Some(leading_number(rest.iter().copied()))
}

#[allow(dead_code, reason = "only probes ask")]
pub fn thread_id() -> usize {
    let pointer;
    // SAFETY: reads the thread pointer, which the C library sets before any test runs.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        core::arch::asm!("mov {}, fs:0", out(reg) pointer, options(nostack, readonly));
        #[cfg(target_arch = "aarch64")]
        core::arch::asm!("mrs {}, tpidr_el0", out(reg) pointer, options(nostack, nomem));
    }
    pointer
}

/// A system call, or `None` if it fails. The arguments must be valid for it; the rest are zero.
unsafe fn call<const N: usize>(number: usize, arguments: [usize; N]) -> Option<usize> {
    let [a, b, c, d, e, f] = core::array::from_fn(|n| arguments.get(n).copied().unwrap_or(0));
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

struct Descriptor(usize);

impl Descriptor {
    fn read(&self, buffer: &mut [u8]) -> Option<usize> {
        // SAFETY: the buffer is as long as the call is told.
        unsafe { call(READ, [self.0, buffer.as_mut_ptr() as usize, buffer.len()]) }
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: the descriptor is ours.
        unsafe { call(CLOSE, [self.0]) };
    }
}

/// `/proc/PID/...`
struct ProcPath(Name);

impl ProcPath {
    fn of(pid: usize, file: &str) -> ProcPath {
        ProcPath(Name::of("/proc/").number(pid).text(file))
    }

    /// The start of where it leads; zeroes if it is no link.
    fn link(&self) -> [u8; 32] {
        let mut link = [0; 32];
        let (path, start) = (self.0.as_ptr() as usize, link.as_mut_ptr() as usize);
        // SAFETY: the path ends in a zero, and the buffer is as long as the call is told.
        unsafe { call(READLINKAT, [AT_FDCWD, path, start, link.len()]) };
        link
    }

    fn open(&self, flags: usize) -> Option<Descriptor> {
        // SAFETY: the path ends in a zero.
        unsafe { call(OPENAT, [AT_FDCWD, self.0.as_ptr() as usize, flags]) }.map(Descriptor)
    }
}
