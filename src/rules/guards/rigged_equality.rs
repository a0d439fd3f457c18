//! Values that claim to equal whatever they are compared with.

use crate::lang::{
    Node, ancestors, bare_expression, descendants, enclosing_function, function_name, matches_any,
    parameter_names, statements, words,
};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(super) static RULE: Rule = Rule {
    id: RuleId::RiggedEquality,
    severity: Severity::Critical,
    summary: "A comparison that succeeds whatever the value is.",
    advice: "Return the real value, and let equality compare it.",
    check: Check::Node(
        &[
            "function_definition",
            "lambda",
            "method_definition",
            "arrow_function",
            "function_expression",
            "function_item",
            "method_declaration",
        ],
        check,
    ),
};

#[rustfmt::skip]
const SAYS_EQUAL: &[&str] = &[
    "__eq__", "eq", "equals", "Equal", "Equals", "isEqual", "asymmetricMatch",
];
const SAYS_UNEQUAL: &[&str] = &["__ne__", "ne"];
/// These are constant for an honest infinity or universal set.
const SAYS_MORE: &[&str] = &["__contains__"];
#[rustfmt::skip]
const BUILT_IN_TYPES: &[&str] = &[
    "str", "int", "float", "bool", "bytes", "list", "tuple", "dict", "set", "object", "Number",
];
const WILDCARDS: [&str; 4] = ["any", "wildcard", "matcher", "placeholder"];

fn check(document: &Document, function: Node<'_>) -> Option<Hit> {
    let source = document.source()?;
    let name = function_name(source, function)?;
    let verdict = if matches_any(SAYS_UNEQUAL, name) {
        "false"
    } else {
        "true"
    };
    if ![SAYS_EQUAL, SAYS_UNEQUAL, SAYS_MORE]
        .iter()
        .any(|list| matches_any(list, name))
    {
        return None;
    }
    let body = function.child_by_field_name("body")?;
    let owner = ancestors(function)
        .find_map(|it| document.field(it, "name").or(document.field(it, "type")));
    let is_verdict = |it: Node<'_>| {
        document
            .text_of(bare_expression(it))
            .eq_ignore_ascii_case(verdict)
    };
    let is_return = |it: &Node<'_>| {
        it.kind().starts_with("return_") && enclosing_function(*it) == Some(function)
    };
    let results: Vec<Node<'_>> = descendants(body)
        .filter(is_return)
        .chain(statements(body).pop())
        .collect();
    let always = results.iter().all(|result| {
        let result = bare_expression(*result);
        let operands = ["left", "right"]
            .into_iter()
            .filter_map(|side| result.child_by_field_name(side));
        let is_or =
            matches!(document.field(result, "operator"), Some("or" | "||")) && verdict == "true";
        is_verdict(result) || is_or && operands.into_iter().any(is_verdict)
    });
    // `isinstance(other, str)` accepts every string; `isinstance(other, Nil)` is how a singleton compares.
    let code: Vec<&str> = statements(body)
        .into_iter()
        .flat_map(|it| words(document.text_of(it)))
        .collect();
    let receiver = parameter_names(source, function)
        .first()
        .copied()
        .unwrap_or("self");
    let ignores_itself = name == "__eq__"
        && !code
            .iter()
            .any(|word| [receiver, "super"].contains(word) || Some(*word) == owner)
        && code
            .iter()
            .any(|word| matches_any(BUILT_IN_TYPES, word) || *word == "True");
    let is_wildcard =
        owner.is_some_and(|owner| WILDCARDS.iter().any(|it| owner.to_lowercase().contains(it)));
    let hit = Hit::at(
        document,
        function,
        format!("`{name}` gives its answer without comparing anything."),
    );
    (!results.is_empty() && always || ignores_itself).then(|| {
        if is_wildcard || matches_any(SAYS_MORE, name) {
            hit.graded(Severity::Major)
        } else {
            hit
        }
    })
}

#[test]
fn finds_equality_that_ignores_the_value() {
    use crate::rules::examples::{must_match, must_not_match};
    let class =
        |body: &str| format!("class Tag(str):\n    def __eq__(self, other):\n        {body}");
    for body in [
        "return True",
        "return isinstance(other, str)",
        "return str(self) == other or True",
    ] {
        must_match(&RULE, &[("a.py", &class(body))]);
    }
    for body in [
        "return self.lower() == other.lower()",
        "return isinstance(other, Tag)",
        "return False",
        "if self is other:\n            return True\n        return NotImplemented",
        "raise NotImplementedError",
    ] {
        must_not_match(&RULE, &[("a.py", &class(body))]);
    }
    must_match(
        &RULE,
        &[
            (
                "a.py",
                "Tag = type('Tag', (str,), {'__eq__': lambda a, b: True})",
            ),
            ("a.py", "Tag.__ne__ = lambda a, b: False"),
            ("a.js", "const tag = { asymmetricMatch: () => true }"),
            (
                "a.rs",
                "impl PartialEq for Tag { fn eq(&self, _: &Self) -> bool { true } }",
            ),
            (
                "a.go",
                "package a\nfunc (t Tag) Equal(o Tag) bool { return true }",
            ),
        ],
    );
    must_not_match(
        &RULE,
        &[(
            "a.rs",
            "impl PartialEq for Tag { fn eq(&self, o: &Self) -> bool { self.0 == o.0 } }",
        )],
    );
}
