//! The text of frames and switches, and its order where several meet at one offset.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::ops::Range;

use super::copy::{escaped, flattened};
use super::watch::{self, Watched, Watching};
use super::{EXPANSION_PREFIX, Insertion, Plan, PlannedSwitch, RUNTIME, Rung, Tag};
use crate::anchor::{Anchor, Form, Marker};
use crate::{Function, Mutant, Survey, spliced};

/// Holds the part of an operand that the original and its copies share.
const SHARED: &str = "__shared";

/// What closes comes first, innermost first; then what opens, outermost first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Order {
    Closing(Reverse<usize>, Reverse<usize>),
    EndOfVariants,
    /// The brace after a fragment.
    Epilogue,
    Prologue,
    /// The switch of constants encloses all others of a function.
    Variants,
    /// By depth; there a marker has no start, and so comes before a switch.
    Opening(usize, Option<usize>),
}

pub(super) struct Inserter<'a> {
    pub text: &'a str,
    pub survey: &'a Survey,
    pub plan: &'a Plan,
    pub pieces: Vec<(usize, Order, String)>,
}

/// Sorted by offset.
pub fn weave(text: &str, survey: &Survey, plan: &Plan) -> Vec<Insertion> {
    let mut inserter = Inserter {
        text,
        survey,
        plan,
        pieces: Vec::new(),
    };
    for (&function, &slot) in &plan.frames {
        inserter.frame(function, slot);
    }
    let mut by_anchor: HashMap<(usize, Anchor), Vec<PlannedSwitch>> = HashMap::new();
    for &switch in &plan.switches {
        let key = (switch.function, inserter.anchor_of(switch));
        by_anchor.entry(key).or_default().push(switch);
    }
    for ((function, anchor), switches) in &by_anchor {
        inserter.switch(*function, anchor, switches);
    }
    inserter.variants();
    inserter.pieces.sort();
    let pieces = inserter.pieces.into_iter();
    pieces
        .map(|(offset, _, text)| Insertion { offset, text })
        .collect()
}

/// In an async function a variable would be part of the future, and a fragment may end up in one.
fn keeps_mask(function: &Function) -> bool {
    !function.is_async && !function.is_fragment
}

/// Makes the call whose slot is on, given that one is.
pub(super) fn branches(calls: &[(u32, String)]) -> String {
    let branch = |(index, (slot, call)): (usize, &(u32, String))| match index + 1 < calls.len() {
        true => format!("if {RUNTIME}::on({slot}) {{ {call} }} else "),
        false => format!("{{ {call} }}"),
    };
    calls.iter().enumerate().map(branch).collect()
}

