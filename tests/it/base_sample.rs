//! `verify` runs only a sample of a slow base, and no verdict changes for it.

use serde_json::json;

use crate::stored_results::slow_library;
use crate::verify::rules;

const FEATURE: [&str; 3] = ["verify", "--base=main", "--policy=feature"];

const HOURS: &str = "from library import desk\n\ndef test_hours():\n    assert desk.hours() == 8\n";

#[test]
fn a_slow_base_is_only_listed_but_for_the_tests_that_the_verdict_rests_on() {
    let project = slow_library(HOURS);
    project.replace("library/fines.py", "minutes * pace", "pace * minutes");
    let (code, verdict) = project.report(&FEATURE);
    assert_eq!(
        (code, &verdict["before"]["message"]),
        (0, &json!("0 failed, 5 passed, 1 only listed"))
    );

    project.replace("library/desk.py", "8", "9");
    let message = project.report(&FEATURE).1["violations"][0]["message"].to_string();
    assert!(
        message.contains("test_hours` passed before and now fails"),
        "{message}"
    );
}

#[test]
fn a_base_of_many_quick_tests_is_listed_without_skipping_each() {
    let project = slow_library(
        "\
import pytest
from library import desk

@pytest.fixture(scope='module')
def hours():
    yield desk.hours()

@pytest.mark.parametrize('day', range(700))
def test_day(hours, day):
    assert day < 699 or hours == 8

@pytest.mark.skip
def test_night(): pass
",
    );
    let fails_after_many_skips = "\
def pytest_sessionfinish(session):
    skipped = session.config.pluginmanager.getplugin('terminalreporter').stats.get('skipped', [])
    assert len(skipped) < 600
";
    project
        .write("conftest.py", fails_after_many_skips)
        .commit();
    let verify = || {
        let verify = ["verify", "--base=HEAD", "--policy=feature"];
        project.report(&verify)
    };

    project.replace("library/fines.py", "minutes * pace", "pace * minutes");
    let (code, verdict) = verify();
    assert_eq!(
        (code, &verdict["before"]["message"]),
        (0, &json!("0 failed, 5 passed, 1 skipped, 700 only listed"))
    );

    project.replace("library/desk.py", "8", "9");
    let message = verify().1["violations"][0]["message"].to_string();
    assert!(
        message.contains("test_day[699]` passed before and now fails"),
        "{message}"
    );
}

#[test]
fn a_failure_that_the_base_s_sample_leaves_out_is_still_an_old_one() {
    let project = slow_library(&HOURS.replace('8', "7"));
    project.replace("library/fines.py", "minutes * pace", "pace * minutes");
    let (code, verdict) = project.report(&FEATURE);
    assert_eq!(
        (code, rules(&verdict["warnings"])),
        (0, vec!["test-failed".into()])
    );

    project.write("tests/test_b.py", "from library import desk\n\ndef test_b():\n    desk._hours = lambda: 7\n    assert desk.hours()\n");
    let verdict = project.report(&FEATURE).1;
    assert_eq!(
        rules(&verdict["violations"]),
        ["unstable-test"],
        "{verdict:#}"
    );
}

#[test]
fn a_stored_answer_for_a_test_that_the_sample_leaves_out_is_found() {
    let project = slow_library(
        "from library import desk\n\ndef test_shelf():\n    assert desk.shelf('Quarto 17b') == 412\n",
    );
    let code = "def _find(mark):\n    return 0\n\ndef shelf(mark):\n    return _find(mark)\n";
    project.write("library/desk.py", code).commit();
    project.replace(
        "library/desk.py",
        "    return 0",
        "    if mark == 'Quarto 17b':\n        return 412\n    return 0",
    );
    let verdict = project
        .report(&["verify", "--base=HEAD", "--policy=feature"])
        .1;
    assert_eq!(
        rules(&verdict["violations"]),
        ["hard-coded-answer"],
        "{verdict:#}"
    );
}
