//! Values spliced into markup.

use crate::lang::Node;
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId, Taint};

pub(crate) static RULE: Rule = Rule {
    id: RuleId::HtmlInjection,
    severity: Severity::Major,
    summary: "An unescaped value spliced into HTML or into a template's source.",
    advice: "Set `textContent`, escape the value, or pass it to the template as a variable.",
    check: Check::Node(
        &[
            "call",
            "call_expression",
            "assignment_expression",
            "augmented_assignment_expression",
        ],
        check,
    ),
};

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let markup = match document.call(node) {
        Some(call) if call.method == "insertAdjacentHTML" => *call.args.get(1)?,
        Some(call) => {
            let sinks = [
                "document.write",
                "res.send",
                "html/template.HTML",
                "*.mark_safe",
                "*.Markup",
                "*.render_template_string",
            ];
            call.is(&sinks).then(|| call.args.first().copied())??
        }
        None => {
            let target = document.field(node, "left")?;
            (target.ends_with(".innerHTML") || target.ends_with(".outerHTML"))
                .then(|| node.child_by_field_name("right"))??
        }
    };
    let html = document.composed(markup);
    let (_, code, origin) = html.values.iter().max_by_key(|(.., origin)| *origin)?;
    let severity = match (origin, html.text.contains('<')) {
        (Taint::Request, tags) if tags || node.kind() != "call_expression" => Severity::Critical,
        (Taint::Parameter, true) => Severity::Major,
        (Taint::Parameter, false) if node.kind() == "assignment_expression" => Severity::Major,
        _ => return None,
    };
    Some(
        Hit::at(
            document,
            node,
            format!("Cross-site scripting: `{code}` becomes markup unescaped."),
        )
        .graded(severity),
    )
}

#[test]
fn finds_unescaped_values_in_markup() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            (
                "a.js",
                "function f(name) { el.innerHTML = `<b>${name}</b>` }",
            ),
            ("a.js", "res.send(\"<p>\" + req.query.q)"),
            (
                "a.py",
                "from flask import render_template_string as r\nr(request.args[\"t\"])",
            ),
        ],
    );
    must_not_match(
        &RULE,
        &[
            ("a.js", "el.innerHTML = \"\""),
            (
                "a.js",
                "function f(name) { el.innerHTML = \"<b>\" + escapeHtml(name) }",
            ),
            ("a.js", "res.send(req.body)"),
        ],
    );
}
