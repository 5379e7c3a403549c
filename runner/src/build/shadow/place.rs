//! Where a shadow lies.
//!
//! The path of a Unix socket may have about a hundred bytes, and one under the cache has few to
//! spare. So the shadow of a project that may bind one lies in `/tmp`, under short names.

use std::io;
use std::path::{Path, PathBuf};

use super::items::trees;
use super::mirror::Mirror;
use crate::discover::{Project, SourceFile};
use crate::files;
use crate::ids::digest;

const COPY: &str = "copy";
const SOCKET_WORDS: [&str; 5] = [
    "UnixListener",
    "UnixDatagram",
    "UnixSocket",
    "UnixStream",
    ".sock",
];

pub fn choose(project: &Project, sources: &[SourceFile], folder: &Path) -> Mirror {
    let has_sockets = |file: &SourceFile| SOCKET_WORDS.iter().any(|word| file.text.contains(word));
    let root = project.root.ancestors().last().unwrap_or(&project.root);
    let Some(base) = short_base(folder).filter(|_| sources.iter().any(has_sockets)) else {
        return Mirror::new(&folder.join(COPY), root);
    };
    // Cargo must not come to know a package by two names.
    let mut named = trees(project);
    let dependencies = project
        .members()
        .flat_map(|member| &project.package(member).dependencies);
    named.extend(dependencies.filter_map(|dependency| Some(dependency.path.clone()?.into())));
    let mut above = project.root.ancestors();
    let common = above.find(|up| named.iter().all(|path| path.starts_with(up)));
    Mirror::new(&base, common.and_then(Path::parent).unwrap_or(root))
}

/// Removes the shadow of a build folder, wherever it lies.
pub fn remove_shadow(folder: &Path) -> io::Result<()> {
    files::remove(&folder.join(COPY))?;
    short_base(folder).map_or(Ok(()), |base| files::remove(&base))
}

fn short_base(folder: &Path) -> Option<PathBuf> {
    let name = &digest([folder.as_os_str().as_encoded_bytes()])[..8];
    let temporary = dunce::canonicalize("/tmp").ok().filter(|_| cfg!(unix))?;
    Some(temporary.join(format!("m{name}")))
}
