//! A mutant as an edit of its file.

use std::ops::Range;

use diffy::{DiffOptions, PatchFormatter};

use crate::{Mutant, Report};

/// The whole lines that a mutant changes, without the last line end.
pub struct Excerpt<'a> {
    pub text: &'a str,
    /// Where the original stands in `text`.
    pub site: Range<usize>,
}

/// A unified diff that `git apply` and `patch -p1` take in the workspace root. A new file has no old text.
pub fn patch(file: &str, old: Option<&str>, new: &str) -> String {
    let patch = DiffOptions::new()
        .set_original_filename(old.map_or("/dev/null".to_owned(), |_| format!("a/{file}")))
        .set_modified_filename(format!("b/{file}"))
        .create_patch(old.unwrap_or_default(), new);
    let formatter = PatchFormatter::new().suppress_blank_empty(false);
    formatter.fmt_patch(&patch).to_string()
}

impl Mutant {
    /// `source` must be the text in which the mutant was found.
    pub fn apply(&self, source: &str) -> String {
        let (before, after) = (&source[..self.bytes.start], &source[self.bytes.end..]);
        [before, &self.replacement, after].concat()
    }

    pub fn patch(&self, source: &str) -> String {
        patch(&self.file, Some(source), &self.apply(source))
    }

    /// `src/lib.rs:4:7`.
    pub fn location(&self) -> String {
        format!("{}:{}:{}", self.file, self.line, self.column)
    }

    /// The name without its location: `replace + with - in sum`.
    pub fn description(&self) -> &str {
        let location = format!("{}: ", self.location());
        self.name.strip_prefix(&location).unwrap_or(&self.name)
    }
}

impl Report {
    /// The text in which a mutant was found, if the report holds it.
    pub fn source(&self, mutant: &Mutant) -> Option<&str> {
        let source = self.files.get(&mutant.file)?;
        source.get(mutant.bytes.clone()).map(|_| source.as_str())
    }

    pub fn excerpt(&self, mutant: &Mutant) -> Option<Excerpt<'_>> {
        let source = self.source(mutant)?;
        let (before, after) = (&source[..mutant.bytes.start], &source[mutant.bytes.end..]);
        let lead = before.rsplit('\n').next()?.trim_start_matches('\u{feff}');
        let tail = after.lines().next().unwrap_or_default();
        Some(Excerpt {
            text: &source[mutant.bytes.start - lead.len()..mutant.bytes.end + tail.len()],
            site: lead.len()..lead.len() + mutant.bytes.len(),
        })
    }

    /// The lines that a mutant removes and adds, marked `-` and `+`, at most `limit` of each.
    pub(crate) fn changed_lines(&self, mutant: &Mutant, limit: usize) -> Option<String> {
        let Excerpt { text, site } = self.excerpt(mutant)?;
        let mutated = [&text[..site.start], &mutant.replacement, &text[site.end..]].concat();
        let marked = |sign: char, text: &str| {
            let mut lines = text.trim_end().lines();
            let shown = lines.by_ref().take(limit);
            let shown: String = shown.map(|line| format!("{sign}{line}\n")).collect();
            shown + &lines.next().map_or(String::new(), |_| format!("{sign}…\n"))
        };
        Some(marked('-', text) + &marked('+', &mutated))
    }

    /// A file's path from the root of its repository, which is how code hosts name it.
    pub(crate) fn repository_path(&self, file: &str) -> String {
        match self.run.repository_prefix.trim_end_matches('/') {
            "" => file.to_owned(),
            prefix => format!("{prefix}/{file}"),
        }
    }
}
