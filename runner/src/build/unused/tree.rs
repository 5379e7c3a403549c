//! The packages of a build and who needs which, from `cargo tree`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::build::stand_in::Package;

pub const OPTIONS: [&str; 2] = ["--charset=ascii", "--format=>{lib}>{f}>{p}"];
const INDENT: usize = 4;

#[derive(Default)]
pub struct Tree {
    /// Those of every local package together.
    pub features: BTreeSet<String>,
    /// With the name of each one's library.
    pub for_tests: BTreeMap<Package, String>,
    local: BTreeSet<Package>,
    /// Every package, with its dependencies of the other kinds.
    needs: BTreeMap<Package, Vec<Package>>,
}

impl Tree {
    pub fn parse(printed: &str) -> Self {
        // The packages above a line, each with whether its dev-dependencies are being listed.
        let (mut tree, mut above) = (Self::default(), Vec::<(Package, bool)>::new());
        for line in printed.lines() {
            if let Some(indent) = line.strip_suffix("[dev-dependencies]")
                && let Some((_, lists_those)) = above.get_mut(indent.len() / INDENT)
            {
                *lists_those = true;
            }
            let [indent, library, features, rest] = Vec::from_iter(line.splitn(4, '>'))[..] else {
                continue;
            };
            let [name, version, ..] = Vec::from_iter(rest.split(' '))[..] else {
                continue;
            };
            let package = Package {
                name: name.to_owned(),
                version: version.trim_start_matches('v').to_owned(),
            };
            if rest.split(" (").any(|it| Path::new(it).is_absolute()) {
                tree.local.insert(package.clone());
                tree.features.extend(features.split(',').map(str::to_owned));
            }
            tree.needs.entry(package.clone()).or_default();
            above.truncate(indent.len() / INDENT);
            match above.last().cloned() {
                Some((_, true)) => _ = tree.for_tests.insert(package.clone(), library.to_owned()),
                Some((user, false)) => tree.needs.entry(user).or_default().push(package.clone()),
                None => {}
            }
            above.push((package, false));
        }
        tree
    }

    /// What neither the local packages nor the `named` ones need.
    pub fn unused(&self, named: &BTreeSet<Package>) -> BTreeSet<Package> {
        let mut unused = BTreeSet::from_iter(self.needs.keys().cloned());
        let mut pending = Vec::from_iter(self.local.iter().chain(named));
        while let Some(package) = pending.pop() {
            if unused.remove(package) {
                pending.extend(&self.needs[package]);
            }
        }
        unused
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_what_unnamed_dev_dependencies_alone_need_is_unused() {
        let tree = Tree::parse(
            "\
>app>default,std>app v0.1.0 (/a (copy)/app)
|-- >both>>both v1.0.0
`-- >part>extra>part v0.1.0 (proc-macro) (/a (copy)/part)
    [dev-dependencies]
    `-- >md5>>md-5 v0.10.0
[build-dependencies]
`-- >cc>>cc v1.0.0
[dev-dependencies]
|-- >bench>plots>bench v0.5.0 (https://example.com/bench#0123)
|   |-- >both>>both v1.0.0
|   |-- >random>>random v0.7.0
|   `-- >patched>>patched v1.0.0 (/a (copy)/patched)
|       `-- >deep>>deep v1.0.0
|-- >both>>both v1.0.0
`-- >check>>check v1.0.0
    `-- >random>>random v0.8.0

>part>extra>part v0.1.0 (proc-macro) (/a (copy)/part) (*)",
        );
        assert_eq!(
            Vec::from_iter(&tree.features),
            ["", "default", "extra", "std"]
        );
        let libraries = Vec::from_iter(tree.for_tests.values());
        assert_eq!(libraries, ["bench", "both", "check", "md5"]);
        let named = tree.for_tests.keys().filter(|it| it.name == "check");
        let unused = tree.unused(&named.cloned().collect()).into_iter();
        assert_eq!(
            Vec::from_iter(unused.map(|it| it.name + " " + &it.version)),
            ["bench 0.5.0", "md-5 0.10.0", "random 0.7.0"]
        );
    }
}
