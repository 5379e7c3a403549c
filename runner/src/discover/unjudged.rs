//! The changed code that has no mutant in the run, though nobody asked to leave it out.

use std::ops::{Range, RangeInclusive};
use std::path::Path;

use mutants_engine::Mutant;
use mutants_report::{Cause, Unjudged};

use super::changes::Changes;
use super::filter::Filter;
use super::project::{Member, Project};
use super::skips::is_all_skipped;
use super::sources::{SourceFile, is_product};
use crate::config::Packages;

/// Where a package keeps Rust that is not its product.
const NO_PRODUCT: [&str; 5] = ["tests", "benches", "examples", "target", "build.rs"];

/// Empty if the run is not limited to a change.
pub fn unjudged(project: &Project, sources: &[SourceFile], filter: &Filter) -> Vec<Unjudged> {
    let Some(changes) = &filter.changes else {
        return Vec::new();
    };
    let names = changes.files().filter(|name| name.ends_with(".rs"));
    let mut found = Vec::new();
    for name in names.filter(|name| filter.takes_file(name)) {
        let real = dunce::canonicalize(project.root.join(name)).unwrap_or_default();
        let source = (sources.iter()).find(|file| file.name == name || file.path == real);
        let whole = |cause, reason| {
            let first = changes.first_line(name);
            Unjudged::new(name, first..=first, cause, reason)
        };
        match (source, product_holding(project, &real)) {
            (Some(file), _) if !file.owners.is_empty() && !file.is_skipped => {
                if let Some(binary) = changes.unjudged_binary(name) {
                    found.push(binary);
                } else if let Some(error) = &file.parse_error {
                    let reason = format!("the file cannot be parsed: {error}");
                    found.push(whole(Cause::Unparsed, reason));
                } else {
                    found.extend(in_macros(file, changes));
                }
            }
            (_, Some(member)) if is_passed_over(project, member) => {
                let name = &project.package(member).name;
                let reason =
                    format!("package {name} is not mutated; add --workspace or `-p {name}`");
                found.push(whole(Cause::OtherPackage, reason));
            }
            (None, Some(member)) if project.mutated.contains(&member) => {
                let reason = "no `mod` in plain sight leads to the file, so it has no mutants";
                found.push(whole(Cause::NoModule, reason.to_owned()));
            }
            _ => {}
        }
    }
    found
}

/// For a mutant on a changed line that `#[mutate]` does not ask for.
pub fn unmarked(file: &SourceFile, site: &Mutant) -> Option<Unjudged> {
    let mut marked = file.survey.annotated.iter();
    let is_chosen =
        site.left_alone.is_some() || marked.any(|it| it.bytes.contains(&site.bytes.start));
    let lines = file.lines.line(site.bytes.start)..=file.lines.line(site.bytes.end);
    let reason = "it is outside the #[mutate] items; mark it, or add --all";
    (!is_chosen).then(|| Unjudged::new(&file.name, lines, Cause::Unmarked, reason.to_owned()))
}

/// Whoever names the packages has left the others out on purpose.
fn is_passed_over(project: &Project, member: Member) -> bool {
    project.config.scope.packages == Packages::Default && !project.mutated.contains(&member)
}

/// The package among whose library's or binaries' files this one lies.
fn product_holding(project: &Project, path: &Path) -> Option<Member> {
    let inside = |member| Some((member, path.strip_prefix(project.folder(member)).ok()?));
    let nearest = project.members().filter_map(inside);
    let (member, inner) = nearest.min_by_key(|(_, inner)| inner.iter().count())?;
    let targets = project.package(member).targets.iter();
    let mut folders = targets
        .filter(|it| is_product(it))
        .filter_map(|it| it.src_path.parent());
    let is_apart = NO_PRODUCT.iter().any(|name| inner.starts_with(name));
    (!is_apart && folders.any(|folder| path.starts_with(folder))).then_some(member)
}

fn in_macros<'a>(file: &'a SourceFile, changes: &'a Changes) -> impl Iterator<Item = Unjudged> {
    let unread = file.survey.unread.iter().chain(&file.survey.gaps);
    let changed = unread.filter_map(|bytes| changed_code(file, changes, bytes));
    let reason = "it is inside a macro, where no mutants were made";
    changed.map(|lines| Unjudged::new(&file.name, lines, Cause::Macro, reason.to_owned()))
}

/// From the first to the last changed line that holds more than a comment, and is not skipped.
fn changed_code(
    file: &SourceFile,
    changes: &Changes,
    bytes: &Range<usize>,
) -> Option<RangeInclusive<usize>> {
    let first = file
        .tokens
        .partition_point(|token| token.start < bytes.start);
    let tokens = file.tokens[first..]
        .iter()
        .take_while(|it| it.start < bytes.end)
        .filter(|it| !is_all_skipped(file, it.start));
    let mut lines = (tokens.map(|token| file.lines.line(token.start)))
        .filter(|&line| changes.changes_line(&file.name, line));
    let first = lines.next()?;
    Some(first..=lines.last().unwrap_or(first))
}
