//! Processes that have stopped before `main`, and fork whenever their job is run again.
//!
//! A template serves only the very job that it was started for, so a fork has the arguments,
//! environment and folder of a new process. The runtime holds the other side.

use super::{output::Output, processes::numbered};
use crate::{Job, guard::Sight, system::ready};
use rustix::process::Pid;
use std::collections::{HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::os::unix::fs::MetadataExt;
use std::{fs, path::Path, time::Duration};

/// For each lane. Neighbouring mutants meet the same few tests.
const MOST_TEMPLATES: usize = 16;
/// How long a fork may take.
const PATIENCE: Duration = Duration::from_secs(10);
/// Libraries whose constructors leave nothing that a fork would get wrong.
const PLAIN_LIBRARIES: &[&str] = &[
    "ld-linux",
    "libc.so",
    "libdl.so",
    "libgcc_s",
    "libm.so",
    "libpthread.so",
    "librt.so",
    "libutil.so",
];

/// All that makes one start of a program the same as another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(u64);

impl Key {
    /// `None` for a job that must start anew.
    pub fn of(job: &Job, sight: Sight) -> Option<Key> {
        let is_anchored = job.program.is_absolute() && job.cwd.is_absolute();
        if !is_anchored || job.record_access || !job.stdin.is_empty() {
            return None;
        }
        // Either may have been replaced. A template keeps both inodes from being used again.
        let (program, folder) = (job.program.metadata().ok()?, job.cwd.metadata().ok()?);
        let files = (
            program.ino(),
            program.ctime(),
            program.ctime_nsec(),
            folder.ino(),
        );
        let mut hasher = DefaultHasher::new();
        (&job.program, &job.args, &job.env, &job.cwd, files, sight).hash(&mut hasher);
        Some(Key(hasher.finish()))
    }
}

#[derive(Default)]
pub struct Templates {
    /// The one that was used last comes first.
    parked: VecDeque<(Template, Output)>,
    met: HashSet<Key>,
}

impl Templates {
    /// With the output that its forks write to.
    pub fn take(&mut self, key: Key) -> Option<(Template, Output)> {
        let position = self.parked.iter().position(|(it, _)| it.key == key)?;
        self.parked.remove(position)
    }

    pub fn put(&mut self, template: Template, output: Output) {
        self.parked.push_front((template, output));
        self.parked.truncate(MOST_TEMPLATES);
    }

    /// A template is worth its price from the second time that a job comes.
    pub fn offer(&mut self, key: Key) -> io::Result<Option<Offer>> {
        if self.met.insert(key) {
            return Ok(None);
        }
        let ((far_requests, requests), (answers, far_answers)) = (io::pipe()?, io::pipe()?);
        Ok(Some(Offer {
            template: Some(Template {
                key,
                requests,
                answers,
            }),
            far_ends: (far_requests, far_answers),
        }))
    }
}

/// Must last as long as its job, since any process of the job may open the far ends by number.
pub struct Offer {
    /// `None` once it is answered.
    template: Option<Template>,
    far_ends: (PipeReader, PipeWriter),
}

impl Offer {
    pub fn descriptors(&self) -> [RawFd; 2] {
        [self.far_ends.0.as_raw_fd(), self.far_ends.1.as_raw_fd()]
    }

    /// Readable when a process stands ready.
    pub fn source(&self) -> Option<BorrowedFd<'_>> {
        Some(self.template.as_ref()?.answers.as_fd())
    }

    /// The process goes on by itself unless it is the job's first, and fit to be forked.
    pub fn settle(&mut self, first: Pid, program: &Path) -> Option<Template> {
        let mut template = self.template.take()?;
        (template.answer()? == first && is_fresh(first, program)?).then_some(template)
    }
}

/// Its process exits when this is dropped.
pub struct Template {
    key: Key,
    requests: PipeWriter,
    answers: PipeReader,
}

impl Template {
    /// `None` if its process has died or cannot fork.
    pub fn fork(&mut self) -> Option<Pid> {
        self.requests.write_all(&[1]).ok()?;
        self.answer()
    }

    fn answer(&mut self) -> Option<Pid> {
        let [true] = ready([Some(self.answers.as_fd())], Some(PATIENCE)).ok()? else {
            return None;
        };
        let mut pid = [0; 4];
        self.answers.read_exact(&mut pid).ok()?;
        Pid::from_raw(i32::from_ne_bytes(pid))
    }
}

/// Whether nothing but glibc's loader has run in a process: no script before it, and no library.
fn is_fresh(pid: Pid, program: &Path) -> Option<bool> {
    let program = program.canonicalize().ok()?;
    let maps = fs::read_to_string(format!("/proc/{pid}/maps")).ok()?;
    let mut files = maps
        .lines()
        .filter_map(|line| Some(&line[line.find('/')?..]));
    let is_plain = |file: &str| {
        let name = file.rsplit('/').next().unwrap_or(file);
        program == Path::new(file)
            || name.contains(mutants_runtime::BOARD_NAME)
            || PLAIN_LIBRARIES.iter().any(|plain| name.starts_with(plain))
    };
    let threads = numbered(&format!("/proc/{pid}/task")).count();
    Some(maps.contains("/libc.so.6") && files.all(is_plain) && threads == 1)
}
