//! The paths by which another crate names a crate's items, through `pub mod` and `pub use`.

use std::collections::{BTreeSet, HashMap, VecDeque};

use syn::Item;

use super::ItemPath;
use crate::tree::{Tree, arguments_of, attributes_of, definition, imports};

/// A name in a module, what it stands for, and whether other crates are meant to use it.
type Name = (String, ItemPath, bool);

pub fn public_paths(tree: &Tree) -> HashMap<ItemPath, ItemPath> {
    let names = names(tree);
    let mut paths = HashMap::new();
    let mut pending = VecDeque::from_iter(
        tree.is_library
            .then(|| (Vec::new(), vec![tree.name.to_owned()])),
    );
    while let Some((module, lead)) = pending.pop_front() {
        for (name, item, is_public) in names.get(&module).into_iter().flatten() {
            if *is_public && !paths.contains_key(item) {
                let path = [&lead[..], std::slice::from_ref(name)].concat();
                paths.insert(item.clone(), path.clone());
                pending.push_back((item.clone(), path));
            }
        }
    }
    paths
}

pub fn is_public(visibility: &syn::Visibility, attributes: &[syn::Attribute]) -> bool {
    matches!(visibility, syn::Visibility::Public(_))
        && !arguments_of(attributes, "doc").any(|text| text == "hidden")
}

/// By the path of each module.
fn names(tree: &Tree) -> HashMap<ItemPath, BTreeSet<Name>> {
    let mut names: HashMap<ItemPath, BTreeSet<Name>> = HashMap::new();
    let mut uses = Vec::new();
    for (module, item) in tree.items() {
        let path = &tree.modules[module].place.path;
        let own = names.entry(path.clone()).or_default();
        if let Some((name, visibility)) = definition(item) {
            own.insert((
                name.to_string(),
                tree.path_of(module, name),
                is_public(visibility, attributes_of(item)),
            ));
        } else if let Item::Use(import) = item {
            let is_public = is_public(&import.vis, &import.attrs);
            uses.extend(
                imports(&import.tree)
                    .into_iter()
                    .map(|each| (path, each, is_public)),
            );
        }
    }
    loop {
        let mut has_grown = false;
        for (module, (path, name), is_public) in &uses {
            let items = resolve(&names, module, path).into_iter();
            let found: Vec<Name> = match name {
                Some(name) => items.map(|item| (name.clone(), item, *is_public)).collect(),
                None => {
                    let inner = items.filter_map(|item| names.get(&item)).flatten();
                    inner
                        .map(|(name, item, is_open)| {
                            (name.clone(), item.clone(), *is_open && *is_public)
                        })
                        .collect()
                }
            };
            let own = names.entry((*module).clone()).or_default();
            found
                .into_iter()
                .for_each(|name| has_grown |= own.insert(name));
        }
        if !has_grown {
            return names;
        }
    }
}

/// A name may stand for a module and a function at once.
fn resolve(
    names: &HashMap<ItemPath, BTreeSet<Name>>,
    module: &[String],
    path: &[String],
) -> Vec<ItemPath> {
    let from = |start: &[String]| {
        path.iter()
            .fold(vec![start.to_vec()], |places, step| match step.as_str() {
                "crate" => vec![Vec::new()],
                "self" => places,
                "super" => places
                    .iter()
                    .filter_map(|place| Some(place.split_last()?.1.to_vec()))
                    .collect(),
                _ => {
                    let inner = places.iter().filter_map(|place| names.get(place)).flatten();
                    inner
                        .filter(|(name, ..)| name == step)
                        .map(|(_, item, _)| item.clone())
                        .collect()
                }
            })
    };
    // In edition 2015 a path starts at the root.
    Some(from(module))
        .filter(|found| !found.is_empty())
        .unwrap_or_else(|| from(&[]))
}
