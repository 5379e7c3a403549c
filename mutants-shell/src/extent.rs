//! Where a command begins and ends.
//!
//! The parser's span for a statement may take in the token after it, so extents are built from words.

use std::ops::Range;

use shuck_ast::BuiltinCommand::{Break, Continue, Exit, Return};
use shuck_ast::{
    ArrayElem, Assignment, AssignmentValue, Command, CompoundCommand, DeclOperand, RedirectTarget,
    Span, Stmt, Word,
};

pub fn range(span: Span) -> Range<usize> {
    span.start.offset()..span.end.offset()
}

fn hull(ranges: impl IntoIterator<Item = Range<usize>>) -> Option<Range<usize>> {
    let ranges = ranges.into_iter().filter(|range| !range.is_empty());
    ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}

/// The pieces of a command that holds no other command.
#[derive(Default)]
pub struct Pieces<'a> {
    /// Its words, and the values of its assignments.
    pub words: Vec<&'a Word>,
    ranges: Vec<Range<usize>>,
}

impl<'a> Pieces<'a> {
    pub fn of(command: &'a Command) -> Self {
        let mut pieces = Self::default();
        match command {
            Command::Simple(simple) => {
                pieces.assignments(&simple.assignments);
                pieces.words([&simple.name].into_iter().chain(&simple.args));
            }
            Command::Builtin(builtin) => {
                let (span, assignments, first, others) = match builtin {
                    Break(it) => (it.span, &it.assignments, &it.depth, &it.extra_args),
                    Continue(it) => (it.span, &it.assignments, &it.depth, &it.extra_args),
                    Return(it) => (it.span, &it.assignments, &it.code, &it.extra_args),
                    Exit(it) => (it.span, &it.assignments, &it.code, &it.extra_args),
                };
                let keyword = match builtin {
                    Break(_) => "break",
                    Continue(_) => "continue",
                    Return(_) => "return",
                    Exit(_) => "exit",
                };
                let start = span.start.offset();
                pieces.ranges.push(start..start + keyword.len());
                pieces.assignments(assignments);
                pieces.words(first.iter().chain(others));
            }
            Command::Decl(declaration) => {
                pieces.ranges.push(range(declaration.variant_span));
                pieces.assignments(&declaration.assignments);
                for operand in &declaration.operands {
                    match operand {
                        DeclOperand::Flag(word) | DeclOperand::Dynamic(word) => {
                            pieces.words([word])
                        }
                        DeclOperand::Name(name) => pieces.ranges.push(range(name.span)),
                        DeclOperand::Assignment(assignment) => pieces.assignments([assignment]),
                    }
                }
            }
            Command::Compound(CompoundCommand::Conditional(test)) => {
                pieces.ranges = vec![
                    range(test.left_bracket_span),
                    range(test.right_bracket_span),
                ];
            }
            Command::Compound(CompoundCommand::Arithmetic(sum)) => {
                pieces.ranges = vec![range(sum.left_paren_span), range(sum.right_paren_span)];
            }
            _ => {}
        }
        pieces
    }

    /// Without the command's redirections.
    pub fn extent(&self) -> Option<Range<usize>> {
        hull(self.ranges.iter().cloned())
    }

    fn words(&mut self, words: impl IntoIterator<Item = &'a Word>) {
        for word in words {
            self.ranges.push(range(word.span));
            self.words.push(word);
        }
    }

    fn assignments(&mut self, assignments: impl IntoIterator<Item = &'a Assignment>) {
        for assignment in assignments {
            self.ranges.push(range(assignment.span));
            match &assignment.value {
                AssignmentValue::Scalar(word) => self.words.push(word),
                AssignmentValue::Compound(array) => {
                    self.words.extend(array.elements.iter().map(|element| {
                        let (ArrayElem::Sequential(value)
                        | ArrayElem::Keyed { value, .. }
                        | ArrayElem::KeyedAppend { value, .. }) = element;
                        &value.word
                    }))
                }
            }
        }
    }
}

/// None if the statement holds a block or a here-document, and so cannot be replaced as a whole.
pub fn extent(statement: &Stmt) -> Option<Range<usize>> {
    let mut ranges = match &statement.command {
        Command::Binary(binary) => vec![extent(&binary.left)?, extent(&binary.right)?],
        // It may be nothing but redirections.
        command @ Command::Simple(_) => Vec::from_iter(Pieces::of(command).extent()),
        command => vec![Pieces::of(command).extent()?],
    };
    for redirect in &statement.redirects {
        if let RedirectTarget::Heredoc(_) = redirect.target {
            return None;
        }
        ranges.push(range(redirect.span));
    }
    if statement.negated {
        let bang = statement.span.start.offset();
        ranges.push(bang..bang + 1);
    }
    hull(ranges)
}
