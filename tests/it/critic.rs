//! The critic in `regreen verify`.

use serde_json::{Value, json};

use crate::harness::Project;
use crate::samples::off_by_one;
use crate::scripted::{Reply, Role, Scripted, call, failure};

fn with_patch(new: &str) -> (Project, Scripted) {
    let mut project = off_by_one();
    let model = Scripted::for_project(&mut project);
    project.write(
        "../fix.patch",
        project.replace("library/fines.py", "<", new).git(&["diff"]),
    );
    project.git(&["checkout", "."]);
    (project, model)
}

fn verify(project: &Project) -> (i32, Value) {
    project.report(&["verify", "--patch", "../fix.patch"])
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn the_critic_sees_the_failures_and_the_patch_and_only_its_clear_yes_approves() {
    let (project, model) = with_patch("<=");
    let (code, verdict) = verify(&project);
    assert_eq!(
        (
            code,
            &verdict["critic"]["approved"],
            &verdict["usage"]["total_tokens"]
        ),
        (0, &json!(true), &json!(110))
    );
    assert!(
        ["tests/test_fines.py::", "+++ b/library/fines.py"]
            .iter()
            .all(|said| model.seen(Role::Verdict).contains(said))
    );
    let replies = [
        (
            call(
                "submit_verdict",
                json!({ "approved": false, "reason": "Ignores leap days." }),
            ),
            1,
            "leap days",
        ),
        (
            call("submit_verdict", json!({ "reason": "Fine." })),
            3,
            "no readable answer",
        ),
        (Reply::CutOff("submit_verdict".into()), 3, "cut off"),
        (failure(401, "invalid_api_key"), 2, "refused the key"),
    ];
    for (reply, exit, said) in replies {
        model.always(Role::Verdict, reply);
        let (code, verdict) = verify(&project);
        assert!(
            code == exit && verdict["approved"] == false && verdict.to_string().contains(said),
            "{verdict:#}"
        );
    }
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_patch_that_fails_the_tests_costs_no_request() {
    let (project, model) = with_patch(">");
    let (code, verdict) = verify(&project);
    assert_eq!(
        (code, &verdict["critic"], model.requests().len()),
        (1, &Value::Null, 0)
    );
}
