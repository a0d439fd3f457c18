//! What a rule is, and what it finds.

use std::ops::Range;

use super::Document;
use crate::lang::{Call, Node};
use crate::report::Severity;

pub(crate) struct Rule {
    /// The stable name in reports, in kebab case.
    pub id: &'static str,
    pub severity: Severity,
    /// What it finds, in a sentence for the rules' reference.
    pub summary: &'static str,
    /// What to do about a hit.
    pub advice: &'static str,
    pub check: Check,
}

/// Each looks at one version of a file. Its hits count only if the old version lacks them.
#[derive(Clone, Copy)]
pub(crate) enum Check {
    /// Sees each call.
    Call(fn(&Document, &Call<'_>) -> Option<Hit>),
    /// Sees each node of these kinds.
    Node(&'static [&'static str], fn(&Document, Node<'_>) -> Option<Hit>),
    /// Sees each call, and each name that may hand a function on.
    Mention(fn(&Document, Node<'_>) -> Option<Hit>),
    /// Sees the whole file, in any language.
    File(fn(&Document) -> Vec<Hit>),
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
    /// Bytes of the file, and what should stand there.
    pub fix: Option<(Range<usize>, String)>,
}

impl Hit {
    pub fn at(document: &Document, node: Node<'_>, message: impl Into<String>) -> Self {
        let (start, end) = (node.start_position(), node.end_position());
        let end_line = (end.row + usize::from(end.column > 0)).max(start.row + 1);
        Self { end_line, ..Self::on_line(start.row + 1, document.text_of(node), message) }
    }

    pub fn on_line(line: usize, code: &str, message: impl Into<String>) -> Self {
        // What a formatter may change does not make code new.
        let kept = code.chars().filter(|c| !c.is_whitespace() && !",;()".contains(*c));
        let key = kept.map(|c| if c == '\'' { '"' } else { c }).collect();
        Self { line, end_line: line, message: message.into(), key, ..Self::default() }
    }

    pub fn graded(self, severity: Severity) -> Self {
        Self { severity: Some(severity), ..self }
    }

    pub fn replacing(self, node: Node<'_>, text: impl Into<String>) -> Self {
        Self { fix: Some((node.byte_range(), text.into())), ..self }
    }
}
