//! The comments and attributes that skip mutants of a file, and the comments that skip nothing.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use mutants_engine::operators::{self, Preset};
use mutants_engine::{Comment, Mutant};
use regex::Regex;

use super::skip_comment::SkipComment;
use super::sources::SourceFile;
use crate::exit::Failure;

pub struct Skips<'a> {
    file: &'a SourceFile,
    comments: Vec<(&'a Comment, SkipComment)>,
    /// Of `#[mutants::exclude_re]`, by their text.
    regexes: HashMap<&'a str, Regex>,
}

impl<'a> Skips<'a> {
    pub fn of(file: &'a SourceFile) -> Result<Self, Failure> {
        let of_mutants = file
            .survey
            .mutants
            .iter()
            .flat_map(|it| it.excluded_names.iter());
        let patterns = BTreeSet::from_iter(of_mutants.chain(&file.inherited.excluded_names));
        let compiled = |pattern: &'a String| match Regex::new(pattern) {
            Ok(regex) => Ok((&**pattern, regex)),
            Err(error) => Err(Failure::Usage(format!(
                "{}: #[mutants::exclude_re] takes one regex in quotes\n{error}",
                file.name
            ))),
        };
        let comments = file.survey.comments.iter();
        Ok(Self {
            file,
            comments: comments
                .filter_map(|comment| Some((comment, SkipComment::parse(&comment.text)?)))
                .collect(),
            regexes: patterns
                .into_iter()
                .map(compiled)
                .collect::<Result<_, _>>()?,
        })
    }

    /// Why the mutant of this name is skipped, if it is.
    pub fn note(&self, mutant: &Mutant, name: &str) -> Option<String> {
        if mutant.is_skipped || self.file.is_skipped {
            return Some("skipped by #[mutants::skip]".to_owned());
        }
        let mut patterns = mutant
            .excluded_names
            .iter()
            .chain(&self.file.inherited.excluded_names);
        if patterns.any(|pattern| self.regexes[&**pattern].is_match(name)) {
            return Some("skipped by #[mutants::exclude_re]".to_owned());
        }
        let found = self
            .comments
            .iter()
            .find(|(comment, skip)| covers(comment, skip, mutant));
        found.map(|(_, skip)| skip.note())
    }

    /// A comment for an operator of a larger preset is not stale, so the file is surveyed with all.
    pub fn complaints(&self, file: &SourceFile) -> Result<Vec<String>> {
        if self.comments.is_empty() {
            return Ok(Vec::new());
        }
        let (all, _) = file
            .survey_with(Preset::All, true, &Default::default())?
            .unwrap_or_default();
        let complaints = self.comments.iter().filter_map(|(comment, skip)| {
            let place = format!("{}:{}", file.name, file.lines.line(comment.offset));
            if let Some(unknown) = skip
                .operators
                .iter()
                .find_map(|name| operators::named(name).err())
            {
                return Some(format!("{place}: the skip comment names an {unknown}"));
            }
            let is_used = all
                .mutants
                .iter()
                .any(|mutant| covers(comment, skip, mutant));
            // There it lets a change pass `--strict`.
            let mut unread = file.survey.unread.iter().chain(&file.survey.gaps);
            let is_on_macro = skip.operators.is_empty()
                && unread.any(|it| it.start < comment.covers.end && comment.covers.start < it.end);
            (!is_used && !is_on_macro)
                .then(|| format!("{place}: the skip comment matches no mutant; remove it"))
        });
        Ok(complaints.collect())
    }
}

/// Whether a comment skips every operator at this offset.
pub fn is_all_skipped(file: &SourceFile, offset: usize) -> bool {
    file.survey.comments.iter().any(|comment| {
        comment.covers.contains(&offset)
            && SkipComment::parse(&comment.text).is_some_and(|skip| skip.operators.is_empty())
    })
}

/// A comment on a body's first statement does not speak of the whole body.
fn covers(comment: &Comment, skip: &SkipComment, mutant: &Mutant) -> bool {
    let is_inside = comment.covers.contains(&mutant.bytes.start)
        && (!mutant.replaces_body() || mutant.bytes.end <= comment.covers.end);
    is_inside && skip.covers(mutant.operator.name)
}
