//! `cargo mutate show`.

use anyhow::{Result, bail};
use mutants_report::{Mutant, Report, count};

use super::args::OutputArgs;
use crate::exit::{Exit, Failure};
use crate::report::{details, find, knows, snippets, summary};
use crate::terminal;

/// Show a mutant of the last run with its edit and tests, or the survivors in some place
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo mutate show 3f9c                       One mutant
  cargo mutate show parse                      The survivors in a function
  cargo mutate show src/lib.rs:40              Those on a line, or with no number in a file
  cargo mutate show                            All of them
  cargo mutate show 3f9c --diff | git apply    Make the edit in your own tree")]
pub struct Args {
    /// A mutant's id or the start of it, a function, FILE or FILE:LINE
    #[arg(value_name = "ID|PLACE")]
    subject: Option<String>,
    /// Print only a patch, for `git apply` in the workspace root
    #[arg(long, requires = "subject", help_heading = "Output")]
    diff: bool,
    /// Print the mutant's entry in report.json
    #[arg(
        long,
        requires = "subject",
        conflicts_with = "diff",
        help_heading = "Output"
    )]
    json: bool,
    #[command(flatten)]
    output: OutputArgs,
}

pub fn run(args: Args) -> Result<Exit> {
    let has_it = |report: &Report| {
        let is_place = |place| report.mutants.iter().any(|mutant| is_in(mutant, place));
        (args.subject.as_ref()).is_none_or(|it| is_place(it) || knows(&report.mutants, it))
    };
    let report = args.output.folder()?.having(has_it)?;
    let Some(subject) = &args.subject else {
        snippets(&report).print()?;
        summary(&report).print()?;
        return Ok(Exit::Success);
    };
    let is_place = report.mutants.iter().any(|mutant| is_in(mutant, subject));
    if is_place && !args.json && !args.diff {
        return show_place(report, subject);
    }
    let mutant = find(&report.mutants, subject)?;
    if args.json {
        terminal::json(mutant)?;
    } else if args.diff {
        let Some(source) = report.source(mutant) else {
            bail!(Failure::Usage(format!(
                "the report lacks the text of {}; run `cargo mutate` again",
                mutant.file
            )));
        };
        terminal::print_exact(&mutant.patch(source))?;
    } else {
        details(&report, mutant).print()?;
    }
    Ok(Exit::Success)
}

fn show_place(mut report: Report, place: &str) -> Result<Exit> {
    report.mutants.retain(|mutant| is_in(mutant, place));
    // Whoever asks for a place wants its accepted survivors too.
    for mutant in report.mutants.iter_mut().filter(|mutant| mutant.accepted) {
        mutant.accepted = false;
        mutant.note.get_or_insert("accepted".to_owned());
    }
    snippets(&report).print()?;
    if !report.mutants.iter().any(Mutant::is_new_survivor) {
        let mutants = count(report.mutants.len(), "mutant");
        terminal::print(&format!("{place} has {mutants} and no survivor\n"))?;
    }
    Ok(Exit::Success)
}

/// Folders and types in front may be left out: `lib.rs` for `src/lib.rs`, `parse` for `Version::parse`.
fn is_in(mutant: &Mutant, place: &str) -> bool {
    let ends_in_place = |text: &str, separator: &str| {
        let rest = text.strip_suffix(place);
        rest.is_some_and(|rest| rest.is_empty() || rest.ends_with(separator))
    };
    let function = mutant.function.as_deref();
    function.is_some_and(|function| ends_in_place(function, "::"))
        || ends_in_place(&mutant.file, "/")
        || ends_in_place(&format!("{}:{}", mutant.file, mutant.line), "/")
        || ends_in_place(&mutant.location(), "/")
}
