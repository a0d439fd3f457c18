//! What the model says that it found, and its anchoring to code that exists.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::excerpt::Excerpt;
use super::texts::squeezed;
use crate::git::FileChange;
use crate::llm::Tool;
use crate::report::{Finding, Severity};
use crate::rules::RuleId;
use crate::secrets::MASK;
use crate::text::clip;

const MAX_SPAN: usize = 40;
const MAX_TEXT_BYTES: usize = 4000;

#[derive(Deserialize)]
pub(super) struct Submission {
    pub findings: Vec<Value>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Claim {
    severity: String,
    pub file: String,
    line: Option<i64>,
    end_line: Option<i64>,
    message: String,
    suggestion: Option<String>,
    quote: Option<String>,
    pub convention_ref: Option<String>,
    replacement: Option<String>,
}

pub(super) fn tool() -> Tool {
    let text = |description: &str| json!({ "type": "string", "description": description });
    let finding = json!({
        "type": "object",
        "properties": {
            "file": { "type": "string" },
            "line": { "type": "integer" },
            "quote": text("The whole lines at fault, copied exactly with their indentation, without the `12|+` margin."),
            "message": text("What goes wrong, and on which input or state."),
            "severity": { "type": "string", "enum": ["critical", "major", "minor", "suggestion"] },
            "suggestion": text("The fix, in a sentence."),
            "replacement": text("Code to stand in place of the quoted lines, with its indentation, if that alone is the fix. Needs `quote`."),
            "convention_ref": text("The headings of the convention that is broken, as `Section > Subsection`."),
        },
        "required": ["file", "line", "message", "severity", "suggestion"],
    });
    let parameters = json!({ "type": "object", "properties": { "findings": { "type": "array", "items": finding } }, "required": ["findings"] });
    Tool::new(
        "submit_findings",
        "Give all of your findings, or an empty list, and end the review.",
        parameters,
    )
}

/// A word that means nothing here must not make a finding small enough to pass.
pub(super) fn severity(word: &str) -> Severity {
    word.parse()
        .unwrap_or(match word.trim().to_lowercase().as_str() {
            "blocker" | "severe" | "fatal" | "p0" => Severity::Critical,
            "low" | "warning" | "style" | "trivial" => Severity::Minor,
            "info" | "nit" | "nitpick" | "note" => Severity::Suggestion,
            _ => Severity::Major,
        })
}

impl Claim {
    /// The claim as a finding at a real place in `text`, which is the new version of `path`.
    /// Outside what the model was shown, only a quotation shows that the place is not a guess.
    pub fn anchor(&self, path: &str, text: &str, excerpt: Option<&Excerpt<'_>>) -> Option<Finding> {
        let lines: Vec<&str> = text.lines().collect();
        let said = self
            .line
            .and_then(|line| usize::try_from(line).ok())
            .filter(|line| *line > 0);
        let quote = self.quoted_lines();
        let (span, exact) = if quote.is_empty() {
            let excerpt = excerpt?;
            let last = |first: usize| {
                self.end_line
                    .and_then(|it| usize::try_from(it).ok())
                    .unwrap_or(first)
            };
            match said.filter(|_| excerpt.file.new.is_some()) {
                Some(first) if !excerpt.shows(first) => return None,
                Some(first)
                    if (first..=lines.len().min(first + MAX_SPAN)).contains(&last(first)) =>
                {
                    (Some((first, last(first))), true)
                }
                first => (first.map(|it| (it, it)), false),
            }
        } else if let Some(span) = find(&quote, &lines, said, excerpt.map(|it| it.file)) {
            (
                Some(span),
                squeezed(&lines[span.0 - 1..span.1].concat()) == quote.concat(),
            )
        } else if let Some(line) = excerpt.and_then(|it| where_removed(&quote, it.file)) {
            (
                (!lines.is_empty()).then(|| (line.min(lines.len()), line.min(lines.len()))),
                false,
            )
        } else {
            // A model that shortens or tidies its quotation has still seen the code.
            let longest = quote
                .iter()
                .max_by_key(|line| line.len())
                .filter(|line| line.len() >= 12)?;
            (
                Some(find(
                    std::slice::from_ref(longest),
                    &lines,
                    said,
                    excerpt.map(|it| it.file),
                )?),
                false,
            )
        };
        let message = clip(self.message.trim(), MAX_TEXT_BYTES).into_owned();
        let replacement = span
            .filter(|_| exact)
            .and_then(|(first, last)| self.replacement_for(&lines[first - 1..last]));
        (message.chars().count() >= 10).then(|| Finding {
            end_line: span.map(|(_, last)| last),
            suggestion: clip(
                self.suggestion.as_deref().unwrap_or_default().trim(),
                MAX_TEXT_BYTES,
            )
            .into_owned(),
            replacement,
            ..Finding::new(
                RuleId::Model.name(),
                severity(&self.severity),
                path,
                span.map(|(first, _)| first),
                message,
            )
        })
    }

