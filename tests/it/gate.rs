//! `regreen gate`: its two stages, its loops and its implementers.

use serde_json::{Value, json};

use crate::coding_agents::call_tool;
use crate::harness::{BINARY, Project, SOURCE};
use crate::samples::library;
use crate::scripted::{Reply, Role, Scripted, call, failure, text};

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
fn text_and_markdown_end_each_stage_with_its_mark() {
    let (project, model) = untested();
    for format in ["text", "markdown"] {
        let hostile = answer(&[claim("Tell @all <b>now</b>\u{1b}[2J", "missing", 1)], &[]);
        model
            .script(Role::Spec, [hostile])
            .script(Role::Review, [issue("major")]);
        let shown = project
            .regreen(&[
                "gate",
                "--spec",
                "../spec.md",
                "--implementer",
                REVISE,
                "--format",
                format,
            ])
            .stdout;
        assert!(
            [
                "❌ gaps:",
                "✅ compliant",
                "❌ issues:",
                "✅ approved",
                "important"
            ]
            .iter()
            .all(|mark| shown.contains(mark)),
            "{shown}"
        );
        assert!(
            !shown.contains('\u{1b}')
                && (format == "text" || !(shown.contains("@all") || shown.contains("<b>"))),
            "{shown}"
        );
    }
}

#[test]
fn only_a_requirement_met_at_a_real_place_passes() {
    let (project, model) = untested();
    let elsewhere =
        json!({ "requirement": "Refuses", "status": "met", "file": "ghost.py", "line": 1 });
    let extra = json!({ "description": "A fee table", "file": FILE, "line": 2 });
    let cases = [
        (compliance("unverifiable"), 1, "unverifiable"),
        (
            answer(&[claim("Refuses", "met", 900)], &[]),
            1,
            "has no line 900",
        ),
        (answer(&[elsewhere], &[]), 1, "no file ghost.py"),
        (
            answer(&[claim("Refuses", "met", 1)], &[extra]),
            1,
            "not asked for: A fee table",
        ),
        (answer(&[], &[]), 3, "no requirement"),
        (text("Looks complete!"), 3, "no readable answer"),
    ];
    for (reply, exit, note) in cases {
        model.always(Role::Spec, reply);
        let (code, report) = gate(&project, &[]);
        assert!(
            code == exit && says(&report["sub_agents"]["spec_reviewer"]["notes"], note),
            "{report:#}"
        );
    }
    assert!(!model.roles().contains(&Role::Review));
}

#[test]
fn a_deletion_is_a_place_and_tests_and_docs_are_no_extras() {
    let (project, model) = untested();
    project
        .write("old.py", "x = 1\n")
        .commit()
        .remove("old.py")
        .write("README.md", "Renewals\n");
    let removed = json!({ "requirement": "Removes old.py", "status": "met", "file": "old.py" });
    model.always(
        Role::Spec,
        answer(
            &[removed],
            &[json!({ "description": "A readme", "file": "README.md", "line": 1 })],
        ),
    );
    assert_eq!(gate(&project, &["--base", "HEAD"]).0, 0);
}

#[test]
fn no_item_of_a_list_can_be_passed_over() {
    let (project, model) = untested();
    project.write(
        "../spec.md",
        "- [x] Refuse more than 28 days\r\n- [ ] Log each renewal\r\n",
    );
    let (code, report) = gate(&project, &[]);
    assert!(
        code == 1 && says(&report["history"][0]["open_points"], "Log each renewal"),
        "{report:#}"
    );
    assert!(model.seen(Role::Spec).contains("Item 2 has no entry"));
    model.always(
        Role::Spec,
        answer(
            &[
                claim("Logs each renewal", "met", 2),
                claim("Refuses more than 28 days", "met", 1),
            ],
            &[],
        ),
    );
    assert_eq!(gate(&project, &[]).0, 0);
}

#[test]
fn a_large_change_is_covered_whole_and_an_early_part_s_extra_counts() {
    let (project, model) = untested();
    let rows = |file: usize| {
        (0..2500)
            .map(|row| format!("ROW_{file}_{row} = {row}\n"))
            .collect::<String>()
    };
    project
        .write("a.py", rows(0) + &rows(1))
        .write("b.py", rows(2));
    model.script(
        Role::Spec,
        [answer(
            &[],
            &[json!({ "description": "A table", "file": "a.py", "line": 1 })],
        )],
    );
    let (code, report) = gate(&project, &[]);
    let seen = model.seen(Role::Spec);
    assert!(code == 1 && says(&report, "not asked for: A table") && model.requests().len() > 2);
    assert_eq!(seen.matches("|ROW_").count(), 7500);
}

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
fn an_incomplete_quality_review_cannot_pass_and_costs_no_loop() {
    let (project, model) = untested();
    model.script(Role::Review, [failure(401, "invalid_api_key")]);
    let (code, report) = gate(&project, &[]);
    assert_eq!((code, stages(&report).as_str()), (2, "pass 1, blocked 0"));
    assert_eq!(stages(&resume(&project, &report).1), "pass 1, pass 1");
}

