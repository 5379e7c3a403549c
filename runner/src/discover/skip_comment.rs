//! The comment `mutate: skip(operator, ..) reason`, in any language.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SkipComment {
    /// Empty for all operators.
    pub operators: Vec<String>,
    pub reason: Option<String>,
}

impl SkipComment {
    /// `comment` is the text after `//` or `#`.
    pub fn parse(comment: &str) -> Option<Self> {
        let rest = comment
            .trim()
            .strip_prefix("mutate:")?
            .trim_start()
            .strip_prefix("skip")?;
        if rest.starts_with(char::is_alphanumeric) {
            return None;
        }
        let (operators, reason) = match rest.strip_prefix('(') {
            Some(list) => list.split_once(')').unwrap_or((list, "")),
            None => ("", rest),
        };
        let operators = operators.split([',', ' ']).filter(|name| !name.is_empty());
        let reason = reason.trim_start_matches([' ', '\t', ':', '-', ',']);
        Some(Self {
            operators: operators.map(str::to_owned).collect(),
            reason: (!reason.is_empty()).then(|| reason.to_owned()),
        })
    }

    pub fn covers(&self, operator: &str) -> bool {
        self.operators.is_empty() || self.operators.iter().any(|name| name == operator)
    }

    /// What the report says of a mutant that this comment skips.
    pub fn note(&self) -> String {
        match &self.reason {
            Some(reason) => format!("skipped by a comment: {reason}"),
            None => "skipped by a comment".to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn operators_and_reason_are_optional() {
        let parts = |text| SkipComment::parse(text).map(|skip| (skip.operators, skip.reason));
        assert_eq!(parts(" mutate: skip\r"), Some((vec![], None)));
        assert_eq!(
            parts("mutate:skip -- a hint"),
            Some((vec![], Some("a hint".into())))
        );
        assert_eq!(
            parts(" mutate: skip(literal, boundary): same (always)"),
            Some((
                vec!["literal".into(), "boundary".into()],
                Some("same (always)".into())
            ))
        );
        assert_eq!(parts(" mutate: skipper"), None);
        assert_eq!(parts(" do not mutate: skip"), None);
    }
}
