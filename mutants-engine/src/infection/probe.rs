//! The text that compares a mutant's form with the original's, while the original runs.

use std::ops::Range;

use syn::{Expr, Stmt, UnOp};

use super::draft::{Draft, Prober};
use super::{Part, Question, Wrap};
use crate::anchor::is_place;
use crate::constant::is_constant;
use crate::pretty::brief;
use crate::site::{Node, binds, is_assignment, is_comparison, is_lazy, without_parens};
use crate::weave::{RUNTIME, flattened};
use crate::{Extent, Mutant, expr_range, spliced};

/// How far an expression is taken apart.
#[derive(Clone, Copy, PartialEq)]
enum Grain {
    Operands,
    /// Only at `&&` and `||`, for operands that cannot be copied.
    Conditions,
    /// The same, where conditions may have effects. This can show an infection and not its absence.
    Guarded,
}

impl Prober<'_> {
    /// From the one that says most to the one that is surest to compile.
    pub fn probes(&self, node: Node, mutant: &Mutant) -> Vec<Part> {
        let (edited, new) = (&mutant.bytes, mutant.replacement.trim());
        let (expr, probes) = match node {
            Node::Arm(arm) => return vec![self.passing(&arm.body, Question::Detour, ["{", "}"])],
            Node::Stmt(Stmt::Expr(expr @ Expr::Try(attempt), _)) if !new.is_empty() => {
                let open = format!("{RUNTIME}::probe::attempt({}, ", self.number);
                let wrap = Wrap::new(expr_range(&attempt.expr), open, ")");
                (expr, vec![Part::asking(Question::Failure, vec![wrap])])
            }
            Node::Stmt(Stmt::Expr(expr, _)) => (expr, self.assignment(expr, None)),
            Node::Expr(expr @ Expr::Binary(binary)) if is_assignment(&binary.op) => {
                (expr, self.assignment(expr, Some(new)))
            }
            // In a let chain, a dropped operand is one that is always true.
            Node::Expr(whole @ Expr::Binary(chain)) if binds(whole) => {
                let is_first = edited.start == expr_range(whole).start;
                let operand = if is_first { &chain.left } else { &chain.right };
                (
                    &**operand,
                    self.values(operand, &expr_range(operand), "true"),
                )
            }
            Node::Expr(expr) if always_differs(expr, mutant) => {
                return vec![self.passing(expr, Question::Detour, OPERAND)];
            }
            Node::Expr(expr) => (expr, self.values(expr, edited, &mutant.replacement)),
            _ => return Vec::new(),
        };
        // A block around a place would copy it.
        let last = (!is_place(expr)).then(|| self.passing(expr, Question::Reach, OPERAND));
        probes.into_iter().chain(last).collect()
    }

    /// Items that rustc refuses unless the edit changes the constant's value, and unless it does not.
    pub fn constant(&self, item: &syn::ItemConst, mutant: &Mutant) -> Vec<Part> {
        let (kind, end) = (&self.text[item.ty.bytes()], item.semi_token.bytes().end);
        let (cfgs, new) = (
            mutant.cfgs.join(", "),
            mutant.applied(self.text, expr_range(&item.expr)),
        );
        let probe = |differs: bool| {
            // NaN differs from itself, and so is neither.
            let check = flattened(&format!(
                "#[cfg(all({cfgs}))] const _: () = {{ let (__old, __new): ({kind}, {kind}) = ({}, {new}); \
                 [()][((__old != __new) != {differs} || __old != __old) as usize] }};",
                item.ident
            ));
            Part::asking(
                Question::Constant { differs },
                vec![Wrap::new(end..end, check, "")],
            )
        };
        vec![probe(true), probe(false)]
    }

    fn passing(&self, expr: &Expr, question: Question, [open, close]: [&str; 2]) -> Part {
        let mark = match question {
            Question::Detour => "Differed",
            _ => "Blind",
        };
        let number = self.number;
        let open =
            format!("{open} {RUNTIME}::probe::pass({number}, {RUNTIME}::probe::Mark::{mark});");
        Part::asking(question, vec![Wrap::new(expr_range(expr), open, close)])
    }

    fn values(&self, expr: &Expr, edited: &Range<usize>, new: &str) -> Vec<Part> {
        let grains = [Grain::Operands, Grain::Conditions, Grain::Guarded];
        let probes = grains.map(|grain| self.value(expr, edited, new, grain));
        let mut probes: Vec<Part> = probes.into_iter().flatten().collect();
        probes.dedup_by(|a, b| a.wraps == b.wraps);
        probes
    }

    fn value(&self, expr: &Expr, edited: &Range<usize>, new: &str, grain: Grain) -> Option<Part> {
        let (whole, mut operands) = (expr_range(expr), Vec::new());
        take_apart(expr, grain, false, &mut operands);
        let mut draft = Draft::new(self, grain == Grain::Guarded);
        let mut pieces = vec![(edited.clone(), new.to_owned())];
        for (operand, is_conditional) in operands {
            let bytes = expr_range(operand);
            let is_edited = bytes.start < edited.end && edited.start < bytes.end;
            if is_edited || is_conditional {
                draft.may_be_skipped(operand)?;
            }
            let is_tappable = !is_constant(operand) && bytes != whole;
            // The value of an operand that holds the edit is the one thing not to reuse.
            if !is_tappable || is_edited && (edited.start > bytes.start || edited.end < bytes.end) {
                continue;
            }
            let tap = draft.tap(operand);
            let reuse = match (is_conditional, grain == Grain::Guarded) {
                _ if is_edited => continue,
                (false, _) => format!("{tap}.unwrap()"),
                (true, false) => format!("{tap}.unwrap_or_else(|| {})", self.code(operand)),
                (true, true) => {
                    format!("(if {tap}.is_some() {{ {tap}.unwrap() }} else {{ {GIVE_UP} }})")
                }
            };
            pieces.push((bytes, reuse));
        }
        pieces.sort_by_key(|(bytes, _)| bytes.start);
        let form = spliced(self.text, whole.clone(), pieces);
        if !self.effects.is_harmless(&form.replace(GIVE_UP, "")) {
            return None;
        }
        let plain = spliced(self.text, whole, [(edited.clone(), new)]);
        let comparison = match without_parens(expr) {
            Expr::Binary(binary) if is_comparison(&binary.op) => {
                let operator = &self.text[binary.op.bytes()];
                Some([self.code(&binary.left), operator, self.code(&binary.right)].map(brief))
            }
            _ => None,
        };
        let old = if is_place(expr) { "*__old" } else { "__old" };
        Some(draft.finish(expr, "", old, &form, &plain, comparison))
    }

    /// `operator` is the new one. With none, the assignment is deleted.
    fn assignment(&self, expr: &Expr, operator: Option<&str>) -> Vec<Part> {
        let (place, old, value) = match expr {
            Expr::Assign(plain) => (&*plain.left, "=", &*plain.right),
            Expr::Binary(binary) => (&*binary.left, &self.text[binary.op.bytes()], &*binary.right),
            _ => return Vec::new(),
        };
        let probe = |is_guarded| {
            let mut draft = Draft::new(self, is_guarded);
            if operator.is_none() {
                draft.may_be_skipped(place)?;
                draft.may_be_skipped(value)?;
            }
            let before = draft.tap_place(place);
            let right = if is_constant(value) {
                self.code(value).to_owned()
            } else {
                draft.tap(value) + ".unwrap()"
            };
            let after = |operator| {
                format!(
                    "{{ let mut __place = {before}.unwrap(); __place {operator} {right}; __place }}"
                )
            };
            let form = operator.map_or(format!("{before}.unwrap()"), after);
            let plain = operator.map_or(self.code(place).to_owned(), |operator| {
                format!("{} {operator} {}", self.code(place), self.code(value))
            });
            let lead = format!("let __old = &{};", after(old));
            Some(draft.finish(expr, &lead, "__old", &form, &plain, None))
        };
        let mut probes: Vec<Part> = [false, true].into_iter().filter_map(probe).collect();
        probes.dedup_by(|a, b| a.wraps == b.wraps);
        probes
    }
}

