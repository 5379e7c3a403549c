//! The lines that the search and the test program exchange. Fields are separated by tabs.

/// Begins each line of an answer, among whatever else the program prints.
pub const LEAD: &str = "@settle\t";

// The first field of each line of a request.
/// Asks for the types of every operation.
pub const DESCRIBE: &str = "describe";
/// The next mutant: the slots that turn it on.
pub const MUTANT: &str = "mutant";
/// Features that are no news. Without this line, none are reported.
pub const KNOWN: &str = "known";
/// How many differences to report for each mutant, and after how many milliseconds to stop.
pub const LIMITS: &str = "limits";
/// Asks for a line before each call, so that the last one names the culprit of a crash.
pub const ANNOUNCE: &str = "announce";
/// The mutants that the inputs after it are tried with. With none, what the original gives is
/// reported as its difference from mutant 0.
pub const AGAINST: &str = "against";
/// An input: its tokens.
pub const INPUT: &str = "input";

// The first field of each line of an answer.
/// An operation, then the names of its result, its error and its leaves.
pub const TYPES: &str = "types";
/// An input, whether it gave a value, its new features, and the mutants that it reached.
pub const NOVEL: &str = "novel";
/// An input, a mutant, and a feature that only the mutant's call had.
pub const INFECTS: &str = "infects";
/// An input, a mutant, and the three fields of what the original gave.
pub const DIFFERS: &str = "differs";
/// A mutant, and how many inputs reached it, made it take another course and made it run away.
pub const TRIED: &str = "tried";
/// An input, and the mutant unless it is the original.
pub const CALLING: &str = "calling";
/// How many inputs were tried.
pub const DONE: &str = "done";

// The first character of each token of an input.
/// An operation, whose arguments follow.
pub const CALL: char = 'c';
/// The number of items that follow.
pub const COUNT: char = 'n';
/// A number, a character or a text.
pub const SCALAR: char = 's';

/// How a call ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    Value,
    /// With `Err` or `None`.
    Failure,
    Panic,
}

/// A way to write a value down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum View {
    Display,
    Debug,
    /// A float, to seven digits.
    Rounded,
    /// Seconds and nanoseconds.
    Duration,
    /// Seconds and nanoseconds since the epoch.
    Time,
    /// Only how the call ended.
    Nothing,
}

/// What the original gave, in a view in which the mutant gives something else.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Expected {
    pub ending: Ending,
    pub view: View,
    pub text: String,
}

impl Expected {
    pub fn fields(&self) -> String {
        let (ending, view) = (self.ending as u8, self.view as u8);
        format!("{ending}\t{view}\t{}", escaped(&self.text))
    }

    pub fn parse(ending: &str, view: &str, text: &str) -> Option<Self> {
        use {Ending::*, View::*};
        let views = [Display, Debug, Rounded, Duration, Time, Nothing];
        Some(Self {
            ending: *[Value, Failure, Panic].get(ending.parse::<usize>().ok()?)?,
            view: *views.get(view.parse::<usize>().ok()?)?,
            text: unescaped(text),
        })
    }
}

const ESCAPES: [(char, char); 4] = [('\\', '\\'), ('\t', 't'), ('\n', 'n'), ('\r', 'r')];

pub fn escaped(text: &str) -> String {
    let mut field = String::with_capacity(text.len());
    for c in text.chars() {
        match ESCAPES.iter().find(|(plain, _)| *plain == c) {
            Some((_, letter)) => field.extend(['\\', *letter]),
            None => field.push(c),
        }
    }
    field
}

pub fn unescaped(field: &str) -> String {
    let (mut text, mut chars) = (String::with_capacity(field.len()), field.chars());
    while let Some(c) = chars.next() {
        let letter = if c == '\\' { chars.next() } else { None };
        let escape = ESCAPES.iter().find(|(_, known)| Some(*known) == letter);
        text.push(escape.map_or(c, |(plain, _)| *plain));
    }
    text
}

pub fn numbers<T: std::str::FromStr>(field: &str) -> Vec<T> {
    let parsed = field.split(',').map(str::parse);
    parsed.filter_map(Result::ok).collect()
}

pub fn listed<T: std::fmt::Display>(numbers: impl IntoIterator<Item = T>) -> String {
    let texts: Vec<String> = numbers.into_iter().map(|n| n.to_string()).collect();
    texts.join(",")
}
