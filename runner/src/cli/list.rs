//! `--list` and `--list-files`.

use anyhow::Result;
use mutants_report::{Mutant, Verdict, one_line};

use super::flags::RunArgs;
use super::resolve;
use crate::discover::{self, Catalog, Filter};
use crate::exit::Exit;
use crate::terminal;

pub fn run(mut args: RunArgs) -> Result<Exit> {
    let project = resolve::project(&mut args)?;
    let sources = discover::sources(&project)?;
    let filter = Filter::new(&project, &sources)?;
    let catalog = Catalog::new(&project, &sources, &filter)?;
    let args = &args;
    if args.list_files {
        let owned = sources.iter().filter(|file| !file.owners.is_empty());
        let names = owned
            .map(|file| &*file.name)
            .filter(|name| filter.takes_file(name));
        return print(args, names.collect(), |name| one_line(name));
    }
    catalog.notes.iter().for_each(|note| terminal::note(note));
    let selected = catalog.selected().map(|entry| &entry.mutant);
    let (skipped, open): (Vec<&Mutant>, _) =
        selected.partition(|mutant| mutant.verdict == Verdict::Skipped);
    if !args.left_alone {
        return print(args, open, |mutant| one_line(&mutant.name));
    }
    let mut left: Vec<&Mutant> = catalog.left_alone.iter().chain(skipped).collect();
    left.sort_by_key(|mutant| (&mutant.file, mutant.bytes.start));
    print(args, left, |mutant| {
        one_line(&format!(
            "{} ({})",
            mutant.name,
            mutant.note.as_deref().unwrap_or_default()
        ))
    })
}

fn print<T: serde::Serialize>(
    args: &RunArgs,
    items: Vec<T>,
    line: impl Fn(&T) -> String,
) -> Result<Exit> {
    if args.gate.json {
        terminal::json(&items)?;
    } else {
        let lines = items.iter().map(|item| line(item) + "\n");
        terminal::print(&String::from_iter(lines))?;
    }
    Ok(Exit::Success)
}
