//! What search finds, and when it trusts what it found.

use super::{fix, module};
use crate::harness::Project;
use crate::samples::{FINES, off_by_one, unwritten_initials};

#[track_caller]
fn assert_mends(code: &str, (wrong, right): (&str, &str), tests: &str, flags: &[&str]) {
    let project = module(&code.replace("FAULT", wrong), tests);
    fix(&project, flags, "fixed");
    assert_eq!(project.read("unit.py"), code.replace("FAULT", right));
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_one_token_fault_is_fixed_with_its_evidence_and_events() {
    let project = off_by_one();
    let report = fix(&project, &["--events", "../events.jsonl"], "fixed");
    assert_eq!(project.read("library/fines.py"), FINES);
    assert_eq!(
        (&report["engine"], &report["applied"], &report["sandbox"]),
        (&"search".into(), &true.into(), &"bwrap".into())
    );
    assert_eq!(
        (&report["before"]["failures"], &report["after"]["failures"]),
        (&1.into(), &0.into())
    );
    assert_eq!(report["before"]["failing_tests"][0]["line"], 10);
    assert_eq!(report["metrics"]["lines_changed"], 2);
    jsonschema::validate(&project.regreen(&["schema", "fix"]).json(), &report).unwrap();
    let events = project.read("../events.jsonl");
    assert!(
        events.lines().next().unwrap().contains("deep_agent_start"),
        "{events}"
    );
    assert!(
        events
            .lines()
            .last()
            .unwrap()
            .contains("deep_agent_success"),
        "{events}"
    );
}

#[test]
fn two_independent_faults_are_fixed_in_one_run() {
    let project = off_by_one();
    project
        .replace("library/fines.py", "minutes * pace", "minutes + pace")
        .commit();
    fix(&project, &[], "fixed");
    assert_eq!(project.read("library/fines.py"), FINES);
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_a_fault_that_hangs_several_tests_is_fixed() {
    let code = "def halvings(n):\n    count = 0\n    while n > 1:\n        n //= FAULT\n        count += 1\n    return count\n";
    let tests = "def test_small():\n    assert [halvings(n) for n in (1, 2, 3, 4)] == [0, 1, 1, 2]\n\n\n\
                 def test_large():\n    assert halvings(1024) == 10\n";
    assert_mends(code, ("1", "2"), tests, &["--timeout", "6s"]);
}

#[test]
fn a_constant_that_another_is_built_from_is_fixed() {
    let code = "WEEK = FAULT\nFORTNIGHT = 2 * WEEK\n\n\ndef days(weeks, fortnights):\n    return weeks * WEEK + fortnights * FORTNIGHT\n";
    let tests =
        "def test_days():\n    assert [days(1, 0), days(0, 1), days(3, 2)] == [7, 14, 49]\n";
    assert_mends(code, ("6", "7"), tests, &[]);
}

#[test]
fn a_default_argument_is_fixed() {
    let code =
        "def ranked(scores, best_first=FAULT):\n    return sorted(scores, reverse=best_first)\n";
    let tests = "def test_default():\n    assert ranked([1, 3, 2]) == [3, 2, 1]\n\n\ndef test_chosen():\n    \
                 assert ranked([2, 1], False) == [1, 2]\n    assert ranked([1, 2], True) == [2, 1]\n";
    assert_mends(code, ("False", "True"), tests, &[]);
}

#[test]
fn a_cache_does_not_hide_the_fix() {
    let code = "SEEN = {}\n\n\ndef area(width, height):\n    if (width, height) not in SEEN:\n        \
                SEEN[width, height] = width FAULT height\n    return SEEN[width, height]\n";
    assert_mends(
        code,
        ("+", "*"),
        "def test_area():\n    assert [area(3, 4), area(5, 7)] == [12, 35]\n",
        &[],
    );
}

#[test]
fn a_misspelt_name_that_breaks_the_import_is_fixed() {
    let code = "def double(n):\n    return 2 * n\n\n\nTABLE = [FAULT(n) for n in range(3)]\n";
    assert_mends(
        code,
        ("duoble", "double"),
        "def test_table():\n    assert TABLE == [0, 2, 4]\n",
        &[],
    );
}

#[test]
fn a_missing_import_is_added() {
    let code = "def side(area):\n    return math.sqrt(area)\n";
    let project = module(
        code,
        "def test_side():\n    assert [side(9), side(16)] == [3, 4]\n",
    );
    assert_eq!(fix(&project, &[], "fixed")["suspects"][0]["line"], 2);
    assert_eq!(project.read("unit.py"), format!("import math\n\n\n{code}"));
}

#[test]
fn the_suspect_in_a_long_statement_is_the_line_that_mends_it() {
    let code = "def box(wide, high):\n    return dict(\n        a=0,\n        b=0,\n        wide=wide,\n        high=wide,\n    )\n";
    let project = module(
        code,
        "def test_box():\n    assert [box(2, 5)['high'], box(9, 3)['high']] == [5, 3]\n",
    );
    let report = project
        .regreen(&["fix", "--dry-run", "--format", "json"])
        .json();
    assert_eq!(report["suspects"][0]["line"], 6, "{report:#}");
}

#[test]
fn a_rival_that_one_test_in_hundreds_rules_out_casts_no_doubt() {
    let tests = "import pytest\n\ndef test_limit():\n    assert is_full(12)\n\n\
                 @pytest.mark.parametrize('n', range(450))\ndef test_few(n):\n    assert not is_full(n % 5)\n";
    // The slowest test is the first that a sample leaves out.
    let telling = "import time\nfrom unit import *\n\n\
                   def test_around():\n    time.sleep(0.01)\n    assert is_full(50) and not is_full(11.5)\n";
    let project = module("def is_full(count):\n    return count > 12\n", tests);
    project.write("test_within.py", telling).commit();
    fix(&project, &[], "fixed");
    assert!(project.read("unit.py").contains("count >= 12"));
}

#[test]
fn rival_fixes_are_offered_and_either_can_be_applied() {
    let project = module(
        "def total(price, count):\n    return price - count\n",
        "def test_total():\n    assert total(2, 2) == 4\n",
    );
    let before = project.state();
    let report = fix(&project, &[], "suggested");
    assert_eq!(project.state(), before);
    assert!(
        report["doubts"].to_string().contains("as simple"),
        "{report:#}"
    );
    assert_eq!(
        project
            .regreen(&[
                "apply",
                &report["run_id"].as_str().unwrap()[..8],
                "--alternative",
                "1"
            ])
            .code,
        0
    );
    let line = project.read("unit.py").lines().last().unwrap().to_owned();
    assert!(
        report["alternatives"][0]
            .as_str()
            .unwrap()
            .contains(&format!("+{line}"))
    );
}

#[test]
fn an_edit_with_a_flaw_is_not_even_offered() {
    let project = module(
        "def allowed(staff, guest):\n    return staff or guest\n",
        "def test_allowed():\n    assert allowed(True, False) and not allowed(False, True)\n",
    );
    let (_, report) = project.report(&["fix", "--dry-run", "--budget", "5s"]);
    let alternatives = report["alternatives"].as_array().unwrap();
    for patch in alternatives.iter().chain([&report["patch"]]) {
        // `staff or staff` passes too, and so does `staff` alone.
        let added = patch.as_str().unwrap().rsplit_once("\n+").unwrap().1;
        assert!(added.contains("guest"), "{report:#}");
    }
}

#[test]
fn other_spellings_of_one_boundary_are_no_rivals() {
    let code = "def is_full(count):\n    return count FAULT 12\n";
    let tests = "def test_full():\n    assert [is_full(n) for n in (0, 11, 12, 13)] == [False, False, True, True]\n";
    // Safe mode replays no calls, as is so in the other languages.
    assert_mends(code, (">", ">="), tests, &["--sandbox", "local"]);
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn one_example_is_not_enough_where_others_fit_it_and_the_report_shows_how_they_differ() {
    let code = "def larger(a, b):\n    return min(a, b)\n";
    let project = module(code, "def test_larger():\n    assert larger(6, 7) == 7\n");
    let report = fix(&project, &[], "suggested");
    assert!(
        report["doubts"].to_string().contains("only one example"),
        "{report:#}"
    );
    let shown = &report["differences"][0];
    assert_ne!(
        shown["with_patch"], shown["with_alternatives"][0],
        "{report:#}"
    );

    // Each result that it shows is what that patch gives.
    let input = shown["input"].as_str().unwrap();
    for (flags, result) in [
        (&[][..], &shown["with_patch"]),
        (&["--alternative", "1"], &shown["with_alternatives"][0]),
    ] {
        let project = project.write("unit.py", code);
        let apply = [&["apply", report["run_id"].as_str().unwrap()], flags].concat();
        assert_eq!(project.regreen(&apply).code, 0);
        let program = format!("{}print({input})", project.read("unit.py"));
        let output = std::process::Command::new("python3")
            .args(["-c", &program])
            .output()
            .unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), result);
    }
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn examples_after_the_first_failing_one_count_too() {
    let code = "def chairs(guests):\n    return FAULT\n";
    let one = "def test_chairs():\n    assert chairs(7) == 8\n";
    let project = module(&code.replace("FAULT", "guests"), one);
    let report = fix(&project, &[], "suggested");
    assert_eq!(report["differences"][0]["input"], "chairs(8)", "{report:#}");
    let two = format!("{one}    assert chairs(20) == 21\n");
    assert_mends(code, ("guests", "guests + 1"), &two, &[]);
}

#[test]
fn a_value_that_only_the_tests_have_is_never_applied() {
    let project = module(
        "def code():\n    return 17\n",
        "def test_code():\n    assert code() == 4711\n",
    );
    let before = project.state();
    let (code, report) = project.report(&["fix", "--budget", "3s"]);
    assert_eq!((code, project.state()), (1, before), "{report:#}");
}

#[test]
fn a_patch_for_some_failures_is_incomplete_and_not_applied() {
    let project = unwritten_initials();
    let before = project
        .replace("library/fines.py", "<=", "<")
        .commit()
        .state();
    let report = fix(&project, &["--budget", "4s"], "incomplete");
    assert_eq!(
        (&report["after"]["failures"], project.state()),
        (&2.into(), before)
    );
}

#[test]
fn safe_mode_keeps_away_from_code_that_deletes() {
    let code = "import os\n\n\ndef prune(path, age):\n    if age > 30:\n        os.remove(path)\n        return True\n    return False\n";
    let tests = "def test_prune(tmp_path):\n    (tmp_path / 'a').touch()\n    assert not prune(tmp_path / 'a', 29.5)\n    \
                 assert prune(tmp_path / 'a', 30)\n";
    let report = fix(&module(code, tests), &["--sandbox", "local"], "not_fixed");
    assert_eq!(report["metrics"]["candidates"], 0);
}

/// `guard` is a test that passes both with the fault and with its repair.
fn mends_a_javascript_bound_beside(guard: &str) {
    let tests = "\
        const assert = require('assert');\n\
        const test = require('node:test');\n\
        const { fine } = require('./fines');\n\
        test('grace', () => assert.equal(fine(3), 0));\n\
        test('late', () => assert.equal(fine(3.5), 25));\n\
        test('early', () => assert.equal(fine(2), 0));\n";
    let project = Project::new();
    project
        .write("package.json", r#"{"scripts": {"test": "node --test"}}"#)
        .write(
            "fines.js",
            "exports.fine = (days) => {\n  return days < 3 ? 0 : 25;\n};\n",
        )
        .write("fines.test.js", format!("{tests}{guard}"))
        .commit();
    fix(&project, &[], "fixed");
    assert!(project.read("fines.js").contains("days <= 3"));
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_javascript_test_that_passes_only_once_counts_against_no_edit() {
    mends_a_javascript_bound_beside(
        "const ledger = [];\n\
         test('ledger', () => {\n  ledger.push(fine(2));\n  assert.deepEqual(ledger, [0]);\n});\n",
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_value_that_javascript_tests_work_out_as_they_load_counts_against_no_edit() {
    mends_a_javascript_bound_beside(
        "const usual = fine(3);\ntest('steady', () => assert.equal(fine(3), usual));\n",
    );
}