    /// Without layout, blank lines, or a margin that was copied along.
    fn quoted_lines(&self) -> Vec<String> {
        let bare = |line: &str| match line.trim_start().split_once('|') {
            Some((number, rest))
                if number.bytes().all(|it| it.is_ascii_digit())
                    && (!number.is_empty() || rest.starts_with('-')) =>
            {
                squeezed(rest.strip_prefix(['+', '-']).unwrap_or(rest))
            }
            _ => squeezed(line),
        };
        self.quote
            .iter()
            .flat_map(|quote| quote.lines())
            .map(bare)
            .filter(|line| !line.is_empty())
            .take(MAX_SPAN)
            .collect()
    }

    fn replacement_for(&self, lines: &[&str]) -> Option<String> {
        let text = self
            .replacement
            .as_deref()?
            .trim_end()
            .trim_start_matches(['\r', '\n']);
        let hides_a_secret = text.contains(MASK);
        if text.is_empty() || hides_a_secret || text == lines.join("\n") {
            return None;
        }
        if text.starts_with([' ', '\t']) {
            return Some(text.into());
        }
        // Models often drop the first line's indentation, and sometimes that of every line.
        let indent = &lines[0][..lines[0].len() - lines[0].trim_start().len()];
        let others_have_it = text
            .lines()
            .skip(1)
            .all(|line| line.is_empty() || line.starts_with(indent));
        Some(format!(
            "{indent}{}",
            if others_have_it {
                text.into()
            } else {
                text.replace('\n', &format!("\n{indent}"))
            }
        ))
    }
}

/// The first and last line of the quotation: at the line that was named, else changed, else nearest.
fn find(
    quote: &[String],
    lines: &[&str],
    said: Option<usize>,
    file: Option<&FileChange>,
) -> Option<(usize, usize)> {
    let code: Vec<(usize, String)> = (1..)
        .zip(lines.iter().map(|line| squeezed(line)))
        .filter(|(_, line)| !line.is_empty())
        .collect();
    let matching = code.windows(quote.len()).filter(|window| {
        window
            .iter()
            .zip(quote)
            .all(|((_, line), part)| line.contains(part))
    });
    matching
        .map(|window| (window[0].0, window[window.len() - 1].0))
        .min_by_key(|&(first, last)| {
            let changed = file.is_some_and(|file| (first..=last).any(|line| file.adds_line(line)));
            (
                !said.is_some_and(|it| (first..=last).contains(&it)),
                !changed,
                said.map(|it| it.abs_diff(first)),
            )
        })
}

/// The line that now follows the quoted code, if the change removed that code.
fn where_removed(quote: &[String], file: &FileChange) -> Option<usize> {
    let old = file.old_text()?.content;
    let (first, last) = find(quote, &old.lines().collect::<Vec<_>>(), None, None)?;
    file.hunks
        .iter()
        .find(|hunk| hunk.old.start < last && first <= hunk.old.end)
        .map(|hunk| hunk.new.start + 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::Blob;
    use crate::secrets::Masker;

    const OLD: &str = "def f(a):\n    check(a)\n    return a\n";
    const NEW: &str = "def f(a):\n    b = a / 10\n\n    return b\n";

    fn anchored(fields: Value) -> Option<Finding> {
        let mut claim =
            json!({ "severity": "High", "file": "a.py", "message": "Something is wrong." });
        claim
            .as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        let file = FileChange::new(
            "a.py".into(),
            Some(Blob::file(OLD.as_bytes())),
            Some(Blob::file(NEW.as_bytes())),
        );
        let excerpt = Excerpt::of(&file, &[], &Masker::default());
        serde_json::from_value::<Claim>(claim)
            .unwrap()
            .anchor("a.py", NEW, Some(&excerpt))
    }

    #[test]
    fn a_quotation_decides_the_place() {
        let span = |quote: &str| {
            anchored(json!({ "line": 90, "quote": quote })).map(|it| (it.line, it.end_line))
        };
        assert_eq!(
            span("2|+    b = a/10\n4|+ return b"),
            Some((Some(2), Some(4)))
        );
        assert_eq!(span("check(a)"), Some((Some(2), Some(2))));
        assert_eq!(span("b = invented(a)"), None);
        assert_eq!(anchored(json!({ "line": 90 })), None);
    }

    #[test]
    fn a_replacement_is_kept_only_for_whole_lines_and_gets_their_indentation() {
        let replacement = |quote: &str| {
            anchored(json!({ "quote": quote, "replacement": "b = a / 100" }))
                .unwrap()
                .replacement
        };
        assert_eq!(
            replacement("b = a / 10").as_deref(),
            Some("    b = a / 100")
        );
        assert_eq!(replacement("a / 10"), None);
    }
}

#[cfg(test)]
proptest::proptest! {
    #![proptest_config(crate::fuzz::seeded())]

    #[test]
    fn a_damaged_claim_is_dropped_or_lands_on_lines_that_exist(claim in crate::fuzz::json(json!({
        "severity": "major", "file": "a.py", "line": 2, "end_line": 3, "message": "It adds the wrong value.",
        "suggestion": "", "quote": "b = 2\nc = 3", "replacement": "b = 3",
    }))) {
        let claim = serde_json::from_value::<Claim>(claim).ok();
        if let Some(finding) = claim.and_then(|claim| claim.anchor("a.py", "a = 1\nb = 2\nc = 3\n", None)) {
            assert!([finding.line, finding.end_line].iter().flatten().all(|line| (1..=3).contains(line)));
        }
    }
}
