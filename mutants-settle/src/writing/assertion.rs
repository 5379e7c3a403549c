//! The statement that checks a result, with the expected value written out.

use super::calls::{Writer, number};
use crate::driver::protocol::{Ending, Expected, View};
use crate::input::Call;
use crate::interface::{Gives, Interface};
use crate::vocabulary::{Leaf, Word, paths_in};

pub fn assertion(
    writer: &mut Writer,
    word: &Word,
    expression: &str,
    expected: &Expected,
) -> String {
    let Expected { ending, view, text } = expected;
    let check = |method: &str| format!("assert!({expression}.{method}());");
    match (ending, word.operation.gives, view) {
        (Ending::Panic, ..) if word.result == "()" && word.operation.gives == Gives::Value => {
            format!("{expression};")
        }
        (Ending::Panic, Gives::Changed { .. }, _) => writer.statements.pop().unwrap_or_default(),
        (Ending::Panic, ..) => format!("let _ = {expression};"),
        (Ending::Failure, Gives::Option, _) => check("is_none"),
        (Ending::Failure, _, View::Nothing) => check("is_err"),
        (Ending::Failure, ..) => {
            // `unwrap_err` needs `Debug` of the value.
            let Interface { name, debugged, .. } = writer.vocabulary.interface;
            let lacks_debug = |path: &str| {
                path.starts_with(&format!("{name}::"))
                    && !path
                        .rsplit("::")
                        .next()
                        .is_some_and(|own| debugged.contains(own))
            };
            let method = if paths_in(&word.result).any(lacks_debug) {
                "err().unwrap()"
            } else {
                "unwrap_err()"
            };
            writer
                .statements
                .push(format!("let error = {expression}.{method};"));
            shows(writer, "error", &word.error, *view, text)
        }
        (_, Gives::Option, View::Nothing) => check("is_some"),
        (_, _, View::Nothing) => check("is_ok"),
        (_, Gives::Option, View::Display)
            if matches!(Leaf::of(&word.result), Leaf::Integer { .. } | Leaf::Bool) =>
        {
            format!("assert_eq!({expression}, Some({}));", number(text))
        }
        (_, Gives::Option | Gives::Result, _) => shows(
            writer,
            &format!("{expression}.unwrap()"),
            &word.result,
            *view,
            text,
        ),
        _ if word.operation.template.contains(" == ") && text == "false" => {
            let template = &word.operation.template;
            // The operands are variables or short calls, so the first `==` outside a text is the template's.
            match expression.matches(" == ").count() == template.matches(" == ").count() {
                true => format!("assert!({});", expression.replace(" == ", " != ")),
                false => format!("assert!(!({expression}));"),
            }
        }
        _ => shows(writer, expression, &word.result, *view, text),
    }
}

fn is_text(type_name: &str) -> bool {
    ["&str", "alloc::string::String", "&alloc::string::String"].contains(&type_name)
        || type_name.starts_with("alloc::borrow::Cow<") && type_name.ends_with("str>")
}

/// Whether what `Debug` prints for a value of this type is an expression that equals it.
fn is_plain(type_name: &str) -> bool {
    let is_primitive = |path: &str| {
        path == "core::option::Option"
            || !matches!(Leaf::of(path), Leaf::Made(_) | Leaf::Text { .. })
    };
    let type_name = type_name.replace("&str", "char");
    !type_name.contains(['&', '[']) && paths_in(&type_name).all(is_primitive)
}

/// The type of the items of a `Vec`, a slice or an array.
fn item_of(type_name: &str) -> Option<&str> {
    let of_vec = type_name
        .strip_prefix("alloc::vec::Vec<")
        .and_then(|rest| rest.strip_suffix('>'));
    let of_slice = || {
        type_name
            .strip_prefix('[')?
            .strip_suffix(']')?
            .split("; ")
            .next()
    };
    of_vec.or_else(of_slice)
}

fn shows(writer: &mut Writer, expression: &str, type_name: &str, view: View, text: &str) -> String {
    let kind = type_name
        .trim_start_matches("&mut ")
        .trim_start_matches('&');
    let value = format!("{}{expression}", if kind == type_name { "" } else { "*" });
    let equals = |left: &str, right: &str| format!("assert_eq!({left}, {right});");
    let mut duration = || {
        let (seconds, nanoseconds) = text.split_once(' ').unwrap_or((text, "0"));
        let (name, seconds) = (writer.paths.standard("time::Duration"), number(seconds));
        match nanoseconds {
            "0" => format!("{name}::from_secs({seconds})"),
            _ => format!("{name}::new({seconds}, {})", number(nanoseconds)),
        }
    };
    match (view, Leaf::of(kind)) {
        (View::Duration, _) => equals(&value, &duration()),
        (View::Time, _) => {
            let since = duration();
            equals(
                &value,
                &format!("{} + {since}", writer.paths.standard("time::UNIX_EPOCH")),
            )
        }
        (View::Rounded, _) => {
            let expected: f64 = text.parse().unwrap_or_default();
            let digits = expected.abs().max(1.0).log10().floor() as i32;
            let sign = if expected < 0.0 { '+' } else { '-' };
            match expected == 0.0 {
                true => format!("assert!({expression}.abs() < 1e-5);"),
                false => format!(
                    "assert!(({value} {sign} {:?}).abs() < 1e{});",
                    expected.abs(),
                    digits - 5
                ),
            }
        }
        (View::Display, _) if is_text(type_name) => equals(expression, &format!("{text:?}")),
        (View::Display, Leaf::Bool) => {
            format!("assert!({}{value});", if text == "true" { "" } else { "!" })
        }
        (View::Display, Leaf::Char) => equals(
            &value,
            &format!("{:?}", text.chars().next().unwrap_or_default()),
        ),
        (View::Display, Leaf::Integer { .. }) => equals(&value, &number(text)),
        (View::Display, _) => equals(&format!("{expression}.to_string()"), &format!("{text:?}")),
        _ if kind == "core::cmp::Ordering" => equals(
            &value,
            &format!("{}::{text}", writer.paths.standard("cmp::Ordering")),
        ),
        _ if item_of(kind).is_some() && text == "[]" => {
            format!("assert!({expression}.is_empty());")
        }
        _ if item_of(kind).is_some_and(|item| is_text(item) || is_plain(item))
            || is_plain(kind) =>
        {
            equals(&value, text)
        }
        _ => match variant(writer, kind, text) {
            Some(variant) => format!("assert!(matches!({expression}, {variant}));"),
            None if text.contains('"')
                && !text.contains("\"#")
                && !text.contains(char::is_control) =>
            {
                equals(
                    &format!("format!(\"{{:?}}\", {expression})"),
                    &format!("r#\"{text}\"#"),
                )
            }
            None => equals(
                &format!("format!(\"{{:?}}\", {expression})"),
                &format!("{text:?}"),
            ),
        },
    }
}

/// The variant with no fields that `Debug` has named.
fn variant(writer: &mut Writer, kind: &str, name: &str) -> Option<String> {
    let mut words = writer.vocabulary.words.iter();
    let (&operation, _) = words
        .find(|(_, word)| word.result == kind && word.operation.template == format!("@::{name}"))?;
    Some(writer.root(&Call {
        operation,
        arguments: Vec::new(),
    }))
}
