//! The packages that cargo is given. Together they decide the features, so one that is not tested
//! may still have to be built.

use std::collections::BTreeSet;
use std::sync::atomic::Ordering;

use anyhow::Result;
use mutants_os::End;

use super::dir::BuildDir;
use super::untested::Affected;
use crate::discover::Member;

/// The flags of `cargo test` that `cargo tree` needs to find the same features.
const TREE_FLAGS: &str =
    "--features --all-features --no-default-features --target --config --locked --offline --frozen";

impl BuildDir<'_> {
    pub fn packages(&mut self) -> Result<BTreeSet<Member>> {
        let (project, untested) = (&self.context.project, &self.context.untested);
        let fewest = project.built();
        let all = &fewest | &project.selected;
        if fewest == all {
            return Ok(all);
        }
        let affected = (untested.affected).get_or_try_init(|| self.affected(&fewest, &all))?;
        let needs_all =
            *affected == Affected::Project || untested.are_built.load(Ordering::Relaxed);
        Ok(if needs_all { all } else { fewest })
    }

    fn affected(&mut self, fewest: &BTreeSet<Member>, all: &BTreeSet<Member>) -> Result<Affected> {
        let Some((fewest, all)) = self.features(fewest)?.zip(self.features(all)?) else {
            return Ok(Affected::Project);
        };
        let (changed, shadow) = (&fewest - &all, self.shadow.base.to_string_lossy());
        Ok(match changed.iter().any(|line| line.contains(&*shadow)) {
            true => Affected::Project,
            false if changed.is_empty() => Affected::Nobody,
            false => Affected::Dependencies,
        })
    }

    /// A line for each package in the build, with its folder if it is local, and its features.
    fn features(&mut self, packages: &BTreeSet<Member>) -> Result<Option<BTreeSet<String>>> {
        let printed = self.tree(packages, &["--prefix=none", "--format={p} {f}"])?;
        let entry = |line: &str| line.trim_end_matches("(*)").trim().to_owned();
        Ok(printed.map(|text| text.lines().map(entry).collect()))
    }

    /// What `cargo tree` prints for a build of these packages, unless it fails.
    pub(super) fn tree(
        &mut self,
        packages: &BTreeSet<Member>,
        options: &[&str],
    ) -> Result<Option<String>> {
        let is_for_tree = |flag: &&String| {
            let name = flag.split('=').next();
            TREE_FLAGS.split(' ').any(|known| name == Some(known))
        };
        let flags = self.context.project.config.cargo.flags.iter();
        let command = [&["tree"], options].concat();
        let job = self.cargo(&command, packages, flags.filter(is_for_tree).cloned())?;
        let (finished, printed) = self.run_tool(job)?;
        Ok((finished.end == End::Exited(0)).then_some(printed))
    }
}
