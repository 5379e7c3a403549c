//! System calls, with no libc.

#[cfg(not(all(
    target_os = "linux",
    target_pointer_width = "64",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod unsupported {
    #[cfg(woven)]
    compile_error!("switches need Linux on x86-64 or AArch64; use `--strategy rebuild`");
    #[cfg(not(woven))]
    compile_error!("cargo-mutate needs Linux on x86-64 or AArch64; use WSL 2 or a container");
}

const fn number(x86_64: usize, aarch64: usize) -> usize {
    if cfg!(target_arch = "x86_64") {
        x86_64
    } else {
        aarch64
    }
}

const READ: usize = number(0, 63);
const WRITE: usize = number(1, 64);
const CLOSE: usize = number(3, 57);
pub const LSEEK: usize = number(8, 62);
pub const MMAP: usize = number(9, 222);
pub const GETPID: usize = number(39, 172);
pub const CLONE: usize = number(56, 220);
pub const SETPGID: usize = number(109, 154);
pub const GETPPID: usize = number(110, 173);
pub const PRCTL: usize = number(157, 167);
pub const EXIT_GROUP: usize = number(231, 94);
const OPENAT: usize = number(257, 56);
const READLINKAT: usize = number(267, 78);
pub const SET_ROBUST_LIST: usize = number(273, 99);
pub const GET_ROBUST_LIST: usize = number(274, 100);

pub const O_RDONLY: usize = 0;
pub const O_WRONLY: usize = 1;
pub const O_RDWR: usize = 2;
const AT_FDCWD: usize = -100isize as usize;
const PR_SET_PDEATHSIG: usize = 1;
const SIGKILL: usize = 9;

/// A system call, or `None` if it fails. The arguments must be valid for it; the rest are zero.
pub unsafe fn call<const N: usize>(number: usize, arguments: [usize; N]) -> Option<usize> {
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

pub fn die_with_parent() {
    // SAFETY: takes no pointer.
    unsafe { call(PRCTL, [PR_SET_PDEATHSIG, SIGKILL]) };
}

pub struct Descriptor(pub usize);

impl Descriptor {
    pub fn read(&self, buffer: &mut [u8]) -> Option<usize> {
        // SAFETY: the buffer is as long as the call is told.
        unsafe { call(READ, [self.0, buffer.as_mut_ptr() as usize, buffer.len()]) }
    }

    pub fn write(&self, bytes: &[u8]) -> Option<usize> {
        // SAFETY: the buffer is as long as the call is told.
        unsafe { call(WRITE, [self.0, bytes.as_ptr() as usize, bytes.len()]) }
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: the descriptor is ours.
        unsafe { call(CLOSE, [self.0]) };
    }
}

/// `/proc/PID/...`. There is room for the longest, and for a zero after it.
pub struct ProcPath {
    bytes: [u8; 32],
    length: usize,
}

impl ProcPath {
    pub fn stat(pid: usize) -> ProcPath {
        ProcPath::of(pid).text(b"/stat")
    }

    pub fn descriptor(pid: usize, fd: usize) -> ProcPath {
        ProcPath::of(pid).text(b"/fd/").number(fd)
    }

    fn of(pid: usize) -> ProcPath {
        let (bytes, length) = ([0; 32], 0);
        ProcPath { bytes, length }.text(b"/proc/").number(pid)
    }

    fn text(mut self, text: &[u8]) -> ProcPath {
        for &byte in text {
            if let Some(place) = self.bytes.get_mut(self.length) {
                *place = byte;
                self.length += 1;
            }
        }
        self
    }

    fn number(self, number: usize) -> ProcPath {
        let lead = if number < 10 {
            self
        } else {
            self.number(number / 10)
        };
        lead.text(&[b'0' + (number % 10) as u8])
    }

    /// The start of where it leads; zeroes if it is no link.
    pub fn link(&self) -> [u8; 32] {
        let mut link = [0; 32];
        let (path, start) = (self.bytes.as_ptr() as usize, link.as_mut_ptr() as usize);
        // SAFETY: the path ends in a zero, and the buffer is as long as the call is told.
        unsafe { call(READLINKAT, [AT_FDCWD, path, start, link.len()]) };
        link
    }

    pub fn open(&self, flags: usize) -> Option<Descriptor> {
        // SAFETY: the path ends in a zero.
        unsafe { call(OPENAT, [AT_FDCWD, self.bytes.as_ptr() as usize, flags]) }.map(Descriptor)
    }
}
