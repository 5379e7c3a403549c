//! One mutant, as cargo-mutants describes it.

use std::ops::Range;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use similar::TextDiff;

use crate::discover::{Catalog, SourceFile};

/// Part of the format of a diff: people search a tree for it after applying one.
const MARKER: &str = "/* ~ changed by cargo-mutants ~ */";
const CONTEXT_LINES: usize = 8;

#[derive(Clone, Serialize)]
pub struct Listed {
    pub name: String,
    pub package: String,
    pub file: String,
    function: Option<Function>,
    pub span: Span,
    replacement: String,
    genre: Genre,
    /// An index into the catalog.
    #[serde(skip)]
    pub entry: usize,
    /// The name without its place.
    #[serde(skip)]
    pub change: String,
    #[serde(skip)]
    text: Arc<str>,
    #[serde(skip)]
    bytes: Range<usize>,
}

#[derive(Clone, Serialize)]
struct Function {
    function_name: String,
    return_type: String,
    span: Span,
}

#[derive(Clone, Copy, Serialize)]
pub struct Span {
    pub start: Position,
    pub end: Position,
}

#[derive(Clone, Copy, Serialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Copy, Serialize)]
enum Genre {
    FnValue,
    BinaryOperator,
    UnaryOperator,
    MatchArm,
    MatchArmGuard,
    StructField,
}

impl Listed {
    /// `text` is that of the file at `path`.
    pub(super) fn new(
        package: &str,
        path: &str,
        text: &Arc<str>,
        sources: &[SourceFile],
        catalog: &Catalog,
        entry: usize,
    ) -> Self {
        let at = catalog.entries[entry].at;
        let (file, site) = (&sources[at.file], at.get(sources));
        let span = Span::of(file, &site.bytes);
        let Position { line, column } = span.start;
        let function = site.namesake.map(|index| &file.survey.functions[index]);
        Self {
            name: format!("{path}:{line}:{column}: {}", site.description),
            package: package.to_owned(),
            file: path.to_owned(),
            function: function.map(|function| Function {
                function_name: function.name.clone(),
                return_type: function.output.clone(),
                span: Span::of(file, &function.bytes),
            }),
            span,
            replacement: site.replacement.trim().to_owned(),
            genre: match site.operator.name {
                _ if site.replaces_body() => Genre::FnValue,
                "unary" => Genre::UnaryOperator,
                "match_arm" => Genre::MatchArm,
                "match_guard" => Genre::MatchArmGuard,
                "struct_field" => Genre::StructField,
                _ => Genre::BinaryOperator,
            },
            entry,
            change: site.description.clone(),
            text: text.clone(),
            bytes: site.bytes.clone(),
        }
    }

    pub fn diff(&self) -> String {
        let (before, after) = (&self.text[..self.bytes.start], &self.text[self.bytes.end..]);
        let mutated = format!("{before}{} {MARKER}{after}", self.replacement);
        let [old, new] = [&*self.text, &mutated].map(|text| text.replace("\r\n", "\n"));
        let lines = TextDiff::from_lines(&old, &new);
        let mut diff = lines.unified_diff();
        diff.context_radius(CONTEXT_LINES)
            .header(&self.file, &self.change.replace('\n', " "))
            .to_string()
    }
}

impl Span {
    fn of(file: &SourceFile, bytes: &Range<usize>) -> Self {
        let [start, end] = [bytes.start, bytes.end].map(|offset| Position {
            line: file.lines.line(offset),
            column: file.lines.column(&file.text, offset),
        });
        Self { start, end }
    }
}

/// What `--list --json` prints and `mutants.json` holds.
pub fn as_json(mutants: &[Listed]) -> Result<String> {
    let with_diff = |mutant: &Listed| {
        let mut object = serde_json::to_value(mutant)?;
        object["diff"] = mutant.diff().into();
        Ok(object)
    };
    let objects = mutants.iter().map(with_diff).collect::<Result<Vec<_>>>()?;
    Ok(serde_json::to_string_pretty(&objects)?)
}
