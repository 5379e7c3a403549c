//! The system calls that are observed, and what each one means.

use crate::sys::linux::memory::read_memory;
use libc::c_long;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::{ffi::OsStr, fs, io};

#[derive(Clone, Copy, PartialEq)]
pub enum Act {
    Read,
    List,
    /// Makes it the working folder.
    Enter,
    /// Fails if the path exists.
    Create,
    /// Fails unless the path exists.
    Change,
    /// Creates or changes.
    Write,
    Remove,
}

impl Act {
    pub fn writes(self) -> bool {
        !matches!(self, Act::Read | Act::List | Act::Enter)
    }
}

pub struct Target {
    /// Absolute, and otherwise as the job spelled it.
    pub path: PathBuf,
    /// Whether the call follows a link in the last component.
    pub follow: bool,
}

pub enum Event {
    Path(Target, Act),
    Link {
        from: Target,
        to: Target,
    },
    Rename {
        from: Target,
        to: Target,
    },
    /// A bind or a connect. `name` is a port or an abstract name, unless the kernel picks it.
    Socket {
        name: Option<Vec<u8>>,
        bind: bool,
    },
    Thread,
    /// A call that is of no interest, or is bound to fail.
    Nothing,
    /// A call whose effect cannot be known.
    Unknown,
}

/// Which arguments hold a path.
#[derive(Clone, Copy)]
pub enum Place {
    /// A path from the working folder.
    Cwd(usize),
    /// A folder's descriptor, and in the next argument a path from there.
    At(usize),
    /// The file's descriptor.
    Fd(usize),
}

#[derive(Clone, Copy)]
pub enum Follow {
    Yes,
    No,
    /// Unless this argument has `AT_SYMLINK_NOFOLLOW`.
    ByFlags(usize),
}

#[derive(Clone, Copy)]
pub enum Shape {
    Path(Place, Act, Follow),
    /// With the argument that holds the flags.
    Open(Place, usize),
    /// `openat2`, whose flags are in memory.
    OpenHow,
    /// With the argument that holds the flags. An `fstat` in this form is not observed.
    Stat(usize),
    Link(Place, Place),
    Rename(Place, Place),
    Bind,
    Connect,
    /// Observed only if it starts a thread.
    Clone,
    /// `clone3`, whose flags are in memory.
    CloneHow,
    /// Lets the job reach files with no call that we could see.
    Opaque,
}

/// The same number on every architecture, and not yet in libc for all of them.
const SYS_FCHMODAT2: c_long = 452;

