//! What a shadow is to hold, by the user's path.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use path_clean::PathClean;

use super::entries::{is_git_objects, is_read_anyway, project_entries};
use super::mirror::Mirror;
use super::needs;
use crate::discover::{Project, SourceFile};

pub enum Item {
    Folder,
    Copy,
    /// A source that has no mutants, or a file that names the project by its absolute path with the
    /// shadow's in its place.
    Text(String),
    Link(PathBuf),
    /// A repository's objects, which are borrowed and not copied.
    GitObjects,
    /// Left to `Shadow::write`.
    Source,
}

/// `modelled` are the files of an earlier copy, which the user may have removed since.
pub fn list(
    project: &Project,
    sources: &[SourceFile],
    modelled: Vec<PathBuf>,
    mirror: &Mirror,
) -> Result<BTreeMap<PathBuf, Item>> {
    // Cache keys are made of the text that was read, so that is what must be built.
    let item = |file: &SourceFile| match file.is_laid() {
        true => (file.path.clone(), Item::Source),
        false => (file.path.clone(), Item::Text(file.text.clone())),
    };
    let read = sources
        .iter()
        .filter(|file| file.is_laid() || !file.text.is_empty());
    let mut items: BTreeMap<_, _> = read.map(item).collect();
    let (trees, base) = (trees(project), mirror.base());
    let mut entries = Vec::from_iter(
        trees
            .iter()
            .flat_map(|tree| project_entries(project, tree, base)),
    );
    if !mutants_os::has_tracer() {
        entries.extend(needs::beside(project, base, &entries)?);
    }
    for entry in entries {
        let (path, kind) = (entry.path(), entry.file_type());
        let item = match fs::read_link(path) {
            Ok(to) => Item::Link(link_in_shadow(path, to, mirror)),
            Err(_) if is_git_objects(path) => Item::GitObjects,
            Err(_) if kind.is_dir() => Item::Folder,
            Err(_) if kind.is_file() => {
                redirected(project, path, mirror).map_or(Item::Copy, Item::Text)
            }
            Err(_) => continue,
        };
        items.entry(entry.into_path()).or_insert(item);
    }
    for original in modelled {
        items.entry(original).or_insert(Item::Copy);
    }
    let ancestors = items.keys().flat_map(|path| {
        path.ancestors()
            .skip(1)
            .take_while(|up| !items.contains_key(*up))
    });
    let ancestors: BTreeSet<PathBuf> = ancestors.map(Path::to_owned).collect();
    items.extend(
        ancestors
            .iter()
            .map(|folder| (folder.clone(), Item::Folder)),
    );
    if mutants_os::has_tracer() {
        link_surroundings(&ancestors, mirror, &mut items);
    }
    Ok(items)
}

/// The folders that are copied whole: the workspace, its members and its repository.
pub fn trees(project: &Project) -> BTreeSet<PathBuf> {
    let members = project
        .members()
        .filter_map(|member| project.package(member).manifest_path.parent());
    let mut trees: BTreeSet<PathBuf> = members
        .map(PathBuf::from)
        .filter(|dir| !dir.starts_with(&project.root))
        .collect();
    trees.insert(project.root.clone());
    let mut gits = project.root.ancestors().map(|folder| folder.join(".git"));
    if let Some(git) = gits.find(|git| git.exists()) {
        trees.extend(linked_repository(&git));
        trees.insert(git);
    }
    trees
}

fn link_surroundings(
    ancestors: &BTreeSet<PathBuf>,
    mirror: &Mirror,
    items: &mut BTreeMap<PathBuf, Item>,
) {
    for entry in ancestors.iter().flat_map(fs::read_dir).flatten().flatten() {
        let path = entry.path();
        let is_in_the_way = mirror.original(&mirror.path(&path)).as_ref() != Some(&path);
        if !is_read_anyway(&path, mirror.base()) && !is_in_the_way {
            // A link among the ancestors may lead back into the project.
            let real = path
                .is_symlink()
                .then(|| dunce::canonicalize(&path).ok())
                .flatten();
            let to = real
                .filter(|real| items.contains_key(real))
                .map_or(path.clone(), |real| mirror.path(&real));
            items.entry(path).or_insert(Item::Link(to));
        }
    }
}

/// Where the copy of a link leads: never out of the shadow, unless to a device.
fn link_in_shadow(link: &Path, to: PathBuf, mirror: &Mirror) -> PathBuf {
    let ups = to
        .components()
        .filter(|part| *part == Component::ParentDir)
        .count();
    let absolute = link.with_file_name("").join(&to).clean();
    let is_device = absolute.starts_with("/dev") && !(link.is_file() || link.is_dir());
    if is_device {
        absolute
    } else if to.is_relative() && ups < link.ancestors().skip(1).count() {
        to
    } else {
        mirror.path(&absolute)
    }
}

fn redirected(project: &Project, file: &Path, mirror: &Mirror) -> Option<String> {
    let text = || fs::read_to_string(file).ok();
    // Windows takes forward slashes too, and they need no escape.
    let in_shadow = |path: &Path| crate::files::with_slashes(mirror.path(path));
    if file.ends_with(".git") {
        let repository = PathBuf::from(text()?.strip_prefix("gitdir: ")?.trim_end());
        return repository
            .is_absolute()
            .then(|| format!("gitdir: {}\n", in_shadow(&repository)));
    }
    let is_cargos = file.ends_with("Cargo.toml") || file.ends_with(".cargo/config.toml");
    let (text, root) = (is_cargos.then(text)??, project.root.to_str()?);
    let mut redirected = text.clone();
    let spellings = [
        root.to_owned(),
        root.replace('\\', "/"),
        root.replace('\\', r"\\"),
    ];
    for spelling in BTreeSet::from(spellings) {
        for quote in ['"', '\''] {
            let copy = in_shadow(&project.root);
            redirected =
                redirected.replace(&format!("{quote}{spelling}"), &format!("{quote}{copy}"));
        }
    }
    (redirected != text).then_some(redirected)
}

/// The repository that the `.git` file of a worktree or a submodule leads to.
fn linked_repository(git: &Path) -> Option<PathBuf> {
    let pointer = fs::read_to_string(git).ok()?;
    let own = git
        .parent()?
        .join(pointer.strip_prefix("gitdir: ")?.trim_end());
    let common = fs::read_to_string(own.join("commondir")).unwrap_or_default();
    dunce::canonicalize(own.join(common.trim_end())).ok()
}
