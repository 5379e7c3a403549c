//! Where rustc looks for the file of a `mod`.

use std::path::{Path, PathBuf};

use mutants_engine::{Module, Survey};
use once_cell::sync::Lazy;
use path_clean::PathClean;
use regex::Regex;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ModuleFile {
    /// As rustc spells it: links and `..` are still in it.
    pub path: PathBuf,
    /// For `name.rs`, whose children are in `name/`.
    subfolder: Option<String>,
}

impl ModuleFile {
    /// A file whose children lie beside it: a crate root, a `mod.rs` or one named by `#[path]`.
    pub fn root(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            subfolder: None,
        }
    }

    /// The folder of its children, if there is one.
    pub fn children(&self) -> Option<PathBuf> {
        let folder = self
            .path
            .parent()?
            .join(self.subfolder.as_deref().unwrap_or_default());
        dunce::canonicalize(folder).ok()
    }

    pub fn resolve(&self, module: &Module) -> Option<Self> {
        let ((name, path), inline) = module.path.split_last()?;
        let (mut folder, mut subfolder) =
            (self.path.parent()?.to_owned(), self.subfolder.as_deref());
        for (name, path) in inline {
            let below = subfolder.take();
            match path {
                Some(path) => folder.push(path),
                None => folder.extend(below.into_iter().chain([name.as_str()])),
            }
        }
        if let Some(path) = path {
            return Some(Self::root(&folder.join(path)));
        }
        folder.extend(subfolder);
        let plain = Self {
            path: folder.join(format!("{name}.rs")),
            subfolder: Some(name.clone()),
        };
        Some(if plain.path.is_file() {
            plain
        } else {
            Self::root(&folder.join(name).join("mod.rs"))
        })
    }
}

/// The path from the root that a user would write: through a link, if the source goes through one.
pub fn name(root: &Path, written: &Path, real: &Path) -> String {
    let written = Some(written.clean())
        .filter(|path| dunce::canonicalize(path).is_ok_and(|path| path == real));
    let path = written.as_deref().unwrap_or(real);
    crate::files::with_slashes(pathdiff::diff_paths(path, root).unwrap_or(path.to_owned()))
}

/// A file that only rustc can parse must not hide its children.
pub fn declared_in_unparsed(text: &str) -> Survey {
    static DECLARATION: Lazy<Regex> = Lazy::new(|| {
        let pattern = r"(?m)^((?:#\[.*\]\s*)*)(?:pub(?:\(.*\))?\s+)?mod\s+(\w+)\s*;";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let mut survey = Survey::default();
    for (_, [attributes, name]) in DECLARATION.captures_iter(text).map(|found| found.extract()) {
        let path = attributes
            .split_once("#[path")
            .and_then(|(_, rest)| rest.split('"').nth(1));
        survey.modules.push(Module {
            path: vec![(name.to_owned(), path.map(str::to_owned))],
            cfgs: [].into(),
            excluded_names: [].into(),
            is_test: attributes.contains("cfg(test)"),
            is_skipped: attributes.contains("mutants::skip"),
            is_conditional: false,
            is_extended: false,
        });
    }
    survey
}
