//! `regreen review --prove`.

use serde_json::json;

use crate::harness::Project;
use crate::review::{LOOKUP, found, review};
use crate::review_model::{claim, claims, verdict, with_model, wrong_divisor};
use crate::samples::library;
use crate::scripted::{Role, Scripted, call};

#[test]
fn prove_reports_a_test_that_the_change_breaks_but_not_one_that_already_failed() {
    let project = library();
    project
        .write("tests/test_old.py", "def test_old():\n    assert False\n")
        .commit()
        .branch();
    let before = project.replace("library/fines.py", "<=", "<").state();
    let (code, report) = review(&project, &["--prove"]);
    assert_eq!(
        (code, found(&report)),
        (1, vec!["broken-test tests/test_fines.py:10".into()])
    );
    assert_eq!(project.state(), before);
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn with_prove_the_model_hears_of_tests_and_linters_first_and_a_cause_joins_its_broken_test() {
    let mut project = library();
    let model = Scripted::for_project(&mut project);
    project
        .write(".github/workflows/ci.yml", "on: pull_request\njobs:\n  lint:\n    runs-on: ubuntu-latest\n    steps:\n      - run: ruff check .\n")
        .write("ruff.toml", "lint.select = [\"F\"]\n")
        .replace("library/fines.py", "GRACE_DAYS = 3", "import os; GRACE_DAYS = 3")
        .write(".claude/rules/money.md", "---\npaths: [library/*.py]\n---\nSee @../../docs/money.md.\n")
        .write(".claude/rules/web.md", "---\npaths: [web]\n---\nUse tabs.\n")
        .write("docs/money.md", "Fines are in cents.\n")
        .commit()
        .branch()
        .replace("library/fines.py", "<= GRACE_DAYS", "< GRACE_DAYS + len(f'')");
    project.git(&["commit", "-am", "Tidy the fines"]);
    let cause = "The last day now costs, so test_the_last_day_of_grace_is_free fails.";
    model.always(Role::Review, claims(&[claim("library/fines.py", 5, cause)]));
    let (_, report) = review(&project, &["--prove"]);
    assert_eq!(
        found(&report),
        [
            "broken-test tests/test_fines.py:10",
            "check-failed library/fines.py:5"
        ],
        "{report:#}"
    );
    assert!(
        report["findings"][0]["message"]
            .to_string()
            .contains("Likely cause, at library/fines.py:5")
    );
    let seen = model.seen(Role::Review);
    for wanted in [
        "last_day_of_grace_is_free`",
        "F541",
        "Tidy the fines",
        "in cents",
    ] {
        assert!(seen.contains(wanted), "{wanted} is not in {seen}");
    }
    assert!(!seen.contains("Use tabs") && model.seen(Role::Verdict).contains("Tidy the fines"));
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn prove_reports_lines_that_no_test_runs_or_pins_on_a_branch_that_is_not_checked_out() {
    let project = library();
    let code = "def cap(total):\n    if total is None:\n        total = 0\n        return total\n    return total * 2\n";
    let test =
        |check: &str| format!("from library.cap import cap\n\ndef test_cap():\n    {check}\n");
    project
        .branch()
        .write("library/cap.py", code)
        .write("tests/test_cap.py", test("assert cap(5) != 0"))
        .commit();
    project.git(&["checkout", "-q", "main"]);
    let (_, report) = review(&project, &["change", "--prove"]);
    assert_eq!(
        found(&report),
        [
            "untested-line library/cap.py:3",
            "unpinned-line library/cap.py:5"
        ],
        "{report}"
    );
    project.git(&["checkout", "-q", "change"]);
    let (_, report) = review(
        project.write(
            "tests/test_cap.py",
            test("assert (cap(5), cap(None)) == (10, 0)"),
        ),
        &["--prove"],
    );
    assert!(found(&report).is_empty(), "{report}");
}

#[test]
fn prove_follows_tests_into_child_processes_and_sees_a_module_that_none_loads() {
    let project = library();
    project.branch();
    let untested = |project: &Project| {
        let (_, report) = review(project, &["--prove", "--budget", "1s"]);
        let mut findings = found(&report);
        findings.retain(|it| it.starts_with("untested-line"));
        findings
    };
    project.write("library/tax.py", "def tax(total):\n    return total / 5\n");
    assert_eq!(untested(&project), ["untested-line library/tax.py:2"]);

    project.write(
        "tests/test_tax.py",
        "import subprocess\nimport sys\n\n\ndef test_tax():\n    \
         code = 'from library.tax import tax; assert tax(10) == 2'\n    \
         subprocess.run([sys.executable, '-c', code], env={}, check=True)\n",
    );
    assert_eq!(untested(&project), [""; 0]);
}

#[test]
fn prove_believes_only_a_test_that_fails_for_the_claimed_reason() {
    let (project, model) = with_model();
    model.always(Role::Review, claims(&[wrong_divisor()]));
    let draft = |body: &str| {
        call(
            "submit_test",
            json!({ "path": "tests/test_share.py", "content": format!("from library.share import share\n\ndef test_share():\n    {body}\n") }),
        )
    };
    let evidence = || review(&project, &["--prove"]).1["findings"][0]["evidence"].clone();
    model.script(
        Role::Fix,
        [
            draft("assert share(0, 5) == 0"),
            draft("assert share(200, 5) == 10"),
        ],
    );
    let shown = evidence();
    assert!(
        shown["proven"] == true && shown["output"].as_str().unwrap().contains("100.0 == 10"),
        "{shown}"
    );
    model.script(
        Role::Fix,
        [
            draft("assert share(0, 5) == 0"),
            draft("assert share(0, 9) == 0"),
        ],
    );
    assert_eq!(evidence()["proven"], false);
    model
        .script(Role::Fix, [draft("assert False")])
        .script(Role::Verdict, [verdict(false)]);
    assert_eq!(evidence()["proven"], false);
    assert!(!project.root.join("tests/test_share.py").exists());
}

#[test]
fn prove_without_tests_fails_and_keeps_the_other_findings() {
    let (code, report) = review(Project::new().commit().write("a.py", LOOKUP), &["--prove"]);
    assert_eq!((code, found(&report).len()), (2, 1));
}
