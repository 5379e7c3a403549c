//! A test's name, which says what is called and what comes of it.

use heck::ToSnakeCase;

use crate::driver::protocol::{Ending, Expected, View};
use crate::input::{Call, Value};
use crate::interface::Gives;
use crate::vocabulary::Vocabulary;

const LONGEST_PHRASE: usize = 36;
const SIGNS: [(char, &str); 12] = [
    ('<', "lt"),
    ('>', "gt"),
    ('=', "eq"),
    ('*', "star"),
    ('+', "plus"),
    ('^', "caret"),
    ('~', "tilde"),
    (',', "comma"),
    ('\n', "newline"),
    ('\t', "tab"),
    ('\0', "nul"),
    ('\x1b', "escape"),
];

/// The best name, and one for when other tests have the same.
pub fn names(vocabulary: &Vocabulary, input: &Call, expected: &Expected) -> [String; 2] {
    let operation = vocabulary.word(input).operation;
    let subject = format!(
        "{} {}",
        operation.owner.as_deref().unwrap_or_default(),
        operation.name.trim_start_matches("r#")
    )
    .to_snake_case();
    let literals = input.values().into_iter().filter_map(|value| match value {
        Value::Text(text) if text.is_empty() => Some("empty".to_owned()),
        Value::Text(text) => Some(spoken(text)),
        Value::Char(c) => Some(spoken(&c.to_string())),
        Value::Integer(number) => Some(number.to_string().replace('-', "minus ")),
        Value::Float(number) => Some(number.to_string().replace('-', "minus ")),
        Value::List(items) if items.is_empty() => Some("none".to_owned()),
        Value::Call(call) if call.arguments.is_empty() => {
            Some(vocabulary.word(call).operation.name.to_snake_case())
        }
        _ => None,
    });
    let literals = literals
        .map(|literal| phrase(&literal))
        .filter(|words| !words.is_empty());
    let given = phrase(&Vec::from_iter(literals).join(" and "));
    let given = given.trim_end_matches(" and");
    let result = phrase(&expected.text.replace('-', " minus "));
    let is_word = expected.view != View::Rounded
        && expected.text.len() <= 12
        && expected
            .text
            .trim_start_matches('-')
            .chars()
            .all(|c| c.is_ascii_alphanumeric());
    let outcome = match (expected.ending, operation.gives) {
        (Ending::Panic, _) => "panics for".to_owned(),
        (Ending::Failure, Gives::Option) => "is none for".to_owned(),
        (Ending::Failure, _) => "rejects".to_owned(),
        _ if expected.view == View::Nothing => "accepts".to_owned(),
        _ if is_word && !result.is_empty() => format!("is {result} for"),
        _ if expected.view == View::Debug && expected.text.starts_with(char::is_uppercase) => {
            "debug output for".to_owned()
        }
        _ => "of".to_owned(),
    };
    let is_message =
        expected.view == View::Display && expected.ending != Ending::Value && result.contains(' ');
    let by_input = match given.is_empty() {
        true => format!(
            "{subject} {}",
            outcome.trim_end_matches("for").trim_end_matches("of")
        ),
        false => format!("{subject} {outcome} {given}"),
    };
    let best = match expected.ending {
        Ending::Panic if is_message => format!("{subject} panics with {result}"),
        _ if is_message => format!("{subject} reports {result}"),
        _ => by_input.clone(),
    };
    [best, by_input].map(|words| {
        let name =
            Vec::from_iter(words.split([' ', '_']).filter(|word| !word.is_empty())).join("_");
        // A test must not take the name of the function that it calls.
        if name == subject {
            name + "_keeps_its_result"
        } else {
            name
        }
    })
}

fn spoken(text: &str) -> String {
    let edge = |has_space: bool| if has_space { " space " } else { "" };
    let word = |c: char| match SIGNS.iter().find(|(sign, _)| *sign == c) {
        Some((_, word)) => format!(" {word} "),
        None => c.to_string(),
    };
    let words: String = text.chars().map(word).collect();
    let kind = if text.is_ascii() { "" } else { " non ascii" };
    format!(
        "{}{words}{kind}{}",
        edge(text.starts_with(' ')),
        edge(text.len() > 1 && text.ends_with(' '))
    )
}

/// The first words of a text, in lower case, without repeats.
fn phrase(text: &str) -> String {
    let mut words: Vec<&str> = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.dedup_by(|next, last| next == last && next.len() > 2);
    let mut phrase = String::new();
    for word in words
        .into_iter()
        .map(|word| if word.len() > 20 { "long" } else { word })
    {
        if phrase.len() + word.len() > LONGEST_PHRASE {
            break;
        }
        phrase += &format!("{} ", word.to_ascii_lowercase());
    }
    phrase.trim_end().to_owned()
}
