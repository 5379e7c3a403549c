//! A shadow copy with a target folder of its own, in which cargo builds whatever text is laid there.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, bail};
use mutants_engine::weave::{PLANS_VARIABLE, plan_path};
use mutants_os::{Board, End, Finished, Guard, Job, Lane};
use once_cell::sync::OnceCell;

use super::context::Context;
use super::shadow::{Shadow, remove_shadow};
use super::{compilation, runtime, seal, shim};
use crate::cache::Trace;
use crate::discover::SourceFile;
use crate::exit::Failure;
use crate::ids::Digest;
use crate::{files, parallel};

/// The one whose dependencies a new one starts with.
pub const WOVEN: &str = "woven";

const SETUP: &str = "setup";
pub(super) const INSTA_ROOT: &str = "INSTA_WORKSPACE_ROOT";
const PROPTEST_SEED: &str = "PROPTEST_RNG_SEED";

pub struct BuildDir<'a> {
    pub context: &'a Context,
    pub folder: PathBuf,
    pub shadow: Shadow,
    pub has_debug_info: bool,
    pub has_runtime: bool,
    /// Its tests judge mutants, and so are optimised if that repays.
    pub(super) judges: bool,
    /// Whether rustc keeps what lets it do less after an edit, which makes a build half as long again.
    /// A new folder does without: most of its builds fail and keep nothing, and no run may follow.
    pub is_incremental: bool,
    /// One error is all that is asked of a build that fails.
    pub(super) stops_at_an_error: bool,
    /// How many calls of cargo had something to compile.
    pub builds: u32,
    /// How many compilers a build may run at once, if not as many as cargo likes.
    pub compilers: Option<usize>,
    /// The test programs that a build leaves out, by their [stems](super::Invocation::stem).
    pub skipped: Vec<String>,
    /// Has no guard, so that what a build writes stays.
    lane: Lane,
    /// What tests use of the last build: executables, and what build scripts wrote.
    pub(super) products: Vec<PathBuf>,
    /// Of the files in the shadow that are no sources.
    pub(super) other_files: Digest,
    /// Cargo's id of each member in the shadow, by its name, once that was needed.
    pub(super) ids: OnceCell<HashMap<String, String>>,
    /// Its target folder is new, and may start with the user's dependencies.
    pub(super) may_take_users: bool,
    is_sealable: bool,
}

impl<'a> BuildDir<'a> {
    /// The sources are not in the shadow until they are laid.
    /// `runtime` is the source of the crate that laid text may use.
    pub fn open(context: &'a Context, name: &str, runtime: Option<&str>) -> Result<Self> {
        let folder = context.cache.folder.join(name);
        let shadow = Shadow::new(&context.project, &context.sources, &folder);
        let mut dir = Self {
            context,
            folder,
            shadow,
            // A test may expect lines in a backtrace.
            has_debug_info: context.mentions("Backtrace"),
            has_runtime: runtime.is_some(),
            judges: runtime == Some(mutants_runtime::SOURCE),
            lane: Lane::start(0, None)?,
            products: Vec::new(),
            is_incremental: true,
            stops_at_an_error: false,
            builds: 0,
            compilers: None,
            skipped: Vec::new(),
            other_files: Digest::default(),
            ids: OnceCell::new(),
            may_take_users: false,
            is_sealable: false,
        };
        let setup = format!(
            "{:?}",
            Digest::of((
                compilation::FOLDER,
                runtime,
                &context.toolchain.version,
                &context.toolchain.triple,
                format!("{:?}", dir.shadow.mirror),
            ))
        );
        let state = seal::open(&dir.folder)?;
        if state == seal::State::Damaged
            || !fs::read_to_string(dir.folder.join(SETUP)).is_ok_and(|found| found == setup)
        {
            remove_shadow(&dir.folder)?;
            files::empty_folder(&dir.folder)?;
            dir.fill(name, runtime)?;
            dir.is_incremental = false;
            fs::write(dir.folder.join(SETUP), setup)?;
        } else if state == seal::State::Open {
            // The last run was killed, perhaps while a mutant had its way with the copy.
            remove_shadow(&dir.folder)?;
        }
        if dir.judges {
            context.first_runtime.get_or_init(|| dir.folder.clone());
        }
        shim::install(&dir.folder)?;
        dir.may_take_users = name == WOVEN
            && !dir.target().exists()
            && context.takes_users_dependencies.load(Relaxed);
        files::empty_folder(&dir.target().join("tmp"))?;
        // The user may go on editing, so every later copy of this run is made from the first.
        let first = context.first_shadow.get_or_init(|| dir.shadow.clone());
        let model = Some(first).filter(|first| first.base != dir.shadow.base);
        dir.other_files =
            dir.shadow
                .sync(&context.project, &context.sources, &dir.target(), model)?;
        dir.is_sealable = true;
        Ok(dir)
    }

