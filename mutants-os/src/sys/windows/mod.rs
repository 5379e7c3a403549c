//! Windows: a named file mapping, and a job object.

mod handle;
mod memory;
mod pipes;
mod tree;

pub use memory::SharedMemory;
pub use pipes::{Source, input_pipe, is_closed, output_pipe, pipe_source, read_ready, ready};
pub use tree::ProcessTree;

use std::os::windows::fs::{self as links, MetadataExt};
use std::os::windows::process::CommandExt;
use std::{fs, io, path::Path, process::Command};
use windows_sys::Win32::System::Threading::CREATE_NEW_PROCESS_GROUP;

/// Creates a folder with its parents. It inherits their rights, which in a user's profile keep
/// other users out.
pub fn create_private_dir(path: impl AsRef<Path>) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// Runs `command` and exits as it does. Returns only if it cannot be started.
pub fn exec(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

/// Fails for most users, who may not make links.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    let link = link.as_ref();
    if link.with_file_name("").join(&target).is_dir() {
        links::symlink_dir(target, link)?;
    } else {
        links::symlink_file(target, link)?;
    }
    // Wine reports success and makes nothing.
    link.symlink_metadata().map(drop)
}

/// Makes a file or folder writable.
pub fn open_up(path: &Path) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    #[expect(
        clippy::permissions_set_readonly_false,
        reason = "the lint is about Unix"
    )]
    permissions.set_readonly(false);
    fs::set_permissions(path, permissions)
}

/// Changes when a file is written or replaced.
pub fn change_stamp(file: &fs::Metadata) -> [u64; 3] {
    [
        file.creation_time(),
        file.last_write_time(),
        file.file_size(),
    ]
}

/// Keeps the console's Ctrl-C from a supervisor and its jobs.
pub fn set_apart(supervisor: &mut Command) {
    supervisor.creation_flags(CREATE_NEW_PROCESS_GROUP);
}

/// There is no `nohup` here.
pub fn keeping_nohup<T>(set_handlers: impl FnOnce() -> T) -> T {
    set_handlers()
}
