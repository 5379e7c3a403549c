//! What each call of a job claims, saves and adds to the record of its access.

use super::calls::{Act, Event, Target};
use super::journal::Journal;
use super::locks::{Claim, Claims, Halt, LockFile};
use super::resolve::{Resolved, Resolver};
use crate::error::while_trying;
use crate::job::{Access, Guard, Job};
use crate::sys::unix::create_private_dir;
use std::path::{Path, PathBuf};
use std::{cell::Cell, collections::HashSet, env, ffi::OsString, fs, io};

/// A job that has collided this often runs alone.
const MOST_COLLISIONS: usize = 4;

/// Which of a job's calls come to the supervisor.
#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    /// Those that change a file or use a socket address.
    Writes,
    Everything,
}

/// A supervisor's part of a [`Guard`].
pub struct Keeper {
    restored: HashSet<PathBuf>,
    temporary: Vec<PathBuf>,
    locks: LockFile,
    /// Holds the earlier contents of files.
    stash: fs::File,
    knows_of_writes: Cell<bool>,
}

impl Keeper {
    pub fn new(guard: &Guard) -> io::Result<Keeper> {
        let open = || {
            create_private_dir(&guard.locks)?;
            let temporary = [
                env::temp_dir(),
                "/tmp".into(),
                "/var/tmp".into(),
                "/dev/shm".into(),
            ];
            Ok(Keeper {
                restored: guard
                    .restored
                    .iter()
                    .filter_map(|path| real(path))
                    .collect(),
                temporary: temporary.iter().filter_map(|path| real(path)).collect(),
                locks: LockFile::open(&guard.locks.join("claims"))?,
                stash: tempfile::tempfile_in(&guard.locks)?,
                knows_of_writes: Cell::new(false),
            })
        };
        open().map_err(while_trying("keep locks in", &guard.locks))
    }
}

fn real(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    Some(Resolver::default().resolve(&path, true)?.path)
}

/// All that is known about one attempt at a job.
pub struct Observation<'a> {
    guarded: Option<Guarded<'a>>,
    access: Option<Access>,
    own_temporary: Option<PathBuf>,
    /// No other job knows that folder, and the supervisor empties it.
    is_private: bool,
    resolver: Resolver,
    alone: bool,
    pub sight: Sight,
    /// The job did something that we cannot see into.
    blind: bool,
}

struct Guarded<'a> {
    keeper: &'a Keeper,
    claims: Claims<'a>,
    /// Paths that are claimed with all their ancestors.
    ways: HashSet<OsString>,
    journal: Journal<'a>,
    /// Folders elsewhere that the job entered or opened through a link in a restored folder.
    entered: HashSet<PathBuf>,
}

