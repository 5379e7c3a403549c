//! Small services of the operating system.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::fs::{self, DirBuilder, Permissions};
use std::os::fd::BorrowedFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::{io, process, time::Duration};

/// Creates a folder, with its parents, that only this user can enter. Refuses one that belongs
/// to another user.
pub fn create_private_dir(path: impl AsRef<Path>) -> io::Result<()> {
    let path = path.as_ref();
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let user = rustix::process::geteuid().as_raw();
    if fs::symlink_metadata(path)?.uid() != user || fs::metadata(path)?.uid() != user {
        let message = format!(
            "{} belongs to another user; remove it or choose another folder",
            path.display()
        );
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
    }
    fs::set_permissions(path, Permissions::from_mode(0o700))
}

/// Replaces this process with `command`. Returns only if that fails.
pub fn exec(command: &mut process::Command) -> io::Error {
    command.exec()
}

/// A path to this program that holds while this process lives, even if the file is replaced.
pub fn own_executable() -> PathBuf {
    format!("/proc/{}/exe", process::id()).into()
}

/// Waits until one of `sources` can be read or is closed, and tells which.
pub(crate) fn ready<const N: usize>(
    sources: [Option<BorrowedFd>; N],
    timeout: Option<Duration>,
) -> io::Result<[bool; N]> {
    let watch = |fd| PollFd::from_borrowed_fd(fd, PollFlags::IN);
    let mut watched: Vec<_> = sources.into_iter().flatten().map(watch).collect();
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    rustix::io::retry_on_intr(|| poll(&mut watched, timeout.as_ref()))?;
    let mut answers = watched.iter().map(|fd| !fd.revents().is_empty());
    Ok(sources.map(|source| source.is_some() && answers.next() == Some(true)))
}

/// The result of a libc call that returns -1 on failure.
pub(crate) fn checked<T: PartialOrd + Default>(result: T) -> io::Result<T> {
    if result < T::default() {
        return Err(io::Error::last_os_error());
    }
    Ok(result)
}

/// Copies memory of another process. Stops short at a page that is not mapped.
pub(crate) fn read_memory(pid: u32, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
    let span = |start| libc::iovec {
        iov_base: start as *mut _,
        iov_len: buffer.len(),
    };
    let (mut local, remote) = (span(0), span(address));
    local.iov_base = buffer.as_mut_ptr().cast();
    // SAFETY: only `buffer` is written; the kernel checks the remote address.
    let count = checked(unsafe { libc::process_vm_readv(pid as _, &local, 1, &remote, 1, 0) })?;
    Ok(count as usize)
}

/// Puts what was being done in front of an error.
pub(crate) fn while_trying(to: &str, path: &Path) -> impl FnOnce(io::Error) -> io::Error {
    move |error| {
        let message = format!("cannot {to} {}: {error}", path.display());
        io::Error::new(error.kind(), message)
    }
}