pub fn observed() -> impl Iterator<Item = (c_long, Shape)> {
    use {Act::*, Follow::*, Place::*, Shape::Path, libc::*};
    const CALLS: &[(c_long, Shape)] = &[
        (SYS_openat, Shape::Open(At(0), 2)),
        (SYS_openat2, Shape::OpenHow),
        (SYS_newfstatat, Shape::Stat(3)),
        (SYS_statx, Shape::Stat(2)),
        (SYS_faccessat, Path(At(0), Read, Yes)),
        (SYS_faccessat2, Path(At(0), Read, ByFlags(3))),
        (SYS_readlinkat, Path(At(0), Read, No)),
        (SYS_execve, Path(Cwd(0), Read, Yes)),
        (SYS_execveat, Path(At(0), Read, ByFlags(4))),
        (SYS_chdir, Path(Cwd(0), Enter, Yes)),
        (SYS_mkdirat, Path(At(0), Create, No)),
        (SYS_mknodat, Path(At(0), Create, No)),
        (SYS_symlinkat, Path(At(1), Create, No)),
        (SYS_unlinkat, Path(At(0), Remove, No)),
        (SYS_truncate, Path(Cwd(0), Change, Yes)),
        (SYS_fchmod, Path(Fd(0), Change, No)),
        (SYS_fchmodat, Path(At(0), Change, Yes)),
        (SYS_FCHMODAT2, Path(At(0), Change, ByFlags(3))),
        (SYS_utimensat, Path(At(0), Change, ByFlags(3))),
        (SYS_flock, Path(Fd(0), Change, No)),
        (SYS_linkat, Shape::Link(At(0), At(2))),
        (RENAMEAT, Shape::Rename(At(0), At(2))),
        (SYS_renameat2, Shape::Rename(At(0), At(2))),
        (SYS_bind, Shape::Bind),
        (SYS_connect, Shape::Connect),
        (SYS_clone, Shape::Clone),
        (SYS_clone3, Shape::CloneHow),
        (SYS_io_uring_setup, Shape::Opaque),
        (SYS_chroot, Shape::Opaque),
        (SYS_pivot_root, Shape::Opaque),
    ];
    #[cfg(target_arch = "x86_64")]
    const OLDER_CALLS: &[(c_long, Shape)] = &[
        (SYS_open, Shape::Open(Cwd(0), 1)),
        (SYS_creat, Path(Cwd(0), Write, Yes)),
        (SYS_stat, Path(Cwd(0), Read, Yes)),
        (SYS_lstat, Path(Cwd(0), Read, No)),
        (SYS_access, Path(Cwd(0), Read, Yes)),
        (SYS_readlink, Path(Cwd(0), Read, No)),
        (SYS_mkdir, Path(Cwd(0), Create, No)),
        (SYS_mknod, Path(Cwd(0), Create, No)),
        (SYS_symlink, Path(Cwd(1), Create, No)),
        (SYS_unlink, Path(Cwd(0), Remove, No)),
        (SYS_rmdir, Path(Cwd(0), Remove, No)),
        (SYS_chmod, Path(Cwd(0), Change, Yes)),
        (SYS_utime, Path(Cwd(0), Change, Yes)),
        (SYS_utimes, Path(Cwd(0), Change, Yes)),
        (SYS_link, Shape::Link(Cwd(0), Cwd(1))),
        (SYS_rename, Shape::Rename(Cwd(0), Cwd(1))),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    const OLDER_CALLS: &[(c_long, Shape)] = &[];
    CALLS.iter().chain(OLDER_CALLS).copied()
}

/// libc leaves this out for AArch64, whose kernel has it.
const RENAMEAT: c_long = if cfg!(target_arch = "x86_64") {
    264
} else {
    38
};

/// A call that a thread is waiting in.
pub struct Call {
    pub thread: u32,
    pub number: c_long,
    pub args: [u64; 6],
}

impl Call {
    pub fn event(&self) -> Event {
        let Some((_, shape)) = observed().find(|(number, _)| *number == self.number) else {
            return Event::Unknown;
        };
        self.decode(shape).unwrap_or_else(|error| {
            match error.raw_os_error() {
                // A bad address or descriptor, or a thread that has been killed.
                Some(libc::EFAULT | libc::ENOENT | libc::ENAMETOOLONG | libc::ESRCH) => {
                    Event::Nothing
                }
                _ => Event::Unknown,
            }
        })
    }

    fn decode(&self, shape: Shape) -> io::Result<Event> {
        let target = |place| self.target(place, Follow::No);
        Ok(match shape {
            Shape::Path(place, act, follow) => Event::Path(self.target(place, follow)?, act),
            Shape::Stat(flags) => Event::Path(
                self.target(Place::At(0), Follow::ByFlags(flags))?,
                Act::Read,
            ),
            Shape::Open(place, flags) => self.open(place, self.args[flags] as i32)?,
            Shape::OpenHow => self.open(Place::At(0), self.flags_at(2)?)?,
            Shape::CloneHow if self.flags_at(0)? & libc::CLONE_THREAD == 0 => Event::Nothing,
            Shape::Clone | Shape::CloneHow => Event::Thread,
            Shape::Link(from, to) => {
                let (from, to) = (target(from)?, target(to)?);
                Event::Link { from, to }
            }
            Shape::Rename(from, to) => {
                let (from, to) = (target(from)?, target(to)?);
                Event::Rename { from, to }
            }
            Shape::Bind => self.socket(true)?,
            Shape::Connect => self.socket(false)?,
            Shape::Opaque => Event::Unknown,
        })
    }

    /// The flags at the start of the structure that an argument points to.
    fn flags_at(&self, argument: usize) -> io::Result<i32> {
        let mut flags = [0; 8];
        read_memory(self.thread, self.args[argument], &mut flags)?;
        Ok(u64::from_ne_bytes(flags) as i32)
    }

    fn open(&self, place: Place, flags: i32) -> io::Result<Event> {
        let has = |wanted| flags & wanted == wanted;
        let act = match () {
            // A file with no name touches nothing until it is linked.
            _ if has(libc::O_TMPFILE) => Act::Read,
            _ if has(libc::O_DIRECTORY) => Act::List,
            _ if has(libc::O_CREAT | libc::O_EXCL) => Act::Create,
            _ if has(libc::O_CREAT) => Act::Write,
            _ if has(libc::O_WRONLY) || has(libc::O_RDWR) || has(libc::O_TRUNC) => Act::Change,
            _ => Act::Read,
        };
        let stays = has(libc::O_NOFOLLOW) || act == Act::Create;
        let follow = if stays { Follow::No } else { Follow::Yes };
        Ok(Event::Path(self.target(place, follow)?, act))
    }

    fn socket(&self, bind: bool) -> io::Result<Event> {
        let mut address =
            vec![0; (self.args[2] as u32 as usize).min(size_of::<libc::sockaddr_un>())];
        read_memory(self.thread, self.args[1], &mut address)?;
        let Some((family, rest)) = address.split_first_chunk() else {
            return Ok(Event::Nothing);
        };
        let name = match (u16::from_ne_bytes(*family).into(), rest) {
            (libc::AF_INET | libc::AF_INET6, [0, 0, ..]) => None,
            (libc::AF_INET | libc::AF_INET6, [high, low, ..]) => Some(vec![*high, *low]),
            (libc::AF_UNIX, [0, ..]) => Some(address.clone()),
            (libc::AF_UNIX, [_, ..]) => {
                let path = self.absolute(libc::AT_FDCWD, until_zero(rest))?;
                // Whoever listens there is outside the file system's story.
                if !bind && path.exists() {
                    return Ok(Event::Socket { name: None, bind });
                }
                let act = if bind { Act::Create } else { Act::Read };
                return Ok(Event::Path(
                    Target {
                        path,
                        follow: !bind,
                    },
                    act,
                ));
            }
            _ => None,
        };
        Ok(Event::Socket { name, bind })
    }

    fn target(&self, place: Place, follow: Follow) -> io::Result<Target> {
        let (folder, address) = match place {
            Place::Cwd(index) => (libc::AT_FDCWD, self.args[index]),
            Place::At(index) => (self.args[index] as i32, self.args[index + 1]),
            Place::Fd(index) => (self.args[index] as i32, 0),
        };
        let mut text = [0; libc::PATH_MAX as usize];
        // Most paths are short, and a short read is cheaper.
        if address != 0 {
            read_memory(self.thread, address, &mut text[..256])?;
            if !text[..256].contains(&0) {
                read_memory(self.thread, address, &mut text)?;
            }
        }
        Ok(Target {
            path: self.absolute(folder, until_zero(&text))?,
            follow: match follow {
                Follow::Yes => true,
                Follow::No => false,
                Follow::ByFlags(index) => self.args[index] as i32 & libc::AT_SYMLINK_NOFOLLOW == 0,
            },
        })
    }

    fn absolute(&self, folder: i32, path: &Path) -> io::Result<PathBuf> {
        if path.is_absolute() {
            return Ok(path.into());
        }
        let base = fs::read_link(match folder {
            libc::AT_FDCWD => format!("/proc/{}/cwd", self.thread),
            _ => format!("/proc/{}/fd/{folder}", self.thread),
        })?;
        // A pipe or a socket has no path.
        if base.is_relative() {
            return Err(io::Error::from_raw_os_error(libc::ENOENT));
        }
        Ok(base.join(path))
    }
}

fn until_zero(bytes: &[u8]) -> &Path {
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or(bytes);
    Path::new(OsStr::from_bytes(text))
}
