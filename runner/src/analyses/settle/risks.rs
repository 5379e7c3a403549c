//! Which dependencies may reach files, processes or the network, judged by their sources.

use std::collections::HashMap;
use std::fs;

use cargo_metadata::{Artifact, DependencyKind, Package};

use crate::files;

/// A library that the build holds.
struct Library<'a> {
    artifact: &'a Artifact,
    /// The packages that its manifest depends on, built or not.
    dependencies: Vec<String>,
}

/// The names by which a package's code knows those that may. Its own library counts for its programs.
pub fn dependencies(package: &Package, artifacts: &[Artifact]) -> Vec<String> {
    let libraries = artifacts
        .iter()
        .filter(|built| built.target.is_lib() || built.target.is_rlib() || built.target.is_dylib());
    let mut by_package: HashMap<String, Vec<Library>> = HashMap::new();
    for (name, library) in libraries.filter_map(library) {
        by_package.entry(name).or_default().push(library);
    }
    let used = package
        .dependencies
        .iter()
        .filter(|dependency| dependency.kind == DependencyKind::Normal);
    let used = used.map(|dependency| (dependency.name.as_str(), dependency.rename.as_deref()));
    let (mut judged, mut names) = (HashMap::new(), Vec::new());
    for (name, rename) in used.chain([(package.name.as_str(), None)]) {
        if is_risky(name, &by_package, &mut judged) {
            let own = by_package[name]
                .iter()
                .map(|library| library.artifact.target.name.as_str());
            names.extend(own.chain(rename).map(|name| name.replace('-', "_")));
        }
    }
    names
}

fn library(artifact: &Artifact) -> Option<(String, Library<'_>)> {
    let manifest: toml::Table = fs::read_to_string(&artifact.manifest_path)
        .ok()?
        .parse()
        .ok()?;
    let name = manifest.get("package")?.get("name")?.as_str()?.to_owned();
    let targets = manifest
        .get("target")
        .and_then(toml::Value::as_table)
        .into_iter()
        .flat_map(|all| all.values());
    let tables = targets
        .map(|target| target.get("dependencies"))
        .chain([manifest.get("dependencies")]);
    let entries = tables.flatten().filter_map(toml::Value::as_table).flatten();
    let dependencies = entries.map(|(key, entry)| {
        entry
            .get("package")
            .and_then(toml::Value::as_str)
            .unwrap_or(key)
            .to_owned()
    });
    Some((
        name,
        Library {
            artifact,
            dependencies: dependencies.collect(),
        },
    ))
}

/// What is not built cannot be called.
fn is_risky<'a>(
    name: &'a str,
    libraries: &'a HashMap<String, Vec<Library>>,
    judged: &mut HashMap<&'a str, bool>,
) -> bool {
    if let Some(&known) = judged.get(name) {
        return known;
    }
    judged.insert(name, false);
    let is_risky = libraries.get(name).into_iter().flatten().any(|library| {
        let root = library.artifact.target.src_path.as_std_path();
        let mut sources = files::under(root.parent().unwrap_or(root))
            .filter(|file| file.path().extension() == Some("rs".as_ref()));
        library
            .dependencies
            .iter()
            .any(|other| is_risky(other, libraries, judged))
            || sources.any(|file| {
                fs::read_to_string(file.path())
                    .map_or(true, |text| mutants_settle::reaches_outside(&text))
            })
    });
    judged.insert(name, is_risky);
    is_risky
}
