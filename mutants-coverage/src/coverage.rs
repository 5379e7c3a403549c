//! The result of `cargo mutate mcdc`, in the shape of its JSON.

use mutants_report::TestName;
use serde::Serialize;

use crate::Recording;
use crate::logic::{Form, Vector};
use crate::map;
pub use crate::totals::{Ratio, Totals};

/// A longer truth table is left out of a plan.
pub const MAX_TABLE_ROWS: u32 = 256;

#[derive(Debug, Serialize)]
pub struct Coverage {
    pub form: Form,
    pub totals: Totals,
    pub files: Vec<File>,
    pub functions: Vec<Function>,
    pub decisions: Vec<Decision>,
    pub unmeasured: Vec<Unmeasured>,
}

#[derive(Debug, Serialize)]
pub struct File {
    pub file: String,
    pub totals: Totals,
}

#[derive(Debug, Serialize)]
pub struct Function {
    pub file: String,
    pub line: usize,
    pub name: String,
    pub totals: Totals,
}

#[derive(Debug, Serialize)]
pub struct Decision {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub function: String,
    pub text: String,
    pub conditions: Vec<Condition>,
    /// Those that the tests produced.
    pub vectors: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<Plan>,
}

#[derive(Debug, Serialize)]
pub struct Condition {
    pub text: String,
    pub covered: bool,
    /// If covered: a vector in which it is true, and one in which it is false.
    pub pair: Option<[Witness; 2]>,
    /// If not: the fewest vectors that would cover it.
    pub missing: Vec<Row>,
    /// Coupling leaves no such vectors.
    pub impossible: bool,
    /// Indices of the conditions that repeat or negate it.
    pub coupled_with: Vec<usize>,
}

#[derive(Debug, Serialize)]
pub struct Witness {
    pub vector: String,
    pub outcome: bool,
    pub test: TestName,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Row {
    /// `T`, `F` or `-` for each condition.
    pub vector: String,
    pub outcome: bool,
    pub tests: Vec<TestName>,
}

#[derive(Debug, Serialize)]
pub struct Plan {
    /// Every possible vector, unless there are more than [`MAX_TABLE_ROWS`].
    pub table: Option<Vec<Row>>,
    pub vectors: Vec<Row>,
    /// No smaller set exists.
    pub smallest: bool,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Unmeasured {
    pub file: String,
    pub line: usize,
    pub reason: String,
}

impl Coverage {
    /// `functions` are grouped by file.
    pub fn new(functions: &[map::Function], recording: &Recording, form: Form, plan: bool) -> Self {
        let (mut measured, mut decisions, mut unmeasured) = (Vec::new(), Vec::new(), Vec::new());
        for function in functions {
            let first = decisions.len();
            let judge = |decision| Decision::new(function, decision, recording, form, plan);
            decisions.extend(function.decisions.iter().map(judge));
            let conditions = decisions[first..].iter().flat_map(|d| &d.conditions);
            measured.extend(function.is_measured().then(|| Function {
                file: function.file.clone(),
                line: function.line,
                name: function.name.clone(),
                totals: Totals::new(function, recording, conditions.map(|c| c.covered)),
            }));
            unmeasured.extend(function.gaps.iter().map(|gap| Unmeasured {
                file: function.file.clone(),
                line: gap.at.line,
                reason: gap.reason.clone(),
            }));
        }
        unmeasured.sort();
        let sum = |functions: &[Function]| functions.iter().map(|function| function.totals).sum();
        let file = |functions: &[Function]| File {
            file: functions[0].file.clone(),
            totals: sum(functions),
        };
        Self {
            form,
            totals: sum(&measured),
            files: (measured.chunk_by(|a, b| a.file == b.file).map(file)).collect(),
            functions: measured,
            decisions,
            unmeasured,
        }
    }
}

impl Decision {
    fn new(
        function: &map::Function,
        decision: &map::Decision,
        recording: &Recording,
        form: Form,
        plan: bool,
    ) -> Self {
        let (logic, observed) = (&decision.logic, recording.observed(decision));
        let coupling = decision.coupling.consistent_with(&observed.vectors);
        let letters = |vector: &Vector| vector.letters(logic.conditions()).to_string();
        let row = |vector: Vector| {
            let index = observed.vectors.iter().position(|seen| *seen == vector);
            let tests = index.into_iter().flat_map(|index| observed.tests[index]);
            Row {
                vector: letters(&vector),
                outcome: vector.outcome(),
                tests: tests.cloned().collect(),
            }
        };
        let witness = |index: usize| {
            Some(Witness {
                vector: letters(&observed.vectors[index]),
                outcome: observed.vectors[index].outcome(),
                test: observed.tests[index].first()?.clone(),
            })
        };
        let condition = |(index, text): (usize, &String)| {
            let pairs = form.pairs(index, &observed.vectors);
            let missing = logic.missing(form, index, &coupling, &observed.vectors);
            Condition {
                text: text.clone(),
                covered: !pairs.is_empty(),
                pair: (pairs.first())
                    .and_then(|[falses, trues]| Some([witness(trues[0])?, witness(falses[0])?])),
                impossible: missing.is_none(),
                missing: missing.into_iter().flatten().map(row).collect(),
                coupled_with: coupling.partners(index),
            }
        };
        let plan = plan.then(|| logic.plan(form, &coupling)).map(|plan| Plan {
            table: (logic.vector_count() <= MAX_TABLE_ROWS)
                .then(|| logic.possible_vectors(&coupling).map(row).collect()),
            vectors: plan.vectors.into_iter().map(row).collect(),
            smallest: plan.smallest,
        });
        Self {
            file: function.file.clone(),
            line: decision.at.line,
            column: decision.at.column,
            function: function.name.clone(),
            text: decision.text.clone(),
            conditions: (decision.conditions.iter().enumerate().map(condition)).collect(),
            vectors: observed.vectors.iter().copied().map(row).collect(),
            plan,
        }
    }
}