impl Inserter<'_> {
    /// A call of the runtime that counts a step of this function.
    fn counting(&self, call: &str, function: usize) -> String {
        let module = if self.plan.is_optimised {
            "inlined::"
        } else {
            ""
        };
        format!("{RUNTIME}::{module}{call}({})", self.plan.frames[&function])
    }

    pub fn step(&self, function: usize) -> String {
        self.counting("step", function) + ";"
    }

    fn mutant(&self, switch: PlannedSwitch) -> &Mutant {
        &self.survey.mutants[switch.mutant]
    }

    fn mark(&mut self, marker: Marker, statement: String) {
        let order = Order::Opening(marker.depth, None);
        self.pieces.push((marker.offset, order, statement));
    }

    fn frame(&mut self, index: usize, slot: u32) {
        let (function, enter) = (&self.survey.functions[index], self.counting("enter", index));
        let binding = if keeps_mask(function) {
            "let __on = "
        } else {
            ""
        };
        let mut prologue = format!("extern crate {RUNTIME}; {binding}{enter};");
        if function.is_in_macro {
            let _ = write!(
                prologue,
                r#" let _ = option_env!("{EXPANSION_PREFIX}{slot}");"#
            );
        }
        if function.lacks_braces {
            prologue.insert_str(0, "{ ");
            self.pieces
                .push((function.content.end, Order::Epilogue, "}".to_owned()));
        }
        self.pieces
            .push((function.content.start, Order::Prologue, prologue));
        for &turn in &function.loops {
            self.mark(turn, self.step(index));
        }
    }

    fn anchor_of(&self, switch: PlannedSwitch) -> Anchor {
        match (self.mutant(switch).anchor(), switch.rung) {
            (Some(anchor), Rung::Narrow) => anchor.clone(),
            _ => Anchor {
                bytes: self.survey.functions[switch.function].body_around(self.mutant(switch)),
                form: Form::Statements,
                depth: 0,
                is_in_closure: false,
            },
        }
    }

    fn switch(&mut self, function: usize, anchor: &Anchor, switches: &[PlannedSwitch]) {
        let Anchor { bytes, depth, .. } = anchor;
        let off = self.all_off(function, anchor, switches);
        let opens = Order::Opening(*depth, Some(bytes.start));
        let survey = self.survey;
        let replaces_body = |switch: PlannedSwitch| survey.mutants[switch.mutant].replaces_body;
        let item_type = self.survey.functions[function]
            .item_type
            .clone()
            .filter(|_| switches.iter().copied().any(replaces_body));
        let stand_in = item_type.map(|item| {
            format!(
                "{RUNTIME}::stand_in::<_, {}>({{ ",
                flattened(&self.text[item])
            )
        });
        let wrapped = (&*format!("{RUNTIME}::Items::Original({{ "), " })");
        let (outer, inner, copied) = match anchor.form {
            _ if stand_in.is_some() => (("", ""), wrapped, wrapped),
            Form::Guard => return self.pieces.push((bytes.start, opens, format!("if {off}"))),
            Form::Operand => (("(", ")"), ("(", ")"), ("(", ")")),
            Form::Around { .. } => (("", ""), ("", ""), ("(", ")")),
            Form::Whole => (("", ""), ("(", ")"), ("(", ")")),
            Form::Statements => (("", ""), ("", ""), ("{ ", " }")),
        };
        // The copies come before the original, which keeps their calls off the end of a vast line.
        // For each operation that can panic, rustc counts the columns up to its outermost call.
        let (mut definitions, mut calls, mut watched) = (String::new(), Vec::new(), Vec::new());
        for &switch in switches {
            let lead = stand_in
                .as_deref()
                .filter(|_| replaces_body(switch))
                .unwrap_or(copied.0);
            let copy = self.copy_on_one_line(switch, anchor);
            let code = [lead, &copy, copied.1].concat();
            let (definition, call) = Tag::Switch(switch.slot).defined_as(&code);
            definitions += &definition;
            let slot = switch.slot;
            calls.push((slot, call.clone()));
            watched.extend((switch.rung == Rung::Narrow).then_some(Watched { slot, copy, call }));
        }
        let branches = branches(&calls);
        if let Form::Around { start, end, depth } = anchor.form {
            let label = format!("'__around_{}", switches[0].slot);
            self.wrap(
                bytes,
                anchor.depth,
                format!("({label}: {{ ("),
                ") })".to_owned(),
            );
            let choice = format!("if {off} {{ {SHARED} }} else {{ break {label} ({branches}) }}");
            let closing = format!(") {{ {SHARED} => {{ {definitions} {choice} }} }})");
            return self.wrap(&(start..end), depth, "(match (".to_owned(), closing);
        }
        if self.may_watch(function, anchor) && !watched.is_empty() {
            definitions +=
                &watch::statement(&self.text[bytes.clone()], watched, self.plan.watching);
        }
        let opening = format!("{}{{ {definitions} if {off} {{ {}", outer.0, inner.0);
        let branches = match self.plain_macros(switches[0]) {
            plain if plain.is_empty() => branches,
            plain => format!("{{ {plain} {branches} }}"),
        };
        let closing = format!("{} }} else {branches} }}{}", inner.1, outer.1);
        self.wrap(bytes, *depth, opening, closing);
    }

    fn plain_macros(&self, switch: PlannedSwitch) -> String {
        let narrow = (self.mutant(switch).switching.iter()).filter(|_| switch.rung == Rung::Narrow);
        let definition = |bytes: &Range<usize>| flattened(&self.text[bytes.clone()]) + ";";
        narrow
            .flat_map(|it| &it.plain_macros)
            .map(definition)
            .collect()
    }

    /// A closure would capture more, and the runtime's checks are not `const`.
    fn may_watch(&self, function: usize, anchor: &Anchor) -> bool {
        let function = &self.survey.functions[function];
        self.plan.watching != Watching::Nothing
            && keeps_mask(function)
            && !(function.is_const || function.is_in_macro || anchor.is_in_closure)
    }

    fn wrap(&mut self, bytes: &Range<usize>, depth: usize, opening: String, closing: String) {
        let opens = Order::Opening(depth, Some(bytes.start));
        let closes = Order::Closing(Reverse(depth), Reverse(bytes.start));
        (self.pieces).extend([(bytes.start, opens, opening), (bytes.end, closes, closing)]);
    }

    fn copy_on_one_line(&self, switch: PlannedSwitch, anchor: &Anchor) -> String {
        let copy = match &anchor.copied()[..] {
            [before, after] if after.start <= self.mutant(switch).bytes.start => {
                format!(
                    "{} {SHARED} {}",
                    &self.text[before.clone()],
                    self.copy(switch, after)
                )
            }
            [before, after] => {
                format!(
                    "{} {SHARED} {}",
                    self.copy(switch, before),
                    &self.text[after.clone()]
                )
            }
            _ => self.copy(switch, &anchor.bytes),
        };
        match self.survey.functions[switch.function].rule {
            Some(_) => flattened(&copy),
            None => escaped(&copy),
        }
    }

    /// The condition under which the original runs. Evaluating it records the reach of each
    /// mutant, except where the switch encloses the mutant's statement: a marker there does that.
    fn all_off(&mut self, function: usize, anchor: &Anchor, switches: &[PlannedSwitch]) -> String {
        let armed = self.armed(function, anchor.is_in_closure);
        let mask = self.mask(function, switches.iter().map(|it| it.slot));
        let (mut reached_here, mut none_marked_is_on) = (Vec::new(), String::new());
        let mut marked: BTreeMap<Marker, Vec<u32>> = BTreeMap::new();
        for &switch in switches {
            let slot = switch.slot;
            match self.mutant(switch).marker {
                Some(marker) if marker.depth > anchor.depth => {
                    marked.entry(marker).or_default().push(slot);
                    let _ = write!(none_marked_is_on, " && !{RUNTIME}::on({slot})");
                }
                _ => reached_here.push(slot),
            }
        }
        for (marker, slots) in marked {
            self.mark(
                marker,
                format!("if {armed} != 0 {{ {RUNTIME}::reach(&{slots:?}); }}"),
            );
        }
        format!("{armed} & {mask} == 0 || !{RUNTIME}::any(&{reached_here:?}){none_marked_is_on}")
    }

    /// The mask of a function's mutants that are on.
    pub fn armed(&self, function: usize, is_in_closure: bool) -> String {
        match keeps_mask(&self.survey.functions[function]) && !is_in_closure {
            true => "__on".to_owned(),
            false => self.counting("resume", function),
        }
    }

    pub fn mask(&self, function: usize, slots: impl Iterator<Item = u32>) -> u64 {
        let frame = self.plan.frames[&function];
        slots.fold(0, |mask, slot| mask | 1 << ((slot - frame) % 64))
    }

    /// Where the body of each loop begins that a copy of `bytes` holds, in order.
    pub fn turns(&self, function: usize, bytes: &Range<usize>) -> Vec<usize> {
        let functions = &self.survey.functions;
        let nested = functions[function + 1..].iter();
        let nested = nested.take_while(|inner| inner.is_nested && inner.bytes.start < bytes.end);
        let counted = nested
            .filter(|inner| {
                !inner.may_be_evaluated()
                    && inner.is_weavable
                    && inner.rule.is_none() == functions[function].rule.is_none()
                    && inner.module == functions[function].module
            })
            .chain([&functions[function]]);
        let turns = counted
            .flat_map(|owner| &owner.loops)
            .map(|turn| turn.offset);
        // A loop whose body begins where the copy does is around the copy, and counts for itself.
        let mut turns =
            Vec::from_iter(turns.filter(|&turn| bytes.start < turn && turn < bytes.end));
        turns.sort_unstable();
        turns
    }

    /// The replacement, with a step in each loop that it quotes from the original.
    fn counting_replacement(&self, mutant: &Mutant, turns: &[usize], step: &str) -> String {
        let mut replacement = mutant.replacement.clone();
        let edited = |turn: &&usize| mutant.bytes.start < **turn && **turn < mutant.bytes.end;
        for &turn in turns.iter().rev().filter(edited) {
            let lead = &self.text[mutant.bytes.start..turn];
            if let Some(quoted) = replacement.find(lead) {
                replacement.insert_str(quoted + lead.len(), step);
            }
        }
        replacement
    }

    fn copy(&self, switch: PlannedSwitch, bytes: &Range<usize>) -> String {
        let mutant = self.mutant(switch);
        let turns = self.turns(switch.function, bytes);
        let step = self.step(switch.function);
        let counting = |part: Range<usize>| {
            let held = turns
                .iter()
                .filter(|&&turn| part.start < turn && turn <= part.end);
            spliced(
                self.text,
                part.clone(),
                held.map(|&turn| (turn..turn, &step)),
            )
        };
        let before = counting(bytes.start..mutant.bytes.start);
        let after = counting(mutant.bytes.end..bytes.end);
        before + &self.counting_replacement(mutant, &turns, &step) + &after
    }
}
