//! Claims across lanes, as locks on single bytes of one file. They go with their process.
//!
//! A running job never waits for a claim, since its own timeouts would run on meanwhile: it is
//! ended, and waits before its next attempt. Only one job waits at a time, and only for jobs that
//! are running, so there is no deadlock and no starvation.

use crate::sys::linux::call::checked;
use libc::{F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW, F_RDLCK, F_UNLCK, F_WRLCK, c_int};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::{fs::File, io, os::fd::AsRawFd, path::Path};

/// Held by the job whose turn it is to start.
const TURNSTILE: i64 = 0;
/// Shared by running jobs, or held by one that runs alone.
const FLOOR: i64 = 2;
/// With the next byte, the two sides of [`Claim::UNSEEN_READS`] and [`Claim::WRITES`].
const ALL_FILES: i64 = 4;
const FIRST_CLAIM: i64 = 6;

/// The kernel searches a list for each lock, so a job with more claims than this runs alone.
const MOST_CLAIMS: usize = 4000;

/// Why a call cannot go ahead.
pub enum Halt {
    Collision(Claim),
    Failure(io::Error),
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Halt {
        Halt::Failure(error)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Claim {
    byte: i64,
    mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Mode {
    Shared,
    Exclusive,
    /// Shared, and nobody may hold the other byte of the pair.
    Side,
}

impl Claim {
    const EVERYTHING: Claim = Claim {
        byte: FLOOR,
        mode: Mode::Exclusive,
    };

    /// Any number of jobs may read unobserved, or any number write, but not both.
    pub const UNSEEN_READS: Claim = Claim {
        byte: ALL_FILES,
        mode: Mode::Side,
    };
    pub const WRITES: Claim = Claim {
        byte: ALL_FILES + 1,
        mode: Mode::Side,
    };

    pub fn path(path: &Path, write: bool) -> Claim {
        Claim::on(("path", path.as_os_str()), write)
    }

    pub fn socket(name: &[u8], bind: bool) -> Claim {
        Claim::on(("socket", name), bind)
    }

    /// Any number of jobs may list a folder, or any number add and remove entries, but not both.
    pub fn entries(folder: &Path, write: bool) -> Claim {
        Claim {
            byte: Claim::on(("entries", folder.as_os_str()), write).byte + i64::from(write),
            mode: Mode::Side,
        }
    }

    fn on(thing: impl Hash, exclusive: bool) -> Claim {
        let mut hasher = DefaultHasher::new();
        thing.hash(&mut hasher);
        Claim {
            byte: FIRST_CLAIM + 2 * (hasher.finish() >> 3) as i64,
            mode: if exclusive {
                Mode::Exclusive
            } else {
                Mode::Shared
            },
        }
    }

    fn kind(self) -> c_int {
        match self.mode {
            Mode::Exclusive => F_WRLCK,
            Mode::Shared | Mode::Side => F_RDLCK,
        }
    }
}

pub struct LockFile(File);

impl LockFile {
    pub fn open(path: &Path) -> io::Result<LockFile> {
        let file = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(path);
        file.map(LockFile)
    }

    /// Waits until a job can start with the `contested` claims in hand.
    pub fn admit(&self, alone: bool, contested: &[Claim]) -> io::Result<Claims<'_>> {
        let mut claims = Claims {
            file: self,
            held: HashMap::new(),
            alone: alone || contested.contains(&Claim::EVERYTHING),
        };
        let floor = if claims.alone { F_WRLCK } else { F_RDLCK };
        self.control(F_OFD_SETLKW, F_WRLCK, TURNSTILE, 1)?;
        self.control(F_OFD_SETLKW, floor, FLOOR, 1)?;
        for &claim in contested {
            if claim.mode == Mode::Side {
                self.control(F_OFD_SETLKW, F_WRLCK, claim.byte ^ 1, 1)?;
                self.control(F_OFD_SETLKW, F_RDLCK, claim.byte, 1)?;
                let both_sides = claims.held.contains_key(&(claim.byte ^ 1));
                let other = if both_sides { F_RDLCK } else { F_UNLCK };
                self.control(F_OFD_SETLK, other, claim.byte ^ 1, 1)?;
            } else {
                self.control(F_OFD_SETLKW, claim.kind(), claim.byte, 1)?;
            }
            claims.held.insert(claim.byte, claim.mode);
        }
        self.control(F_OFD_SETLK, F_UNLCK, TURNSTILE, 1)?;
        Ok(claims)
    }

    /// Returns the kind of lock that stands in the way, for `F_OFD_GETLK`.
    fn control(&self, command: c_int, kind: c_int, start: i64, length: i64) -> io::Result<c_int> {
        let mut lock = libc::flock {
            l_type: kind as _,
            l_whence: libc::SEEK_SET as _,
            l_start: start,
            l_len: length,
            l_pid: 0,
        };
        // SAFETY: these commands take a pointer to a `flock`.
        checked(unsafe { libc::fcntl(self.0.as_raw_fd(), command, &mut lock) })?;
        Ok(lock.l_type.into())
    }
}

/// What one attempt at a job holds, until this is dropped.
pub struct Claims<'a> {
    file: &'a LockFile,
    held: HashMap<i64, Mode>,
    alone: bool,
}

impl Claims<'_> {
    /// Never waits.
    pub fn take(&mut self, claim: Claim) -> Result<(), Halt> {
        if self.covers(claim) {
            return Ok(());
        }
        let crowded = self.held.len() >= MOST_CLAIMS;
        let claim = if crowded { Claim::EVERYTHING } else { claim };
        let file = self.file;
        match file.control(F_OFD_SETLK, claim.kind(), claim.byte, 1) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {
                return Err(Halt::Collision(claim));
            }
            result => result?,
        };
        if claim.mode == Mode::Side
            && file.control(F_OFD_GETLK, F_WRLCK, claim.byte ^ 1, 1)? != F_UNLCK
        {
            return Err(Halt::Collision(claim));
        }
        self.held.insert(claim.byte, claim.mode);
        self.alone = crowded;
        Ok(())
    }

    /// For a claim that the job can do without.
    pub fn take_if_free(&mut self, claim: Claim) -> io::Result<bool> {
        match self.take(claim) {
            Ok(()) => Ok(true),
            Err(Halt::Failure(error)) => Err(error),
            Err(Halt::Collision(_)) => {
                self.file.control(F_OFD_SETLK, F_UNLCK, claim.byte, 1)?;
                Ok(false)
            }
        }
    }

    fn covers(&self, claim: Claim) -> bool {
        let enough = |&held: &Mode| held == claim.mode || held == Mode::Exclusive;
        self.alone || self.held.get(&claim.byte).is_some_and(enough)
    }
}

impl Drop for Claims<'_> {
    fn drop(&mut self) {
        // A length of zero is the whole file.
        _ = self.file.control(F_OFD_SETLK, F_UNLCK, 0, 0);
    }
}
