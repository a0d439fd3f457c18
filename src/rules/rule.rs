//! What a rule is, and what it finds.

use std::ops::Range;

use super::{Document, RuleId};
use crate::lang::{Call, Node};
use crate::report::{Finding, Severity, Violation};

pub(crate) struct Rule {
    pub id: RuleId,
    pub severity: Severity,
    /// What it finds, in a sentence for the rules' reference.
    pub summary: &'static str,
    /// What to do about a hit.
    pub advice: &'static str,
    pub check: Check,
}

impl Rule {
    /// For a review, with the rule's severity and advice.
    pub fn finding(&self, file: &str, line: Option<usize>, message: String) -> Finding {
        let finding = Finding::new(self.id.name(), self.severity, file, line, message);
        Finding {
            suggestion: self.advice.into(),
            ..finding
        }
    }

    /// For a verdict. `finding` is a sentence; the rule's advice follows it.
    pub fn violation(&self, file: Option<&str>, line: Option<usize>, finding: &str) -> Violation {
        let gap = if finding.ends_with('\n') { "" } else { " " };
        Violation {
            rule: self.id.name().into(),
            file: file.map(String::from),
            line: line.filter(|line| *line > 0 && file.is_some()),
            message: format!("{finding}{gap}{}", self.advice),
            routine: false,
        }
    }
}

/// How a rule is checked. A function sees one version of a file, and its hits count only if the old one lacks them.
#[derive(Clone, Copy)]
pub(crate) enum Check {
    /// Sees each call.
    Call(fn(&Document, &Call<'_>) -> Option<Hit>),
    /// Sees each node of these kinds.
    Node(
        &'static [&'static str],
        fn(&Document, Node<'_>) -> Option<Hit>,
    ),
    /// Sees each call, and each name that may hand a function on.
    Mention(fn(&Document, Node<'_>) -> Option<Hit>),
    /// Sees the whole file, in any language.
    File(fn(&Document) -> Vec<Hit>),
    /// It takes several files or a run, so a stage of the judge or of a review reports it.
    InStage,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Hit {
    /// Lines of the new version, counted from 1; 0 for the whole file.
    pub line: usize,
    pub end_line: usize,
    pub message: String,
    /// What makes it the same hit in another version: by default its code, less layout.
    pub key: String,
    /// In place of the rule's own.
    pub severity: Option<Severity>,
    /// In place of the rule's own, if the hit is in test code.
    pub severity_in_tests: Option<Severity>,
    /// Bytes of the file, and what should stand there.
    pub fix: Option<(Range<usize>, String)>,
}

impl Hit {
    pub fn at(document: &Document, node: Node<'_>, message: impl Into<String>) -> Self {
        let (start, end) = (node.start_position(), node.end_position());
        let end_line = (end.row + usize::from(end.column > 0)).max(start.row + 1);
        Self {
            end_line,
            ..Self::on_line(start.row + 1, document.text_of(node), message)
        }
    }

    pub fn on_line(line: usize, code: &str, message: impl Into<String>) -> Self {
        // What a formatter may change does not make code new.
        let kept = code
            .chars()
            .filter(|c| !c.is_whitespace() && !",;()".contains(*c));
        let key = kept.map(|c| if c == '\'' { '"' } else { c }).collect();
        Self {
            line,
            end_line: line,
            message: message.into(),
            key,
            ..Self::default()
        }
    }

    pub fn graded(self, severity: Severity) -> Self {
        Self {
            severity: Some(severity),
            ..self
        }
    }

    pub fn replacing(self, node: Node<'_>, text: impl Into<String>) -> Self {
        Self {
            fix: Some((node.byte_range(), text.into())),
            ..self
        }
    }
}
