// The start of the compiled program. The test appends the functions and `CASES`.

use std::cell::{Cell, RefCell};

const INPUTS: [(i64, i64, i64); 6] = [(0, 0, 0), (1, 2, 3), (7, 3, 2), (-4, 5, 1), (2, 9, -3), (3, 3, 8)];
const MAX_TURNS: u32 = 50;

type Function = fn(i64, i64, i64) -> i64;

struct Case {
    frame: u32,
    slot: u32,
    original: Function,
    woven: Function,
    plain: Function,
    text: &'static str,
}

#[derive(Debug, PartialEq)]
enum Event {
    Noted(i64),
    Made(i64),
    Dropped(i64),
    Returned(i64),
    Panicked,
}

thread_local! {
    static EVENTS: RefCell<Vec<Event>> = RefCell::default();
    static TURNS: Cell<u32> = Cell::default();
    static STEPS: Cell<u32> = Cell::default();
    /// The frame and slot of the mutant that is watched.
    static ARMED: Cell<Option<(u32, u32)>> = Cell::default();
    static IS_ON: Cell<bool> = Cell::default();
    static IS_REACHED: Cell<bool> = Cell::default();
}

mod runtime {
    use super::*;

    pub fn enter(function: u32) -> u64 {
        match ARMED.get() {
            Some((frame, slot)) if frame == function => 1 << ((slot - frame) % 64),
            _ => 0,
        }
    }

    pub use enter as resume;

    pub fn step(_: u32) {
        STEPS.set(STEPS.get() + 1);
    }

    pub fn on(slot: u32) -> bool {
        IS_ON.get() && ARMED.get().is_some_and(|armed| armed.1 == slot)
    }

    pub fn reach(slots: &[u32]) {
        if ARMED.get().is_some_and(|armed| slots.contains(&armed.1)) {
            IS_REACHED.set(true);
        }
    }

    pub fn any(slots: &[u32]) -> bool {
        reach(slots);
        slots.iter().any(|&slot| on(slot))
    }
}

fn record(event: Event) {
    EVENTS.with_borrow_mut(|events| events.push(event));
}

fn note(value: i64) -> i64 {
    record(Event::Noted(value));
    value
}

fn pair(first: i64, second: i64) -> i64 {
    note(first) ^ note(second).rotate_left(1)
}

struct Noisy(i64);

fn noisy(value: i64) -> Noisy {
    record(Event::Made(value));
    Noisy(value)
}

impl Drop for Noisy {
    fn drop(&mut self) {
        record(Event::Dropped(self.0));
    }
}

/// Begins every loop body. As the call of a macro, no operator deletes it.
macro_rules! turn {
    () => {
        TURNS.set(TURNS.get() + 1);
        assert!(TURNS.get() < MAX_TURNS);
    };
}

fn run(function: Function, (a, b, c): (i64, i64, i64)) -> Vec<Event> {
    TURNS.set(0);
    STEPS.set(0);
    record(std::panic::catch_unwind(|| function(a, b, c)).map_or(Event::Panicked, Event::Returned));
    EVENTS.take()
}

fn check(case: &Case, input: (i64, i64, i64)) -> Result<(), String> {
    let (original, plain) = (run(case.original, input), run(case.plain, input));
    let armed = Some((case.frame, case.slot));
    for (state, armed, is_on, expected) in
        [("unarmed", None, false, &original), ("on", armed, true, &plain), ("off", armed, false, &original)]
    {
        ARMED.set(armed);
        IS_ON.set(is_on);
        IS_REACHED.set(false);
        let woven = run(case.woven, input);
        if woven != *expected {
            return Err(format!("{state}: {woven:?}, not {expected:?}"));
        }
        if STEPS.get() != TURNS.get() {
            return Err(format!("{state}: {} steps for {} turns", STEPS.get(), TURNS.get()));
        }
    }
    if plain != original && !IS_REACHED.get() {
        return Err("it has an effect, but is not reached".to_owned());
    }
    Ok(())
}

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    for case in CASES {
        for input in INPUTS {
            if let Err(fault) = check(case, input) {
                eprintln!("{}\nwith {input:?}, {fault}", case.text);
                std::process::exit(1);
            }
        }
    }
    println!("{}", CASES.len());
}