    /// Gives an empty folder its runtime and its dependencies.
    fn fill(&self, name: &str, runtime: Option<&str>) -> Result<()> {
        let (context, folder) = (self.context, &self.folder);
        let provide = || match (runtime, context.first_runtime.get()) {
            (Some(_), Some(first)) if self.judges && first != folder => {
                files::copy_built(&first.join(runtime::FOLDER), first, folder)
            }
            (Some(source), _) => runtime::compile(folder, &context.toolchain, source),
            (None, _) => Ok(()),
        };
        if name == WOVEN {
            return provide();
        }
        let (woven, target) = (
            context.cache.folder.join(WOVEN).join("target"),
            self.target(),
        );
        std::thread::scope(|scope| {
            let copying = scope.spawn(|| files::copy_built(&woven, &woven, &target));
            provide().and(parallel::join(copying))
        })
    }

    /// Puts `text` in the place of a file. `plan` is what `#[mutate]` is to weave into the text.
    pub(super) fn lay(&self, file: &SourceFile, text: &str, plan: &str) -> Result<()> {
        let copy = self.shadow.path(&file.path);
        let plan_file = plan_path(&self.folder.join("plans"), &copy);
        if !plan.is_empty() {
            fs::create_dir_all(plan_file.parent().unwrap_or(&plan_file))?;
            fs::write(plan_file, plan)?;
            // Neither cargo nor a cache around rustc knows of the plan, so the source must change with it.
            let text = format!("{text}\n// {}\n", crate::ids::digest([plan]));
            return self.shadow.write(&file.path, &text);
        }
        files::remove(&plan_file)?;
        self.shadow.write(&file.path, text)
    }

    /// The source that a path in a diagnostic or a list of dependencies stands for.
    pub fn source_at(&self, path: impl AsRef<Path>) -> Option<usize> {
        let original = self.original(path.as_ref())?;
        self.context
            .sources
            .iter()
            .position(|file| file.path == original)
    }

    /// The user's file behind a path, which may be relative to the shadow's workspace root.
    pub fn original(&self, path: &Path) -> Option<PathBuf> {
        let root = self.shadow.path(&self.context.project.root);
        let real = dunce::canonicalize(root.join(path)).ok()?;
        Some(self.shadow.mirror.original(&real).unwrap_or(real))
    }

    /// Text from a build or a test, with the user's own paths in it.
    pub fn unshadowed(&self, text: &str) -> String {
        self.shadow.mirror.unshadowed(text)
    }

    pub fn target(&self) -> PathBuf {
        self.folder.join("target")
    }

    /// Lets what runs during a build find switches.
    pub(super) fn give_board(&mut self, slots: usize) -> Result<()> {
        self.lane = Lane::start(slots, None)?;
        Ok(())
    }

    pub(super) fn board(&mut self) -> &mut Board {
        self.lane.board()
    }

    /// Lanes for the tests of the last build.
    pub fn lanes(&self, count: usize, slots: usize) -> Result<Vec<Lane>> {
        let mut restored = vec![self.shadow.base.clone(), self.target().join("tmp")];
        restored.extend(self.products.iter().cloned());
        restored.push(self.folder.join(seal::DOCTESTS));
        let guard = Guard {
            restored,
            locks: self.context.cache.folder.join("locks"),
        };
        Ok(Lane::start_all(count, slots, Some(&guard))?)
    }

