//! What the project says of names outside the code of its sources.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use mutants_engine::words;
use once_cell::unsync::OnceCell;

use crate::build::{Context, project_entries};
use crate::discover::{Family, SourceFile};

/// The extensions of Rust, and of grammars and templates that hold some.
const MAY_HOLD_CODE: &str = "rs in inc lalrpop rustpeg html j2 jinja jinja2 stpl tmpl tpl";

pub struct Mentions<'a> {
    context: &'a Context,
    found: OnceCell<Found<'a>>,
}

struct Found<'a> {
    by_name: HashMap<&'a str, HashSet<Mention>>,
    /// A doctest may take in a source file, and so name its private constants.
    may_docs_include: bool,
}

/// What may use a constant besides the code that is known to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Users {
    None,
    Doctests,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mention {
    /// In a doc comment or in Markdown, and so perhaps in a doctest.
    Docs,
    /// In Markdown, of which a build script may make ordinary tests.
    Tested,
    /// Between braces in a doc comment, of which a macro may make a format string.
    Format,
    /// In a file that is no source, which a macro or a build script may make code of.
    Unread,
}

impl<'a> Mentions<'a> {
    pub fn new(context: &'a Context) -> Self {
        let found = OnceCell::new();
        Self { context, found }
    }

    pub fn users(&self, family: &Family) -> Users {
        let found = self.found.get_or_init(|| self.find());
        let of_name = |name: &String| {
            let is_hidden = !family.public.contains(name);
            let of_mention = move |mention: &Mention| match mention {
                _ if found.may_docs_include => Users::Unknown,
                Mention::Docs | Mention::Tested if is_hidden => Users::None,
                Mention::Docs => Users::Doctests,
                Mention::Tested | Mention::Format | Mention::Unread => Users::Unknown,
            };
            found.by_name[&**name].iter().map(of_mention)
        };
        (family.names.iter().flat_map(of_name).max()).unwrap_or(Users::None)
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
        let mut by_name = HashMap::from_iter(constants.map(|it| (&*it.name, HashSet::new())));
        let mut add = |text: &str, mention| {
            let is_prose = |word: &str| {
                matches!(mention, Mention::Docs | Mention::Tested)
                    && text
                        .match_indices(word)
                        .all(|(at, _)| is_quoted(text, at..at + word.len()))
            };
            may_docs_include |= mention != Mention::Unread
                && ["include!(", "#[path"]
                    .iter()
                    .any(|sign| text.contains(sign));
            for word in words(text) {
                if let Some(mentions) = by_name.get_mut(word).filter(|_| !is_prose(word)) {
                    mentions.insert(mention);
                }
            }
        };
        for source in sources {
            for text in source.tokens.iter().map(|it| &source.text[it.clone()]) {
                // A string may be the value of `#[doc]`.
                let is_doc = text.starts_with('/') || text.contains("```");
                match (source.is_laid(), is_doc) {
                    (false, _) => add(text, Mention::Unread),
                    (true, true) => {
                        add(text, Mention::Docs);
                        placeholders(text).for_each(|it| add(it, Mention::Format));
                    }
                    (true, false) => {}
                }
            }
        }
        let including = Vec::from_iter(sources.iter().filter(|it| it.text.contains("include!")));
        let may_hold_code = |path: &Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let quoted = format!("{name}\"");
            let mut kinds = MAY_HOLD_CODE.split(' ');
            kinds.any(|kind| path.extension().is_some_and(|it| it == kind))
                || including.iter().any(|it| it.text.contains(&quoted))
        };
        let has_build_script = sources.iter().any(|it| it.is_in_build_script);
        let entries = project_entries(project, &project.root, &cache.folder);
        for path in entries.map(walkdir::DirEntry::into_path) {
            let mention = match path.extension().and_then(|it| it.to_str()) {
                Some("md") if has_build_script => Mention::Tested,
                Some("md") => Mention::Docs,
                _ if may_hold_code(&path) && sources.iter().all(|it| it.path != path) => {
                    Mention::Unread
                }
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

/// Whether a word is in Markdown's backticks. A line of code may have them in its literals.
fn is_quoted(text: &str, word: Range<usize>) -> bool {
    let before = text[..word.start].rsplit('\n').next().unwrap_or_default();
    let after = text[word.end..].split('\n').next().unwrap_or_default();
    let (lead, opened) = before.rsplit_once('`').unwrap_or_default();
    after.starts_with('`')
        || before.matches('`').count() % 2 == 1
            && after.contains('`')
            && !opened.contains(['"', '\''])
            && !lead.contains('"')
}

/// What follows each opening brace, up to a closing one or the line's end. Those of a `use` are none.
fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    let braces = text.match_indices('{').map(|(at, _)| text.split_at(at));
    let opening = braces.filter(|(before, _)| !(before.ends_with("::") && before.contains("use ")));
    opening.filter_map(|(_, rest)| rest.split(['}', '\n']).next())
}

/// The names of the types for which the project implements `Deref`.
pub fn types_with_deref(sources: &[SourceFile]) -> Vec<&str> {
    let heads = (sources.iter()).flat_map(|file| file.text.split("Deref for ").skip(1));
    let paths = heads.filter_map(|head| head.split(['<', '{', '\n']).next());
    paths
        .filter_map(|path| words(path).filter(|it| *it != "where").last())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::{is_quoted, placeholders};

    #[test]
    fn a_name_in_backticks_is_prose_unless_they_are_those_of_literals() {
        let is_prose = |text: &str| {
            text.find("MAX")
                .is_some_and(|at| is_quoted(text, at..at + 3))
        };
        assert!(
            ["/// [`MAX`]", "/// as `a` or `f(MAX)` does"]
                .into_iter()
                .all(is_prose)
        );
        let others = [
            "/// f(MAX) // `a`",
            "/// f('`', MAX, '`')",
            "/// f(\"`\", MAX, \"`\")",
            "```\nMAX\n```",
        ];
        assert!(!others.into_iter().any(is_prose));
    }

    #[test]
    fn only_a_name_between_braces_may_be_formatted() {
        let holds = |text| placeholders(text).any(|it| it.contains("MAX"));
        assert!(
            ["/// over {MAX}", "/// {0} {:MAX$}", "/// a::{MAX}"]
                .into_iter()
                .all(holds)
        );
        let others = [
            "/// {0} over MAX",
            "/// use a::{b, MAX};",
            "/** if a {\nMAX } */",
        ];
        assert!(!others.into_iter().any(holds));
    }
}
