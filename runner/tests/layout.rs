//! The layout of the workspace: imports run one way, and clap stays in `cli/`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Item, UseTree};

/// The names that lead from a crate's root to a module.
type ModulePath = Vec<String>;
/// Gives the text of a file, by its path from the crate's `src`.
type Files<'a> = &'a dyn Fn(&str) -> Option<String>;

#[derive(Default)]
struct Module {
    /// Every path in its code, as written.
    paths: BTreeSet<Vec<String>>,
    /// What each name that a `use` brings in stands for.
    imported: BTreeMap<String, Vec<String>>,
    globs: Vec<Vec<String>>,
    children: Vec<syn::ItemMod>,
}

impl Module {
    fn import(&mut self, mut path: Vec<String>, tree: &UseTree) {
        let (last, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(path, &step.tree);
            }
            UseTree::Group(group) => {
                return (group.items.iter()).for_each(|tree| self.import(path.clone(), tree));
            }
            UseTree::Glob(_) => {
                self.paths.insert(path.clone());
                return self.globs.push(path);
            }
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(renamed) => (&renamed.ident, Some(renamed.rename.to_string())),
        };
        path.extend((last != "self").then(|| last.to_string()));
        let name = name.or(path.last().cloned()).unwrap();
        self.imported.insert(name, path.clone());
        self.paths.insert(path);
    }
}

fn is_test_code(node: &impl ToTokens) -> bool {
    let mut tokens = node.to_token_stream().into_iter();
    while let (Some(TokenTree::Punct(_)), Some(TokenTree::Group(attribute))) =
        (tokens.next(), tokens.next())
    {
        let text = attribute.stream().to_string().replace(' ', "");
        if text == "cfg(test)" || text.starts_with("cfg(all(test,") {
            return true;
        }
    }
    false
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        match item {
            _ if is_test_code(item) => {}
            Item::Mod(child) => self.children.push(child.clone()),
            Item::Use(import) => self.import(Vec::new(), &import.tree),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_impl_item(&mut self, item: &syn::ImplItem) {
        if !is_test_code(item) {
            visit::visit_impl_item(self, item);
        }
    }

    /// `pub(in crate::a)` imports nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let names = path.segments.iter().map(|part| part.ident.to_string());
        self.paths.insert(names.collect());
        visit::visit_path(self, path);
    }

    /// The arguments of macros and attributes.
    fn visit_token_stream(&mut self, tokens: &TokenStream) {
        let (mut path, mut colons) = (Vec::new(), 0);
        for token in tokens.clone() {
            if matches!(&token, TokenTree::Punct(punct) if punct.as_char() == ':') {
                colons += 1;
                continue;
            }
            if std::mem::take(&mut colons) != 2 {
                self.paths.insert(std::mem::take(&mut path));
            }
            match token {
                TokenTree::Ident(name) => path.push(name.to_string()),
                TokenTree::Group(group) => self.visit_token_stream(&group.stream()),
                _ => {}
            }
        }
        self.paths.insert(path);
    }
}

struct Crate(BTreeMap<ModulePath, Module>);

impl Crate {
    fn read(root: &str, files: Files) -> Self {
        let mut read = Self(BTreeMap::new());
        let items = syn::parse_file(&files(root).unwrap()).unwrap().items;
        read.add(Vec::new(), &items, files);
        read
    }

    fn add(&mut self, path: ModulePath, items: &[Item], files: Files) {
        let mut module = Module::default();
        items.iter().for_each(|item| module.visit_item(item));
        for child in &module.children {
            let path = [path.clone(), vec![child.ident.to_string()]].concat();
            let items = child.content.clone().map(|(_, items)| items);
            let items = items.unwrap_or_else(|| {
                let stem = path.join("/");
                let text = files(&format!("{stem}.rs")).or(files(&format!("{stem}/mod.rs")));
                let text = text.unwrap_or_else(|| panic!("{stem} is not where its name says"));
                syn::parse_file(&text).unwrap().items
            });
            self.add(path, &items, files);
        }
        let shared = self.0.entry(path).or_default();
        shared.paths.extend(module.paths);
        shared.imported.extend(module.imported);
        shared.globs.extend(module.globs);
        let defined = items.iter().filter_map(name_of);
        (shared.imported).extend(defined.map(|name| (name, vec!["self".to_owned()])));
    }

    /// The module that `path` is, or that defines what it names. None if it is not of this crate.
    fn resolve(&self, from: &[String], path: &[String], hops: usize) -> Option<ModulePath> {
        let Some((name, rest)) = path.split_first() else {
            return Some(from.to_vec());
        };
        // `use anyhow::anyhow` leads to itself.
        let (module, hops_left) = (&self.0[from], hops.checked_sub(1)?);
        let child = [from, &path[..1]].concat();
        match (name.as_str(), module.imported.get(name)) {
            ("crate", _) => self.resolve(&[], rest, hops),
            ("self", _) => self.resolve(from, rest, hops),
            ("super", _) => self.resolve(from.split_last()?.1, rest, hops),
            _ if self.0.contains_key(&child) => self.resolve(&child, rest, hops),
            (_, Some(target)) => {
                let owner = self.resolve(from, target, hops_left)?;
                let is_module =
                    owner.last() == target.last() || target.ends_with(&["super".into()]);
                let rest = if is_module { rest } else { &[] };
                self.resolve(&owner, rest, hops_left)
            }
            _ => module.globs.iter().find_map(|glob| {
                let source = self.resolve(from, glob, hops_left.min(2))?;
                self.resolve(&source, path, hops_left)
            }),
        }
    }

