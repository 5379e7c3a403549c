//! The mutants of some scripts, as a report with no verdicts yet.

use std::path::{Path, PathBuf};

use anyhow::Result;
use mutants_report::{FORMAT, Mutant, Report, Verdict, abridged, one_line};
use mutants_shell::{Comment, Edit, Operator};

use crate::discover::SkipComment;
use crate::exit::Failure;
use crate::ids::Ids;
use crate::languages::common::read_text;

/// How many characters of a command go into a mutant's name.
const NAMED_CHARACTERS: usize = 60;

pub fn scripts(root: &Path, paths: &[PathBuf]) -> Result<Report> {
    let mut report = Report {
        format: FORMAT,
        ..Report::default()
    };
    for path in paths {
        let text = read_text(&root.join(path))?;
        report.files.insert(name_below(root, path)?, text);
    }
    let mut ids = Ids::default();
    for (file, text) in &report.files {
        let found = mutants_shell::scan(text).map_err(|error| {
            Failure::Usage(format!(
                "{file}:{error}; only Bash and POSIX shell syntax can be mutated"
            ))
        })?;
        let script = Script::new(file, text);
        let mut mutants: Vec<_> = found
            .edits
            .into_iter()
            .map(|edit| script.mutant(edit, &mut ids))
            .collect();
        let notes = found
            .comments
            .iter()
            .filter_map(|comment| script.skip(comment, &mut mutants));
        report.notes.extend(notes);
        report.mutants.extend(mutants);
    }
    Ok(report)
}

fn name_below(root: &Path, path: &Path) -> Result<String> {
    let real = dunce::canonicalize(root.join(path))?;
    let name = real.strip_prefix(root).ok().and_then(Path::to_str);
    Ok(name.map(crate::files::with_slashes).ok_or_else(|| {
        Failure::Usage(format!(
            "{} is not inside {}, or its name is not UTF-8; run in a folder that holds both the script and its tests",
            real.display(),
            root.display()
        ))
    })?)
}

struct Script<'a> {
    file: &'a str,
    text: &'a str,
    line_starts: Vec<usize>,
}

impl<'a> Script<'a> {
    fn new(file: &'a str, text: &'a str) -> Self {
        let first = text.len() - text.trim_start_matches('\u{feff}').len();
        let others = text.match_indices('\n').map(|(at, _)| at + 1);
        Self {
            file,
            text,
            line_starts: [first].into_iter().chain(others).collect(),
        }
    }

    /// The line and the column, from 1.
    fn position(&self, offset: usize) -> (usize, usize) {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        (
            line,
            self.text[self.line_starts[line - 1]..offset]
                .chars()
                .count()
                + 1,
        )
    }

    fn mutant(&self, edit: Edit, ids: &mut Ids) -> Mutant {
        let Edit {
            bytes,
            replacement,
            operator,
            function,
        } = edit;
        let original = &self.text[bytes.clone()];
        let ((line, column), (end_line, end_column)) =
            (self.position(bytes.start), self.position(bytes.end));
        let shown = |text| abridged(&one_line(text), NAMED_CHARACTERS);
        let change = match operator {
            Operator::Statement => format!("delete {}", shown(original)),
            _ => format!("replace {} with {}", shown(original), shown(&replacement)),
        };
        let place = function
            .as_ref()
            .map(|name| format!(" in {name}"))
            .unwrap_or_default();
        let code = self.text[self.line_starts[line - 1]..]
            .lines()
            .next()
            .unwrap_or_default();
        // Adding a comment to the line must not give its mutants new ids.
        let code = code.split(" #").next().unwrap_or(code);
        Mutant {
            id: ids.next(&[
                self.file,
                &place,
                operator.name(),
                original,
                &replacement,
                code,
            ]),
            name: format!("{}:{line}:{column}: {change}{place}", self.file),
            file: self.file.to_owned(),
            line,
            column,
            end_line,
            end_column,
            bytes,
            function,
            operator: operator.name().to_owned(),
            original: original.to_owned(),
            replacement,
            ..Mutant::default()
        }
    }

    /// Applies `comment` if it is a skip comment, and returns what is wrong with it.
    fn skip(&self, comment: &Comment, mutants: &mut [Mutant]) -> Option<String> {
        let skip = SkipComment::parse(self.text[comment.bytes.clone()].trim_start_matches('#'))?;
        let mut used = false;
        for mutant in mutants {
            let mut ends = [mutant.bytes.start, mutant.bytes.end - 1].into_iter();
            if skip.covers(&mutant.operator) && ends.any(|end| comment.subject.contains(&end)) {
                (mutant.verdict, mutant.note, used) = (Verdict::Skipped, Some(skip.note()), true);
            }
        }
        let known = Operator::ALL.map(Operator::name);
        let problem = match skip
            .operators
            .iter()
            .find(|name| !known.contains(&name.as_str()))
        {
            Some(name) => format!(
                "names the unknown operator `{name}`; the operators are {}",
                known.join(", ")
            ),
            None if used => return None,
            None => "matches no mutant".to_owned(),
        };
        let (line, _) = self.position(comment.bytes.start);
        Some(format!("{}:{line}: the skip comment {problem}.", self.file))
    }
}