impl<'a> Observation<'a> {
    /// Waits for the job's turn, and for the claims that earlier attempts collided over.
    pub fn begin(job: &Job, keeper: Option<&'a Keeper>, contested: &[Claim]) -> io::Result<Self> {
        let alone = job.alone || contested.len() >= MOST_COLLISIONS;
        let tmpdir = job.env.iter().rfind(|(name, _)| name == "TMPDIR");
        let own_temporary = tmpdir.and_then(|(_, value)| real(value.as_ref()?.as_ref()));
        let private = own_temporary.as_ref().filter(|_| job.has_own_temporary);
        let guard = |keeper: &'a Keeper| {
            io::Result::Ok(Guarded {
                keeper,
                claims: keeper.locks.admit(alone, contested)?,
                ways: HashSet::new(),
                journal: Journal::new(&keeper.stash, private.cloned()),
                entered: HashSet::new(),
            })
        };
        let mut guarded = keeper.map(guard).transpose()?;
        let sight = match &mut guarded {
            Some(guarded) if !job.record_access => guarded.least_sight()?,
            _ => Sight::Everything,
        };
        Ok(Observation {
            guarded,
            sight,
            access: job.record_access.then(Access::default),
            own_temporary,
            is_private: job.has_own_temporary,
            resolver: Resolver::default(),
            alone,
            blind: false,
        })
    }

    /// Undoes the job's writes and gives up its claims. Returns its access, and whether it was
    /// isolated.
    pub fn finish(self) -> io::Result<(Option<Access>, bool)> {
        let complete = !self.blind;
        let isolated = self.alone || complete && self.guarded.is_some();
        if let Some(guarded) = self.guarded {
            guarded.journal.undo()?;
        }
        Ok((self.access.filter(|_| complete), isolated))
    }

    pub fn see(&mut self, event: Event) -> Result<(), Halt> {
        match event {
            Event::Nothing => {}
            Event::Thread => self
                .access
                .iter_mut()
                .for_each(|access| access.threads += 1),
            Event::Unknown => self.blind = true,
            Event::Path(target, act) => _ = self.touch(&target, act)?,
            Event::Link { from, to } => {
                // A write through the new name would reach the old one.
                self.touch(&from, Act::Change)?;
                self.touch(&to, Act::Create)?;
            }
            Event::Rename { from, to } => self.rename(&from, &to)?,
            Event::Socket { name, bind } => {
                if let Some(access) = &mut self.access {
                    access.network = true;
                }
                if let (Some(guarded), Some(name)) = (&mut self.guarded, name) {
                    guarded.claims.take(Claim::socket(&name, bind))?;
                }
            }
        }
        Ok(())
    }

    fn touch(&mut self, target: &Target, act: Act) -> Result<Option<Resolved>, Halt> {
        if act.writes() {
            self.resolver.forget();
        }
        let Some(resolved) = self.resolver.resolve(&target.path, target.follow) else {
            return Ok(None);
        };
        let is_own = |path: &Path| self.own_temporary.iter().any(|own| path.starts_with(own));
        let in_own_temporary = is_own(&resolved.path);
        if in_own_temporary && self.is_private && resolved.links.iter().all(|link| is_own(link)) {
            if act.writes() {
                self.resolver.forget();
            }
            return Ok(Some(resolved));
        }
        if let Some(guarded) = &mut self.guarded {
            // Only once it is claimed does it mean anything that a path exists.
            guarded.claim_way(&resolved, act)?;
        }
        let existed = act.writes() && resolved.path.symlink_metadata().is_ok();
        let act = match (act, existed) {
            // These will fail, so all that they do is look.
            (Act::Create, true) | (Act::Change | Act::Remove, false) => Act::Read,
            (Act::Write, true) => Act::Change,
            (Act::Write, false) => Act::Create,
            _ => act,
        };
        if act.writes() {
            self.resolver.forget();
        }
        // Entering a folder tells a job nothing of what is in it.
        let is_of_note = !(in_own_temporary || matches!(act, Act::Enter) && resolved.path.is_dir());
        if let Some(access) = self.access.as_mut().filter(|_| is_of_note) {
            let paths = match act.writes() {
                true => &mut access.written,
                false => &mut access.read,
            };
            paths.insert(resolved.path.clone());
            if !resolved.links.is_empty() {
                paths.insert(target.path.components().collect());
            }
        }
        if let Some(guarded) = &mut self.guarded {
            if act.writes() && !in_own_temporary {
                guarded.keeper.knows_of_writes.set(true);
                if self.sight == Sight::Writes {
                    return Err(Halt::Collision(Claim::WRITES));
                }
                guarded.claims.take(Claim::WRITES)?;
            }
            guarded.claim(&resolved.path, act)?;
            guarded.prepare(&resolved, act, in_own_temporary)?;
        }
        Ok(Some(resolved))
    }

    /// A rename writes every path under both names.
    fn rename(&mut self, from: &Target, to: &Target) -> Result<(), Halt> {
        let ends = (self.touch(from, Act::Remove)?, self.touch(to, Act::Write)?);
        let ((Some(from), Some(to)), Some(guarded)) = (ends, &mut self.guarded) else {
            return Ok(());
        };
        // Nothing there has been saved, and the journal brings back only what goes to a place that it undoes.
        for end in [&from.path, &to.path] {
            if guarded.journal.is_emptied(end) {
                guarded.journal.save(end)?;
            }
        }
        // Both directions, because a rename can be an exchange.
        for (from, to) in [(&from.path, &to.path), (&to.path, &from.path)] {
            guarded.journal.save_move(from, to)?;
        }
        Ok(())
    }
}

impl Guarded<'_> {
    fn least_sight(&mut self) -> io::Result<Sight> {
        if !self.keeper.knows_of_writes.get() && self.claims.take_if_free(Claim::UNSEEN_READS)? {
            return Ok(Sight::Writes);
        }
        self.keeper.knows_of_writes.set(true);
        Ok(Sight::Everything)
    }

    /// Keeps other jobs from changing a path or any step on the way to it.
    fn claim_way(&mut self, resolved: &Resolved, act: Act) -> Result<(), Halt> {
        let Resolved { path, links } = resolved;
        let look = Claim::path(path, false);
        match self.claims.take(look) {
            Err(Halt::Collision(claim)) if claim == look => {
                return Err(Halt::Collision(Claim::path(path, act.writes())));
            }
            result => result?,
        }
        for way in links.iter().map(PathBuf::as_path).chain(path.parent()) {
            for step in way.ancestors() {
                if self.ways.contains(step.as_os_str()) {
                    break;
                }
                self.claims.take(Claim::path(step, false))?;
                self.ways.insert(step.into());
            }
        }
        Ok(())
    }

    fn claim(&mut self, path: &Path, act: Act) -> Result<(), Halt> {
        if act.writes() {
            self.claims.take(Claim::path(path, true))?;
        }
        match (act, path.parent()) {
            (Act::List, _) => self.claims.take(Claim::entries(path, false)),
            (Act::Create | Act::Remove, Some(up)) => self.claims.take(Claim::entries(up, true)),
            _ => Ok(()),
        }
    }

    /// Saves what `act` is about to change, if that is to be undone.
    fn prepare(&mut self, resolved: &Resolved, act: Act, temporary: bool) -> io::Result<()> {
        if act == Act::Read {
            return Ok(());
        }
        let Resolved { path, links } = resolved;
        let is_root = |up: &Path| self.keeper.restored.contains(up) || self.entered.contains(up);
        let is_restored = |path: &PathBuf| path.ancestors().any(is_root);
        let linked = links.iter().any(is_restored);
        if !act.writes() {
            if linked {
                self.entered.insert(path.clone());
            }
        } else if linked || is_restored(path) {
            if let Some(parent) = path.parent() {
                self.journal.save_time(parent);
            }
            self.journal.save(path)?;
        } else if act == Act::Create
            && (temporary || self.keeper.temporary.iter().any(|up| path.starts_with(up)))
        {
            self.journal.save(path)?;
        } else {
            self.journal.leave(path);
        }
        Ok(())
    }
}
