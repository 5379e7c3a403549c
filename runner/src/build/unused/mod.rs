//! The dev-dependencies that no test names, such as a benchmark's harness. They are not compiled.
//!
//! Cargo still resolves them, so all features stay as they are. Rustc loads a crate only where the code
//! names it, and refuses an empty file. So a wrong guess fails the build, which is then made in full.

mod names;
mod tree;

use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;
use cargo_metadata::DependencyKind;
use cargo_metadata::diagnostic::Diagnostic;

use super::diagnostics;
use super::dir::BuildDir;
use super::stand_in::{self, Package};
use tree::Tree;

/// Rustc's errors for a crate that it cannot load.
const NOT_LOADED: [&str; 2] = ["E0463", "E0786"];

impl BuildDir<'_> {
    /// Tells rustc's wrapper which packages to leave out. Returns whether there are any.
    pub(super) fn mark_unused(&mut self) -> Result<bool> {
        let unused = &self.context.unused;
        let all = unused.packages.get_or_try_init(|| self.find_unused())?;
        let marked = Vec::from_iter(all.iter().filter(|_| !unused.are_built.load(Relaxed)));
        stand_in::mark(&self.target(), &marked)?;
        Ok(!marked.is_empty())
    }

    fn find_unused(&mut self) -> Result<BTreeSet<Package>> {
        let context = self.context;
        let tested = (context.project.tested.iter()).map(|&it| context.project.package(it));
        let has_any = tested
            .flat_map(|package| &package.dependencies)
            .any(|it| it.kind == DependencyKind::Development && it.path.is_none());
        // Another cargo may build other targets in this folder.
        if !has_any || context.may_start_cargo() {
            return Ok(BTreeSet::new());
        }
        let packages = self.packages()?;
        let printed = self.tree(&packages, &tree::OPTIONS)?;
        let tree = Tree::parse(&printed.unwrap_or_default());
        let unused = tree.unused(&names::named(context, &tree));
        tracing::debug!(?unused, "not compiled");
        Ok(unused)
    }
}

pub(super) fn is_about_a_crate(error: &Diagnostic) -> bool {
    diagnostics::code(error).is_some_and(|code| NOT_LOADED.contains(&code))
}
