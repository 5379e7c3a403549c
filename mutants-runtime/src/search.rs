//! The switch of a build that searches for inputs. It takes the place of the board: one process
//! turns mutants on and off between calls, and reads for itself what each call reached.
//!
//! Threads that race can lose marks and steps, which only steers the search less well.

use core::any::type_name;

/// Marks below this stand for slots and branches, and the rest for how comparisons came out.
pub const SLOTS: u32 = 1 << 16;
const MARKS: usize = 2 * SLOTS as usize;
/// What a call panics with when its steps are used up.
pub const RUNAWAY: &str = "the steps of this call are used up";

struct State {
    on: &'static [u32],
    steps_left: u64,
    is_marking: bool,
    /// The number of the last comparison whose left operand was a number, and that number.
    left: (u32, i128),
    hits: [u8; MARKS],
    /// The marks with hits, in its first `marked` places.
    order: [u32; MARKS],
    marked: usize,
}

static mut STATE: State = State {
    on: &[],
    steps_left: 0,
    is_marking: false,
    left: (0, 0),
    hits: [0; MARKS],
    order: [0; MARKS],
    marked: 0,
};

#[inline(always)]
const fn mark(mark: u32) {
    let index = mark as usize % MARKS;
    // SAFETY: no reference to the state is made, and each index is within its array.
    unsafe {
        if !STATE.is_marking {
            return;
        }
        if STATE.hits[index] == 0 {
            STATE.order[STATE.marked % MARKS] = index as u32;
            STATE.marked = (STATE.marked + 1) % MARKS;
        }
        STATE.hits[index] = STATE.hits[index].saturating_add(1);
    }
}

/// Starts a call with these slots on. One that makes no marks is quicker.
pub fn begin(on: &'static [u32], steps: u64, is_marking: bool) {
    finish(&mut |_, _| ());
    // SAFETY: no reference to the state is made.
    unsafe { (STATE.on, STATE.steps_left, STATE.is_marking) = (on, steps, is_marking) }
}

/// Hands over each mark of the call with its number of hits, and returns the steps that are left.
pub fn finish(take: &mut dyn FnMut(u32, u8)) -> u64 {
    // SAFETY: no reference to the state is made, and each index is within its array.
    unsafe {
        for position in 0..STATE.marked {
            let mark = STATE.order[position];
            take(mark, STATE.hits[mark as usize]);
            STATE.hits[mark as usize] = 0;
        }
        (STATE.on, STATE.marked) = (&[], 0);
        core::ptr::replace(&raw mut STATE.steps_left, 0)
    }
}

/// Panics once, when the steps run out. With none left from the start, there is no limit.
#[inline(never)]
pub const fn step(_function_slot: u32) {
    // SAFETY: no reference to the state is made.
    unsafe {
        let left = STATE.steps_left;
        STATE.steps_left = left.saturating_sub(1);
        assert!(left != 1, "{}", RUNAWAY);
    }
}

/// Returns the mask of the switches to visit: all of them while marks are made.
#[inline(never)]
pub const fn enter(function_slot: u32) -> u64 {
    step(function_slot);
    mark(function_slot % SLOTS);
    // SAFETY: this copies the fields, and makes no reference to the state.
    let (mut rest, is_marking) = unsafe { (STATE.on, STATE.is_marking) };
    let mut mask = if is_marking { !0 } else { 0 };
    while let [slot, others @ ..] = rest {
        mask |= 1 << (slot.wrapping_sub(function_slot) % 64);
        rest = others;
    }
    mask
}

#[inline(never)]
pub const fn on(slot: u32) -> bool {
    // SAFETY: this copies the field, and makes no reference to the state.
    let mut rest = unsafe { STATE.on };
    while let [first, others @ ..] = rest {
        if *first == slot {
            return true;
        }
        rest = others;
    }
    false
}

#[inline(never)]
pub const fn any(mut slots: &[u32]) -> bool {
    let mut is_on = false;
    while let [slot, rest @ ..] = slots {
        mark(*slot % SLOTS);
        is_on |= on(*slot);
        slots = rest;
    }
    is_on
}

pub const fn reach(slots: &[u32]) {
    any(slots);
}

/// Marks a branch.
#[inline(never)]
pub fn branch(number: u32) {
    mark(SLOTS - 1 - number % SLOTS);
}

/// Notes an operand of a comparison. It asks nothing of the type, so inference is as it was.
#[inline(always)]
pub fn operand<T: ?Sized>(comparison: u32, is_left: bool, value: &T) -> &T {
    let address = value as *const T as *const u8;
    // SAFETY: `address` is that of a `T`, and only a primitive type has a name with no path.
    unsafe {
        if STATE.is_marking {
            note(comparison, is_left, type_name::<T>(), address);
        }
    }
    value
}

/// Marks the side on which the right operand lies, and the number of bits in the distance.
///
/// # Safety
/// `address` must point at a value of the type that is named.
#[inline(never)]
unsafe fn note(comparison: u32, is_left: bool, type_name: &str, address: *const u8) {
    macro_rules! read {
        ($($kind:ident)*) => {
            match type_name {
                // SAFETY: the caller says that this is the type.
                $(stringify!($kind) => (unsafe { *address.cast::<$kind>() }) as i128,)*
                _ => return,
            }
        };
    }
    let number = read!(usize u8 char u32 u64 i32 i64 isize u16 i16 i8 u128 i128 f64 f32);
    // SAFETY: no reference to the state is made.
    let (last, left) = unsafe { core::ptr::replace(&raw mut STATE.left, (comparison, number)) };
    if !is_left && last == comparison {
        let bits = (128 - left.abs_diff(number).leading_zeros()).min(63);
        let outcome = 2 * bits + u32::from(left < number);
        mark(SLOTS + comparison.wrapping_mul(131).wrapping_add(outcome) % SLOTS);
    }
}

/// Stands in code that is never run. Its warning shows that rustc has checked that code.
#[deprecated]
pub const fn checked() {}

/// A type whose comparisons are the language's own, and order all its values.
pub trait Integer {}

macro_rules! integers {
    ($($kind:ty)*) => { $(impl Integer for $kind {})* };
}
integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize char);

/// Compiles only for a primitive integer or a `char`.
pub const fn integer<T: Integer>(_: &T) {}

/// A shared reference whose `len` is that of the standard library.
pub trait Sequence {}

impl Sequence for &str {}
impl<T> Sequence for &[T] {}

pub const fn sequence<T: Sequence>(_: &T) {}
