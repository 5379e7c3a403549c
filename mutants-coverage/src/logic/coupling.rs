//! Conditions that cannot vary apart, because one repeats or negates another.

use super::{Bits, Vector};

#[derive(Clone, Debug, Default)]
pub struct Coupling {
    groups: Vec<Group>,
}

/// The occurrences of one fact: those that deny it, then those that state it.
#[derive(Clone, Copy, Debug)]
struct Group([Bits; 2]);

impl Group {
    fn members(self) -> Bits {
        self.0[0] | self.0[1]
    }

    /// The members that must be false, and true, given those that were evaluated.
    fn implied(self, vector: &Vector) -> [Bits; 2] {
        let [denials, statements] = self.0;
        let holds = Bits::from(vector.trues & statements | vector.falses & denials != 0);
        let fails = Bits::from(vector.falses & statements | vector.trues & denials != 0);
        [
            (holds * denials) | (fails * statements),
            (holds * statements) | (fails * denials),
        ]
    }

    fn allows(self, vector: &Vector) -> bool {
        let [falses, trues] = self.implied(vector);
        falses & trues == 0
    }
}

impl Coupling {
    /// Takes, for each condition, the fact that it tests and whether it states or denies it.
    pub fn new<Fact: PartialEq>(conditions: &[(Fact, bool)]) -> Self {
        let mut groups = Vec::new();
        for (first, (fact, _)) in conditions.iter().enumerate() {
            let mut group = Group([0, 0]);
            for (index, (other, states)) in conditions.iter().enumerate() {
                group.0[usize::from(*states)] |= Bits::from(other == fact) << index;
            }
            let members = group.members();
            if members.count_ones() > 1 && members.trailing_zeros() as usize == first {
                groups.push(group);
            }
        }
        Self { groups }
    }

    /// Drops what these vectors disprove, as a side effect or a NaN can.
    pub fn consistent_with(&self, observed: &[Vector]) -> Self {
        let mut groups = self.groups.clone();
        groups.retain(|group| observed.iter().all(|vector| group.allows(vector)));
        Self { groups }
    }

    /// The other conditions that are tied to this one.
    pub fn partners(&self, condition: usize) -> Vec<usize> {
        let mut groups = self.groups.iter().map(|group| group.members());
        let members = groups.find(|members| members >> condition & 1 == 1);
        let members = members.unwrap_or(0);
        (0..super::MAX_CONDITIONS)
            .filter(|&other| other != condition && members >> other & 1 == 1)
            .collect()
    }

    pub fn allows(&self, vector: &Vector) -> bool {
        self.groups.iter().all(|group| group.allows(vector))
    }

    /// The conditions that must be false, and true, given those that were evaluated.
    pub(super) fn implied(&self, vector: &Vector) -> [Bits; 2] {
        let implied = self.groups.iter().map(|group| group.implied(vector));
        implied.fold([0, 0], |all, one| [all[0] | one[0], all[1] | one[1]])
    }
}
