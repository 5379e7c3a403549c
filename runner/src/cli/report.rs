//! `cargo mutate report`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use mutants_report::{Report, formats};

use super::args::OutputArgs;
use crate::exit::{Exit, Failure};
use crate::report::write_file;
use crate::terminal;

/// Render the last run's report in another format, running nothing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cargo mutate report --open
  cargo mutate report --format junit --out mutants.xml
  cargo mutate report --format markdown >> \"$GITHUB_STEP_SUMMARY\"")]
pub struct Args {
    /// What to render
    #[arg(
        long,
        value_enum,
        required_unless_present = "open",
        help_heading = "Output"
    )]
    format: Option<Format>,
    /// Write to this file in place of stdout
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Option<PathBuf>,
    /// Show the HTML page in a browser; without --out it is written beside report.json
    #[arg(long, help_heading = "Output")]
    open: bool,
    #[command(flatten)]
    output: OutputArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// One page that works offline
    Html,
    /// JSON in the mutation-testing-report-schema
    Stryker,
    /// XML with a test case for each mutant
    Junit,
    /// SARIF 2.1.0 with a result for each undetected mutant
    Sarif,
    /// SARIF for GitHub, with no result for an accepted survivor
    CodeScanning,
    /// A summary for a pull request
    Markdown,
    /// Annotations for GitHub Actions
    Github,
}

impl Format {
    fn render(self, report: &Report) -> String {
        match self {
            Self::Html => formats::html(report),
            Self::Stryker => formats::stryker(report),
            Self::Junit => formats::junit(report),
            Self::Sarif => formats::sarif(report),
            Self::CodeScanning => formats::code_scanning(report),
            Self::Markdown => formats::markdown(report),
            Self::Github => formats::github(report),
        }
    }
}

pub fn run(args: Args) -> Result<Exit> {
    let format = args.format.unwrap_or(Format::Html);
    if args.open && format != Format::Html {
        bail!(Failure::Usage(
            "--open shows only `--format html`".to_owned()
        ));
    }
    let folder = args.output.folder()?;
    let (source, text) = (folder.file(), format.render(&folder.load()?));
    let Some(path) = args
        .out
        .or_else(|| args.open.then(|| source.with_extension("html")))
    else {
        terminal::print_exact(&text)?;
        return Ok(Exit::Success);
    };
    if dunce::canonicalize(&path).ok() == Some(dunce::canonicalize(source)?) {
        bail!(Failure::Usage(format!(
            "{} is the run's own report; give --out another file",
            path.display()
        )));
    }
    write_file(&path, &text)?;
    terminal::status("Wrote", &path.display().to_string());
    if args.open {
        show_in_browser(&std::path::absolute(path)?);
    }
    Ok(Exit::Success)
}

/// `BROWSER` comes first, as it does for `cargo doc --open`.
fn show_in_browser(page: &Path) {
    let opened = match std::env::var("BROWSER") {
        Ok(browser) if !browser.is_empty() => open::with(page, browser),
        _ => open::that(page),
    };
    if let Err(error) = opened {
        terminal::warn(&format!(
            "cannot start a browser ({error}); open the file yourself, or set BROWSER"
        ));
    }
}
