//! Finds mutants in shell scripts, internal to cargo-mutate.
//!
//! `walk` turns the syntax tree into sites, and `operators` turns each site into edits.

mod expressions;
mod extent;
mod operators;
mod site;
mod source;
mod test_command;
mod walk;

use std::ops::Range;

pub use operators::Operator;
pub use source::plain;

/// All positions are byte offsets into the text as it was given.
#[derive(Debug, Default)]
pub struct Script {
    /// Ordered by position.
    pub edits: Vec<Edit>,
    pub comments: Vec<Comment>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub bytes: Range<usize>,
    pub replacement: String,
    pub operator: Operator,
    /// The innermost function around it.
    pub function: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Comment {
    /// From its `#` to the end of the line.
    pub bytes: Range<usize>,
    /// Its own line if code comes first on that, and otherwise all of the next command.
    pub subject: Range<usize>,
}

#[derive(Debug, thiserror::Error)]
#[error("{line}: {message}")]
pub struct SyntaxError {
    pub line: usize,
    pub message: String,
}

pub fn scan(text: &str) -> Result<Script, SyntaxError> {
    let source = source::Source::new(text);
    let parsed = shuck_parser::parser::Parser::new(&source.plain).parse();
    if parsed.is_err() {
        let shuck_parser::Error::Parse { message, line, .. } = parsed.strict_error();
        let line = line.max(1);
        return Err(SyntaxError { line, message });
    }
    let mut script = walk::script(&source.plain, &parsed.file);
    script
        .edits
        .sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
    script.comments.sort_by_key(|comment| comment.bytes.start);
    for edit in &mut script.edits {
        source.restore(&mut edit.bytes);
    }
    for comment in &mut script.comments {
        source.restore(&mut comment.bytes);
        source.restore(&mut comment.subject);
    }
    Ok(script)
}
