//! The places in a script where something can change.

use std::ops::Range;

/// Each range is the text that would be replaced.
pub enum Site<'a> {
    /// An operator of `test`, `[` or `[[`.
    TestOperator(Range<usize>),
    /// An operator inside `(( ))`.
    ArithmeticOperator(Range<usize>),
    /// The `&&` or `||` between two commands.
    ListOperator(Range<usize>),
    /// A test of files, from its `!` if it has one, to its operator.
    FileTest(Range<usize>),
    /// A test with `=~`, from its `!` if it has one, to its operator.
    PatternTest(Range<usize>),
    Condition(Range<usize>),
    /// The condition of a loop, and the outcome that leaves the loop.
    LoopCondition(Range<usize>, bool),
    /// The `exit` or `return` command after a `||`.
    BailOut(Range<usize>),
    /// The argument of `exit` or `return`.
    Status(Range<usize>),
    /// A `set` command, and its arguments.
    Set(Range<usize>, Vec<&'a str>),
    /// A command that is run for what it does.
    Action(Range<usize>),
}
