//! Checks card numbers. The tests run every line and take every branch, and still leave a gap.

use mutants_macro::mutate;

/// Whether the last digit is the Luhn check digit of the others.
#[mutate]
pub fn is_valid(digits: &[u32]) -> bool {
    let mut sum = 0;
    for (position, &digit) in digits.iter().rev().enumerate() {
        let mut value = digit;
        if position % 2 == 1 {
            value *= 2;
        }
        if value > 9 {
            value -= 9;
        }
        sum += value;
    }
    sum % 10 == 0
}

/// Not marked, so it is mutated only with `--all`.
pub fn digits(number: &str) -> Vec<u32> {
    number.chars().filter_map(|c| c.to_digit(10)).collect()
}

#[cfg(test)]
mod tests {
    use super::{digits, is_valid};

    #[test]
    fn accepts_card_numbers() {
        assert!(is_valid(&digits("5555 5555 5555 4444")));
        assert!(is_valid(&digits("3782 822463 10005")));
    }

    #[test]
    fn rejects_a_typo() {
        assert!(!is_valid(&digits("3782 822463 10015")));
    }
}
