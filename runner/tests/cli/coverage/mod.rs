//! Commands that measure structural coverage.

mod command;
mod measures;
mod random;
mod syntax;

use serde_json::Value;

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().unwrap().iter()
}

/// The `key` of each item, joined by spaces.
fn joined(list: &Value, key: &str) -> String {
    let word = |item: &Value| item[key].to_string().trim_matches('"').to_owned();
    items(list).map(word).collect::<Vec<_>>().join(" ")
}