    /// Each circle of sibling modules, as `a -> b -> a`.
    fn circles(&self) -> Vec<String> {
        let mut imports: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (from, module) in &self.0 {
            // A macro may define the item, and then only a shorter path is known.
            let known = |path: &Vec<String>| {
                let mut starts = (1..=path.len()).rev();
                starts.find_map(|length| self.resolve(from, &path[..length], 8))
            };
            for to in module.paths.iter().filter_map(known) {
                if let Some(level) = from.iter().zip(&to).position(|(a, b)| a != b) {
                    let siblings = imports.entry(from[..=level].join("::")).or_default();
                    siblings.insert(to[..=level].join("::"));
                }
            }
        }
        let circles = imports
            .keys()
            .filter_map(|start| shortest_circle(&imports, start));
        circles.collect()
    }

    /// The modules outside `cli` that name clap or one of its companions.
    fn users_of_clap(&self) -> Vec<String> {
        let is_clap = |name: &String| name == "clap" || name.starts_with("clap_");
        let users = self.0.iter().filter(|(path, module)| {
            path.first().is_none_or(|top| top != "cli")
                && module.paths.iter().flatten().any(is_clap)
        });
        users
            .map(|(path, _)| format!("crate::{}", path.join("::")))
            .collect()
    }
}

fn name_of(item: &Item) -> Option<String> {
    let name = match item {
        Item::Const(item) => &item.ident,
        Item::Enum(item) => &item.ident,
        Item::Fn(item) => &item.sig.ident,
        Item::Static(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Trait(item) => &item.ident,
        Item::Type(item) => &item.ident,
        _ => return None,
    };
    Some(name.to_string())
}

/// Only through modules that sort after `start`, so that a circle is found once.
fn shortest_circle(imports: &BTreeMap<String, BTreeSet<String>>, start: &str) -> Option<String> {
    let (mut routes, mut seen) = (vec![(start, start.to_owned())], BTreeSet::new());
    while !routes.is_empty() {
        let (last, route) = routes.remove(0);
        for next in imports.get(last).into_iter().flatten() {
            if next == start {
                return Some(format!("{route} -> {next}"));
            } else if next.as_str() > start && seen.insert(next) {
                routes.push((next, format!("{route} -> {next}")));
            }
        }
    }
    None
}

fn workspace_crates() -> Vec<(String, Crate)> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let mut crates = Vec::new();
    for entry in workspace.read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        let files = |file: &str| fs::read_to_string(entry.path().join("src").join(file)).ok();
        let roots = ["lib.rs", "main.rs"].into_iter();
        let roots = roots.filter(|root| files(root).is_some());
        crates.extend(roots.map(|root| (name.clone(), Crate::read(root, &files))));
    }
    crates
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let crates = workspace_crates();
    assert!(crates.iter().any(|(name, _)| name == "mutants-engine"));
    let mut found = Vec::new();
    for (name, read) in &crates {
        found.extend(
            read.circles()
                .iter()
                .map(|circle| format!("{name}: {circle}")),
        );
    }
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn the_runner_uses_clap_only_in_cli() {
    for (_, runner) in workspace_crates()
        .iter()
        .filter(|(name, _)| name == "runner")
    {
        assert_eq!(runner.users_of_clap(), [""; 0]);
    }
}

fn one_file(code: &str) -> Crate {
    Crate::read("lib.rs", &|_| Some(code.to_owned()))
}

#[test]
fn a_circle_is_found_however_it_is_imported() {
    for (b, root) in [
        ("use crate::a::A;", ""),
        ("use super::{a::{self as other}};", ""),
        ("fn f() { crate::a::g() }", ""),
        ("fn f() { println!(\"{}\", super::a::G) }", ""),
        ("mod inner { use super::super::a::*; }", ""),
        ("use crate::Renamed;", "pub use a::A as Renamed;"),
        ("use crate::A;", "pub use self::a::*;"),
        ("use super::*; struct C(A);", "use a::A;"),
    ] {
        let code = format!("{root} mod a {{ pub struct A(crate::b::B); }} mod b {{ {b} }}");
        assert_eq!(one_file(&code).circles(), ["a -> b -> a"], "{b}");
    }
}

#[test]
fn a_longer_circle_is_found_among_files_at_any_level() {
    let files = BTreeMap::from([
        ("lib.rs", "mod top;"),
        ("top/mod.rs", "mod a; mod b; mod c;"),
        ("top/a.rs", "use super::b;"),
        ("top/b.rs", "use crate::top::c;"),
        ("top/c.rs", "use super::a;"),
    ]);
    let read = Crate::read("lib.rs", &|name| files.get(name).map(ToString::to_string));
    assert_eq!(read.circles(), ["top::a -> top::b -> top::c -> top::a"]);
}

#[test]
fn test_code_and_a_parents_own_items_make_no_circle() {
    let code = "struct Shared(a::A);
        mod a { use anyhow::anyhow; use crate::{Shared, b}; pub struct A; }
        mod b { use crate::Shared; #[cfg(test)] mod tests { use crate::a::A; } }";
    assert_eq!(one_file(code).circles(), [""; 0]);
}

#[test]
fn clap_is_found_outside_cli() {
    let code = "mod cli { use clap::Parser; mod inner { use clap::Args; } }
        mod derived { #[derive(Clone, clap::ValueEnum)] enum E {} }
        mod imported { use clap_complete::Shell; }
        mod plain { fn applause() {} }";
    let users = one_file(code).users_of_clap();
    assert_eq!(users, ["crate::derived", "crate::imported"]);
}
