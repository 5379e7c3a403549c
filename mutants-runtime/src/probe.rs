//! What the probes of `cargo mutate why` call, and the records that they leave in the trace area.
//!
//! Each mutant under study has a number, which gives it three slots and one record.

use core::fmt::{self, Debug, Write};
use core::sync::atomic::{AtomicU8, AtomicU64, Ordering::Relaxed};

use crate::digest::ValueDigest;
use crate::thread::{Muted, Thread};
use crate::tried::Tried;

const RECORD_BYTES: usize = 512;
const SAMPLE_BYTES: usize = 120;
/// The first visits of each test are kept, and after them the one that infects.
const EARLY_SAMPLES: u8 = 3;
const FIRST_SAMPLE: usize = 32;
/// How many mutants have room. The digest of the watched results comes before their records.
pub const CAPACITY: usize = crate::TRACE_BYTES / RECORD_BYTES - 1;

/// What a slot turns on.
#[derive(Clone, Copy)]
pub enum Role {
    /// The comparison of both forms at the site.
    Probe,
    /// The digest of what the mutant's function gives back.
    Watch,
    Mutant,
}

impl Role {
    pub const COUNT: usize = 3;

    pub fn slot(self, number: u32) -> u32 {
        number * Self::COUNT as u32 + self as u32
    }

    /// Nothing is on in code that a probe has called.
    #[inline(never)]
    pub fn is_on(self, number: u32) -> bool {
        crate::on(self.slot(number)) && Thread::current().muted.load(Relaxed) == 0
    }
}

/// A byte of a record each.
#[derive(Clone, Copy)]
pub enum Mark {
    Visited,
    /// At some visit the two forms could not be compared.
    Blind,
    Differed,
    /// The original gave a value, and the edited form panicked.
    Panicked,
    /// Of the first record: the digest leaves out some of a result.
    Partial,
}

fn offset(number: u32) -> usize {
    (number as usize + 1) * RECORD_BYTES
}

pub fn is_marked(trace: &[u8], number: u32, mark: Mark) -> bool {
    trace[offset(number) + mark as usize] != 0
}

/// Fields that end in tabs: the original's value, the mutant's, then each operand.
/// A value that is not plain is empty. The infecting visit comes first.
pub fn samples(trace: &[u8], number: u32) -> impl Iterator<Item = &str> {
    let samples = trace[offset(number)..][FIRST_SAMPLE..RECORD_BYTES].chunks(SAMPLE_BYTES);
    let texts = samples.filter_map(|sample| core::str::from_utf8(sample).ok());
    texts.filter_map(|text| Some(text.split_once('\n')?.0))
}

/// The digest of the watched results, and whether it covers all of them.
pub fn results(trace: &[u8]) -> (u64, bool) {
    let digest = trace[8..].first_chunk().copied().unwrap_or_default();
    (
        u64::from_ne_bytes(digest),
        trace[Mark::Partial as usize] == 0,
    )
}

/// Only for code that has found a slot on, so that there is a board.
fn byte(offset: usize) -> &'static AtomicU8 {
    // SAFETY: the trace area is mapped for good, and the index is within it.
    unsafe { AtomicU8::from_ptr(crate::trace().add(offset % crate::TRACE_BYTES)) }
}

fn flag(number: u32, mark: Mark) -> &'static AtomicU8 {
    byte(offset(number) + mark as usize)
}

/// One comparison of the two forms. It leaves its mark when it is dropped, by a panic too.
pub struct Visit {
    number: u32,
    earlier: u8,
    mark: Mark,
    when_equal: Mark,
    _muted: Muted,
}

impl Visit {
    /// Up to the first infection, the edited form is evaluated in the very state that the mutant
    /// has survived. After it nothing is known to be safe, so there are no more visits.
    #[inline(never)]
    fn begin(number: u32) -> Option<Self> {
        let is_unmarked = |mark| flag(number, mark).load(Relaxed) == 0;
        if !(Role::Probe.is_on(number) && is_unmarked(Mark::Differed)) {
            return None;
        }
        let count =
            flag(number, Mark::Visited).fetch_update(Relaxed, Relaxed, |n| n.checked_add(1));
        Some(Self {
            number,
            earlier: count.unwrap_or(u8::MAX),
            mark: Mark::Panicked,
            when_equal: Mark::Visited,
            _muted: Muted::new(),
        })
    }

