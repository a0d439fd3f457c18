//! The second stage: the review and the tests.

use serde_json::json;

use super::{SPEC, answer, claim, gate, resume, says, stages, untested, with_task};
use crate::samples::library;
use crate::scripted::{Role, call, failure};

#[test]
fn an_incomplete_quality_review_cannot_pass_and_costs_no_loop() {
    let (project, model) = untested();
    model.script(Role::Review, [failure(401, "invalid_api_key")]);
    let (code, report) = gate(&project, &[]);
    assert_eq!((code, stages(&report).as_str()), (2, "pass 1, blocked 0"));
    assert_eq!(stages(&resume(&project, &report).1), "pass 1, pass 1");
}

#[test]
fn a_broken_test_fails_quality_whatever_the_model_says() {
    let (project, _model) = with_task(library());
    project.replace("library/fines.py", "<=", "<");
    let (code, report) = gate(&project, &[]);
    assert!(
        (code, stages(&report).as_str()) == (1, "pass 1, fail 1")
            && says(&report["history"][1], "test_fines.py"),
        "{report:#}"
    );
}

#[test]
fn a_weakened_test_blocks_unless_the_spec_asks_for_it() {
    let (project, model) = with_task(library());
    project.replace(
        "tests/test_fines.py",
        "def test_pages_read",
        "import pytest\n@pytest.mark.skip\ndef test_pages_read",
    );
    assert_eq!(stages(&gate(&project, &[]).1), "pass 1, fail 1");
    project.write(
        "../spec.md",
        format!("{SPEC} Skip test_pages_read for now."),
    );
    let both = ["Refuses more than 28 days", "Skips test_pages_read"].map(|it| claim(it, "met", 1));
    model.always(Role::Spec, answer(&both, &[]));
    model.script(
        Role::Verdict,
        [call(
            "submit_verdict",
            json!({ "approved": false, "reason": "It does not." }),
        )],
    );
    assert_eq!(stages(&gate(&project, &[]).1), "pass 1, fail 1");
    let (code, report) = gate(&project, &[]);
    assert!(
        code == 0 && says(&report["sub_agents"], "as the spec asks"),
        "{report:#}"
    );
}
