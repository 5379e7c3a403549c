//! Whether a build folder has the user's profile, or one with no debug information, which is quicker.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;

use super::shadow::remove_shadow;
use super::shim;
use crate::files;

/// In a target folder whose dependencies came from the user's.
pub(super) const MARKER: &str = "mutate-users-profile";
const DEBUG_VARIABLES: [&str; 2] = ["CARGO_PROFILE_DEV_DEBUG", "CARGO_PROFILE_TEST_DEBUG"];

/// For cargo. With the user's profile, rustc's wrapper sees to the members, so that cargo finds the
/// dependencies current.
pub(super) fn variables(target: &Path, has_debug_info: bool) -> Vec<(OsString, Option<OsString>)> {
    let set = |name: &str| (name.into(), Some(has_debug_info.to_string().into()));
    let unset = DEBUG_VARIABLES.into_iter();
    let unset = Vec::from_iter(unset.filter(|name| std::env::var_os(name).is_none()));
    match target.join(MARKER).exists() {
        true if unset == DEBUG_VARIABLES => vec![set(shim::DEBUG_INFO)],
        true => Vec::new(),
        false => unset.into_iter().map(set).collect(),
    }
}

/// Removes each build folder of a cache that has the user's dependencies. Tells whether there was one.
pub(super) fn remove_users(cache: &Path) -> Result<bool> {
    let mut was_there = false;
    for entry in cache.read_dir()? {
        let folder = entry?.path();
        if folder.join("target").join(MARKER).exists() {
            remove_shadow(&folder)?;
            files::remove(&folder)?;
            was_there = true;
        }
    }
    Ok(was_there)
}
