//! How a task is given, and what is refused.

use serde_json::json;

use super::{SPEC, gate, says, stages, untested, with_task};
use crate::harness::{BINARY, Project};
use crate::scripted::Role;

#[test]
fn the_change_runs_from_before_the_oldest_commit_and_unnamed_files_are_named() {
    let (project, model) = untested();
    let short = |revision| {
        project
            .git(&["rev-parse", "--short", revision])
            .trim()
            .to_owned()
    };
    project
        .write("second.py", "B = 2\n")
        .commit()
        .write("sneaked.py", "C = 3\n");
    let task = json!({ "task_spec": SPEC, "task_id": 17, "git_shas": [short("HEAD"), short("HEAD~")], "changed_files": ["library\\renewal.py", "./second.py"] });
    project.write(
        "../task.json",
        format!("\u{feff}{task}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    let (code, report) = project.report(&["gate", "--input", "../task.json"]);
    assert_eq!(
        (code, &report["task_id"], &report["undeclared_files"]),
        (0, &json!("17"), &json!(["sneaked.py"]))
    );
    assert!(
        ["def renew", "B = 2", "C = 3"]
            .iter()
            .all(|code| model.seen(Role::Spec).contains(code))
    );
}

#[test]
fn bad_input_is_named_and_a_missing_spec_or_model_blocks() {
    let (project, model) = untested();
    let cases = [
        ("{", 2, "not valid JSON"),
        (
            r#"{"task_spec": "x", "git_shas": ["beef123"]}"#,
            2,
            "beef123",
        ),
        ("{}", 3, "no spec"),
    ];
    for (task, exit, said) in cases {
        let done = project.run(BINARY, &["gate", "--input", "-", "--format", "json"], task);
        assert!(
            done.code == exit
                && done.stdout.contains(said)
                && done.json()["overall_status"] == "fail",
            "{done:?}"
        );
    }
    assert_eq!(project.report(&["gate", "--resume", "../x"]).0, 2);
    let (code, report) = gate(&project, &["--model", "none"]);
    assert_eq!(
        (code, stages(&report).as_str(), model.requests().len()),
        (3, "blocked 0, skipped 0", 0)
    );
}

#[test]
fn a_repository_cannot_name_a_command_for_the_gate_to_run() {
    for line in [
        "implementer = 'true'",
        "memory_command = 'true'",
        "model = 'agent/custom'",
    ] {
        let project = Project::new();
        project.write("regreen.toml", line);
        let (code, report) = gate(&with_task(project).0, &[]);
        assert!(
            code == 2 && says(&report["errors"], "a repository may not"),
            "{report:#}"
        );
    }
}