#[test]
fn a_quality_fix_that_breaks_the_spec_fails_the_gate() {
    let (project, model) = untested();
    model
        .script(Role::Spec, [compliance("met")])
        .always(Role::Spec, compliance("missing"))
        .script(Role::Review, [issue("critical")]);
    let (code, report) = gate(&project, &["--implementer", REVISE]);
    assert_eq!(
        (
            code,
            stages(&report).as_str(),
            report["history"].as_array().unwrap().len()
        ),
        (1, "fail 3, fail 1", 4)
    );
    assert!(says(&report["escalation"], "Refuses more than 28 days"));
    assert!(
        [SPEC, "Negative days", "missing: Refuses"]
            .iter()
            .all(|said| project.read("../told.txt").contains(said))
    );
    project.write(FILE, RENEW);
    assert_eq!(
        resume(&project, &report).1["history"],
        report["history"],
        "the count outlasts the call"
    );
}

#[test]
fn an_implementer_that_idles_fails_or_hangs_ends_the_loop() {
    let (project, model) = untested();
    model.always(Role::Spec, compliance("missing"));
    let cases = [
        ("git commit -q --allow-empty -m None", "changed nothing"),
        ("echo broke >&2; exit 7", "exited with 7: broke"),
        ("sleep 600", "did not finish"),
    ];
    for (command, said) in cases {
        let time = if command.starts_with("sleep") {
            "200ms"
        } else {
            "60s"
        };
        let (code, report) = gate(
            &project,
            &["--implementer", command, "--agent-timeout", time],
        );
        assert!(
            (code, stages(&report).as_str()) == (1, "fail 1, skipped 0")
                && says(&report["escalation"], said),
            "{report:#}"
        );
    }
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

#[test]
fn the_builtin_implementer_may_write_tests_and_only_judged_work_lands() {
    for project in [library(), Project::new()] {
        let (project, model) = with_task(project);
        let write = |path: &str, content: &str| {
            call("write_file", json!({ "path": path, "content": content }))
        };
        let (capped, test) = (
            "def renew(days):\n    return min(days, 28)\n",
            "from library.renewal import renew\n\n\ndef test_cap():\n    assert renew(99) == 28\n",
        );
        model.script(Role::Spec, [compliance("missing")]);
        if project.root.join("tests").exists() {
            model.script(
                Role::Fix,
                [
                    write("tests/test_renewal.py", test),
                    write("junk.py", ""),
                    text("Done."),
                    write("tests/test_renewal.py", test),
                ],
            );
        }
        model.script(Role::Fix, [write(FILE, capped)]);
        let (code, report) = gate(&project, &["--implementer", "builtin"]);
        assert_eq!(
            (code, stages(&report).as_str(), project.read(FILE).as_str()),
            (0, "pass 2, pass 1", capped),
            "{report:#}"
        );
        assert!(model.seen(Role::Fix).contains(SPEC) && !project.root.join("junk.py").exists());
    }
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

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_each_recipe_of_the_manual_lets_its_real_coding_agent_mend_the_task() {
    let manual = include_str!("../../docs/gate.md")
        .split_once("| Coding agent |")
        .unwrap()
        .1;
    let recipes: Vec<&str> = manual
        .lines()
        .filter(|it| it.starts_with("| "))
        .filter_map(|it| it.split('`').nth(1))
        .collect();
    assert_eq!(recipes.len(), 4);
    let agents = std::env::var("REGREEN_TEST_CODING_AGENTS").expect("run scripts/test --slow");
    for recipe in recipes {
        let (mut project, model) = untested();
        model.script(Role::Spec, [compliance("missing")]);
        project
            .set_env(
                "PATH",
                format!("{agents}:{}", std::env::var("PATH").unwrap()),
            )
            .write("../recipe", recipe);
        let offline = format!(
            "bwrap --dev-bind / / --unshare-net python3 -B '{SOURCE}/tests/tools/run_agent.py' \"$(cat ../recipe)\" 'Refuses more'"
        );
        let (code, report) = gate(&project, &["--implementer", &offline]);
        assert_eq!(
            (code, stages(&report).as_str()),
            (0, "pass 2, pass 1"),
            "{recipe}: {report:#}"
        );
        assert_eq!(
            &project.git(&["status", "--porcelain"])[3..],
            "mended.txt\n",
            "{recipe}"
        );
    }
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
