//! Follows a path as the kernel would, whether or not its end exists.

use std::path::{Component, Path, PathBuf};
use std::{collections::HashMap, ffi::OsString, fs};

/// The kernel gives up after this many links.
const MOST_LINKS: usize = 40;

#[derive(Default)]
pub struct Resolved {
    /// Absolute, with no link on the way.
    pub path: PathBuf,
    /// The links that were followed to get there.
    pub links: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Resolver {
    /// Where each path that was tried leads, if it is a link.
    known: HashMap<OsString, Option<PathBuf>>,
}

impl Resolver {
    /// Call this when the files may have changed.
    pub fn forget(&mut self) {
        self.known.clear();
    }

    /// `follow` is about the last component. `None` for a loop, and for what is no real file.
    pub fn resolve(&mut self, absolute: &Path, follow: bool) -> Option<Resolved> {
        let mut resolved = Resolved::default();
        self.walk(absolute, follow, &mut resolved)?;
        Some(resolved)
    }

    fn walk(&mut self, path: &Path, follow: bool, so_far: &mut Resolved) -> Option<()> {
        let mut components = path.components().peekable();
        while let Some(component) = components.next() {
            match component {
                Component::CurDir => continue,
                Component::ParentDir => _ = so_far.path.pop(),
                _ => so_far.path.push(component),
            }
            if is_virtual(&so_far.path) {
                return None;
            }
            if (follow || components.peek().is_some())
                && let Some(target) = self.link_at(&so_far.path)
            {
                so_far.links.push(so_far.path.clone());
                if so_far.links.len() > MOST_LINKS {
                    return None;
                }
                so_far.path.pop();
                self.walk(&target, true, so_far)?;
            }
        }
        Some(())
    }

    fn link_at(&mut self, path: &Path) -> Option<PathBuf> {
        if let Some(known) = self.known.get(path.as_os_str()) {
            return known.clone();
        }
        let target = fs::read_link(path).ok();
        self.known.insert(path.into(), target.clone());
        target
    }
}

fn is_virtual(path: &Path) -> bool {
    match path.as_os_str().as_encoded_bytes() {
        b"/proc" | b"/sys" => true,
        path => path.starts_with(b"/dev/") && !path.starts_with(b"/dev/shm"),
    }
}
