//! One thing that a review found.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Error;

/// How much a finding matters. Greater is graver.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// A better or faster way. Consider it.
    Suggestion,
    /// Naming, style, missing docs. Fix if time permits.
    Minor,
    /// Logic errors, wrong behaviour, breaking changes. Should be fixed before merging.
    Major,
    /// Injection, secrets, auth bypass, data loss, crashes. Must be fixed before merging.
    Critical,
}

impl Severity {
    /// Every severity, the gravest first.
    pub const ALL: &'static [Self] = &[Self::Critical, Self::Major, Self::Minor, Self::Suggestion];

    /// The name that reports and flags use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Critical => "critical",
            Self::Major => "major",
            Self::Minor => "minor",
            Self::Suggestion => "suggestion",
        }
    }

    /// What a finding of this severity asks of the author.
    pub fn action(self) -> &'static str {
        match self {
            Self::Critical => "Must fix before merge",
            Self::Major => "Should fix before merge",
            Self::Minor => "Fix if time permits",
            Self::Suggestion => "Consider",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Severity {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL
            .iter()
            .copied()
            .find(|it| it.name().eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| {
                Error::input(
                    format!("`{name}` is not a severity"),
                    "Use critical, major, minor or suggestion.",
                )
            })
    }
}

/// A fault or an improvement, at a place that exists.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// How much it matters.
    pub severity: Severity,
    /// Relative to the repository's root.
    #[schemars(length(min = 1))]
    pub file: String,
    /// Counted from 1; null for a whole file.
    #[schemars(range(min = 1))]
    pub line: Option<usize>,
    /// The last line that it covers; null for a whole file.
    pub end_line: Option<usize>,
    /// What is wrong.
    #[schemars(length(min = 10))]
    pub message: String,
    /// What to do about it; may be empty.
    pub suggestion: String,
    /// The heading of the convention that it breaks, such as "Code Style > Naming".
    pub convention_ref: Option<String>,
    /// The check that found it, or `model`.
    pub rule: String,
    /// Its name for `regreen dismiss`. Moving the code or rewording the message does not change it.
    pub fingerprint: String,
    /// Text to put in place of the whole lines from `line` to `end_line`.
    pub replacement: Option<String>,
    /// What running code showed about it; null when nothing ran.
    pub evidence: Option<Evidence>,
    /// The code at that place.
    pub snippet: Option<Snippet>,
}

/// What an attempt to prove a finding by execution showed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Evidence {
    /// Whether a test run bears the finding out.
    pub proven: bool,
    /// What was run, and what happened.
    pub summary: String,
    /// The path of the test that shows it.
    pub test_file: Option<String>,
    /// The source of a reproducing test.
    pub test: Option<String>,
    /// What the failing test printed.
    pub output: Option<String>,
}

/// Lines of a file, with secrets masked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Snippet {
    /// The number of the first line.
    pub start_line: usize,
    /// The lines, joined by newlines.
    pub text: String,
}

impl Finding {
    /// A finding on one line, or on a whole file, that has yet to get its fingerprint and snippet.
    pub(crate) fn new(
        rule: &str,
        severity: Severity,
        file: &str,
        line: Option<usize>,
        message: String,
    ) -> Self {
        Self {
            severity,
            file: file.into(),
            line,
            end_line: line,
            message,
            suggestion: String::new(),
            convention_ref: None,
            rule: rule.into(),
            fingerprint: String::new(),
            replacement: None,
            evidence: None,
            snippet: None,
        }
    }

    /// `file:line`, or the file alone.
    pub fn place(&self) -> String {
        self.line
            .map_or_else(|| self.file.clone(), |line| format!("{}:{line}", self.file))
    }
}
