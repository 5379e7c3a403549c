//! The kill matrix, and what is made of it.

mod estimate;
mod matrix;
mod minimize;
mod second_order;

use serde_json::Value;

fn strings(list: &Value) -> Vec<&str> {
    let items = list.as_array().unwrap().iter();
    items.map(|item| item.as_str().unwrap()).collect()
}

/// The one item of a list whose name ends so.
#[track_caller]
fn named<'a>(list: &'a Value, end: &str) -> &'a Value {
    let items = list.as_array().unwrap().iter();
    let found = items.filter(|item| item["name"].as_str().unwrap().ends_with(end));
    match found.collect::<Vec<_>>()[..] {
        [item] => item,
        _ => panic!("not exactly one name ends with {end:?} in {list:#}"),
    }
}

fn analyses(report: &Value) -> Vec<&str> {
    let analyses = report["analyses"].as_array().into_iter().flatten();
    analyses.map(|one| one["kind"].as_str().unwrap()).collect()
}
