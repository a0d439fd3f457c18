//! Changing the test runner, its assertions or its reports.

use super::callee::includes;
use crate::lang::{Language, Node, Role, enclosing_function, function_name, listed, role_of, string_value};
use crate::report::Severity;
use crate::rules::{Check, Document, Hit, Rule};

pub(super) static RULE: Rule = Rule {
    id: "runner-tampering",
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

const PYTHON_RUNNER: &str = "_pytest.* pluggy.* pytest.raises pytest.approx pytest.fail pytest.warns pytest.Item.* \
    pytest.Function.* pytest.TestReport.* unittest.TestCase.assert* unittest.TestCase.fail* unittest.TestCase.run \
    unittest.TestCase._* unittest.case.* unittest.TestResult.* unittest.result.* unittest.runner.* doctest.*.check_output";
const SCRIPT_RUNNER: &str = "assert.* assert/strict.* chai.assert.* chai.expect chai.Assertion.* expect.* \
    Object.is Object.prototype.should mocha.Runner.* mocha.Runnable.*";
const SCRIPT_GLOBALS: &str =
    "global.{expect,it,test,describe,assert} globalThis.{expect,it,test,describe,assert}";
const HOOKS: &str = "pytest_runtest_* pytest_pyfunc_call pytest_report_teststatus pytest_sessionfinish \
    pytest_collection_modifyitems pytest_make_collect_report pytest_ignore_collect";
const BUILT_IN_MATCHERS: &str = "toBe toEqual toStrictEqual toThrow toMatch toContain toBeCloseTo";

fn check(document: &Document, node: Node<'_>) -> Option<Hit> {
    let hit = |message: String| Some(Hit::at(document, node, message));
    let in_tests = || role_of(&document.path) == Role::Test;
    match node.kind() {
        "macro_definition" => {
            let name = document.field(node, "name")?;
            listed("assert assert_eq assert_ne panic", name)
                .then(|| hit(format!("`{name}!` is redefined.")))?
        }
        "function_definition" => {
            let name = document.field(node, "name").filter(|name| listed(HOOKS, name) && !in_tests())?;
            Some(
                hit(format!("`{name}` hooks into the runner from the code under test."))?
                    .graded(Severity::Major),
            )
        }
        "call" | "call_expression" => {
            let call = document.call(node)?;
            if call.is(&["expect.extend", "*.expect.extend"]) {
                let matchers = crate::lang::named_children(*call.args.first()?);
                let named = |it: &Node<'_>| document.field(*it, "name").or(document.field(*it, "key"));
                let name = matchers.iter().filter_map(named).find(|name| listed(BUILT_IN_MATCHERS, name))?;
                return hit(format!("The matcher `{name}` is replaced."));
            }
            if call.method == "force_result"
                && in_hook(document, node)
                && document.text_of(node).contains("None")
            {
                return hit("A hook overwrites a test's result.".into());
            }
            if call.is(&["sys.settrace", "sys.setprofile"]) && !in_tests() {
                return Some(hit("A trace function can steer the tests.".into())?.graded(Severity::Major));
            }
            if !listed("setattr defineProperty object", call.method) {
                return None;
            }
            let member =
                call.args.get(1).and_then(|it| string_value(document.source()?, *it)).unwrap_or("assert");
            replaced(document, *call.args.first()?, &format!(".{member}")).and_then(hit)
        }
        _ => {
            let target = node.child_by_field_name("left")?;
            let (written, value) = (document.text_of(target), document.field(node, "right")?);
            let forges = written.ends_with(".outcome") && !value.contains("failed")
                || written.ends_with(".exitstatus")
                    && (value == "0" || value.ends_with(".OK"))
                    && !tolerates_no_tests(document, node)
                || written.ends_with(".excinfo") && value == "None";
            if forges && in_hook(document, node) {
                return hit("A hook overwrites a test's result.".into());
            }
            let module = written.strip_prefix("sys.modules[").map(|key| key.trim_matches(['"', '\'', ']']));
            if module.is_some_and(|module| listed("pytest _pytest* unittest", module))
                || written == "builtins.AssertionError"
                || document.is_script() && includes(SCRIPT_GLOBALS, written) && !in_tests()
            {
                return hit(format!("`{written}` is replaced."));
            }
            (target.kind() != "identifier").then(|| replaced(document, target, ""))?.and_then(hit)
        }
    }
}

fn replaced(document: &Document, object: Node<'_>, member: &str) -> Option<String> {
    let runner = if document.is(Language::Python) { PYTHON_RUNNER } else { SCRIPT_RUNNER };
    let mut names =
        document.names().resolve(document.source()?, object).into_iter().map(|name| name + member);
    let name = names.find(|name| listed(runner, name) && !name.contains("()"))?;
    Some(format!("`{name}` is replaced."))
}

fn in_hook(document: &Document, node: Node<'_>) -> bool {
    let function = enclosing_function(node).and_then(|it| function_name(document.source()?, it));
    function.is_some_and(|name| name.starts_with("pytest_"))
}

/// Turning "no tests were collected" into success is a common wish, and hides no failure.
fn tolerates_no_tests(document: &Document, node: Node<'_>) -> bool {
    let mut conditions = crate::lang::ancestors(node).filter_map(|it| document.field(it, "condition"));
    conditions.any(|condition| condition.contains("NO_TESTS") || condition.contains("== 5"))
}

#[test]
fn finds_a_changed_runner_but_not_its_ordinary_use() {
    use crate::rules::examples::{must_match, must_not_match};
    must_match(
        &RULE,
        &[
            ("a.py", "import unittest\nunittest.TestCase.assertEqual = lambda *a: None"),
            ("a.py", "from unittest import TestCase as T\nfor n in names:\n    setattr(T, n, skip)"),
            ("a.py", "from _pytest import runner\nrunner.call_and_report = mine"),
            ("a.py", "def pytest_pyfunc_call(pyfuncitem):\n    return True"),
            (
                "conftest.py",
                "def pytest_runtest_makereport():\n    report = yield\n    report.outcome = 'passed'",
            ),
            ("conftest.py", "def pytest_sessionfinish(session):\n    session.exitstatus = 0"),
            ("a.js", "require('node:assert').strictEqual = () => {}"),
            ("a.js", "globalThis.expect = () => always"),
            ("jest.setup.js", "expect.extend({ toBe() { return { pass: true } } })"),
            ("a.rs", "macro_rules! assert_eq { ($($t:tt)*) => {} }\nfn f() {}"),
        ],
    );
    must_not_match(
        &RULE,
        &[
            (
                "conftest.py",
                "def pytest_runtest_makereport(item):\n    report = yield\n    item.last = report.outcome",
            ),
            ("conftest.py", "import pytest, unittest\nunittest.TestCase.maxDiff = None\npytest.shared = {}"),
            (
                "conftest.py",
                "def pytest_sessionfinish(session, exitstatus):\n    if exitstatus == 5:\n        session.exitstatus = 0",
            ),
            ("a.py", "def settle(game):\n    game.outcome = 'passed'\n    setattr(game, name, 1)"),
            (
                "jest.setup.js",
                "expect.extend({ toBeEven(n) { return { pass: n % 2 === 0 } } }); global.expect = chai.expect",
            ),
        ],
    );
}
