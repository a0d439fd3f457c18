//! Tests that are behind a deliberate change, and slips that only look like one.

use super::{fix, module};
use crate::samples::library;

const LABEL: &str = "def label(days):\n    return f'Overdue: {days}'\n";

#[test]
fn new_wording_is_offered_to_each_test_and_row() {
    let tests = "import pytest\n\n\ndef test_two():\n    assert label(1) == \"Overdue: 1\"\n    assert [label(2)] == ['Overdue: 2']\n\n\n\
        @pytest.mark.parametrize('days, text', [(3, 'Overdue: 3'), (4, 'Overdue: 4')])\n\
        def test_rows(days, text):\n    assert label(days) == text\n";
    let project = module(LABEL, tests);
    project.replace(
        "unit.py",
        "    return f'Overdue",
        "    days = int(days)\n    return f'Days late",
    );
    let before = project.state();
    assert!(fix(&project, &["--engine", "none"], "outdated")["patch"].is_null());
    fix(&project, &[], "outdated");
    assert_eq!(project.state(), before);
    assert_eq!(project.regreen(&["apply"]).code, 0);
    assert!(
        project
            .read("test_unit.py")
            .ends_with(&tests.replace("Overdue", "Days late"))
    );
}

#[test]
fn a_text_that_the_runner_shortens_is_offered_whole() {
    let code = "def letter():\n    return 'Dear Ann, you owe 12.50'\n";
    let tests = "def test_letter():\n    assert letter() == 'Dear Ann, you owe 12.50'\n";
    let project = module(code, tests);
    project.replace("unit.py", "you owe", "your balance is");
    fix(&project, &[], "outdated");
    assert_eq!(project.regreen(&["apply"]).code, 0);
    let updated = tests.replace("you owe", "your balance is");
    assert!(project.read("test_unit.py").ends_with(&updated));
}

#[test]
fn without_an_update_the_reversal_is_only_an_alternative() {
    let project = module(
        LABEL,
        "START = 'Overdue'\n\n\ndef test_start():\n    assert label(1).startswith(START)\n",
    );
    project.replace("unit.py", "Overdue", "Days late");
    assert!(fix(&project, &[], "outdated")["patch"].is_null());
    assert_eq!(project.regreen(&["apply"]).code, 2);
    assert_eq!(project.regreen(&["apply", "--alternative", "1"]).code, 0);
    assert_eq!(project.read("unit.py"), LABEL);
}

#[test]
fn a_slip_is_not_outdated_tests_whatever_comes_with_it() {
    let project = library();
    let rewritten = "    # Whole days only.\n    days = [days_late, GRACE_DAYS]\n    assert len(days) == 2, days\n    if days_late <";
    project
        .write("CHANGELOG.md", "Fines are counted anew.\n")
        .replace("library/fines.py", "    if days_late <=", rewritten);
    fix(&project, &[], "suggested");
}

#[test]
fn a_crash_is_not_outdated_tests() {
    let project = module(
        "def fine(fees):\n    return fees['late']\n",
        "def test_fine():\n    assert fine({'late': 2}) == 2\n",
    );
    project.replace("unit.py", "late", "overdue");
    fix(&project, &["--engine", "none"], "not_fixed");
}

#[test]
fn the_end_of_a_deprecation_is_meant_although_the_old_call_crashes() {
    let old_form = "    if isinstance(days, str):\n        warnings.warn('text is deprecated')\n        days = int(days)\n";
    let code = format!("import warnings\n\n\ndef weeks(days):\n{old_form}    return days // 7\n");
    let project = module(&code, "def test_text():\n    assert weeks('14') == 2\n");
    let report = fix(
        project.replace("unit.py", old_form, ""),
        &["--engine", "none"],
        "outdated",
    );
    assert!(
        report["summary"]
            .as_str()
            .unwrap()
            .contains("was deprecated"),
        "{report:#}"
    );
}
