//! The build with probes, and the rounds that drop those which rustc refuses.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use mutants_engine::infection::{Blame, Effects, Nearness, Probed, Rendered, Subject};
use mutants_engine::{Source, with_deep_stack};
use mutants_os::Limits;

use crate::terminal;
use crate::workshop::{Build, Context, Workshop, error_text};

/// A call of a function that is not `const`, where one is needed.
const NOT_CONST: &str = "E0015";

/// By the index of each file's source.
pub type Plans<'a> = BTreeMap<usize, Probed<'a>>;

/// `subjects` each come with the index of their file.
pub fn plan<'a>(context: &'a Context, subjects: &[(usize, Subject)]) -> Result<Plans<'a>> {
    let sources = &context.sources;
    let effects = Effects::of(sources.iter().map(|file| (&*file.text, &file.survey)));
    let is_blanking = subjects.iter().any(|(file, subject)| {
        let survey = &sources[*file].survey;
        let function = survey.mutants[subject.mutant].function;
        function.is_some_and(|function| survey.functions[function].is_const)
    });
    // What runs during the build leaves no record.
    let at_build_time = context.project.run_at_build_time();
    let files = sources.iter().enumerate().filter(|(_, file)| {
        file.is_product() && !file.is_in_build_script && file.owners.is_disjoint(&at_build_time)
    });
    let plans = files.filter_map(|(index, file)| {
        let own = subjects.iter().filter(|(file, _)| *file == index);
        let own: Vec<Subject> = own.map(|(_, subject)| *subject).collect();
        (is_blanking || !own.is_empty()).then_some(())?;
        let source = Source::parse(&file.text, file.edition).ok()?;
        let plan = Probed::plan(
            &file.text,
            &source,
            &file.survey,
            &own,
            &effects,
            is_blanking,
        );
        Some((index, plan))
    });
    Ok(with_deep_stack(|| plans.collect())?)
}

/// None if there is an error that no probe can be blamed for.
pub fn build(workshop: &mut Workshop, plans: &mut Plans) -> Result<Option<Build>> {
    let context = workshop.context;
    loop {
        let rendered: HashMap<usize, Rendered> =
            (plans.iter().map(|(&file, plan)| (file, plan.render()))).collect();
        for (index, file) in context
            .sources
            .iter()
            .enumerate()
            .filter(|(_, file)| file.is_product())
        {
            workshop.lay(
                file,
                rendered.get(&index).map_or(&file.text, |laid| &laid.text),
            )?;
        }
        let build = workshop.build(&context.project.tested, Limits::default())?;
        build.check_machine()?;
        if build.succeeded() {
            return Ok(Some(build));
        }
        let (mut blames, mut has_moved) = (HashMap::new(), false);
        for error in &build.errors {
            let mut blame = |ways: &[Nearness]| {
                let mut ways = ways.iter();
                ways.any(|&nearness| blame(workshop, &rendered, error, nearness, &mut blames))
            };
            let needs_const = error
                .code
                .as_ref()
                .is_some_and(|code| code.code == NOT_CONST);
            has_moved |= if needs_const {
                blame(&[Nearness::StartsIn]) || restore_const(plans, &error.message)
            } else {
                blame(&[
                    Nearness::Within,
                    Nearness::StartsIn,
                    Nearness::EndsIn,
                    Nearness::Enclosed,
                ])
            };
        }
        for (file, plan) in plans.iter_mut() {
            blames
                .get(file)
                .into_iter()
                .for_each(|blame| plan.demote(blame));
        }
        if !has_moved {
            let error = build.errors.first().map(error_text).unwrap_or_default();
            terminal::warn(&format!(
                "the code does not build with probes, so it is not known what the mutants change\n{error}"
            ));
            return Ok(None);
        }
    }
}

fn restore_const(plans: &mut Plans, message: &str) -> bool {
    [true, false].into_iter().any(|is_exact| {
        let restored = plans
            .values_mut()
            .map(|plan| plan.restore_const(message, is_exact));
        restored.filter(|&has_any| has_any).count() > 0
    })
}

/// Blames the parts that lie so near to the error's own spans, or else to those of its notes.
fn blame(
    workshop: &Workshop,
    rendered: &HashMap<usize, Rendered>,
    error: &Diagnostic,
    nearness: Nearness,
    blames: &mut HashMap<usize, Blame>,
) -> bool {
    let notes = error.children.iter().flat_map(|note| &note.spans);
    let mut spans: Vec<&DiagnosticSpan> = error.spans.iter().collect();
    spans.sort_by_key(|span| !span.is_primary);
    let calls = |span| {
        std::iter::successors(Some(span), |span: &&DiagnosticSpan| {
            Some(&span.expansion.as_ref()?.span)
        })
    };
    spans.into_iter().chain(notes).flat_map(calls).any(|span| {
        let file = workshop.source_at(&span.file_name);
        let bytes = span.byte_start as usize..span.byte_end as usize;
        file.and_then(|file| rendered.get_key_value(&file))
            .is_some_and(|(&file, text)| {
                blames.entry(file).or_default().add(text, &bytes, nearness)
            })
    })
}
