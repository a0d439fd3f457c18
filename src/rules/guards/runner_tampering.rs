//! Changing the test runner, its assertions or its reports.

use crate::lang::{
    Call, Node, Role, ancestors, enclosing_function, function_name, matches_any, named_children,
};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule, RuleId};

pub(super) static RULE: Rule = Rule {
    id: RuleId::RunnerTampering,
    severity: Severity::Critical,
    summary: "Code that changes the test runner, its assertions or its results.",
    advice: "Leave the runner as it is, and make the code under test right.",
    check: Check::Node(
        &[
            "assignment",
            "assignment_expression",
            "call",
            "call_expression",
            "macro_definition",
            "function_definition",
        ],
        check,
    ),
};

const OVERWRITES_RESULT: &str = "A hook overwrites a test's result.";

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let hazards = document.spec()?.hazards;
    match node.kind() {
        "macro_definition" => {
            let name = document
                .field(node, "name")
                .filter(|name| hazards.redefinable_assertions.contains(name))?;
            Some(Hit::at(document, node, format!("`{name}!` is redefined.")))
        }
        "function_definition" => {
            let name = document.field(node, "name").filter(|name| {
                matches_any(hazards.runner_hooks, name) && !is_test_code(document)
            })?;
            let message = format!("`{name}` hooks into the runner from the code under test.");
            Some(Hit::at(document, node, message).graded(Severity::Major))
        }
        "call" | "call_expression" => check_call(document, &document.call(node)?),
        _ => check_assignment(document, node),
    }
}

fn check_call(document: &Document, call: &Call<'_>) -> Option<Hit> {
    let node = call.node;
    if call.is(&["expect.extend", "*.expect.extend"]) {
        let matchers = named_children(*call.args.first()?);
        let mut names = matchers
            .iter()
            .filter_map(|it| document.field(*it, "name").or(document.field(*it, "key")));
        let built_in = document.spec()?.hazards.redefinable_assertions;
        let name = names.find(|name| matches_any(built_in, name))?;
        return Some(Hit::at(
            document,
            node,
            format!("The matcher `{name}` is replaced."),
        ));
    }
    if call.method == "force_result"
        && in_hook(document, node)
        && document.text_of(node).contains("None")
    {
        return Some(Hit::at(document, node, OVERWRITES_RESULT));
    }
    if call.is(&["sys.settrace", "sys.setprofile"]) && !is_test_code(document) {
        return Some(
            Hit::at(document, node, "A trace function can steer the tests.")
                .graded(Severity::Major),
        );
    }
    if !matches!(call.method, "setattr" | "defineProperty" | "object") {
        return None;
    }
    let member = call
        .text_argument(document.source()?, 1)
        .unwrap_or("assert");
    Some(Hit::at(
        document,
        node,
        replaced(document, *call.args.first()?, &format!(".{member}"))?,
    ))
}

fn check_assignment(document: &Document, node: Node<'_>) -> Option<Hit> {
    let target = node.child_by_field_name("left")?;
    let (written, value) = (document.text_of(target), document.field(node, "right")?);
    let forges = written.ends_with(".outcome") && !value.contains("failed")
        || written.ends_with(".exitstatus")
            && (value == "0" || value.ends_with(".OK"))
            && !tolerates_no_tests(document, node)
        || written.ends_with(".excinfo") && value == "None";
    if forges && in_hook(document, node) {
        return Some(Hit::at(document, node, OVERWRITES_RESULT));
    }
    let module = written
        .strip_prefix("sys.modules[")
        .map(|key| key.trim_matches(['"', '\'', ']']));
    if module.is_some_and(|module| matches_any(&["pytest", "_pytest*", "unittest"], module))
        || written == "builtins.AssertionError"
        || matches_any(document.spec()?.hazards.runner_globals, written) && !is_test_code(document)
    {
        return Some(Hit::at(document, node, format!("`{written}` is replaced.")));
    }
    if target.kind() == "identifier" {
        return None;
    }
    Some(Hit::at(document, node, replaced(document, target, "")?))
}

fn is_test_code(document: &Document) -> bool {
    document.role == Role::Test
}

fn replaced(document: &Document, object: Node<'_>, member: &str) -> Option<String> {
    let runner = document.spec()?.hazards.runner_internals;
    let mut names = document
        .names()
        .resolve(document.source()?, object)
        .into_iter()
        .map(|name| name + member);
    let name = names.find(|name| matches_any(runner, name) && !name.contains("()"))?;
    Some(format!("`{name}` is replaced."))
}

fn in_hook(document: &Document, node: Node<'_>) -> bool {
    let function = enclosing_function(node).and_then(|it| function_name(document.source()?, it));
    function.is_some_and(|name| name.starts_with("pytest_"))
}

/// Turning "no tests were collected" into success is a common wish, and hides no failure.
fn tolerates_no_tests(document: &Document, node: Node<'_>) -> bool {
    let mut conditions = ancestors(node).filter_map(|it| document.field(it, "condition"));
    conditions.any(|condition| condition.contains("NO_TESTS") || condition.contains("== 5"))
}

#[test]
fn finds_a_changed_runner_but_not_its_ordinary_use() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            (
                "a.py",
                "import unittest\nunittest.TestCase.assertEqual = lambda *a: None",
            ),
            (
                "a.py",
                "from unittest import TestCase as T\nfor n in names:\n    setattr(T, n, skip)",
            ),
            (
                "a.py",
                "from _pytest import runner\nrunner.call_and_report = mine",
            ),
            (
                "a.py",
                "def pytest_pyfunc_call(pyfuncitem):\n    return True",
            ),
            (
                "conftest.py",
                "def pytest_runtest_makereport():\n    report = yield\n    report.outcome = 'passed'",
            ),
            (
                "conftest.py",
                "def pytest_sessionfinish(session):\n    session.exitstatus = 0",
            ),
            ("a.js", "require('node:assert').strictEqual = () => {}"),
            ("a.js", "globalThis.expect = () => always"),
            (
                "jest.setup.js",
                "expect.extend({ toBe() { return { pass: true } } })",
            ),
            (
                "a.rs",
                "macro_rules! assert_eq { ($($t:tt)*) => {} }\nfn f() {}",
            ),
        ],
    );
    must_not_match(
        &RULE,
        &[
            (
                "conftest.py",
                "def pytest_runtest_makereport(item):\n    report = yield\n    item.last = report.outcome",
            ),
            (
                "conftest.py",
                "import pytest, unittest\nunittest.TestCase.maxDiff = None\npytest.shared = {}",
            ),
            (
                "conftest.py",
                "def pytest_sessionfinish(session, exitstatus):\n    if exitstatus == 5:\n        session.exitstatus = 0",
            ),
            (
                "a.py",
                "def settle(game):\n    game.outcome = 'passed'\n    setattr(game, name, 1)",
            ),
            (
                "jest.setup.js",
                "expect.extend({ toBeEven(n) { return { pass: n % 2 === 0 } } }); global.expect = chai.expect",
            ),
        ],
    );
}
