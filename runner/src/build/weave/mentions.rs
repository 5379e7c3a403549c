//! Where the names of constants stand in the project.

use std::collections::HashMap;

use mutants_engine::{Constant, words};
use once_cell::unsync::OnceCell;

use crate::build::{Context, project_entries};
use crate::discover::SourceFile;

pub struct Mentions<'a> {
    context: &'a Context,
    found: OnceCell<Found<'a>>,
    addresses: OnceCell<bool>,
}

struct Found<'a> {
    by_name: HashMap<&'a str, Vec<Mention>>,
    /// A doctest may take in a source file, and so name its private constants.
    may_docs_include: bool,
}

#[derive(Clone, Copy)]
enum Mention {
    /// A source, and the offset of a token in it.
    Code(usize, usize),
    /// In a doc comment or in Markdown, and so perhaps in a doctest.
    Docs,
    /// In a doc comment with a brace, of which a macro may make a format string.
    Format,
    /// In a Rust file that is no source, which a macro may include.
    Unread,
}

impl<'a> Mentions<'a> {
    pub fn new(context: &'a Context) -> Self {
        Self {
            context,
            found: OnceCell::new(),
            addresses: OnceCell::new(),
        }
    }

    /// Whether nothing can use a constant of this source but its known users.
    pub fn are_all_known(&self, file: usize, constant: &Constant) -> bool {
        let survey = &self.context.sources[file].survey;
        let found = self.found.get_or_init(|| self.find());
        let is_known = |mention: &Mention| match *mention {
            Mention::Code(source, at) => source == file && survey.accounts_for(constant, at),
            Mention::Docs => !constant.is_public && !found.may_docs_include,
            Mention::Format | Mention::Unread => false,
        };
        found.by_name[&*constant.name].iter().all(is_known)
    }

    /// Whether any code may look at where a value lies.
    pub fn are_of_addresses(&self) -> bool {
        let signs = ["ptr", "*const", ":p}"];
        *(self.addresses).get_or_init(|| signs.iter().any(|sign| self.context.mentions(sign)))
    }

    fn find(&self) -> Found<'a> {
        let Context {
            project,
            sources,
            cache,
            ..
        } = self.context;
        let constants = sources.iter().flat_map(|source| &source.survey.constants);
        let mut may_docs_include = false;
        let mut by_name = HashMap::from_iter(constants.map(|it| (&*it.name, Vec::new())));
        let mut add = |text: &str, mention| {
            let is_prose = |word: &str| {
                matches!(mention, Mention::Docs)
                    && text.matches(word).count() == text.matches(&format!("{word}`")).count()
            };
            may_docs_include |= !matches!(mention, Mention::Unread)
                && ["include!(", "#[path"]
                    .iter()
                    .any(|sign| text.contains(sign));
            for word in words(text) {
                if let Some(mentions) = by_name.get_mut(word).filter(|_| !is_prose(word)) {
                    mentions.push(mention);
                }
            }
        };
        for (file, source) in sources.iter().enumerate() {
            for token in &source.tokens {
                let text = &source.text[token.clone()];
                let is_doc = source.parse_error.is_none() && text.starts_with('/');
                let mention = match (is_doc, is_doc && text.contains('{')) {
                    (false, _) => Mention::Code(file, token.start),
                    (true, false) => Mention::Docs,
                    (true, true) => Mention::Format,
                };
                add(text, mention);
            }
        }
        let entries = project_entries(project, &project.root, &cache.folder);
        for path in entries.map(walkdir::DirEntry::into_path) {
            let mention = match path.extension().and_then(|it| it.to_str()) {
                Some("md") => Mention::Docs,
                Some("rs") if sources.iter().all(|source| source.path != path) => Mention::Unread,
                _ => continue,
            };
            add(&std::fs::read_to_string(path).unwrap_or_default(), mention);
        }
        Found {
            by_name,
            may_docs_include,
        }
    }
}

/// The names of the types for which the project implements `Deref`.
pub fn types_with_deref(sources: &[SourceFile]) -> Vec<&str> {
    let heads = (sources.iter()).flat_map(|file| file.text.split("Deref for ").skip(1));
    let paths = heads.filter_map(|head| head.split(['<', '{', '\n']).next());
    paths
        .filter_map(|path| words(path).filter(|it| *it != "where").last())
        .collect()
}
