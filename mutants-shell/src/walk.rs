//! Finds the sites among a script's commands.

use std::ops::Range;

use shuck_ast::{
    BinaryCommand, BinaryOp, BuiltinCommand, Command, CompoundCommand, File, RedirectTarget, Stmt,
    StmtSeq,
};

use crate::extent::{Pieces, extent, range};
use crate::site::Site;
use crate::{Comment, Edit, Script, operators, test_command};

/// What a statement is there for.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Action,
    Condition,
    /// The outcome that leaves the loop.
    LoopCondition(bool),
    /// Before `&&` or `||`.
    Guard,
    /// After `||`.
    Fallback,
    /// Something around it is replaced as a whole.
    Part,
}

#[derive(Default)]
pub struct Walker<'a> {
    pub text: &'a str,
    function: Option<String>,
    edits: Vec<Edit>,
    comments: Vec<Range<usize>>,
    /// Outer ones first.
    statements: Vec<Range<usize>>,
}

pub fn script(text: &str, file: &File) -> Script {
    let mut walker = Walker {
        text,
        ..Walker::default()
    };
    walker.block(&file.body, Role::Action);
    walker.statements.sort_by_key(|statement| statement.start);
    let comments = walker.comments.iter().map(|bytes| Comment {
        bytes: bytes.clone(),
        subject: walker.subject(bytes),
    });
    Script {
        comments: comments.collect(),
        edits: walker.edits,
    }
}

impl<'a> Walker<'a> {
    pub fn site(&mut self, site: Site<'_>) {
        let (bytes, changes) = operators::changes(self.text, site);
        self.edits
            .extend(changes.into_iter().map(|(operator, replacement)| Edit {
                bytes: bytes.clone(),
                replacement,
                operator,
                function: self.function.clone(),
            }));
    }

    pub fn slice(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    fn subject(&self, comment: &Range<usize>) -> Range<usize> {
        let line_start = self
            .slice(0..comment.start)
            .rfind('\n')
            .map_or(0, |at| at + 1);
        if !self.slice(line_start..comment.start).trim().is_empty() {
            return line_start..comment.start;
        }
        let next = self
            .statements
            .partition_point(|statement| statement.start < comment.end);
        self.statements.get(next).cloned().unwrap_or_default()
    }

    fn note_comments<'c>(&mut self, comments: impl IntoIterator<Item = &'c shuck_ast::Comment>) {
        let ranges = comments.into_iter().map(|comment| comment.range);
        (self.comments).extend(ranges.map(|range| range.start().into()..range.end().into()));
    }

    /// Only the last statement decides a block's status, so only that has the block's role.
    pub fn block(&mut self, block: &StmtSeq, role: Role) {
        self.note_comments(&block.leading_comments);
        self.note_comments(&block.trailing_comments);
        for (index, statement) in block.iter().enumerate() {
            let is_last = index + 1 == block.len();
            self.statement(statement, if is_last { role } else { Role::Action });
        }
    }

    fn statement(&mut self, statement: &Stmt, role: Role) {
        self.note_comments(&statement.leading_comments);
        self.note_comments(&statement.inline_comment);
        self.statements
            .push(extent(statement).unwrap_or(range(statement.span)));
        let inner_role = if self.replace_whole(statement, role) {
            Role::Part
        } else {
            role
        };
        for redirect in &statement.redirects {
            if let RedirectTarget::Word(target) = &redirect.target {
                self.word(target);
            }
        }
        for word in Pieces::of(&statement.command).words {
            self.word(word);
        }
        match &statement.command {
            Command::Simple(simple) => {
                let words: Vec<_> = simple.args.iter().map(|word| range(word.span)).collect();
                let operands = match (self.slice(range(simple.name.span)), &words[..]) {
                    ("test", operands) | ("[", [operands @ .., _]) => operands,
                    _ => &[],
                };
                for site in test_command::sites(self.text, operands) {
                    self.site(site);
                }
            }
            Command::Builtin(BuiltinCommand::Exit(exit)) => self.status(exit.code.as_ref()),
            Command::Builtin(BuiltinCommand::Return(exit)) => self.status(exit.code.as_ref()),
            Command::Binary(binary) => self.binary(binary, inner_role),
            Command::Compound(compound) => self.compound(compound, inner_role),
            Command::Function(function) => {
                let name = function.static_names().next().map(ToString::to_string);
                let outer = std::mem::replace(&mut self.function, name);
                self.statement(&function.body, Role::Action);
                self.function = outer;
            }
            Command::Builtin(_) | Command::Decl(_) | Command::AnonymousFunction(_) => {}
        }
    }

    fn status(&mut self, code: Option<&shuck_ast::Word>) {
        if let Some(code) = code {
            self.site(Site::Status(range(code.span)));
        }
    }

