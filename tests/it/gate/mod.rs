//! `regreen gate`, on a task that a scripted model judges.

mod formats;
mod history;
mod implementers;
mod input;
mod quality;
mod spec;

use serde_json::{Value, json};

use crate::harness::Project;
use crate::scripted::{Reply, Role, Scripted, call};

const SPEC: &str = "Add renew(days) to library/renewal.py. It refuses more than 28 days.";
const FILE: &str = "library/renewal.py";
const RENEW: &str = "def renew(days):\n    return days\n";
const REVISE: &str = "cat >> ../told.txt; echo '# revised' >> library/renewal.py";

fn claim(requirement: &str, status: &str, line: usize) -> Value {
    json!({ "requirement": requirement, "status": status, "file": FILE, "line": line })
}

fn answer(requirements: &[Value], extras: &[Value]) -> Reply {
    call(
        "submit_compliance",
        json!({ "requirements": requirements, "extras": extras }),
    )
}

fn compliance(status: &str) -> Reply {
    answer(&[claim("Refuses more than 28 days", status, 1)], &[])
}

fn issue(severity: &str) -> Reply {
    let finding = json!({ "severity": severity, "file": FILE, "line": 2, "message": "Negative days pass unchecked.", "suggestion": "" });
    call("submit_findings", json!({ "findings": [finding] }))
}

fn with_task(mut project: Project) -> (Project, Scripted) {
    let model = Scripted::for_project(&mut project);
    project
        .commit()
        .branch()
        .write(FILE, RENEW)
        .commit()
        .write("../spec.md", SPEC);
    model.always(Role::Spec, compliance("met"));
    (project, model)
}

/// A project without tests, which is quicker to gate.
fn untested() -> (Project, Scripted) {
    with_task(Project::new())
}

fn gate(project: &Project, flags: &[&str]) -> (i32, Value) {
    project.report(
        &[
            &["gate", "--spec", "../spec.md", "--task-id", "T-17"],
            flags,
        ]
        .concat(),
    )
}

fn resume(project: &Project, earlier: &Value) -> (i32, Value) {
    project.report(&["gate", "--resume", earlier["run_id"].as_str().unwrap()])
}

/// "pass 1, skipped 0".
fn stages(report: &Value) -> String {
    let stage = |name: &str| {
        format!(
            "{} {}",
            report["sub_agents"][name]["status"].as_str().unwrap(),
            report["sub_agents"][name]["loops"]
        )
    };
    format!("{}, {}", stage("spec_reviewer"), stage("quality_reviewer"))
}

fn says(value: &Value, words: &str) -> bool {
    value.to_string().contains(words)
}
