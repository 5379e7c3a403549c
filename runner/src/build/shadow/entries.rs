//! Which files belong in a shadow.

use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use crate::discover::Project;

/// What belongs to the project under `tree`: no build products, reports or caches.
pub fn project_entries(
    project: &Project,
    tree: &Path,
    cache: &Path,
) -> impl Iterator<Item = DirEntry> {
    let is_left_out = move |path: &Path| {
        path == project.target
            || project.is_report(path)
            || path.parent().is_some_and(is_git_objects)
            || path.ends_with(".git/lfs")
            || is_read_anyway(path, cache)
    };
    let is_cache =
        |entry: &DirEntry| entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
    let entries = WalkDir::new(tree)
        .follow_root_links(false)
        .sort_by_file_name()
        .into_iter();
    entries
        .filter_entry(move |entry| {
            entry.depth() == 0 || !is_left_out(entry.path()) && !is_cache(entry)
        })
        .flatten()
}

pub fn is_git_objects(path: &Path) -> bool {
    path.ends_with("objects")
        && path.iter().any(|part| part == ".git")
        && path.with_file_name("HEAD").is_file()
}

/// Cargo finds this configuration by its real path, and would add its lists twice.
pub fn is_read_anyway(path: &Path, cache: &Path) -> bool {
    let is_above_cache = || {
        path.parent()
            .is_some_and(|parent| cache.starts_with(parent))
    };
    let is_home = || match std::env::var_os("CARGO_HOME") {
        Some(home) => home == path,
        None => std::env::home_dir().as_deref() == path.parent(),
    };
    path.ends_with(".cargo") && (is_above_cache() || is_home())
}
