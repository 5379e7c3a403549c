//! How often the names of constants stand anywhere in the project.

use std::collections::HashMap;

use mutants_engine::words;
use once_cell::unsync::OnceCell;

use crate::build::{Context, project_entries};

pub struct Mentions<'a> {
    context: &'a Context,
    counts: OnceCell<HashMap<&'a str, usize>>,
}

impl<'a> Mentions<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            counts: OnceCell::new(),
        }
    }

    pub fn of(&self, constant: &str) -> usize {
        self.counts
            .get_or_init(|| self.count())
            .get(constant)
            .copied()
            .unwrap_or(usize::MAX)
    }

    /// Markdown may be included as doctests, and any Rust file by a macro.
    fn count(&self) -> HashMap<&'a str, usize> {
        let Context {
            project,
            sources,
            cache,
            ..
        } = self.context;
        let constants = sources.iter().flat_map(|source| &source.survey.constants);
        let mut counts: HashMap<_, _> = constants
            .map(|constant| (constant.name.as_str(), 0))
            .collect();
        let entries = project_entries(project, &project.root, &cache.folder);
        let others = entries.map(walkdir::DirEntry::into_path).filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "rs" || extension == "md")
                && !sources.iter().any(|source| source.path == *path)
        });
        let others: Vec<String> = others.flat_map(std::fs::read_to_string).collect();
        for word in sources
            .iter()
            .map(|source| &source.text)
            .chain(&others)
            .flat_map(|text| words(text))
        {
            if let Some(count) = counts.get_mut(word) {
                *count += 1;
            }
        }
        counts
    }
}
