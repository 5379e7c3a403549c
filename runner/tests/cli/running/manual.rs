//! The commands of the README and of the first page of the manual, run as they are printed.

use std::fs;
use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

use super::find_macro;
use crate::support::{Project, Ran, repository};

fn page(path: impl AsRef<Path>) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

/// Each with its language.
fn code_blocks(markdown: &str) -> Vec<(String, String)> {
    let events: Vec<_> = pulldown_cmark::TextMergeStream::new(Parser::new(markdown)).collect();
    let block = |pair: &[Event]| match pair {
        [
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))),
            Event::Text(code),
        ] => Some((language.to_string(), code.to_string())),
        _ => None,
    };
    events.windows(2).filter_map(block).collect()
}

fn links(markdown: &str) -> Vec<String> {
    let target = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.split('#').next()?.to_owned())
        }
        _ => None,
    };
    Parser::new(markdown).filter_map(target).collect()
}

/// Someone who follows a page in a clone of the repository.
struct Reader<'a> {
    clone: &'a Project,
    folder: String,
    commands_run: usize,
}

impl Reader<'_> {
    /// Types the commands.
    fn follow(&mut self, markdown: &str) {
        for (language, code) in code_blocks(markdown) {
            match language.as_str() {
                "sh" => code.lines().for_each(|command| self.enter(command, "")),
                "console" => {
                    for exchange in format!("\n{code}").split("\n$ ").skip(1) {
                        let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
                        self.enter(command, shown);
                    }
                }
                _ => {}
            }
        }
    }

    /// A page may leave lines out, and its times are its own.
    fn enter(&mut self, line: &str, shown: &str) {
        let words = shlex::split(line).unwrap();
        match &words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["cd", folder] => self.folder = (*folder).to_owned(),
            ["cargo", "install", "--locked", "--path", folder] => {
                assert!(page(format!("{folder}/Cargo.toml")).contains("name = \"cargo-mutate\""));
            }
            ["cargo", "test", "--workspace"] => {
                assert!(page(".ci/run").contains("step cargo test --workspace\n"));
            }
            ["git", "apply", _] => _ = self.clone.shell(&format!("cd {}; {line}", self.folder)),
            ["cargo", "mutate", arguments @ ..] => {
                let mut command = self.clone.command(arguments);
                let ran = Ran::of(command.current_dir(self.clone.path(&self.folder)));
                assert!([0, 2].contains(&ran.code), "{line}\n{}", ran.stderr);
                let mut printed = ran.stdout.lines().map(str::trim_end);
                let is_steady = |shown: &&str| !shown.trim_start().starts_with("Time ");
                for shown in shown.lines().filter(is_steady) {
                    let is_printed = printed.any(|printed| printed == shown);
                    assert!(is_printed, "{line}: no {shown:?} in:\n{}", ran.stdout);
                }
                self.commands_run += 1;
            }
            _ => panic!("this test cannot run `{line}`"),
        }
    }
}

#[test]
fn the_readme_and_getting_started_show_what_their_commands_print() {
    let clone = Project::copy_of("examples");
    fs::create_dir(clone.path("examples")).unwrap();
    for example in ["luhn", "power"] {
        fs::rename(clone.path(example), clone.path("examples").join(example)).unwrap();
    }
    find_macro(&clone, "examples/luhn/Cargo.toml");
    for path in ["README.md", "docs/getting-started.md"] {
        let mut reader = Reader {
            clone: &clone,
            folder: ".".to_owned(),
            commands_run: 0,
        };
        reader.follow(&page(path));
        assert!(reader.commands_run > 0, "{path}");
    }
}

#[test]
fn the_readme_lists_every_page_and_no_link_is_dead() {
    let names = fs::read_dir(repository().join("docs")).unwrap();
    let paths = names.map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let pages: Vec<_> = paths.filter(|path| path.ends_with(".md")).collect();
    let listed = links(&page("README.md"));
    let unlisted = pages.iter().filter(|path| !listed.contains(path));
    let mut faults: Vec<_> = unlisted
        .map(|path| format!("README.md lacks {path}"))
        .collect();
    for path in pages.iter().map(String::as_str).chain(["README.md"]) {
        let folder = repository().join(path).with_file_name("");
        let is_dead = |link: &String| !link.contains("://") && !folder.join(link).exists();
        let dead = links(&page(path)).into_iter().filter(is_dead);
        faults.extend(dead.map(|link| format!("{path} links to {link}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