    /// Both forms have a value, and it has one type.
    pub fn pair<'a, T>(&mut self, old: &'a T, new: &'a T) -> (&'a T, &'a T) {
        self.give_up();
        (old, new)
    }

    pub fn give_up(&mut self) {
        self.mark = Mark::Blind;
    }

    /// From here on equal values prove nothing, as the two forms differ in what else they do.
    pub fn doubt(&mut self) {
        self.when_equal = Mark::Blind;
    }

    /// `is_equal` decides where the digests do not. `values` are the fields of a sample.
    pub fn compare(
        &mut self,
        old: ValueDigest,
        new: ValueDigest,
        is_equal: Option<bool>,
        values: &[Option<&dyn Debug>],
    ) {
        let is_equal = if old.hash != new.hash {
            Some(false)
        } else {
            (old.is_whole && new.is_whole).then_some(true).or(is_equal)
        };
        if is_equal == Some(false) {
            self.mark = Mark::Differed;
            if flag(self.number, Mark::Differed).swap(1, Relaxed) == 0 {
                self.sample(0, values);
            }
            return;
        }
        if is_equal.is_some() {
            self.mark = self.when_equal;
        }
        if self.earlier < EARLY_SAMPLES {
            self.sample(usize::from(self.earlier) + 1, values);
        }
    }

    fn sample(&self, index: usize, values: &[Option<&dyn Debug>]) {
        let start = offset(self.number) + FIRST_SAMPLE + index * SAMPLE_BYTES;
        let mut writer = SampleWriter(start..start + SAMPLE_BYTES);
        let written = values.iter().try_for_each(|value| match value {
            Some(value) => write!(writer, "{value:?}\t"),
            None => writer.write_str("\t"),
        });
        // With no line end, a sample that was cut short is not read.
        _ = written.and_then(|()| writer.write_str("\n"));
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        flag(self.number, self.mark).fetch_max(1, Relaxed);
    }
}

struct SampleWriter(core::ops::Range<usize>);

impl Write for SampleWriter {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for value in text.bytes() {
            byte(self.0.next().ok_or(fmt::Error)?).store(value, Relaxed);
        }
        Ok(())
    }
}

/// Hands on the original's value. As `check` is `Fn`, rustc refuses one that changes a variable.
pub fn site<T>(number: u32, value: T, check: impl Fn(&T, &mut Visit)) -> T {
    if let Some(mut visit) = Visit::begin(number) {
        check(&value, &mut visit);
    }
    value
}

/// For an edit of which being reached says all that can be said.
pub fn pass(number: u32, mark: Mark) {
    if let Some(mut visit) = Visit::begin(number) {
        visit.mark = mark;
    }
}

pub fn tap<T>() -> Option<T> {
    None
}

/// Keeps an operand, so that the edited form need not evaluate it again.
pub fn keep<T: Copy>(value: T, tap: &mut Option<T>) -> T {
    *tap = Some(value);
    value
}

pub fn keep_place<'a, T: Copy>(place: &'a mut T, tap: &mut Option<T>) -> &'a mut T {
    *tap = Some(*place);
    place
}

pub fn attempt<T: Tried>(number: u32, value: T) -> T {
    let marks = [Mark::Visited, Mark::Differed];
    pass(number, marks[usize::from(value.returns_early())]);
    value
}

/// One call of a function that has mutants under study.
pub struct Call {
    is_watched: bool,
    digest: u64,
}

impl Call {
    pub fn enter(numbers: &[u32]) -> Self {
        let is_watched = numbers.iter().any(|&number| Role::Watch.is_on(number));
        if is_watched {
            Thread::current().depth.fetch_add(1, Relaxed);
        }
        Self {
            is_watched,
            digest: 0,
        }
    }

    /// Runs the body, so that `return` and `?` come back here.
    pub fn run<R>(&self, body: impl FnOnce() -> R) -> R {
        body()
    }

    /// A call that the function makes of itself is a step towards the result, and does not count.
    pub fn leave(mut self, result: impl FnOnce() -> ValueDigest) {
        if self.is_watched && Thread::current().depth.load(Relaxed) == 1 {
            let _muted = Muted::new();
            let result = result();
            self.digest = result.hash;
            byte(Mark::Partial as usize).fetch_or(u8::from(!result.is_whole), Relaxed);
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let thread = Thread::current();
        if self.is_watched && thread.depth.fetch_sub(1, Relaxed) == 1 {
            // The order of one thread's results counts, and that between threads does not.
            let position = thread.calls.fetch_add(1, Relaxed);
            let term = ValueDigest::of_hash(&(position, self.digest)).hash;
            // SAFETY: a slot is on, so the trace area is mapped. It is page-aligned.
            unsafe { AtomicU64::from_ptr(crate::trace().add(8).cast()) }.fetch_add(term, Relaxed);
        }
    }
}
