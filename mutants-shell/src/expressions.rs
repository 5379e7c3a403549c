//! Finds the sites inside words, `[[ ]]` and `(( ))`.

use std::ops::Range;

use shuck_ast::{
    ArithmeticExpr, ArithmeticExprNode, ArithmeticUnaryOp, BourneParameterExpansion,
    CommandSubstitutionSyntax, ConditionalExpr, ConditionalUnaryOp, PatternPart, Word, WordPart,
    WordPartNode,
};

use crate::extent::range;
use crate::site::Site;
use crate::test_command;
use crate::walk::{Role, Walker};

impl Walker<'_> {
    pub fn word(&mut self, word: &Word) {
        word.parts.iter().for_each(|part| self.word_part(part));
    }

    fn word_part(&mut self, part: &WordPartNode) {
        match &part.kind {
            WordPart::DoubleQuoted { parts, .. } => {
                parts.iter().for_each(|part| self.word_part(part))
            }
            // Between backticks a backslash is removed before the code is read, so positions there cannot be trusted.
            WordPart::CommandSubstitution {
                syntax: CommandSubstitutionSyntax::Backtick,
                ..
            } if self.slice(range(part.span)).contains('\\') => {}
            WordPart::CommandSubstitution { body, .. }
            | WordPart::ProcessSubstitution { body, .. } => self.block(body, Role::Part),
            WordPart::ArithmeticExpansion {
                expression_ast: Some(sum),
                ..
            } => self.arithmetic(sum),
            WordPart::ParameterExpansion {
                operand_word_ast: Some(operand),
                ..
            } => self.word(operand),
            WordPart::Parameter(parameter) => {
                if let Some(BourneParameterExpansion::Operation {
                    operand_word_ast: Some(operand),
                    ..
                }) = parameter.bourne()
                {
                    self.word(operand);
                }
            }
            _ => {}
        }
    }

    /// `bang` is where the `!` before `test` stands.
    pub fn conditional(&mut self, test: &ConditionalExpr, bang: Option<usize>) {
        let start = bang.unwrap_or(test.span().start.offset());
        let (operator, unary) = match test {
            ConditionalExpr::Unary(not) if not.op == ConditionalUnaryOp::Not => {
                return self.conditional(&not.expr, Some(not.op_span.start.offset()));
            }
            ConditionalExpr::Unary(unary) => {
                self.conditional(&unary.expr, None);
                (unary.op_span, true)
            }
            ConditionalExpr::Binary(binary) => {
                self.conditional(&binary.left, None);
                self.conditional(&binary.right, None);
                (binary.op_span, false)
            }
            ConditionalExpr::Parenthesized(group) => return self.conditional(&group.expr, None),
            ConditionalExpr::Word(word) | ConditionalExpr::Regex(word) => return self.word(word),
            ConditionalExpr::Pattern(pattern) => {
                for part in &pattern.parts {
                    if let PatternPart::Word(word) = &part.kind {
                        self.word(word);
                    }
                }
                return;
            }
            ConditionalExpr::VarRef(_) => return,
        };
        if let Some(site) = test_command::site(self.text, start, range(operator), unary) {
            self.site(site);
        }
    }

    pub fn arithmetic(&mut self, sum: &ArithmeticExprNode) {
        let Range { start, end } = range(sum.span);
        match &sum.kind {
            ArithmeticExpr::Binary { left, right, .. } => {
                self.arithmetic(left);
                self.arithmetic_operator(left.span.end.offset()..right.span.start.offset());
                self.arithmetic(right);
            }
            ArithmeticExpr::Assignment { value, .. } => {
                let head = self.slice(start..value.span.start.offset());
                let target = head
                    .trim_end()
                    .trim_end_matches(|c| "=+-*/%<>&^|".contains(c));
                self.arithmetic_operator(start + target.len()..start + head.len());
                self.arithmetic(value);
            }
            ArithmeticExpr::Unary { op, expr } => {
                if *op != ArithmeticUnaryOp::Plus {
                    self.arithmetic_operator(start..expr.span.start.offset());
                }
                self.arithmetic(expr);
            }
            ArithmeticExpr::Postfix { expr, .. } => {
                self.arithmetic(expr);
                self.arithmetic_operator(expr.span.end.offset()..end);
            }
            ArithmeticExpr::Conditional {
                condition,
                then_expr,
                else_expr,
            } => {
                [condition, then_expr, else_expr]
                    .into_iter()
                    .for_each(|part| self.arithmetic(part));
            }
            ArithmeticExpr::Parenthesized { expression: inner }
            | ArithmeticExpr::Indexed { index: inner, .. } => self.arithmetic(inner),
            ArithmeticExpr::ShellWord(word) => self.word(word),
            ArithmeticExpr::Number(_) | ArithmeticExpr::Variable(_) => {}
        }
    }

    /// `gap` holds an operator, and perhaps white space and continued lines.
    fn arithmetic_operator(&mut self, gap: Range<usize>) {
        let blank = |c: char| c.is_whitespace() || c == '\\';
        let text = self.slice(gap.clone());
        let start = gap.start + text.len() - text.trim_start_matches(blank).len();
        self.site(Site::ArithmeticOperator(
            start..start + text.trim_matches(blank).len(),
        ));
    }
}
