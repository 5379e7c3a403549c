//! Tests that fill most of their stack. Woven code takes more of it, so they get a larger one, and
//! judge only the mutants for which that makes no difference.

use std::ffi::OsString;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::build::{Context, Invocation};
use crate::ids::Digest;

const MEMORY: &str = "stacks";
const VARIABLE: &str = "RUST_MIN_STACK";
/// What the standard library gives a thread, and so libtest a test.
const USUAL_BYTES: u64 = 2 << 20;
const FACTORS: [u64; 4] = [4, 16, 64, 256];

/// The size of each thread's stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Stack(u64);

/// Of the tests that have passed on the user's own text with the usual stack.
#[derive(Serialize, Deserialize)]
pub(super) struct Needs {
    basis: Digest,
    stacks: Vec<(Digest, Stack)>,
}

impl Stack {
    /// Those to try, the smallest first.
    pub(super) fn larger(context: &Context) -> impl Iterator<Item = Self> {
        let chosen = context.toolchain.variable(VARIABLE);
        let chosen = chosen.and_then(|bytes| bytes.to_str()?.parse().ok());
        let usual: u64 = chosen.unwrap_or(USUAL_BYTES);
        (FACTORS.into_iter()).map(move |factor| Self(usual.saturating_mul(factor)))
    }

    pub fn variable(self) -> (OsString, Option<OsString>) {
        (VARIABLE.into(), Some(self.0.to_string().into()))
    }
}

impl Needs {
    /// After any edit the usual stack may be too small for the user's own text too.
    pub fn recall(context: &Context) -> Self {
        let basis = Digest::of((
            context.prints.everything,
            context.toolchain.variable(VARIABLE),
        ));
        let last = context.cache.read::<Self>(MEMORY);
        last.filter(|it| it.basis == basis).unwrap_or(Self {
            basis,
            stacks: Vec::new(),
        })
    }

    pub fn of(&self, target: &Invocation, test: &str) -> Option<Stack> {
        let found = self.stacks.iter().find(|(it, _)| *it == key(target, test));
        found.map(|(_, stack)| *stack)
    }

    pub fn add(&mut self, target: &Invocation, test: &str, stack: Stack) {
        self.stacks.push((key(target, test), stack));
    }

    pub fn save(&self, context: &Context) -> Result<()> {
        context.cache.write(MEMORY, self)
    }
}

fn key(target: &Invocation, test: &str) -> Digest {
    Digest::of((target.identity(), test))
}
