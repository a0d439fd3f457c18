//! Characters that make code read differently from how it runs.

use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::HiddenDirectionMark,
    severity: Severity::Major,
    summary: "A Unicode direction override in source code.",
    advice: "Delete the character, or write it as an escape.",
    check: Check::File(check),
};

fn check(document: &Document) -> Vec<Hit> {
    if document.language.is_none() || document.text.is_ascii() {
        return Vec::new();
    }
    let overrides = ['\u{202d}', '\u{202e}', '\u{2066}', '\u{2067}'];
    let lines = (1..)
        .zip(document.text.lines())
        .filter(|(_, line)| line.contains(overrides));
    lines
        .map(|(number, line)| {
            Hit::on_line(
                number,
                line,
                "An invisible character reorders how this line is shown.",
            )
        })
        .collect()
}

#[test]
fn finds_overrides_but_not_right_to_left_text() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(&RULE, &[("a.py", "x = 1 # \u{202e}")]);
    must_not_match(&RULE, &[("a.py", "x = \"שלום\"")]);
}
