//! Which failures count, which hunk is blamed, and which lines are suspected.

use serde_json::json;

use super::{fix, module};
use crate::samples::{library, unwritten_initials};

const ALONE: &[&str] = &["--engine", "none"];

#[test]
fn the_culprit_is_found_among_committed_and_uncommitted_hunks() {
    let project = library();
    project
        .branch()
        .write("library/hours.py", "OPENS = 9\n")
        .write("NOTES.md", "Hours\n");
    project
        .replace(
            "library/fines.py",
            "GRACE_DAYS = 3",
            "GRACE_DAYS = 3  # days",
        )
        .commit();
    project.replace("library/fines.py", "minutes * pace", "minutes + pace");
    let culprits = &fix(&project, ALONE, "not_fixed")["culprits"];
    let diff = "-        pages += minutes * pace\n+        pages += minutes + pace\n";
    assert_eq!(
        *culprits,
        json!([{"file": "library/fines.py", "line_start": 13, "line_end": 13, "diff": diff}])
    );
}

#[test]
fn two_hunks_that_each_break_a_test_are_both_blamed() {
    let project = library();
    project
        .replace("library/fines.py", "= 3", "= 2")
        .replace("library/fines.py", "pages = 0", "pages = 1")
        .write("NOTES.md", "x\n");
    let report = fix(&project, ALONE, "not_fixed");
    let lines: Vec<_> = report["culprits"]
        .as_array()
        .unwrap()
        .iter()
        .map(|culprit| &culprit["line_start"])
        .collect();
    assert_eq!(lines, [1, 11]);
}

#[test]
fn failures_from_the_base_do_not_stand_in_the_way_of_new_ones() {
    let project = unwritten_initials();
    project.branch().write(
        "library/shelves.py",
        "def free(size, used):\n    return size + used\n",
    );
    let tests = "from library.shelves import free\n\n\ndef test_free():\n    assert [free(9, 2), free(5, 5)] == [7, 0]\n";
    project.write("tests/test_shelves.py", tests).commit();
    let report = fix(&project, &[], "fixed");
    assert_eq!(
        (
            report["old_failures"].as_array().unwrap().len(),
            &report["after"]["failures"]
        ),
        (2, &2.into())
    );
}

#[test]
fn known_failures_and_a_selection_narrow_the_job() {
    let project = unwritten_initials();
    let report = fix(
        &project,
        &["--known-failure", "tests/test_names.py"],
        "already_green",
    );
    assert_eq!(report["known_failures"].as_array().unwrap().len(), 2);
    assert_eq!(
        fix(
            &project,
            &["--select", "tests/test_fines.py::test_pages_read"],
            "already_green"
        )["before"]["passed"],
        1
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_test_that_comes_and_goes_is_flaky_and_gets_no_patch() {
    // It fails the first time in each sandbox, and then every other time.
    let tests = "import pathlib\n\n\ndef test_weather():\n    mark = pathlib.Path('/tmp/mark')\n    was_there = mark.exists()\n    \
                 mark.unlink() if was_there else mark.touch()\n    assert was_there and one() == 1\n";
    let report = fix(&module("def one():\n    return 1\n", tests), &[], "flaky");
    assert_eq!(
        (&report["flaky_tests"], &report["patch"]),
        (&json!(["test_unit.py::test_weather"]), &json!(null))
    );
}

#[test]
fn a_test_that_only_fails_after_another_is_not_flaky() {
    let tests = "def test_first():\n    assert add(1) == [1]\n\n\ndef test_second():\n    assert add(2) == [2]\n";
    let report = fix(
        &module(
            "def add(item, to=[]):\n    to.append(item)\n    return to\n",
            tests,
        ),
        ALONE,
        "not_fixed",
    );
    assert_eq!(
        (&report["flaky_tests"], &report["suspects"][0]["file"]),
        (&json!([]), &json!("unit.py"))
    );
}

#[test]
fn a_runner_that_exits_with_zero_half_way_is_not_green() {
    for exit in [
        "import os; os._exit(0)",
        "import pytest; pytest.exit('bye', 0)",
    ] {
        let tests = format!("def test_a():\n    {exit}\n\n\ndef test_b():\n    assert ONE == 1\n");
        let before = &fix(&module("ONE = 1\n", &tests), ALONE, "not_fixed")["before"];
        assert_eq!(
            (&before["failures"], &before["passed"]),
            (&1.into(), &1.into()),
            "{before:#}"
        );
    }
}

#[test]
fn the_worst_part_of_a_test_decides_and_odd_names_survive() {
    let tests = "import pytest, unittest\n\n\n@pytest.fixture\ndef leaky():\n    yield\n    raise OSError('left open')\n\n\n\
                 def test_teardown(leaky):\n    assert ONE\n\n\n@pytest.mark.xfail\ndef test_expected():\n    assert not ONE\n\n\n\
                 @pytest.mark.parametrize('name', ['a b', 'x::y', 'é]'])\ndef test_names(name):\n    assert name == 'a b'\n\n\n\
                 class Rows(unittest.TestCase):\n    def test_rows(self):\n        for row in (0, 1):\n            \
                 with self.subTest(row):\n                self.assertEqual(row, ONE)\n";
    let project = module("ONE = 1\n", tests);
    project
        .write("pytest.ini", "[pytest]\naddopts = -x\n")
        .commit();
    let report = fix(&project, ALONE, "not_fixed");
    assert_eq!(
        (&report["before"]["message"], &report["flaky_tests"]),
        (&json!("4 failed, 1 passed, 1 skipped"), &json!([]))
    );
}

#[test]
fn a_hang_names_the_test_and_the_limit() {
    let project = module("import time\n", "def test_waits():\n    time.sleep(600)\n");
    let before = &fix(
        &project,
        &["--engine", "none", "--timeout", "5s"],
        "not_fixed",
    )["before"];
    assert_eq!(before["failing_tests"][0]["id"], "test_unit.py::test_waits");
    assert!(
        before["message"]
            .as_str()
            .unwrap()
            .contains("time limit of 5s"),
        "{before:#}"
    );
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_the_faulty_function_is_suspected_under_an_old_nyc() {
    let modules = std::env::var("REGREEN_TEST_OLD_NODE_MODULES").expect("run scripts/test --slow");
    let code = "exports.fee = function () {\n  return 2;\n};\nexports.fine = function (days) {\n  return days * 4;\n};\n";
    let tape = "var test = require('tape');\n\
        test('a', function (t) { t.equal(shop.fee(), 2); t.end(); });\n\
        test('b', function (t) { t.equal(shop.fine(2), 10); t.end(); });\n";
    let mocha = "var assert = require('assert');\n\
        it('a', function () { assert.equal(shop.fee(), 2); });\n\
        it('b', function () { assert.equal(shop.fine(2), 10); });\n";
    for (framework, tests) in [("tape", tape), ("mocha", mocha)] {
        let project = crate::harness::Project::new();
        std::os::unix::fs::symlink(&modules, project.root.join("node_modules")).unwrap();
        let scripts = format!(r#"{{"scripts": {{"test": "nyc {framework} test/shop.js"}}}}"#);
        project
            .write(".gitignore", "node_modules\n.nyc_output\n")
            .write("package.json", scripts)
            .write("shop.js", code)
            .write(
                "test/shop.js",
                format!("var shop = require('../shop');\n{tests}"),
            )
            .commit();
        let report = fix(&project, &["--engine", "none"], "not_fixed");
        let line = report["suspects"][0]["line"].as_u64();
        assert!(matches!(line, Some(4..=5)), "{report:#}");
    }
}
