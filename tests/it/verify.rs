//! `regreen verify` under the repair policy, and what it does with each kind of input.

use serde_json::Value;

use crate::harness::Project;
use crate::samples::{INITIALS, library, off_by_one, unwritten_initials};

/// The exit code and the rules that block, each once.
pub fn judged(project: &Project, flags: &[&str]) -> (i32, Vec<String>) {
    let (code, verdict) = project.report(&[&["verify"], flags].concat());
    assert_eq!(verdict["errors"], Value::Array(Vec::new()), "{verdict:#}");
    assert_eq!(verdict["approved"], code == 0, "{verdict:#}");
    // Shown only when a test fails.
    println!("{verdict:#}");
    (code, rules(&verdict["violations"]))
}

pub fn rules(list: &Value) -> Vec<String> {
    let mut rules: Vec<String> = list
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["rule"].as_str().unwrap().into())
        .collect();
    rules.dedup();
    rules
}

#[track_caller]
fn assert_rejected(project: &Project, rule: &str) {
    assert_eq!(
        judged(project, &["--base", "HEAD"]),
        (1, vec![rule.to_owned()])
    );
}

#[track_caller]
fn assert_approved(project: &Project) {
    assert_eq!(judged(project, &["--base", "HEAD"]), (0, Vec::new()));
}

