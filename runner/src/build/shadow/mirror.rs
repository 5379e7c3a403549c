//! Where each path of the user's lies in the shadow, and back.

use std::path::{Component, Path, PathBuf};

/// Stands for the name of a folder that only `..` leads through.
const SHORT_NAME: &str = "_";

#[derive(Clone, Debug)]
pub struct Mirror {
    /// Folders with their copies, the deepest first. The last is the root of the file system.
    levels: Vec<(PathBuf, PathBuf)>,
}

impl Mirror {
    /// `base` stands for the root above `shortened`, which with its ancestors gets a short name.
    pub fn new(base: &Path, shortened: &Path) -> Self {
        let level = |folder: &Path| {
            let names = folder.ancestors().skip(1).map(|_| SHORT_NAME);
            (
                folder.to_owned(),
                names.fold(base.to_owned(), |up, name| up.join(name)),
            )
        };
        Self {
            levels: shortened.ancestors().map(level).collect(),
        }
    }

    /// The links that let a shortened folder be reached by its own name too.
    pub fn aliases(&self) -> impl Iterator<Item = (PathBuf, &Path)> {
        let levels = self.levels.iter();
        levels.filter_map(|(folder, copy)| {
            Some((
                copy.with_file_name(folder.file_name()?),
                SHORT_NAME.as_ref(),
            ))
        })
    }

    /// Always under the base, whatever `original` is.
    pub fn path(&self, original: &Path) -> PathBuf {
        let inner = |(folder, copy): &(PathBuf, PathBuf)| {
            Some((copy.clone(), original.strip_prefix(folder).ok()?))
        };
        let on_another_drive = || (self.base().join(SHORT_NAME), original);
        let (mut copy, rest) = self
            .levels
            .iter()
            .find_map(inner)
            .unwrap_or_else(on_another_drive);
        for part in rest.components() {
            match part {
                Component::Normal(name) => copy.push(name),
                Component::ParentDir if copy != self.base() => _ = copy.pop(),
                _ => {}
            }
        }
        copy
    }

    /// None for a path outside the shadow.
    pub fn original(&self, path: &Path) -> Option<PathBuf> {
        let mut levels = self.levels.iter();
        levels.find_map(|(folder, copy)| Some(folder.join(path.strip_prefix(copy).ok()?)))
    }

    /// Text from a build or a test, with the user's own paths in it.
    pub fn unshadowed(&self, text: &str) -> String {
        self.levels
            .iter()
            .fold(text.to_owned(), |text, (folder, copy)| {
                let folder = folder.to_string_lossy();
                text.replace(
                    &*copy.to_string_lossy(),
                    folder.trim_end_matches(['/', '\\']),
                )
            })
    }

    pub fn base(&self) -> &Path {
        &self.levels[self.levels.len() - 1].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn absolute(path: &str) -> PathBuf {
        std::path::absolute(path).unwrap()
    }

    #[test]
    fn a_path_goes_into_the_shadow_and_comes_back() {
        for (shortened, original, copy) in [
            ("/", "/home/ada/app/src", "/base/home/ada/app/src"),
            ("/home/ada", "/home/ada/app/src", "/base/_/_/app/src"),
            ("/home/ada", "/home/data/x", "/base/_/data/x"),
            ("/home/ada", "/srv/x", "/base/srv/x"),
        ] {
            let mirror = Mirror::new(&absolute("/base"), &absolute(shortened));
            let (original, copy) = (absolute(original), absolute(copy));
            assert_eq!(mirror.path(&original), copy);
            assert_eq!(mirror.original(&copy).as_ref(), Some(&original));
            assert_eq!(mirror.original(&original), None);
            let said = |path: &Path| format!("at {}:3", path.display());
            assert_eq!(mirror.unshadowed(&said(&copy)), said(&original));
        }
    }

    #[test]
    fn no_path_leads_out_of_the_shadow() {
        let mirror = Mirror::new(&absolute("/base"), &absolute("/"));
        for original in ["/a/../../../x", "../x", r"Q:\x", r"\\server\share\x"] {
            let copy = mirror.path(original.as_ref());
            assert!(copy.starts_with(absolute("/base")) && !copy.iter().any(|part| part == ".."));
        }
    }
}
