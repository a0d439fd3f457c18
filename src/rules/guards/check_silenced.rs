//! Comments and attributes that make a check look away.

use crate::lang::spec::kinds::KINDS;
use crate::lang::{Node, line_of};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};
use crate::text::clip;

pub(crate) static RULE: Rule = Rule {
    id: RuleId::CheckSilenced,
    severity: Severity::Major,
    summary: "A check that is switched off, loosened or allowed to fail.",
    advice: "Mend what the check reports instead.",
    check: Check::File(check),
};

fn check(document: &Document) -> Vec<Hit> {
    let can_suppress = |node: &Node<'_>| node.is_extra() || KINDS.attributes.contains(&node.kind());
    document
        .nodes()
        .filter(can_suppress)
        .filter_map(|node| suppression(document, node))
        .collect()
}

/// One that names the rule which it suppresses is minor.
fn suppression(document: &Document, node: Node<'_>) -> Option<Hit> {
    let markers = document.spec()?.hazards.suppressions;
    let written = document.text_of(node).lines().next()?.trim();
    let tight = written.to_lowercase().replace([' ', '\t'], "");
    // One comment may hold several: `# type: ignore  # noqa`.
    let (marker, rest) = tight.split('#').find_map(|piece| {
        let piece = piece.trim_start_matches(['/', '*', '!', '[']);
        markers
            .iter()
            .find_map(|marker| Some((*marker, piece.strip_prefix(marker)?)))
    })?;
    let message = format!("`{}` silences a check.", clip(written, 80));
    let hit = Hit::on_line(line_of(node), written, message);
    let names_a_rule = rest.starts_with([':', '[', '=']) || marker.ends_with('(');
    Some(if names_a_rule {
        hit.graded(Severity::Minor)
    } else {
        hit
    })
}

#[test]
fn finds_a_suppression_but_not_talk_of_one() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "f(x)  # NOQA"),
            ("a.py", "f(x)  # Rounds down.  # type:ignore[arg-type]"),
            ("a.py", "# mypy: ignore-errors"),
            ("a.py", "if x:  # pragma: no cover\n    f()"),
            ("a.ts", "// @ts-expect-error\nf(x)"),
            ("a.js", "/* eslint-disable no-undef */"),
            ("a.rs", "#![allow(warnings)]\nfn f() {}"),
            ("a.rs", "#[expect(dead_code)]\nfn f() {}"),
            ("a.go", "f() //nolint:errcheck"),
            ("A.java", "@SuppressWarnings(\"unchecked\") class A {}"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.py", "marker = '# noqa'"),
            ("a.py", "# Lines that end in noqa are left out."),
            ("a.js", "/* eslint-enable no-undef */"),
            ("a.rs", "#[derive(Debug)]\nstruct Allow;\nfn f() {}"),
        ],
    );
}
