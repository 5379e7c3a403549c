//! How the builds differ from the user's profile: in debug information, and in optimisation.

use std::ffi::OsString;

use super::dir::BuildDir;

const DEBUG_VARIABLES: [&str; 2] = ["CARGO_PROFILE_DEV_DEBUG", "CARGO_PROFILE_TEST_DEBUG"];

impl BuildDir<'_> {
    /// What holds for every crate.
    pub(super) fn profile_variables(&self) -> Vec<(OsString, Option<OsString>)> {
        let value = |name| std::env::var_os(name).unwrap_or(self.has_debug_info.to_string().into());
        let names = DEBUG_VARIABLES.iter().filter(|_| !self.has_users_profile());
        names.map(|name| (name.into(), Some(value(name)))).collect()
    }

    /// What holds for the project's own crates. Debug assertions and overflow checks stay as they are.
    pub(super) fn profile_flags(&self) -> Vec<String> {
        let (project, mut settings) = (&self.context.project, Vec::new());
        if self.judges && self.context.optimiser.is_on() {
            settings.push("opt-level=1");
        }
        let is_set = |name| std::env::var_os(name).is_some();
        if self.has_users_profile() && !DEBUG_VARIABLES.iter().any(is_set) {
            settings.extend(match self.has_debug_info {
                true => &["debug=true"][..],
                false => &["debug=false", "strip='debuginfo'"],
            });
        }
        let mut flags = Vec::new();
        for member in &project.mutated | &project.selected {
            let package = project.package(member);
            let key = format!(
                "profile.test.package.'{}@{}'",
                package.name, package.version
            );
            flags.extend(settings.iter().map(|it| format!("--config={key}.{it}")));
        }
        flags
    }
}
