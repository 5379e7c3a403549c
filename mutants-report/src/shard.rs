//! Splitting a run's mutants the same way on any machine.

use std::fmt;
use std::str::FromStr;

use crate::Shard;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a shard is k/n, with k from 0 to n-1: the three shards of a run are 0/3, 1/3 and 2/3")]
pub struct BadShard;

impl Shard {
    /// Each shard takes a consecutive slice, so the last ones may be short or empty.
    pub fn holds(&self, position: usize, total: usize) -> bool {
        position.checked_div(total.div_ceil(self.count)) == Some(self.index)
    }
}

impl FromStr for Shard {
    type Err = BadShard;

    fn from_str(text: &str) -> Result<Self, BadShard> {
        let (index, count) = text.split_once('/').ok_or(BadShard)?;
        match (index.parse(), count.parse()) {
            (Ok(index), Ok(count)) if index < count => Ok(Self { index, count }),
            _ => Err(BadShard),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn slices(total: usize, count: usize) -> Vec<Vec<usize>> {
        let slice = |shard: Shard| (0..total).filter(|&at| shard.holds(at, total)).collect();
        (0..count)
            .map(|index| slice(Shard { index, count }))
            .collect()
    }

    #[test]
    fn shards_are_consecutive_slices_rounded_up() {
        assert_eq!(slices(5, 4), [vec![0, 1], vec![2, 3], vec![4], vec![]]);
    }

    #[test]
    fn every_mutant_is_in_exactly_one_shard() {
        for (total, count) in (0..40).flat_map(|total| (1..12).map(move |count| (total, count))) {
            assert_eq!(slices(total, count).concat(), Vec::from_iter(0..total));
        }
    }

    #[test]
    fn only_k_below_n_is_a_shard() {
        assert_eq!("2/3".parse(), Ok(Shard { index: 2, count: 3 }));
        for text in ["", "2", "3/3", "0/0", "-1/3", "a/b", "1/2/3"] {
            assert_eq!(text.parse::<Shard>(), Err(BadShard), "{text}");
        }
    }
}
