//! Why a `cfg` is false, and which features would make it true.

use std::collections::BTreeSet;

use cargo_platform::{Cfg, CfgExpr};

use crate::discover::{Member, Project};

/// All choices among more features than this are not tried.
const MOST_FEATURES: usize = 10;

#[derive(Debug, PartialEq)]
pub enum Obstacle {
    /// The fewest features to turn on, and to turn off.
    Features { off: Vec<String>, on: Vec<String> },
    /// No feature helps with this predicate.
    Cfg(String),
}

impl Obstacle {
    /// `builds` has the options of each crate that the code might have been in. None if it is in one.
    pub fn among(predicates: &[String], builds: &[&[Cfg]]) -> Option<Self> {
        let all = Vec::from_iter(predicates.iter().flat_map(|text| text.parse::<CfgExpr>()));
        let holds = |options: &[Cfg]| all.iter().all(|predicate| predicate.matches(options));
        if builds.iter().any(|options| holds(options)) {
            return None;
        }
        let features = BTreeSet::from_iter(all.iter().flat_map(features));
        let features = Vec::from_iter(features.into_iter().take(MOST_FEATURES));
        let mut choices = Vec::from_iter(1..1u32 << features.len());
        choices.sort_by_key(|choice| choice.count_ones());
        let flipped = |choice: u32, options: &[Cfg]| {
            let chosen = (0..features.len()).filter(|bit| choice >> bit & 1 == 1);
            let (on, off): (Vec<&Cfg>, _) = chosen
                .map(|bit| features[bit])
                .partition(|it| options.contains(it));
            let kept = options.iter().filter(|option| !on.contains(option));
            holds(&Vec::from_iter(kept.chain(off.iter().copied()).cloned())).then(|| {
                Self::Features {
                    off: names(&off),
                    on: names(&on),
                }
            })
        };
        let mut tries = choices
            .iter()
            .flat_map(|&choice| builds.iter().map(move |it| (choice, it)));
        tries
            .find_map(|(choice, options)| flipped(choice, options))
            .or_else(|| {
                let first = builds.first()?;
                let mut failing = all.iter().filter(|predicate| !predicate.matches(first));
                let beyond_features = failing.clone().find(|it| self::features(it).is_empty());
                Some(Self::Cfg(beyond_features.or(failing.next())?.to_string()))
            })
    }

    pub fn has_flag(&self) -> bool {
        matches!(self, Self::Features { .. })
    }

    pub fn explained(&self, project: &Project, member: Member) -> String {
        let (off, on) = match self {
            Self::Cfg(predicate) => return format!("`cfg({predicate})` is false in this build"),
            Self::Features { off, on } => (off, on),
        };
        let package = project.package(member);
        if let Some(unknown) = off.iter().find(|it| !package.features.contains_key(*it)) {
            return format!(
                "it needs the feature `{unknown}`, which {} does not have",
                package.name
            );
        }
        let qualified = |feature: &String| match project.members().count() {
            1 => feature.clone(),
            _ => format!("{}/{feature}", package.name),
        };
        let state = |names: &[String], state| match names {
            [] => None,
            [one] => Some(format!("the feature `{one}` is {state}")),
            _ => Some(format!("the features `{}` are {state}", names.join("`, `"))),
        };
        let wanted = Vec::from_iter(off.iter().map(qualified)).join(",");
        let advice = match (&off[..], &on[..]) {
            (_, []) => format!("add `--features {wanted}`"),
            ([], _) => "run without that, as with --no-default-features".to_owned(),
            _ => format!("run with `--no-default-features --features {wanted}`"),
        };
        let states = Vec::from_iter(state(off, "off").into_iter().chain(state(on, "on")));
        format!("{}; {advice}", states.join(" and "))
    }
}

fn features(predicate: &CfgExpr) -> Vec<&Cfg> {
    match predicate {
        CfgExpr::Not(inner) => features(inner),
        CfgExpr::All(parts) | CfgExpr::Any(parts) => parts.iter().flat_map(features).collect(),
        CfgExpr::Value(option @ Cfg::KeyPair(key, _)) if key.as_str() == "feature" => vec![option],
        _ => Vec::new(),
    }
}

fn names(features: &[&Cfg]) -> Vec<String> {
    let name = |feature: &&Cfg| match feature {
        Cfg::KeyPair(_, name) => Some(name.clone()),
        Cfg::Name(_) => None,
    };
    features.iter().filter_map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn obstacle(predicates: &[&str]) -> Option<Obstacle> {
        let options = ["unix", "feature=\"std\""].map(|option| option.parse().unwrap());
        let predicates = Vec::from_iter(predicates.iter().map(|it| it.replace('\'', "\"")));
        Obstacle::among(&predicates, &[&options])
    }

    fn flips(off: &[&str], on: &[&str]) -> Option<Obstacle> {
        let [off, on] = [off, on].map(|names| names.iter().map(ToString::to_string).collect());
        Some(Obstacle::Features { off, on })
    }

    #[test]
    fn the_fewest_features_are_named_and_none_that_would_not_help() {
        assert_eq!(obstacle(&["unix", "feature='std'"]), None);
        assert_eq!(
            obstacle(&["any(feature='a', feature='b')"]),
            flips(&["a"], &[])
        );
        assert_eq!(
            obstacle(&["feature='a'", "all(unix, feature='b', feature='std')"]),
            flips(&["a", "b"], &[])
        );
        assert_eq!(obstacle(&["not(feature='std')"]), flips(&[], &["std"]));
        assert_eq!(
            obstacle(&["feature='a'", "windows"]),
            Some(Obstacle::Cfg("windows".into()))
        );
    }
}
