//! The flags, files and variables that the tests of a build depend on.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use super::cargo::Build;
use super::dir::BuildDir;
use super::invocation::Invocation;
use super::units::is_local;
use crate::cache::{Environment, Inputs, Readers, named_in};
use crate::files;
use crate::ids::Digest;

impl BuildDir<'_> {
    /// What the tests of this folder depend on besides code.
    pub fn inputs(&self, build: &Build) -> Inputs {
        let (cargo, toolchain) = (&self.context.project.config.cargo, &self.context.toolchain);
        let flags = (
            &cargo.flags,
            &cargo.test_args,
            &self.context.project.nextest,
            &toolchain.runner,
            Invocation::variables(&build.invocations),
        );
        Inputs::new(
            &self.folder,
            &self.shadow.base,
            self.other_files,
            Digest::of(flags),
            self.variables(build),
        )
    }

    /// The user's variables, each with whether the code built here could read it.
    fn variables(&self, build: &Build) -> Environment {
        let context = self.context;
        let local = build.artifacts.iter().filter(|it| is_local(&it.package_id));
        let targets = local.filter(|it| !it.target.is_custom_build());
        let folders = BTreeSet::from_iter(targets.filter_map(|it| it.target.src_path.parent()));
        // Those of path dependencies, and those that only a macro or `include!` leads to.
        let is_unread = |path: &PathBuf| {
            path.extension() == Some("rs".as_ref()) && self.source_at(path).is_none()
        };
        let files = folders
            .into_iter()
            .flat_map(|it| files::under(it.as_std_path()));
        let files = files.map(walkdir::DirEntry::into_path).filter(is_unread);
        let others = Vec::from_iter(files.flat_map(fs::read_to_string));
        let own = context.sources.iter().map(|file| &file.text);
        let readers = Readers {
            sources: own.chain(&others).map(String::as_str).collect(),
            has_other_code: context.project.has_other_code(),
            sees_programs: mutants_os::has_tracer(),
        };
        let is_code = |path: &PathBuf| {
            path.extension()
                .is_some_and(|it| it == "rlib" || it == "rs")
        };
        let built = files::under(&self.target()).map(walkdir::DirEntry::into_path);
        Environment::new(std::env::vars_os(), &readers, |names| {
            named_in(built.filter(is_code), names, &context.cache)
        })
    }
}
