//! `cargo mutate operators`.

use anyhow::Result;
use mutants_engine::operators::REGISTRY;

use crate::exit::Exit;
use crate::terminal;

pub fn run() -> Result<Exit> {
    for operator in REGISTRY {
        let (preset, (before, after)) = (
            format!("{:?}", operator.preset).to_lowercase(),
            operator.example,
        );
        terminal::print(&format!(
            "{} (preset {preset})\n    {}\n    - {before}\n    + {after}\n\n",
            operator.name, operator.summary
        ))?;
    }
    Ok(Exit::Success)
}
