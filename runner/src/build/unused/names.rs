//! Which dev-dependencies the code that `cargo test` compiles may name.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use cargo_platform::{Cfg, CfgExpr};
use mutants_engine::{removed_by_cfg, with_deep_stack};

use super::tree::Tree;
use crate::build::stand_in::Package;
use crate::build::{Context, project_entries};
use crate::config::is_target_flag;
use crate::discover::Project;

pub fn named(context: &Context, tree: &Tree) -> BTreeSet<Package> {
    let may_hold =
        |predicate: &str| (predicate.parse().ok()).is_none_or(|it| may_hold(&it, &tree.features));
    let texts = texts(context, &may_hold);
    let is_named = |(package, library): &(&Package, &String)| {
        let mut names = renames(&context.project, package).chain([(*library).clone()]);
        names.any(|name| texts.iter().any(|text| is_named_in(text, &name, &may_hold)))
    };
    let named = Vec::from_iter(tree.for_tests.iter().filter(is_named));
    // What `x_derive` expands to names `x`.
    let is_stem = |(_, library): &(&Package, &String)| {
        (named.iter()).any(|(_, other)| other.starts_with(&format!("{library}_")))
    };
    let all = (tree.for_tests.iter().filter(is_stem)).chain(named.iter().copied());
    all.map(|(package, _)| package.clone()).collect()
}

/// The Rust and Markdown files of the project, but for those that are sure not to be compiled.
fn texts<'a>(context: &'a Context, may_hold: &dyn Fn(&str) -> bool) -> Vec<Cow<'a, str>> {
    let project = &context.project;
    let benches = unbuilt_benches(project);
    let may_be_built = |path: &Path| !benches.iter().any(|folder| path.starts_with(folder));
    let sources = (context.sources.iter())
        .filter(|it| may_be_built(&it.path) && it.inherited.cfgs.iter().all(|it| may_hold(it)));
    let known = HashSet::<&Path>::from_iter(context.sources.iter().map(|it| &*it.path));
    let others = project_entries(project, &project.root, &context.cache.folder)
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.extension().is_some_and(|it| it == "rs" || it == "md"))
        .filter(|path| may_be_built(path) && !known.contains(&**path));
    let others = others.flat_map(std::fs::read_to_string).map(Cow::from);
    sources
        .map(|it| Cow::from(&it.text))
        .chain(others)
        .collect()
}

fn unbuilt_benches(project: &Project) -> Vec<std::path::PathBuf> {
    let names_targets = (project.config.cargo.flags.iter()).any(|flag| is_target_flag(flag));
    let tests_none = |&member: &_| {
        let targets = &project.package(member).targets;
        !names_targets && !targets.iter().any(|it| it.is_bench() && it.test)
    };
    let members = project.members().filter(tests_none);
    members
        .map(|it| project.folder(it).join("benches"))
        .collect()
}

fn renames(project: &Project, package: &Package) -> impl Iterator<Item = String> {
    let all = (project.members()).flat_map(|member| &project.package(member).dependencies);
    let same = all.filter(|it| it.name == package.name);
    same.filter_map(|it| Some(it.rename.as_ref()?.replace('-', "_")))
}

/// As the start of a path or in an import, which also tells a doctest from prose.
fn is_named_in(text: &str, name: &str, may_hold: &(dyn Fn(&str) -> bool + Sync)) -> bool {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let is_a_crate = |&at: &usize| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        let is_imported = ["use ", "crate "].iter().any(|it| before.ends_with(it));
        !before.ends_with(is_in_word)
            && (after.starts_with("::") || is_imported && !after.starts_with(is_in_word))
    };
    let places = Vec::from_iter(text.match_indices(name).map(|it| it.0).filter(is_a_crate));
    !places.is_empty() && {
        let removed = with_deep_stack(|| removed_by_cfg(text, may_hold)).unwrap_or_default();
        (places.iter()).any(|at| !removed.iter().any(|bytes| bytes.contains(at)))
    }
}

/// Only features are known, and only that no local package has one.
fn may_hold(predicate: &CfgExpr, features: &BTreeSet<String>) -> bool {
    match predicate {
        CfgExpr::All(parts) => parts.iter().all(|it| may_hold(it, features)),
        CfgExpr::Any(parts) => parts.iter().any(|it| may_hold(it, features)),
        CfgExpr::Value(Cfg::KeyPair(key, name)) if key == "feature" => features.contains(name),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crate_is_named_by_a_path_or_an_import_that_may_be_compiled() {
        let features = BTreeSet::from(["on".to_owned()]);
        let holds = |predicate: &str| may_hold(&predicate.parse().unwrap(), &features);
        let is_named = |text| is_named_in(text, "dep", &holds);
        for text in [
            "fn f() { dep::g() }",
            "#[macro_use] extern crate dep;",
            "/// ```\n/// use dep as d;\n/// ```\nfn f() {}",
            "It's in Markdown: `dep::g()`",
            "#[cfg(any(feature = \"off\", unix))] use dep::g;",
            "#[cfg(not(feature = \"on\"))] use dep::g;",
            "#[cfg(feature = \"on\")] use dep::g;",
        ] {
            assert!(is_named(text), "{text}");
        }
        for text in [
            "// Measured with dep.",
            "use other_dep::g; use dependent;",
            "#[cfg(all(test, feature = \"off\"))] mod m { use dep::g; }",
        ] {
            assert!(!is_named(text), "{text}");
        }
    }
}
