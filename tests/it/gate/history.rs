//! What outlasts a call: runs to resume, and memory.

use serde_json::{Value, json};

use super::{
    FILE, REVISE, SPEC, compliance, gate, issue, resume, says, stages, untested, with_task,
};
use crate::coding_agents::call_tool;
use crate::samples::library;
use crate::scripted::Role;

#[test]
fn a_task_that_fails_is_mended_and_passes_on_resuming() {
    let (project, model) = with_task(library());
    model
        .script(Role::Spec, [compliance("missing")])
        .always(Role::Review, issue("minor"));
    let (code, first) = gate(&project, &[]);
    assert_eq!(
        (code, stages(&first).as_str(), &first["escalation"]),
        (1, "fail 1, skipped 0", &Value::Null)
    );
    assert_eq!(
        (resume(&project, &first).0, model.requests().len()),
        (1, 1),
        "the same files are not judged twice"
    );
    project
        .replace(FILE, "return days", "return min(days, 28)")
        .commit();
    let before = project.state();
    let (code, second) = resume(&project, &first);
    assert_eq!(
        (code, stages(&second).as_str(), &second["run_id"]),
        (0, "pass 2, pass 1", &first["run_id"]),
        "{second:#}"
    );
    assert!(says(
        &second["sub_agents"]["quality_reviewer"]["issues_noted"],
        "Negative days"
    ));
    let asked_again = &model.requests()[1].body;
    assert!(
        says(asked_again, "missing: Refuses more than 28 days")
            && says(asked_again, "-|    return days")
    );
    assert!(jsonschema::is_valid(
        &project.report(&["schema", "gate"]).1,
        &second
    ));
    assert_eq!(project.state(), before);
}

#[test]
fn a_run_that_was_killed_is_resumed_with_its_history() {
    let (project, model) = untested();
    model.script(Role::Spec, [compliance("missing")]);
    let crash = format!("{REVISE}; kill -KILL $PPID");
    let done = project.regreen(&["gate", "--spec", "../spec.md", "--implementer", &crash]);
    let id = done.stderr.split("Gate run ").nth(1).unwrap();
    assert_eq!(done.code, -1);
    assert_eq!(
        stages(&project.report(&["gate", "--resume", &id[..8]]).1),
        "pass 2, pass 1"
    );
}

#[test]
fn a_tool_call_that_narrows_the_tests_leaves_no_pass_to_resume() {
    let (project, _model) = with_task(library());
    let narrowed = call_tool(
        &project,
        "gate",
        json!({ "spec": SPEC, "select": ["tests"] }),
    );
    assert!(
        narrowed["overall_status"] == "fail" && says(&narrowed, "without `select`"),
        "{narrowed:#}"
    );
    assert!(
        stages(&narrowed).starts_with("pass 1, blocked"),
        "{narrowed:#}"
    );
    let (code, resumed) = resume(&project, &narrowed);
    assert_eq!(
        (code, resumed["history"].as_array().unwrap().len()),
        (0, 3),
        "{resumed:#}"
    );
}

#[test]
fn each_gate_is_remembered_shown_to_the_next_and_handed_to_the_user_s_command() {
    let (mut project, model) = untested();
    project.write_script("../keep", "#!/bin/sh\nprintf '%s|' \"$@\" > ../kept.txt\n");
    project.set_env("REGREEN_MEMORY_COMMAND", "../keep");
    project.report(&["gate", "--spec", "../spec.md", "--task-id", "$(id) 1"]);
    let content = "code_review_team: task $(id) 1 reviewed. Result: pass";
    assert_eq!(
        project.read("../kept.txt"),
        format!(
            "store|--content|{content}|--type|decision|--tags|code-review|spec-compliance|quality-gate|"
        )
    );
    assert_eq!(
        project.report(&["memory", "search", "renewal.py"]).1[0]["content"],
        content
    );
    model.always(Role::Spec, compliance("missing"));
    assert!(gate(&project, &[]).0 == 1 && model.seen(Role::Spec).contains(content));
}
