//! Which mutants the command line asks for.

use anyhow::{Result, bail};
use globset::{GlobBuilder, GlobSet};
use mutants_report::Mutant;
use regex::RegexSet;

use super::changes::Changes;
use super::project::Project;
use super::sources::SourceFile;
use crate::config::{Dialect, Scope};
use crate::exit::Failure;

pub struct Filter {
    files: GlobSet,
    excluded_files: GlobSet,
    names: RegexSet,
    excluded_names: RegexSet,
    excluded_operators: Vec<String>,
    dialect: Dialect,
    pub changes: Option<Changes>,
}

impl Filter {
    /// It takes no account of a diff.
    pub fn by_names(scope: &Scope) -> Result<Self> {
        Ok(Self {
            files: globs(&scope.files, scope.dialect)?,
            excluded_files: globs(&scope.excluded_files, scope.dialect)?,
            names: regexes(&scope.names)?,
            excluded_names: regexes(&scope.excluded_names)?,
            excluded_operators: scope.excluded_operators.clone(),
            dialect: scope.dialect,
            changes: None,
        })
    }

    pub fn new(project: &Project, sources: &[SourceFile]) -> Result<Self> {
        let scope = &project.config.scope;
        let filter = Self {
            changes: Changes::load(scope.diff.as_ref(), &project.root)?,
            ..Self::by_names(scope)?
        };
        let mut owned = sources.iter().filter(|file| !file.owners.is_empty());
        let has_globs = !scope.files.is_empty() || !scope.excluded_files.is_empty();
        if has_globs
            && filter.dialect == Dialect::Own
            && !owned.any(|file| filter.takes_file(&file.name))
        {
            let flags = scope.files.iter().map(|glob| format!("-f {glob}"));
            let flags: Vec<_> = flags
                .chain(scope.excluded_files.iter().map(|glob| format!("-e {glob}")))
                .collect();
            bail!(Failure::Usage(format!(
                "no source file matches `{}`; paths start at the workspace root, as `cargo mutate --list-files` shows",
                flags.join(" ")
            )));
        }
        Ok(filter)
    }

    pub fn takes_file(&self, name: &str) -> bool {
        (self.files.is_empty() || self.files.is_match(name)) && !self.excluded_files.is_match(name)
    }

    /// Whether it is a mistake that no mutant is taken.
    pub fn must_match(&self) -> bool {
        !self.names.is_empty() && self.changes.is_none() && self.dialect == Dialect::Own
    }

    pub fn takes(&self, mutant: &Mutant) -> bool {
        // cargo-mutants applies no regex to these, and its shards count them.
        let is_exempt = self.dialect == Dialect::CargoMutants && mutant.operator == "struct_field";
        let is_named = (self.names.is_empty() || self.names.is_match(&mutant.name))
            && !self.excluded_names.is_match(&mutant.name);
        self.takes_file(&mutant.file)
            && (is_named || is_exempt)
            && !self.excluded_operators.contains(&mutant.operator)
            && self
                .changes
                .as_ref()
                .is_none_or(|changes| changes.touches(&mutant.file, mutant.line..=mutant.end_line))
    }
}

/// A glob with no slash matches a name in any folder, and a folder matches all that is in it.
/// For cargo-mutants, a glob with a slash matches only a whole path.
fn globs(patterns: &[String], dialect: Dialect) -> Result<GlobSet> {
    let mut set = GlobSet::builder();
    for pattern in patterns.iter().map(crate::files::with_slashes) {
        let lead = if pattern.contains('/') { "" } else { "**/" };
        let bare = pattern.trim_start_matches("./").trim_end_matches('/');
        let globs = match dialect {
            Dialect::CargoMutants if lead.is_empty() => vec![pattern.clone()],
            _ => vec![format!("{lead}{bare}"), format!("{lead}{bare}/**")],
        };
        for glob in globs {
            let glob = GlobBuilder::new(&glob).literal_separator(true).build();
            set.add(glob.map_err(|error| {
                Failure::Usage(format!("`{pattern}` is not a glob: {}", error.kind()))
            })?);
        }
    }
    Ok(set.build()?)
}

fn regexes(patterns: &[String]) -> Result<RegexSet> {
    let advice = "to match a character such as `+` or `(` itself, put `\\` before it";
    Ok(RegexSet::new(patterns).map_err(|error| Failure::Usage(format!("{error}\n{advice}")))?)
}
