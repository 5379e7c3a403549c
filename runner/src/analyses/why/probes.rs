//! The build with probes, and the rounds that drop those which rustc refuses.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use cargo_metadata::diagnostic::Diagnostic;
use mutants_engine::infection::{Blame, Effects, Nearness, Probed, Rendered, Subject};
use mutants_engine::with_deep_stack;

use crate::build::{self, Build, BuildDir, Context, Instrumented, Instrumenter, diagnostics};
use crate::terminal;

/// A call of a function that is not `const`, where one is needed.
const NOT_CONST: &str = "E0015";

/// By the index of each file's source.
pub struct Probes<'a>(pub BTreeMap<usize, Probed<'a>>);

impl<'a> Probes<'a> {
    /// `subjects` each come with the index of their file.
    pub fn plan(context: &'a Context, subjects: &[(usize, Subject)]) -> Result<Self> {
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
            let source = file.parse(context.project.config.scope.is_extended).ok()?;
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
        Ok(Self(with_deep_stack(|| plans.collect())?))
    }

    /// None if there is an error that no probe can be blamed for.
    pub fn build(&mut self, dir: &mut BuildDir) -> Result<Option<Build>> {
        let build = build::instrumented(dir, self)?;
        if !build.succeeded() {
            let error = build
                .errors
                .first()
                .map(diagnostics::text)
                .unwrap_or_default();
            terminal::warn(&format!(
                "the code does not build with probes, so it is not known what the mutants change\n{error}"
            ));
        }
        Ok(Some(build).filter(Build::succeeded))
    }

    fn rendered(&self) -> HashMap<usize, Rendered> {
        (self.0.iter().map(|(&file, plan)| (file, plan.render()))).collect()
    }

    fn restore_const(&mut self, message: &str) -> bool {
        [true, false].into_iter().any(|is_exact| {
            let restored = (self.0.values_mut()).map(|plan| plan.restore_const(message, is_exact));
            restored.filter(|&has_any| has_any).count() > 0
        })
    }
}

impl Instrumenter for Probes<'_> {
    fn instrument(&mut self) -> Result<HashMap<usize, Instrumented>> {
        let text = |(file, rendered): (usize, Rendered)| (file, Instrumented::Text(rendered.text));
        Ok(self.rendered().into_iter().map(text).collect())
    }

    fn blame(&mut self, dir: &BuildDir, errors: &[Diagnostic]) -> bool {
        use Nearness::{Enclosed, EndsIn, StartsIn, Within};
        let rendered = self.rendered();
        let (mut blames, mut has_moved) = (HashMap::<usize, Blame>::new(), false);
        for error in errors {
            let places = diagnostics::places(dir, error);
            let mut blame = |nearness| {
                places.iter().any(|(file, bytes)| {
                    let text = rendered.get(file);
                    text.is_some_and(|text| {
                        blames.entry(*file).or_default().add(text, bytes, nearness)
                    })
                })
            };
            has_moved |= match diagnostics::code(error) {
                Some(NOT_CONST) => blame(StartsIn) || self.restore_const(&error.message),
                _ => [Within, StartsIn, EndsIn, Enclosed].into_iter().any(blame),
            };
        }
        for (file, plan) in &mut self.0 {
            blames
                .get(file)
                .into_iter()
                .for_each(|blame| plan.demote(blame));
        }
        has_moved
    }
}
