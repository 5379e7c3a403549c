//! Settings files, which fill in what the command line leaves open.

pub fn apply(_: &mut crate::options::RunArgs, _: &cargo_metadata::Metadata) -> anyhow::Result<()> {
    Ok(())
}
