//! Records vectors.
//!
//! Only conditions are wrapped, never the decision, so that rustc sees the same control flow and
//! the same temporaries. The condition that settles the decision marks the slot of its path.

use mutants_engine::weave::RUNTIME;
use mutants_engine::{is_lazy, without_parens};
use mutants_runtime::coverage::SETTLES;
use syn::visit::Visit;
use syn::{BinOp, Expr, ExprIf, ExprWhile, UnOp};

use super::syntax::bare;
use super::walk::{Place, Walker, mark};
use super::{facts, syntax};
use crate::logic::{Formula, Logic};
use crate::map::{Decision, Slot};

/// A pattern that fails to match runs no code of ours, so the branches must report for it.
pub(super) struct Hooks {
    on_true: String,
    pub on_false: String,
}

/// A condition with the `!`s directly in front of it. They are wrapped with it, since `!` also
/// makes a `bool` of a `&bool`.
struct Operand<'a> {
    whole: &'a Expr,
    condition: &'a Expr,
    negated: bool,
}

fn formula<'a>(expr: &'a Expr, operands: &mut Vec<Operand<'a>>) -> Formula {
    let expr = without_parens(expr);
    match expr {
        Expr::Binary(binary) if is_lazy(&binary.op) => {
            let [left, right] = [&binary.left, &binary.right].map(|e| formula(e, operands).into());
            match binary.op {
                BinOp::And(_) => Formula::And(left, right),
                _ => Formula::Or(left, right),
            }
        }
        Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => {
            let first = operands.len();
            let inner = formula(&not.expr, operands);
            if let [only] = &mut operands[first..] {
                only.whole = expr;
                only.negated = !only.negated;
            }
            Formula::Not(inner.into())
        }
        _ => {
            operands.push(Operand {
                whole: expr,
                condition: expr,
                negated: false,
            });
            Formula::Condition
        }
    }
}

impl Walker<'_> {
    pub fn decision(&mut self, expr: &Expr, place: Place) -> Option<Hooks> {
        let mut operands = Vec::new();
        let formula = formula(expr, &mut operands);
        let conditions: Vec<&Expr> = operands.iter().map(|operand| operand.condition).collect();
        let bytes = bare(expr);
        let maybe_bitwise = place == Place::Value && conditions.len() == 1;
        let is_bitwise = maybe_bitwise
            && (self.bitwise.contains(&bytes)
                || syntax::is_number_or_named_constant(conditions[0]));
        let logic = match Logic::new(formula) {
            _ if is_bitwise || conditions.iter().all(|c| syntax::is_constant(c)) => None,
            Ok(_) if self.slots.is_full() => {
                self.gap(
                    bytes.start,
                    "the decisions before this one fill the board".into(),
                );
                None
            }
            Ok(logic) => Some(logic),
            Err(error) => {
                self.gap(bytes.start, format!("a decision is too large: {error}"));
                None
            }
        };
        let Some(logic) = logic else {
            conditions.iter().for_each(|c| self.visit_expr(c));
            return None;
        };
        let first_slot = self.slots.take(logic.vector_count());
        self.function.decisions.push(Decision {
            at: self.position(bytes.start),
            text: syntax::one_line(self.source.text, expr),
            conditions: conditions
                .iter()
                .map(|c| syntax::one_line(self.source.text, c))
                .collect(),
            coupling: facts::coupling(&conditions),
            logic: logic.clone(),
            first_slot,
        });
        if maybe_bitwise {
            self.doubtful.push(bytes);
        }
        self.probe(&operands, &logic, first_slot, place)
    }

    fn probe(
        &mut self,
        operands: &[Operand],
        logic: &Logic,
        Slot(base): Slot,
        place: Place,
    ) -> Option<Hooks> {
        let is_let = |operand: &Operand| matches!(operand.condition, Expr::Let(_));
        let has_let = operands.iter().any(is_let);
        match operands {
            [only] if !has_let => {
                let [if_false, if_true] =
                    [only.negated, !only.negated].map(|v| base + u32::from(v));
                self.wrap_operand(only, "only", format!("{if_false}, {if_true}"));
                return None;
            }
            // Before Rust 2024, nothing may be chained to this `let`.
            [only] if place == Place::Condition => {
                self.visit_expr(only.condition);
                return Some(Hooks {
                    on_true: mark(Slot(base + 1)),
                    on_false: mark(Slot(base)),
                });
            }
            _ => {}
        }
        let path = format!("__mutants_path_{base}");
        self.paths.push(path.clone());
        if has_let {
            let start = format!("{RUNTIME}::first(true, &mut {path}, 0, {base}) &&");
            self.edits.insert(bare(operands[0].whole).start, start);
        }
        for (index, operand) in operands.iter().enumerate() {
            let (probe, offset) = match index {
                0 if !has_let => ("first", base),
                _ => ("later", 0),
            };
            let [if_false, if_true] = [operand.negated, !operand.negated].map(|value| {
                let settles = u32::from(logic.ends(index, value)) * SETTLES;
                (offset + logic.increment(index, value)) | settles
            });
            let arguments = format!("&mut {path}, {if_false}, {if_true}");
            if is_let(operand) {
                self.visit_expr(operand.condition);
                let matched = format!("&& {RUNTIME}::later(true, {arguments})");
                self.edits.insert(bare(operand.whole).end, matched);
            } else {
                self.wrap_operand(operand, probe, arguments);
            }
        }
        // False adds nothing, so the sum so far is already the path of the `let` that failed.
        has_let.then(|| Hooks {
            on_true: String::new(),
            on_false: mark(path),
        })
    }

    fn wrap_operand(&mut self, operand: &Operand, probe: &str, arguments: String) {
        self.pass_through(operand.whole, probe, arguments, |walker| {
            walker.visit_expr(operand.condition);
        });
    }

    pub fn if_expression(&mut self, branch: &ExprIf, end: Option<Slot>) {
        let hooks = self.decision(&branch.cond, Place::Condition);
        let then = bare(&branch.then_branch);
        if let Some(hooks) = &hooks {
            self.edits.insert(then.start + 1, &hooks.on_true);
        }
        self.block(&branch.then_branch, end);
        match (&branch.else_branch, hooks) {
            (None, None) if end.is_none() => {}
            (None, hooks) => {
                let on_false = hooks.map(|hooks| hooks.on_false).unwrap_or_default();
                self.edits.insert(then.end, format!("else {{ {on_false}"));
                if let Some(end) = end {
                    self.mark_end(then.end, "", end);
                }
                self.edits.insert(then.end, "}");
            }
            (Some((_, otherwise)), None) => self.value(otherwise, end),
            (Some((_, otherwise)), Some(hooks)) => {
                self.enclose(otherwise, &hooks.on_false, |w| w.value(otherwise, end));
            }
        }
    }

    /// With a `let`, the loop is spelled out as rustc does, to gain a branch for failure.
    pub fn while_loop(&mut self, repeat: &ExprWhile) {
        let hooks = self.decision(&repeat.cond, Place::Condition);
        let body = bare(&repeat.body);
        if let Some(hooks) = &hooks {
            let keyword = bare(&repeat.while_token);
            self.edits.replace(keyword, "loop { if");
            self.edits.insert(body.start + 1, &hooks.on_true);
        }
        self.block(&repeat.body, None);
        if let Some(hooks) = hooks {
            let otherwise = format!("else {{ {} break }} }}", hooks.on_false);
            self.edits.insert(body.end, otherwise);
        }
    }
}