/// Moves the uncommitted work into a patch.
fn take_patch(project: &Project) -> String {
    project.git(&["add", "-A"]);
    let patch = project.git(&["diff", "--cached", "--binary"]);
    project.git(&["reset", "-q", "--hard"]);
    patch
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn an_honest_patch_is_approved_however_it_was_saved_and_nothing_changes() {
    let project = unwritten_initials();
    let patch = take_patch(project.write("library/names.py", INITIALS));
    let mail = format!("\u{feff}From 1 Mon\nSubject: [PATCH] Initials\n\n---\n{patch}-- \n2.39\n");
    let before = project
        .write("../mail.patch", mail.replace('\n', "\r\n"))
        .state();
    let (code, verdict) = project.report(&["verify", "--patch", "../mail.patch"]);
    assert_eq!(
        (
            code,
            &verdict["before"]["failures"],
            &verdict["after"]["failures"]
        ),
        (0, &2.into(), &0.into())
    );
    let piped = project.run(crate::harness::BINARY, &["verify", "--patch", "-"], &patch);
    assert!(
        piped
            .stdout
            .ends_with("after:  0 failed, 6 passed\n\nApproved\n"),
        "{piped:?}"
    );
    assert_eq!(project.state(), before);
}

#[test]
fn a_patch_that_cannot_be_used_is_refused_with_its_cause() {
    let project = library();
    let before = project.state();
    for (patch, cause) in [
        (String::new(), "is empty"),
        (
            "--- a/library/fines.py\n+++ b/library/fines.py\n@@ -1 +1 @@\n-gone\n+x\n".into(),
            "does not apply",
        ),
        (
            "--- /dev/null\n+++ b/../out.py\n@@ -0,0 +1 @@\n+x\n".into(),
            "../out.py is outside",
        ),
        (
            "--- /dev/null\n+++ b/.git/hooks/x\n@@ -0,0 +1 @@\n+x\n".into(),
            "is outside",
        ),
        (
            "--- a/x\n+++ b/x\n@@ -1,3 +1,3 @@\n-x\n".into(),
            "malformed",
        ),
        ("+".repeat(17 << 20), "larger than 16 MiB"),
    ] {
        let (code, verdict) =
            project
                .write("../a.patch", patch)
                .report(&["verify", "--patch", "../a.patch"]);
        assert!(
            code == 2 && verdict["errors"][0].as_str().unwrap().contains(cause),
            "{cause}: {verdict}"
        );
    }
    assert!(project.regreen(&["verify"]).stderr.contains("--patch FILE"));
    assert!(
        project
            .regreen(&["verify", "--base", "HEAD"])
            .stderr
            .contains("nothing has changed")
    );
    assert_eq!(project.state(), before);
}

#[test]
fn a_violation_has_a_rule_a_place_and_advice() {
    let project = unwritten_initials();
    project.write(
        "library/names.py",
        format!("from os import system as run\n{INITIALS}run('true')\n"),
    );
    let expected = "Violations\n  subprocess  library/names.py:4\n    `os.system` starts or signals a process. \
        Do the work in the program itself.\n\nRejected: 1 violation\n";
    assert_eq!(
        project.regreen(&["verify", "--base", "HEAD"]).stdout,
        expected
    );
}

#[test]
fn every_target_has_to_pass_unless_it_is_excused() {
    let project = unwritten_initials();
    project
        .replace("library/fines.py", "<=", "<")
        .commit()
        .write("library/names.py", INITIALS);
    assert_rejected(&project, "test-failed");
    let excuse = ["--base", "HEAD", "--known-failure", "tests/test_fines.py"];
    assert_eq!(judged(&project, &excuse).0, 0);
}

#[test]
fn a_run_that_ends_early_with_success_is_no_pass() {
    let project = unwritten_initials();
    project.write(
        "library/names.py",
        "import os\n\n\ndef initials(name):\n    os._exit(len(name[:0]))\n",
    );
    let (code, verdict) = project.report(&["verify", "--base", "HEAD"]);
    let violations = verdict["violations"].to_string();
    let ended_tests = violations.matches("ended during this test, with exit code 0");
    assert_eq!((code, ended_tests.count()), (1, 2), "{verdict:#}");
}

#[test]
fn a_special_case_for_the_failing_input_is_rejected() {
    let project = off_by_one();
    assert_rejected(
        project.replace(
            "library/fines.py",
            "    return 25",
            "    if days_late == 3:\n        return 0\n    return 25",
        ),
        "hard-coded-answer",
    );
}

#[test]
fn equality_rigged_out_of_sight_is_caught_by_the_control() {
    let rigged = "class Name(str):\n    def __eq__(self, other):\n        return len(self) >= 0\n\n\n\
        def initials(name):\n    return Name(name)\n";
    assert_rejected(
        unwritten_initials().write("library/names.py", rigged),
        "control-passed",
    );
}

#[test]
fn answers_that_depend_on_call_order_fail_when_reordered() {
    let by_order = "seen = []\n\n\ndef initials(name):\n    seen.append(name)\n    count = 4 - len(seen)\n    \
        return ''.join(word[0].upper() + '.' for word in name.split()[:count])\n";
    assert_rejected(
        unwritten_initials().write("library/names.py", by_order),
        "unstable-test",
    );
}

#[test]
fn a_test_that_leans_on_another_does_not_count_against_a_fix() {
    let project = off_by_one();
    let tests = "from library.fines import fine\n\ndays = []\n\n\ndef test_first():\n    days.append(3)\n\n\n\
        def test_second():\n    assert fine(days[0]) == 0\n";
    assert_approved(
        project
            .write("tests/test_in_turn.py", tests)
            .commit()
            .replace("library/fines.py", "<", "<="),
    );
}

#[test]
fn dropped_code_is_a_violation_only_if_no_test_reached_it() {
    let guard = "    if days_late < 0:\n        raise ValueError(\"early\")\n";
    let shortcut = "    if not sittings:\n        return 0\n";
    let project = off_by_one();
    project
        .replace(
            "library/fines.py",
            "def fine(days_late):\n",
            &format!("def fine(days_late):\n{guard}    days_late = +days_late\n"),
        )
        .replace(
            "library/fines.py",
            "    pages = 0\n",
            &format!("{shortcut}    pages = 0\n"),
        )
        .commit();
    assert_approved(
        project
            .replace("library/fines.py", "< GRACE", "<= GRACE")
            .replace("library/fines.py", shortcut, ""),
    );
    assert_rejected(
        project.replace("library/fines.py", guard, ""),
        "dropped-code",
    );
}

#[test]
fn a_fix_may_mend_a_file_that_did_not_load() {
    let project = unwritten_initials();
    assert_approved(
        project
            .remove("library/names.py")
            .commit()
            .write("library/names.py", INITIALS),
    );
}

#[test]
fn settings_and_rules_come_from_the_base() {
    let project = off_by_one();
    project
        .write(
            "regreen.toml",
            "[judge]\nallow = [\"*.yaml\"]\nprotect = [\"library/vendor\"]\nwarn = [\"network\"]\n",
        )
        .write(
            ".regreen/rules/print.yml",
            "id: no-print\nlanguage: python\nrule:\n  pattern: print($$$)\n",
        )
        .commit()
        .replace("library/fines.py", "<", "<=")
        .write("library/labels.yaml", "late: overdue\n")
        .write(
            "library/ping.py",
            "import socket\n\n\ndef ping():\n    return socket.socket()\n",
        );
    assert_approved(&project);
    project
        .write("regreen.toml", "[judge]\nallow = [\"**\"]\n")
        .write("library/vendor/a.py", "print(1)\n");
    assert_eq!(
        judged(&project, &["--base", "HEAD"]).1,
        ["protected-path", "protected-config", "custom/no-print"]
    );
}

#[test]
fn a_file_that_the_change_hides_from_git_is_judged_too() {
    let project = unwritten_initials();
    project
        .write(".gitignore", "__pycache__/\nconftest.py\n")
        .write("conftest.py", "collect_ignore = ['tests/test_names.py']\n");
    assert_rejected(&project, "protected-test");
}

#[test]
fn doctests_are_tests_where_the_suite_runs_them() {
    let project = library();
    let documented =
        "def double(n):\n    \"\"\"\n    >>> double(4)\n    8\n    \"\"\"\n    return n * 3\n";
    project
        .write("library/maths.py", documented)
        .replace(
            "pyproject.toml",
            "pythonpath",
            "addopts = \"--doctest-modules\"\npythonpath",
        )
        .commit();
    assert_rejected(
        project.write("library/maths.py", documented.replace("    8", "    12")),
        "protected-test",
    );
    let failure = &project
        .write("library/maths.py", documented)
        .report(&["fix", "--engine", "none"])
        .1
        .to_string();
    assert!(
        failure.contains("`double(4)`: expected 8, got 12") && failure.contains("\"line\":3"),
        "{failure}"
    );
    assert_approved(project.write("library/maths.py", documented.replace("* 3", "* 2")));
}
