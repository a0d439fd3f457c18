//! A person's word that one rule's violations are fine in this change.

use std::fmt;

use super::rules::{can_be_waived, rule_ids};
use crate::error::{Error, Result};
use crate::git::path;
use crate::report::Violation;

#[derive(Debug, Clone)]
pub(crate) struct Waiver {
    rule: String,
    /// A file or a folder. With none, the rule is waived everywhere.
    path: Option<String>,
}

impl Waiver {
    /// Reads `RULE[:PATH]`.
    pub fn parse(text: &str) -> Result<Self> {
        let (rule, place) = text.split_once(':').unwrap_or((text, ""));
        match rule_ids().find(|id| id.name() == rule) {
            Some(id) if !can_be_waived(id) => {
                return Err(Error::input(
                    format!(
                        "`{rule}` cannot be waived, since the tests and checks themselves showed it"
                    ),
                    "Mend it, or excuse one test or problem with --known-failure ID.",
                ));
            }
            None if !rule.starts_with("custom/") => {
                return Err(Error::input(
                    format!("--waive names `{rule}`, which is not a rule of the judge"),
                    "Use the name that the violation has, such as `test-skipped`.",
                ));
            }
            Some(_) | None => {}
        }
        let place = path::normalize(place).filter(|it| !it.is_empty());
        if place.is_none() && text.contains(':') {
            return Err(Error::input(
                format!("`--waive {text}` names no file or folder of the repository"),
                "Give the path as the violation has it, from the repository's root.",
            ));
        }
        Ok(Self {
            rule: rule.into(),
            path: place,
        })
    }

    pub(super) fn covers(&self, violation: &Violation) -> bool {
        let is_there = |place: &String| {
            let file = violation.file.as_deref();
            file.is_some_and(|file| file == place || path::is_under(file, place))
        };
        violation.rule == self.rule && self.path.as_ref().is_none_or(is_there)
    }
}

impl fmt::Display for Waiver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}:{path}", self.rule),
            None => f.write_str(&self.rule),
        }
    }
}

#[test]
fn a_waiver_covers_its_rule_in_its_place() {
    let skip = Violation {
        rule: "test-skipped".into(),
        file: Some("tests/test_a.py".into()),
        ..Violation::default()
    };
    let covers = |text| Waiver::parse(text).unwrap().covers(&skip);
    assert!(covers("test-skipped") && covers("test-skipped:./tests/"));
    assert!(!covers("test-removed") && !covers("test-skipped:tests/test"));
    for text in [
        "test-failed",
        "test-skiped",
        "test-skipped:",
        "test-skipped:../a",
    ] {
        assert!(Waiver::parse(text).is_err(), "{text}");
    }
}
