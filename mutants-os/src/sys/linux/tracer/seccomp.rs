//! Has the kernel hold the observed calls until the supervisor has seen them.

use super::calls::{self, Call, Event, Shape};
use super::locks::Halt;
use super::observation::{Observation, Sight};
use crate::sys::{linux::call::checked, unix::tree::kill};
use libc::{seccomp_data, seccomp_notif, seccomp_notif_resp, sock_filter};
use std::io;
use std::mem::{self, offset_of};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};

/// `AUDIT_ARCH_X86_64` or `AUDIT_ARCH_AARCH64`.
const NATIVE: u32 = 0xc000_0000
    | if cfg!(target_arch = "x86_64") {
        62
    } else {
        183
    };
/// `SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP`: the job and the supervisor take turns on one processor.
const SYNC_WAKE_UP: libc::c_ulong = 1;

pub struct Listener(OwnedFd);

impl Listener {
    /// Observes the calling thread and all that it starts, for good. Fails on an old kernel, in
    /// some containers, and under another listener.
    pub fn install(sight: Sight) -> io::Result<Listener> {
        let mut filter = filter(sight);
        let program = libc::sock_fprog {
            len: filter.len() as u16,
            filter: filter.as_mut_ptr(),
        };
        // Without `SPEC_ALLOW`, some kernels slow a filtered process down. `TSYNC_ESRCH` does
        // nothing here but fail before Linux 5.7: some of those cannot let a call go ahead.
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER
            | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW
            | libc::SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
        let mode = libc::SECCOMP_SET_MODE_FILTER;
        let install = |flags: libc::c_ulong| {
            // SAFETY: `program` and its filter outlive the call.
            checked(unsafe { libc::syscall(libc::SYS_seccomp, mode, flags, &program) })
        };
        rustix::thread::set_no_new_privs(true)?;
        // From Linux 5.19, this keeps signals from interrupting a call that we are handling.
        let steadier = flags | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        let fd = install(steadier).or_else(|_| install(flags))? as i32;
        // SAFETY: the descriptor is new and ours. The request takes a number; before Linux 6.6 it
        // fails, which only costs time.
        unsafe {
            libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP);
            Ok(Listener(OwnedFd::from_raw_fd(fd)))
        }
    }

    /// Lets one waiting call go ahead. If it would collide, kills the caller.
    pub fn serve(&self, observation: &mut Observation) -> Result<(), Halt> {
        let Some(notice) = self.receive() else {
            return Ok(());
        };
        let call = Call {
            thread: notice.pid,
            number: notice.data.nr.into(),
            args: notice.data.args,
        };
        let event = match notice.data.arch {
            NATIVE => call.event(),
            _ => Event::Unknown,
        };
        observation.see(event).inspect_err(|_| kill(notice.pid))?;
        self.proceed(notice.id);
        Ok(())
    }

    /// `None` if the caller was interrupted or killed meanwhile.
    fn receive(&self) -> Option<seccomp_notif> {
        // SAFETY: the request fills in a `seccomp_notif`, which must be all zeroes before.
        unsafe {
            let mut notice: seccomp_notif = mem::zeroed();
            let request = libc::SECCOMP_IOCTL_NOTIF_RECV;
            (libc::ioctl(self.0.as_raw_fd(), request, &mut notice) == 0).then_some(notice)
        }
    }

    fn proceed(&self, id: u64) {
        let mut response = seccomp_notif_resp {
            id,
            val: 0,
            error: 0,
            flags: libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
        };
        let request = libc::SECCOMP_IOCTL_NOTIF_SEND;
        // SAFETY: the request takes a `seccomp_notif_resp`. It fails only if the caller is gone.
        unsafe { libc::ioctl(self.0.as_raw_fd(), request, &mut response) };
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// A classic BPF program that reports the observed calls, and every call in a foreign convention.
fn filter(sight: Sight) -> Vec<sock_filter> {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W};
    let op = |code: u32, k, jt, jf| sock_filter {
        code: code as u16,
        jt,
        jf,
        k,
    };
    let load = |offset: usize| op(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0, 0);
    let if_equal = |value, length| op(BPF_JMP | BPF_JEQ, value, 0, length);
    let report = op(BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0, 0);
    let allow = op(BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0);

    let argument = |index: usize| load(offset_of!(seccomp_data, args) + 8 * index);
    let by_flags = |index: usize, flags: i32, with, without| {
        let test = op(BPF_JMP | BPF_JSET, flags as u32, 0, 1);
        vec![argument(index), test, with, without]
    };
    let writing = libc::O_WRONLY | libc::O_RDWR | libc::O_CREAT | libc::O_TRUNC;

    let mut program = vec![
        load(offset_of!(seccomp_data, arch)),
        op(BPF_JMP | BPF_JEQ, NATIVE, 1, 0),
        report,
        load(offset_of!(seccomp_data, nr)),
    ];
    // A mutant can turn a process id into -1, into 1 or into its parent's. Under cargo the first and
    // the last would end the test run. Signal zero only looks.
    let end = op(BPF_RET, libc::SECCOMP_RET_KILL_PROCESS, 0, 0);
    let refuse = op(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32, 0, 0);
    let mut kill = vec![argument(1), if_equal(0, 1), allow, argument(0)];
    for (pid, answer) in [(u32::MAX, end), (std::process::id(), end), (1, refuse)] {
        kill.extend([if_equal(pid, 1), answer]);
    }
    kill.push(allow);
    program.push(if_equal(libc::SYS_kill as u32, kill.len() as u8));
    program.extend(kill);
    for (number, shape) in calls::observed() {
        let body = match (shape, sight) {
            (Shape::Stat(_) | Shape::Clone | Shape::CloneHow, Sight::Writes) => continue,
            (Shape::Clone, _) => by_flags(0, libc::CLONE_THREAD, report, allow),
            (Shape::Path(_, act, _), Sight::Writes) if !act.writes() => continue,
            (Shape::Open(_, flags), Sight::Writes) => by_flags(flags, writing, report, allow),
            (Shape::Stat(flags), _) => by_flags(flags, libc::AT_EMPTY_PATH, allow, report),
            _ => vec![report],
        };
        program.push(if_equal(number as u32, body.len() as u8));
        program.extend(body);
    }
    program.push(allow);
    program
}
