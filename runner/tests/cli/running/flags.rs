//! The tables of docs/commands.md are those of `-h`.

use std::fs;
use std::path::Path;

use crate::support::{Project, repository};

/// All that follows this line of the page is made here.
const MARKER: &str = "<!-- The rest is made from -h by the test `running::flags`. -->\n";
/// A line of the help that is indented further continues an entry.
const ENTRY_INDENT: usize = 6;

#[derive(PartialEq)]
struct Entry {
    name: String,
    meaning: String,
}

#[derive(Default)]
struct Help {
    about: String,
    usage: String,
    commands: Vec<Entry>,
    flags: Vec<Entry>,
}

impl Help {
    fn of(command: &[&str]) -> Self {
        let ran = Project::empty().mutate(&[command, &["-h"]].concat());
        let (text, mut help) = (ran.exits(0).stdout, Self::default());
        for paragraph in text.split("\n\n") {
            match paragraph.split_once(":\n") {
                _ if help.about.is_empty() => help.about = on_one_line(paragraph),
                _ if paragraph.starts_with("Usage: ") => {
                    help.usage = paragraph.lines().next().unwrap().replace("Usage: ", "");
                }
                Some(("Commands", lines)) => help.commands = entries(lines),
                Some((_, lines)) if lines.trim_start().starts_with(['-', '<', '[']) => {
                    help.flags.extend(entries(lines));
                }
                _ => {}
            }
        }
        help.commands.retain(|command| command.name != "help");
        help.flags.retain(|flag| flag.name != "-h, --help");
        help
    }
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn entries(lines: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for line in lines.lines() {
        let text = line.trim_start();
        match entries.last_mut() {
            Some(last) if line.len() - text.len() > ENTRY_INDENT => {
                last.meaning = on_one_line(&format!("{} {text}", last.meaning));
            }
            _ => {
                let (name, meaning) = text.split_once("  ").unwrap_or((text, ""));
                entries.push(Entry {
                    name: name.to_owned(),
                    meaning: on_one_line(meaning),
                });
            }
        }
    }
    entries
}

/// A flag that means what it does for `run` is only named.
fn sections(command: &[&str], of_run: &[Entry]) -> String {
    let help = Help::of(command);
    let mut text = format!("\n## {}\n\n{}.\n\n", command.join(" "), help.about);
    text += &format!("```text\n{}\n```\n", help.usage);
    let (shared, own): (Vec<_>, Vec<_>) = help.flags.iter().partition(|flag| of_run.contains(flag));
    if !own.is_empty() {
        text += "\n| Argument | Meaning |\n|---|---|\n";
    }
    for Entry { name, meaning } in own {
        text += &format!("| `{name}` | {} |\n", meaning.replace('|', "\\|"));
    }
    if !shared.is_empty() && shared.len() == of_run.len() {
        text += "\nIt also takes every flag of [`run`](#run).\n";
    } else if !shared.is_empty() {
        let long_name = |flag: &&Entry| {
            let long = flag.name.split(' ').find(|word| word.starts_with("--"));
            format!("`{}`", long.unwrap_or(&flag.name))
        };
        let names: Vec<_> = shared.iter().map(long_name).collect();
        text += &format!("\nAs for [`run`](#run): {}.\n", names.join(", "));
    }
    for inner in &help.commands {
        text += &sections(&[command, &[&inner.name]].concat(), of_run);
    }
    text
}

#[test]
fn the_page_of_commands_matches_the_help() {
    let page = fs::read_to_string(repository().join("docs/commands.md")).unwrap();
    let (introduction, _) = page.split_once(MARKER).unwrap();
    let of_run = Help::of(&["run"]).flags;
    let mut expected = format!("{introduction}{MARKER}");
    for Entry { name, .. } in Help::of(&[]).commands {
        expected += &sections(&[&name], if name == "run" { &[] } else { &of_run });
    }
    let corrected = Path::new(env!("CARGO_TARGET_TMPDIR")).join("commands.md");
    fs::write(&corrected, &expected).unwrap();
    assert!(
        page == expected,
        "docs/commands.md is out of date; run: cp {} docs/",
        corrected.display()
    );
}