    /// Returns whether the statement is a site.
    fn replace_whole(&mut self, statement: &Stmt, role: Role) -> bool {
        let command = &statement.command;
        // The `<<` of a here-document must stay, or its text would be run.
        let before_here_document = || {
            Pieces::of(command)
                .extent()
                .filter(|words| !statement.negated && !self.slice(words.clone()).contains("<<"))
        };
        let Some(bytes) = extent(statement).or_else(before_here_document) else {
            return false;
        };
        let (name, arguments) = match command {
            Command::Simple(simple) => (self.slice(range(simple.name.span)), &simple.args[..]),
            _ => ("", &[][..]),
        };
        let is_test = matches!(name, "test" | "[") || matches!(command, Command::Compound(_));
        let site = match (role, command) {
            (Role::Part, _) => return false,
            (Role::Condition, _) => Site::Condition(bytes),
            (Role::LoopCondition(leaving), _) => Site::LoopCondition(bytes, leaving),
            (_, Command::Binary(list)) if matches!(list.op, BinaryOp::And | BinaryOp::Or) => {
                return false;
            }
            (Role::Guard, _) if is_test => Site::Condition(bytes),
            (
                Role::Fallback,
                Command::Builtin(BuiltinCommand::Exit(_) | BuiltinCommand::Return(_)),
            ) => Site::BailOut(bytes),
            // Without `local x` a script mostly does the same, and without `local x=1` it mostly breaks.
            (_, Command::Decl(declaration)) if declaration.variant.as_str() != "export" => {
                return false;
            }
            _ if name == "set" => Site::Set(
                bytes,
                arguments
                    .iter()
                    .map(|word| self.slice(range(word.span)))
                    .collect(),
            ),
            _ => Site::Action(bytes),
        };
        self.site(site);
        true
    }

    fn binary(&mut self, binary: &BinaryCommand, role: Role) {
        let (left, right) = match (binary.op, role) {
            (BinaryOp::Pipe | BinaryOp::PipeAll, Role::Part) => (Role::Part, Role::Part),
            (BinaryOp::Pipe | BinaryOp::PipeAll, _) => (Role::Action, role),
            (_, Role::Part | Role::Condition | Role::LoopCondition(_)) => (role, role),
            (BinaryOp::And, _) => (Role::Guard, role),
            (BinaryOp::Or, Role::Guard) if !matches!(binary.right.command, Command::Builtin(_)) => {
                (Role::Guard, Role::Guard)
            }
            (BinaryOp::Or, _) => (Role::Guard, Role::Fallback),
        };
        self.statement(&binary.left, left);
        self.site(Site::ListOperator(range(binary.op_span)));
        self.statement(&binary.right, right);
    }

    fn compound(&mut self, compound: &CompoundCommand, role: Role) {
        match compound {
            CompoundCommand::If(choice) => {
                self.block(&choice.condition, Role::Condition);
                self.block(&choice.then_branch, Role::Action);
                for (condition, branch) in &choice.elif_branches {
                    self.block(condition, Role::Condition);
                    self.block(branch, Role::Action);
                }
                if let Some(branch) = &choice.else_branch {
                    self.block(branch, Role::Action);
                }
            }
            CompoundCommand::While(it) => {
                self.block(&it.condition, Role::LoopCondition(false));
                self.block(&it.body, Role::Action);
            }
            CompoundCommand::Until(it) => {
                self.block(&it.condition, Role::LoopCondition(true));
                self.block(&it.body, Role::Action);
            }
            CompoundCommand::For(it) => {
                it.words.iter().flatten().for_each(|word| self.word(word));
                self.block(&it.body, Role::Action);
            }
            CompoundCommand::Select(it) => {
                it.words.iter().for_each(|word| self.word(word));
                self.block(&it.body, Role::Action);
            }
            CompoundCommand::ArithmeticFor(it) => {
                let header = [&it.init_ast, &it.condition_ast, &it.step_ast];
                header
                    .into_iter()
                    .flatten()
                    .for_each(|sum| self.arithmetic(sum));
                self.block(&it.body, Role::Action);
            }
            CompoundCommand::Case(it) => {
                self.word(&it.word);
                it.cases
                    .iter()
                    .for_each(|case| self.block(&case.body, Role::Action));
            }
            CompoundCommand::Subshell(body) | CompoundCommand::BraceGroup(body) => {
                self.block(body, role)
            }
            CompoundCommand::Arithmetic(it) => {
                it.expr_ast.iter().for_each(|sum| self.arithmetic(sum))
            }
            CompoundCommand::Conditional(it) => self.conditional(&it.expression, None),
            CompoundCommand::Time(it) => it
                .command
                .iter()
                .for_each(|timed| self.statement(timed, role)),
            CompoundCommand::Coproc(it) => self.statement(&it.body, Role::Action),
            // Only zsh has these.
            CompoundCommand::Repeat(_)
            | CompoundCommand::Foreach(_)
            | CompoundCommand::Always(_) => {}
        }
    }
}
