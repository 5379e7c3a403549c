//! What each site is changed to.

use std::ops::Range;

use crate::site::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Equality,
    Boundary,
    Emptiness,
    FileTest,
    Logical,
    Condition,
    BailOut,
    Status,
    Arithmetic,
    StrictMode,
    Statement,
}

impl Operator {
    pub const ALL: [Self; 11] = [
        Self::Equality,
        Self::Boundary,
        Self::Emptiness,
        Self::FileTest,
        Self::Logical,
        Self::Condition,
        Self::BailOut,
        Self::Status,
        Self::Arithmetic,
        Self::StrictMode,
        Self::Statement,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Equality => "equality",
            Self::Boundary => "boundary",
            Self::Emptiness => "emptiness",
            Self::FileTest => "file-test",
            Self::Logical => "logical",
            Self::Condition => "condition",
            Self::BailOut => "bail-out",
            Self::Status => "status",
            Self::Arithmetic => "arithmetic",
            Self::StrictMode => "strict-mode",
            Self::Statement => "statement",
        }
    }
}

/// The command that does nothing. Deleting a command outright could leave a block empty, which is a syntax error.
const NOTHING: &str = ":";

type Change = (Operator, String);

/// The range of `site`, and what may stand there instead.
pub fn changes(script: &str, site: Site<'_>) -> (Range<usize>, Vec<Change>) {
    let text = |range: &Range<usize>| script.get(range.clone()).unwrap_or_default();
    let one = |change: Option<(Operator, &str)>| {
        Vec::from_iter(change.map(|(operator, to)| (operator, to.to_owned())))
    };
    let force = |outcome: bool| (Operator::Condition, outcome.to_string());
    let (mut changes, range) = match site {
        Site::TestOperator(range) => (one(test_operator(text(&range))), range),
        Site::ArithmeticOperator(range) => (one(arithmetic_operator(text(&range))), range),
        Site::ListOperator(range) => (one(logical_operator(text(&range))), range),
        Site::FileTest(range) => (vec![(Operator::FileTest, negated(text(&range)))], range),
        Site::PatternTest(range) => (vec![(Operator::Equality, negated(text(&range)))], range),
        Site::Condition(range) => (vec![force(true), force(false)], range),
        // The other outcome would only make a loop that never ends.
        Site::LoopCondition(range, leaving) => (vec![force(leaving)], range),
        Site::BailOut(range) => (one(Some((Operator::BailOut, "true"))), range),
        Site::Status(range) => (one(Some((Operator::Status, "0"))), range),
        Site::Set(range, arguments) => (set_command(&arguments), range),
        Site::Action(range) => (one(Some((Operator::Statement, NOTHING))), range),
    };
    changes.retain(|(_, replacement)| !means_the_same(text(&range), replacement));
    (range, changes)
}

fn means_the_same(original: &str, replacement: &str) -> bool {
    let succeeds = |command| matches!(command, NOTHING | "true");
    original.trim_matches(['"', '\'']) == replacement || succeeds(original) && succeeds(replacement)
}

fn negated(test: &str) -> String {
    match test
        .strip_prefix('!')
        .filter(|rest| rest.starts_with(char::is_whitespace))
    {
        Some(rest) => rest.trim_start().to_owned(),
        None => format!("! {test}"),
    }
}

fn logical_operator(original: &str) -> Option<(Operator, &'static str)> {
    match original {
        "&&" => Some((Operator::Logical, "||")),
        "||" => Some((Operator::Logical, "&&")),
        _ => None,
    }
}

fn test_operator(original: &str) -> Option<(Operator, &'static str)> {
    Some(match original {
        "-eq" => (Operator::Equality, "-ne"),
        "-ne" => (Operator::Equality, "-eq"),
        "=" | "==" => (Operator::Equality, "!="),
        "!=" => (Operator::Equality, "="),
        "-lt" => (Operator::Boundary, "-le"),
        "-le" => (Operator::Boundary, "-lt"),
        "-gt" => (Operator::Boundary, "-ge"),
        "-ge" => (Operator::Boundary, "-gt"),
        "-z" => (Operator::Emptiness, "-n"),
        "-n" => (Operator::Emptiness, "-z"),
        "-a" => (Operator::Logical, "-o"),
        "-o" => (Operator::Logical, "-a"),
        _ => return logical_operator(original),
    })
}

fn arithmetic_operator(original: &str) -> Option<(Operator, &'static str)> {
    Some(match original {
        "==" => (Operator::Equality, "!="),
        "!=" => (Operator::Equality, "=="),
        "<" => (Operator::Boundary, "<="),
        "<=" => (Operator::Boundary, "<"),
        ">" => (Operator::Boundary, ">="),
        ">=" => (Operator::Boundary, ">"),
        "+" => (Operator::Arithmetic, "-"),
        "-" => (Operator::Arithmetic, "+"),
        "*" | "%" => (Operator::Arithmetic, "/"),
        "/" | "**" => (Operator::Arithmetic, "*"),
        "++" => (Operator::Arithmetic, "--"),
        "--" => (Operator::Arithmetic, "++"),
        "<<" => (Operator::Arithmetic, ">>"),
        ">>" => (Operator::Arithmetic, "<<"),
        "&" | "^" => (Operator::Arithmetic, "|"),
        "|" => (Operator::Arithmetic, "&"),
        "+=" => (Operator::Arithmetic, "-="),
        "-=" => (Operator::Arithmetic, "+="),
        "*=" | "%=" => (Operator::Arithmetic, "/="),
        "/=" => (Operator::Arithmetic, "*="),
        "<<=" => (Operator::Arithmetic, ">>="),
        ">>=" => (Operator::Arithmetic, "<<="),
        "&=" | "^=" => (Operator::Arithmetic, "|="),
        "|=" => (Operator::Arithmetic, "&="),
        _ => return logical_operator(original),
    })
}

/// Drops `-e` and `pipefail`, one at a time. A `set` that has neither is a command like any other.
fn set_command(arguments: &[&str]) -> Vec<Change> {
    let mut changes = Vec::new();
    // `width` arguments from `index` give way to the `kept` ones.
    let mut drop = |index: usize, width: usize, kept: &str| {
        let kept = (kept != "-").then_some(kept);
        let words = [
            &arguments[..index],
            kept.as_slice(),
            &arguments[index + width..],
        ]
        .concat();
        let command = if words.is_empty() {
            NOTHING.to_owned()
        } else {
            format!("set {}", words.join(" "))
        };
        changes.push((Operator::StrictMode, command));
    };
    for (index, flags) in arguments
        .iter()
        .enumerate()
        .take_while(|(_, word)| **word != "--")
    {
        if flags.starts_with('-') && flags.contains('e') {
            drop(index, 1, &flags.replace('e', ""));
        }
        let option = arguments
            .get(index + 1)
            .map(|word| word.trim_matches(['"', '\'']));
        if flags.starts_with('-')
            && flags.contains('o')
            && matches!(option, Some("errexit" | "pipefail"))
        {
            drop(index, 2, &flags.replacen('o', "", 1));
        }
    }
    if changes.is_empty() {
        changes.push((Operator::Statement, NOTHING.to_owned()));
    }
    changes
}
