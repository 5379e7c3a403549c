//! The skip comments of a file, and those among them that skip nothing.

use anyhow::Result;
use mutants_engine::operators::{self, Preset};
use mutants_engine::{Comment, Mutant};

use super::skip_comment::SkipComment;
use super::sources::SourceFile;

pub struct Skips<'a>(Vec<(&'a Comment, SkipComment)>);

impl<'a> Skips<'a> {
    pub fn of(file: &'a SourceFile) -> Self {
        let comments = file.survey.comments.iter();
        Self(
            comments
                .filter_map(|comment| Some((comment, SkipComment::parse(&comment.text)?)))
                .collect(),
        )
    }

    pub fn note(&self, mutant: &Mutant) -> Option<String> {
        let found = self
            .0
            .iter()
            .find(|(comment, skip)| covers(comment, skip, mutant));
        found.map(|(_, skip)| skip.note())
    }

    /// A comment for an operator of a larger preset is not stale, so the file is surveyed with all.
    pub fn complaints(&self, file: &SourceFile) -> Result<Vec<String>> {
        if self.0.is_empty() {
            return Ok(Vec::new());
        }
        let (all, _) = file
            .survey_with(Preset::All, true, &[])?
            .unwrap_or_default();
        let complaints = self.0.iter().filter_map(|(comment, skip)| {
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
            (!is_used).then(|| format!("{place}: the skip comment matches no mutant; remove it"))
        });
        Ok(complaints.collect())
    }
}

/// A comment on a body's first statement does not speak of the whole body.
fn covers(comment: &Comment, skip: &SkipComment, mutant: &Mutant) -> bool {
    let is_inside = comment.covers.contains(&mutant.bytes.start)
        && (!mutant.replaces_body() || mutant.bytes.end <= comment.covers.end);
    is_inside && skip.covers(mutant.operator.name)
}
