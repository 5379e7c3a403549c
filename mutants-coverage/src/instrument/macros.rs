//! The arguments of macros that are known to evaluate them as they stand.

use mutants_engine::macros;
use syn::visit::Visit;
use syn::{Expr, Macro};

use super::syntax::{self, bare};
use super::walk::{Place, Walker};

impl Walker<'_> {
    pub fn macro_call(&mut self, mac: &Macro) {
        let name = macros::name(mac);
        match (&*name, self.source.arguments.get(mac)) {
            ("matches", Some([scrutinee, guard])) => {
                self.visit_expr(scrutinee);
                self.decision(guard, Place::Guard);
            }
            ("assert" | "debug_assert", Some([condition])) => self.bare_assertion(condition),
            ("try", Some([operand])) => self.question_mark(operand, bare(mac).start),
            // These two quote their argument in words that cannot be kept.
            ("dbg", _) | ("ensure", Some([_])) | (_, None) => {
                if syntax::may_hold_decision(&mac.tokens) {
                    let reason = format!("the arguments of `{name}!` may hold a decision");
                    self.gap(bare(mac).start, reason);
                }
            }
            (_, Some(arguments)) => arguments
                .iter()
                .for_each(|argument| self.visit_expr(argument)),
        }
    }

    /// Its message quotes the condition, and a test may expect that message.
    fn bare_assertion(&mut self, condition: &Expr) {
        let before = self.edits.count();
        self.visit_expr(condition);
        if self.edits.count() > before {
            let quoted = syntax::one_line(self.source.text, condition);
            let message = format!("assertion failed: {quoted}");
            // A message with no format keeps the type of the panic's payload.
            let format = if message.contains(['{', '}']) {
                "\"{}\", "
            } else {
                ""
            };
            let end = bare(condition).end;
            self.edits.insert(end, format!(", {format}{message:?}"));
        }
    }
}
