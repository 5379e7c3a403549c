//! What Linux and the other Unix systems share.

pub mod tree;

pub use std::os::unix::fs::symlink;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::fs::{self, DirBuilder, Permissions};
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::{path::Path, process::Command, time::Duration};

/// Something to wait for with [`ready`].
pub type Source<'a> = BorrowedFd<'a>;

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
pub fn exec(command: &mut Command) -> io::Error {
    command.exec()
}

/// Gives the owner every right to a file or folder.
pub fn open_up(path: &Path) -> io::Result<()> {
    fs::set_permissions(
        path,
        Permissions::from_mode(path.metadata()?.mode() | 0o700),
    )
}

/// Changes when a file is written or replaced, even if its time is then set back.
pub fn change_stamp(file: &fs::Metadata) -> [u64; 3] {
    [file.ino(), file.ctime() as u64, file.ctime_nsec() as u64]
}

/// Names a supervisor in lists of processes.
pub fn set_apart(supervisor: &mut Command) {
    supervisor.arg0("mutants-lane");
}

/// Lets `set_handlers` take over any signal but a SIGHUP that is ignored.
pub fn keeping_nohup<T>(set_handlers: impl FnOnce() -> T) -> T {
    // SAFETY: sets no handler.
    let ignore = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    let was_ignored = ignore() == libc::SIG_IGN;
    let result = set_handlers();
    was_ignored.then(ignore);
    result
}

pub fn output_pipe() -> io::Result<(PipeReader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    rustix::io::ioctl_fionbio(&reader, true)?;
    Ok((reader, writer))
}

pub fn pipe_source(pipe: &PipeReader) -> Option<Source<'_>> {
    Some(pipe.as_fd())
}

/// Appends what is in an [`output_pipe`]. Zero is its end.
pub fn read_ready(pipe: &PipeReader, bytes: &mut Vec<u8>) -> io::Result<usize> {
    bytes.reserve(64 << 10);
    Ok(rustix::io::read(
        pipe,
        rustix::buffer::spare_capacity(bytes),
    )?)
}

/// This process's standard input, under a descriptor of its own.
pub fn input_pipe() -> io::Result<PipeReader> {
    Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
}

/// Whether a pipe that nobody writes to has lost its last writer.
pub fn is_closed(pipe: &PipeReader) -> bool {
    !matches!(
        ready([pipe_source(pipe)], Some(Duration::ZERO)),
        Ok([false])
    )
}

/// Waits until one of `sources` can be read or is closed, and tells which.
pub fn ready<const N: usize>(
    sources: [Option<Source>; N],
    timeout: Option<Duration>,
) -> io::Result<[bool; N]> {
    let watch = |fd| PollFd::from_borrowed_fd(fd, PollFlags::IN);
    let mut watched: Vec<_> = sources.into_iter().flatten().map(watch).collect();
    let timeout = timeout.and_then(|timeout| Timespec::try_from(timeout).ok());
    rustix::io::retry_on_intr(|| poll(&mut watched, timeout.as_ref()))?;
    let mut answers = watched.iter().map(|fd| !fd.revents().is_empty());
    Ok(sources.map(|source| source.is_some() && answers.next() == Some(true)))
}
