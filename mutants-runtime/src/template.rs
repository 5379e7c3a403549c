//! Stops a process before `main`, and forks it whenever the supervisor wants the same job again.
//!
//! Loading and linking is most of what a small test costs. A template has done that, and no more.

use super::kernel::{self, ProcPath, call, die_with_parent};

const PR_GET_TID_ADDRESS: usize = 40;
const CLONE_PARENT: usize = 0x8000;
const CLONE_CHILD_CLEARTID: usize = 0x20_0000;
const CLONE_CHILD_SETTID: usize = 0x100_0000;
const SIGCHLD: usize = 17;

/// Returns in each process that is to go on to `main`: in every fork, or in this very one if the
/// supervisor closes the pipe without a request.
pub fn serve(supervisor: usize, offer: [u32; 2]) -> Option<()> {
    let [requests @ (1..), answers] = offer else {
        return None;
    };
    let thread = Thread::current()?;
    let requests = ProcPath::descriptor(supervisor, requests as usize).open(kernel::O_RDONLY)?;
    let answers = ProcPath::descriptor(supervisor, answers as usize).open(kernel::O_WRONLY)?;
    let answer = |pid: usize| answers.write(&(pid as u32).to_ne_bytes());
    let is_requested = || requests.read(&mut [0]) == Some(1);
    // SAFETY: takes no pointer.
    answer(unsafe { call(kernel::GETPID, []) }?)?;
    is_requested().then_some(())?;
    while let Some(pid) = thread.fork() {
        if pid == 0 {
            return Some(());
        }
        if answer(pid).is_none() || !is_requested() {
            break;
        }
    }
    // SAFETY: takes no pointer.
    unsafe { call(kernel::EXIT_GROUP, [0]) }.map(drop)
}

/// What glibc has told the kernel about this thread, and would tell it again in its own `fork`.
struct Thread {
    id_address: usize,
    robust_list: [usize; 2],
}

impl Thread {
    fn current() -> Option<Thread> {
        let (mut id_address, mut head, mut length) = (0usize, 0usize, 0usize);
        let out = |place: &mut usize| place as *mut usize as usize;
        // SAFETY: each pointer is to a word, and the calls write one word to each.
        unsafe {
            call(kernel::PRCTL, [PR_GET_TID_ADDRESS, out(&mut id_address)])?;
            call(
                kernel::GET_ROBUST_LIST,
                [0, out(&mut head), out(&mut length)],
            )?;
        }
        Some(Thread {
            id_address,
            robust_list: [head, length],
        })
    }

    /// The new process is the supervisor's child and leads a group, like one that it starts itself.
    fn fork(&self) -> Option<usize> {
        let flags = CLONE_PARENT | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | SIGCHLD;
        // SAFETY: the supervisor makes requests only of a process with glibc and one thread. The
        // address of the id comes fourth on x86-64 and fifth on AArch64; the other is not read.
        unsafe {
            let pid = call(
                kernel::CLONE,
                [flags, 0, 0, self.id_address, self.id_address],
            )?;
            if pid == 0 {
                call(kernel::SET_ROBUST_LIST, self.robust_list);
                call(kernel::SETPGID, [0, 0]);
                die_with_parent();
            }
            Some(pid)
        }
    }
}