/// The brackets of a block that may stand anywhere, but needs a comma as the body of an arm.
const OPERAND: [&str; 2] = ["({", "})"];
const GIVE_UP: &str = "return __visit.give_up()";

/// A jump that goes elsewhere, a range with another end, or a negated condition.
fn always_differs(expr: &Expr, mutant: &Mutant) -> bool {
    match expr {
        Expr::Break(_) | Expr::Continue(_) => true,
        Expr::Range(range) => range.limits.bytes() == mutant.bytes,
        _ => mutant.bytes == expr_range(expr) && mutant.replacement.trim().starts_with('!'),
    }
}

/// Lists the operands, each with whether a `&&` or `||` may leave it unevaluated.
fn take_apart<'a>(
    expr: &'a Expr,
    grain: Grain,
    is_conditional: bool,
    found: &mut Vec<(&'a Expr, bool)>,
) {
    match expr {
        Expr::Binary(binary) if grain == Grain::Operands || is_lazy(&binary.op) => {
            take_apart(&binary.left, grain, is_conditional, found);
            let may_be_skipped = is_conditional || is_lazy(&binary.op);
            take_apart(&binary.right, grain, may_be_skipped, found);
        }
        Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => {
            take_apart(&unary.expr, grain, is_conditional, found);
        }
        Expr::Paren(inner) => take_apart(&inner.expr, grain, is_conditional, found),
        _ => found.push((expr, is_conditional)),
    }
}
