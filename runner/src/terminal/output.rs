//! Text and its styles.

use std::io::{self, Write};
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use indicatif::MultiProgress;
use mutants_report::{Verdict, printable};

pub const BOLD: Style = Style::new().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const CYAN: Style = AnsiColor::Cyan.on_default().bold();

/// Holds the progress bar, above which all else is printed.
pub(super) static SCREEN: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Text whose only escape codes are our own.
#[derive(Default)]
pub struct Styled(pub String);

impl Styled {
    pub fn add(&mut self, style: Style, text: &str) -> &mut Self {
        self.0 += &format!("{style}{}{style:#}", printable(text));
        self
    }

    pub fn plain(&mut self, text: &str) -> &mut Self {
        self.add(Style::new(), text)
    }

    pub fn line(&mut self, style: Style, label: &str, text: &str) -> &mut Self {
        self.add(style, label)
            .plain(&format!(" {}\n", text.trim_end()))
    }

    pub fn print(&self) -> Result<()> {
        write(anstream::stdout().lock(), &without_commands(&self.0))
    }

    pub fn eprint(&self) {
        // With stderr gone there is nowhere left to complain.
        let _ = SCREEN.suspend(|| write(anstream::stderr().lock(), &without_commands(&self.0)));
    }
}

pub fn status(verb: &str, text: &str) {
    Styled::default()
        .line(GREEN, &format!("{verb:>12}"), text)
        .eprint();
}

pub fn note(text: &str) {
    Styled::default().line(CYAN, "note:", text).eprint();
}

pub fn warn(text: &str) {
    Styled::default().line(YELLOW, "warning:", text).eprint();
}

pub fn error(text: &str) {
    Styled::default().line(RED, "error:", text).eprint();
}

/// Prints results for people to read. It adds no line end.
pub fn print(text: &str) -> Result<()> {
    Styled::default().plain(text).print()
}

/// Prints results for programs to read, byte for byte.
pub fn print_exact(text: &str) -> Result<()> {
    write(io::stdout().lock(), text)
}

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    print_exact(&(serde_json::to_string_pretty(value)? + "\n"))
}

pub fn in_github_actions() -> bool {
    std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// A reader such as `head` may leave early, and that is no failure.
fn write(mut stream: impl Write, text: &str) -> Result<()> {
    match stream
        .write_all(text.as_bytes())
        .and_then(|()| stream.flush())
    {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// The Actions runner obeys `::` at the start of a line and `##[` anywhere, in quoted text too.
fn without_commands(text: &str) -> String {
    if !in_github_actions() {
        return text.to_owned();
    }
    let inert = |line: &str| {
        let bare = anstream::adapter::strip_str(line).to_string();
        let quote = if bare.trim_start().starts_with("::") {
            "> "
        } else {
            ""
        };
        quote.to_owned() + &line.replace("##[", "## [")
    };
    text.split_inclusive('\n').map(inert).collect()
}

pub fn style_of(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Caught | Verdict::Timeout => GREEN,
        Verdict::Missed => RED,
        Verdict::Uncovered | Verdict::Flaky | Verdict::Pending => YELLOW,
        Verdict::Unviable | Verdict::NotBuilt | Verdict::Skipped => Style::new(),
    }
}