    /// A trace of this folder's tests, with the paths that the same files have in another.
    pub fn as_if_in(&self, other: &BuildDir, trace: Trace) -> Trace {
        let places = [
            (&self.shadow.base, &other.shadow.base),
            (&self.folder, &other.folder),
        ];
        let moved = |path: PathBuf| {
            let inside =
                |(from, to): &(&PathBuf, &PathBuf)| Some(to.join(path.strip_prefix(from).ok()?));
            places.iter().find_map(inside).unwrap_or(path)
        };
        Trace {
            files: trace.files.into_iter().map(moved).collect(),
            ..trace
        }
    }

    /// Has the next run start from a new copy.
    pub fn distrust(&mut self) {
        self.is_sealable = false;
    }

    /// Runs a tool whose stdout must be kept whole, and returns that beside the rest.
    pub fn run_tool(&mut self, job: Job) -> Result<(Finished, String)> {
        let file = self.folder.join("stdout");
        let lead: [OsString; 3] = [
            shim::PRINT_TO.into(),
            file.clone().into(),
            job.program.into(),
        ];
        let job = Job {
            program: mutants_os::own_executable(),
            args: [&lead[..], &job.args].concat(),
            ..job
        };
        let finished = self.lane.run(&job)?;
        if finished.end == End::Interrupted {
            bail!(Failure::Interrupted);
        }
        let printed = String::from_utf8_lossy(&fs::read(&file)?).into_owned();
        fs::remove_file(file)?;
        Ok((finished, printed))
    }

    /// What every cargo in the shadow needs, one that a test starts included.
    pub(super) fn environment(&self) -> Vec<(OsString, Option<OsString>)> {
        let toolchain = &self.context.toolchain;
        let project = &self.context.project;
        let manifests = project.members().map(|member| {
            self.shadow
                .path(project.package(member).manifest_path.as_std_path())
        });
        let members: Vec<_> = manifests
            .map(|path| path.to_string_lossy().into_owned())
            .collect();
        let variables = [
            ("CARGO_TARGET_DIR", Some(self.target())),
            ("CARGO_BUILD_BUILD_DIR", Some(self.target())),
            (
                "RUSTC_WRAPPER",
                Some(shim::program(&self.folder, shim::RUSTC)),
            ),
            ("RUSTDOC", Some(shim::program(&self.folder, shim::RUSTDOC))),
            (shim::BUILD_DIR, Some(self.folder.clone())),
            (shim::MEMBERS, Some(members.join("\n").into())),
            (shim::USER_WRAPPER, toolchain.wrapper.clone()),
            (shim::USER_RUSTDOC, Some(toolchain.rustdoc.clone())),
            (PLANS_VARIABLE, Some(self.folder.join("plans"))),
            ("CARGO_MUTATE_RUNNING", Some("1".into())),
            // A failure takes seventy times as long with a backtrace.
            ("RUST_BACKTRACE", Some("0".into())),
            ("INSTA_UPDATE", Some("no".into())),
            // It starts rustfmt to show a difference.
            ("INSTA_OUTPUT", Some("none".into())),
            ("CARGO_TERM_COLOR", Some("never".into())),
            ("CARGO_TERM_QUIET", Some("false".into())),
        ];
        // Unless the user has chosen one, the same commit then gets the same verdicts.
        let has_seed =
            toolchain.variable(PROPTEST_SEED).is_some() || self.context.mentions("rng_seed");
        let seed = (!has_seed).then_some((PROPTEST_SEED, Some("0".into())));
        // Otherwise insta asks cargo for this in every process, which takes longer than most tests.
        let root = (toolchain.variable(INSTA_ROOT).is_none())
            .then(|| (INSTA_ROOT, Some(self.shadow.path(&project.root))));
        variables
            .into_iter()
            .chain(seed)
            .chain(root)
            .map(|(name, value)| (name.into(), value.map(Into::into)))
            .collect()
    }
}

impl Drop for BuildDir<'_> {
    fn drop(&mut self) {
        if self.is_sealable {
            // With no seal, the next run only starts from a new copy.
            let _ = seal::close(&self.folder);
        }
    }
}
