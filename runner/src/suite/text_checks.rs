//! Tests that check the text of the sources, as `cargo fmt --check` does. They fail on woven text
//! and run no mutant, so rebuilding every mutant for their sake would gain nothing.

use std::collections::BTreeSet;

use anyhow::Result;

use super::baseline::Symptoms;
use super::test::Test;
use crate::build::{Context, Invocation};
use crate::ids::Digest;

const MEMORY: &str = "text-checks";

/// None unless the test failed with no woven function entered. One that starts the compiler on the
/// crate, and fails there, does judge mutants.
pub fn suspect(
    context: &Context,
    invocations: &[Invocation],
    (test, symptoms): &(Test, Symptoms),
) -> Option<Digest> {
    let text = context.prints.test(test.libtest_name()?);
    let is_suspect = symptoms.reached.is_empty() && !symptoms.output.contains("error[E");
    is_suspect.then(|| Digest::of((&invocations[test.invocation].target, &test.bare_name, text)))
}

/// The suspects that have passed on the user's own text.
pub fn known(context: &Context) -> BTreeSet<Digest> {
    context.cache.read(MEMORY).unwrap_or_default()
}

pub fn remember(context: &Context, check: Digest) -> Result<()> {
    context
        .cache
        .write(MEMORY, &(&known(context) | &[check].into()))
}
