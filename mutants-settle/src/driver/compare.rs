//! Whether a mutant's outcome differs from the original's in a way that a test may rest on.

use super::calls::Outcome;
use super::protocol::{Ending, Expected, View};

const LONGEST_EXPECTED: usize = 400;
/// Signs of an address, a clock or a system's own representation.
const UNSTEADY: [&str; 6] = [
    "0x",
    "tv_sec",
    "Instant",
    "SystemTime",
    "ThreadId",
    "TypeId",
];
/// How the messages begin of panics that nobody wrote down. Those are bugs, not behaviour.
const ACCIDENTS: &str = "attempt |index |called `|capacity |byte |start byte|end byte|range |slice |\
    begin |overflow |internal error|not |removal |insertion |mid > len|chunk size|window size|\
    Formatting argument|a Display|a formatting|copy_from_slice|source slice|Hash table|already |RefCell";

/// `is_fallible` says that ending with a value is itself worth asserting.
pub(super) fn difference(old: &Outcome, new: &Outcome, is_fallible: bool) -> Option<Expected> {
    let Outcome::Ended(ending, views) = old else {
        return None;
    };
    let others = match new {
        Outcome::Runaway => return None,
        Outcome::Ended(other, views) if other == ending => Some(views),
        _ => None,
    };
    let expected = |view, text: &str| Expected {
        ending: *ending,
        view,
        text: text.to_owned(),
    };
    if *ending == Ending::Panic {
        let message = views.first()?.1.lines().next()?;
        let is_meant = !ACCIDENTS.split('|').any(|lead| message.starts_with(lead));
        let returns = matches!(new, Outcome::Ended(..)) && others.is_none();
        return (is_meant && returns).then(|| expected(View::Display, message));
    }
    let differs = |(view, text): &&(View, String)| {
        let other = others.and_then(|all| all.iter().find(|(other, _)| other == view));
        other.is_none_or(|(_, other)| is_apart(*view, text, other)) && is_steady(*view, text)
    };
    match views.iter().find(differs) {
        Some((view, text)) => Some(expected(*view, text)),
        None => (is_fallible && others.is_none()).then(|| expected(View::Nothing, "")),
    }
}

/// Floats must lie further apart than the tolerance of the test.
fn is_apart(view: View, old: &str, new: &str) -> bool {
    if old == new || view != View::Rounded {
        return old != new;
    }
    let [old, new] = [old, new].map(|text| text.parse().unwrap_or(f64::NAN));
    new.is_nan() || (old - new).abs() > 1e-4 * old.abs().max(1.0)
}

fn is_steady(view: View, text: &str) -> bool {
    // The last digits of a float may be the platform's.
    let has_long_fraction = || {
        let fractions = text.split('.').skip(1);
        fractions
            .map(|rest| rest.bytes().take_while(u8::is_ascii_digit).count())
            .any(|digits| digits > 12)
    };
    match view {
        View::Rounded => text.parse().is_ok_and(f64::is_finite),
        // Windows counts time in steps of 100 ns.
        View::Time => text.ends_with("00") || text.ends_with(" 0"),
        _ => {
            text.len() <= LONGEST_EXPECTED
                && !UNSTEADY.iter().any(|sign| text.contains(sign))
                && !has_long_fraction()
        }
    }
}
