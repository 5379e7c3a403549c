//! `cargo mutate accept`.

use anyhow::{Result, bail};
use mutants_report::{Accepted, Settlement, Tally, Update, Verdict, count};

use super::args::{AcceptedArgs, OutputArgs};
use crate::exit::{Exit, Failure};
use crate::report::{AcceptedFile, find, knows, write_file};
use crate::terminal;

/// Write the last run's survivors to a file to commit, so that later runs fail only on new ones
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo mutate accept               Accept every survivor, and remove what the tests now detect
  cargo mutate accept 3f9c 07b1     Accept only these two
  cargo mutate accept --equivalent  Accept only those that `settle` proved equivalent
  cargo mutate accept --prune       After a run of all the code, also remove mutants that are gone")]
pub struct Args {
    /// Accept only these mutants, each named by its id or the start of it
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Accept only the mutants that `cargo mutate settle` proved equivalent, each with its reason
    #[arg(long, conflicts_with = "ids")]
    equivalent: bool,
    /// Remove the entries for which the last run had no mutant
    #[arg(long)]
    prune: bool,
    #[command(flatten)]
    file: AcceptedArgs,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let folder = args.output.folder()?;
    let mut report = folder.load()?;
    let file = AcceptedFile::new(&args.output.root()?, args.file.accepted.as_deref());
    let mut accepted = match file.path.exists() {
        true => file.read()?.unwrap_or_default(),
        false => Accepted::default(),
    };
    let whole = folder.whole_run(&report).unwrap_or_default();
    let mut survivors = Vec::new();
    for id in &args.ids {
        let knowing = if knows(&report.mutants, id) {
            &report
        } else {
            &whole
        };
        let mutant = find(&knowing.mutants, id)?;
        if !mutant.verdict.is_undetected() {
            bail!(Failure::Usage(format!(
                "{} is {}; only a survivor can be accepted",
                mutant.id, mutant.verdict
            )));
        }
        survivors.push(mutant);
    }
    if args.ids.is_empty() {
        survivors.extend(&report.mutants);
        survivors.retain(|mutant| mutant.verdict.is_undetected());
    }
    let left_out = if report.run.is_partial() {
        &whole.mutants[..]
    } else {
        &[]
    };
    if args.equivalent {
        if !survivors.is_empty() && survivors.iter().all(|mutant| mutant.settled.is_none()) {
            bail!(Failure::Usage(
                "no survivor of the last run has been settled; run `cargo mutate settle` first"
                    .to_owned()
            ));
        }
        survivors.retain(|mutant| matches!(mutant.settled, Some(Settlement::Equivalent { .. })));
    }
    let Update {
        added,
        removed,
        unknown,
        total,
    } = accepted.update(&report, left_out, &survivors, args.prune);
    // Accepting a few survivors must not make all the others of the extended set count.
    if args.ids.is_empty() && !args.equivalent && report.run.extended {
        accepted.extend_to_all_mutants();
    }
    write_file(&file.path, &accepted.to_string())?;
    // Reports rendered from now on agree with the file.
    accepted.mark(&mut report);
    folder.save(&report)?;

    let (survivors, path) = (count(total, "survivor"), file.path.display());
    terminal::status(
        "Accepted",
        &format!("{survivors} in {path} ({added} added, {removed} removed)"),
    );
    if unknown > 0 {
        let mutants = count(unknown, "mutant");
        terminal::warn(&format!(
            "kept {mutants} that the last run did not have; if it covered all the code, use --prune"
        ));
    }
    if Tally::of(&report.mutants).count(Verdict::Pending) > 0 {
        terminal::warn("the last run was interrupted, so there may be more survivors");
    }
    Ok(Exit::Success)
}
