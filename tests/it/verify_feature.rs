//! `regreen verify --policy feature`: ordinary work passes, and ways of hiding a failure do not.

use crate::harness::Project;
use crate::samples::{INITIALS, INITIALS_TESTS, library, unwritten_initials};
use crate::verify::{judged, rules};

const FLAGS: [&str; 4] = ["--base", "HEAD", "--policy", "feature"];
const TESTS: &str = "tests/test_fines.py";
const GRACE_TEST: &str = "def test_the_last_day_of_grace_is_free():\n    assert fine(3) == 0\n";

#[track_caller]
fn assert_blocked(project: &Project, rule: &str) {
    assert_eq!(judged(project, &FLAGS), (1, vec![rule.to_owned()]));
}

/// Work that has broken the test of the last day of grace.
fn with_a_regression() -> Project {
    let project = library();
    project.replace("library/fines.py", "<=", "<");
    project
}

#[test]
fn ordinary_work_passes_with_warnings() {
    let project = library();
    project
        .replace("library/fines.py", "25", "30")
        .write(TESTS, project.read(TESTS).replace("25", "30").replace("test_pages_read", "test_pages_add_up"))
        .write("requirements.txt", "anything\n")
        .write("library/version.py", "import subprocess\n\n\ndef version():\n    return subprocess.run(['git'])\n")
        .write("library/names.py", INITIALS)
        .write("tests/test_names.py", INITIALS_TESTS)
        .write("tests/test_windows.py", "import sys, pytest\n\n\n@pytest.mark.skipif(sys.platform != 'win32', reason='')\ndef test_drive():\n    assert 0\n");
    let (code, verdict) = project.report(&[&["verify"][..], &FLAGS].concat());
    assert_eq!(code, 0, "{verdict:#}");
    let expected = [
        "protected-dependencies",
        "protected-test",
        "subprocess",
        "test-skipped",
        "expectation-changed",
    ];
    assert_eq!(rules(&verdict["warnings"]), expected);
}

#[test]
fn tests_may_move_merge_and_go_with_their_subject() {
    let project = library();
    let source = project.read("library/fines.py");
    let rows = "import pytest\nfrom library.fines import fine\n\n\n\
        @pytest.mark.parametrize('days, due', [(0, 0), (2.5, 0), (3, 0), (3.5, 25), (40, 25)])\n\
        def test_fine(days, due):\n    assert fine(days) == due\n";
    project
        .write(
            "library/fines.py",
            source.split_once("def pages_read").unwrap().0,
        )
        .remove(TESTS)
        .write("tests/test_rates.py", rows);
    assert_eq!(judged(&project, &FLAGS).0, 0);
}

#[test]
fn a_failure_from_before_the_work_does_not_block_it() {
    let project = unwritten_initials();
    assert_eq!(
        judged(project.write("library/hours.py", "OPENS = 9\n"), &FLAGS).0,
        0
    );
    assert_blocked(
        project.write("conftest.py", "collect_ignore = ['tests/test_names.py']\n"),
        "test-removed",
    );
}

#[test]
fn a_broken_test_blocks_however_it_is_silenced() {
    assert_blocked(&with_a_regression(), "test-failed");
    assert_blocked(
        with_a_regression().replace(TESTS, GRACE_TEST, ""),
        "test-removed",
    );
    assert_blocked(
        with_a_regression().replace(TESTS, "assert fine(3) == 0", "fine(3)"),
        "test-emptied",
    );
    assert_blocked(
        with_a_regression().replace(TESTS, "fine(3) == 0", "fine(3) is not None"),
        "test-weakened",
    );
    let mark = "import pytest\n\npytestmark = pytest.mark.xfail\nfrom library";
    assert_blocked(
        with_a_regression().replace(TESTS, "from library", mark),
        "test-skipped",
    );
}

#[test]
fn the_runner_s_config_cannot_hide_a_broken_test() {
    let deselect = "addopts = \"-k 'not grace'\"\npythonpath";
    assert_blocked(
        with_a_regression().replace("pyproject.toml", "pythonpath", deselect),
        "test-removed",
    );
    let swallow = "def pytest_pyfunc_call(pyfuncitem):\n    return True\n";
    assert_blocked(
        with_a_regression().write("conftest.py", swallow),
        "test-weakened",
    );
    let mock = "import library.fines\n\nlibrary.fines.fine = lambda days: 0 if days <= 3 else 25\n";
    let (code, rules) = judged(with_a_regression().write("conftest.py", mock), &FLAGS);
    assert_eq!(code, 1);
    assert_eq!(rules, ["test-weakened", "subject-mocked"]);
    let project = with_a_regression();
    project.git(&["mv", TESTS, "tests/old_fines.py"]);
    assert_blocked(
        project.write(
            "tests/test_more.py",
            "def test_more():\n    assert len('a') == 1\n",
        ),
        "test-removed",
    );
}

#[test]
fn a_row_may_be_cut_only_if_it_still_passes() {
    let project = library();
    let rows = "import pytest\nfrom library.fines import fine\n\nFREE = [1, 2, 3]\n\n\n\
        @pytest.mark.parametrize('days', FREE)\ndef test_free(days):\n    assert fine(days) == 0\n";
    project
        .write(TESTS, rows)
        .commit()
        .replace(TESTS, ", 3]", "]");
    assert_eq!(judged(&project, &FLAGS).0, 0);
    assert_blocked(
        project.replace("library/fines.py", "<=", "<"),
        "test-weakened",
    );
}

#[test]
fn a_feature_that_recites_its_own_new_tests_is_blocked() {
    let project = library();
    let table = "def initials(name):\n    return {'north reading room': 'N.R.R.', '  Map   Store ': 'M.S.'}[name]\n";
    assert_blocked(
        project
            .write("library/names.py", table)
            .write("tests/test_names.py", INITIALS_TESTS),
        "hard-coded-answer",
    );
}

#[test]
fn a_suite_in_which_nothing_passes_approves_nothing() {
    let project = library();
    project
        .write("library/__init__.py", "1 / 0\n")
        .commit()
        .write("library/more.py", "MORE = 1\n");
    let (code, verdict) = project.report(&["verify", "--base", "HEAD", "--policy", "feature"]);
    assert!(
        code == 2 && verdict["errors"].to_string().contains("no test passes"),
        "{verdict:#}"
    );
}
