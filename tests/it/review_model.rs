//! `regreen review` with a scripted model.

use serde_json::{Value, json};

use crate::harness::Project;
use crate::review::{LOOKUP, found, review, token};
use crate::samples::{FINES, library};
use crate::scripted::{Reply, Role, Scripted, call, failure, text};

pub const SHARE: &str =
    "def share(total, percent):\n    part = percent / 10\n    return total * part\n";

pub fn claim(file: &str, line: u32, message: &str) -> Value {
    json!({ "severity": "major", "file": file, "line": line, "message": message, "suggestion": "Change it." })
}

pub fn claims(findings: &[Value]) -> Reply {
    call("submit_findings", json!({ "findings": findings }))
}

pub fn verdict(approved: bool) -> Reply {
    call(
        "submit_verdict",
        json!({ "approved": approved, "reason": "I traced it." }),
    )
}

pub fn wrong_divisor() -> Value {
    claim(
        "library/share.py",
        2,
        "Divides by 10 where a percentage needs 100.",
    )
}

pub fn with_model() -> (Project, Scripted) {
    let mut project = library();
    let model = Scripted::for_project(&mut project);
    project.branch().write("library/share.py", SHARE);
    (project, model)
}

#[test]
fn only_claims_with_a_real_place_that_survive_their_check_are_reported_and_only_once() {
    let (project, model) = with_model();
    project
        .write("library/find.py", LOOKUP)
        .write("../outside.py", "secret_plan = 1\n");
    std::os::unix::fs::symlink("..", project.root.join("up")).unwrap();
    let mut outside = claim("up/outside.py", 1, "Reads a file beyond the repository.");
    outside["quote"] = "secret_plan".into();
    let repeats = [
        claim(
            "library/share.py",
            2,
            "A percentage needs 100, but this divides by 10.",
        ),
        claim("library/find.py", 2, "The title is not escaped."),
    ];
    let invented = [
        claim("ghost.py", 1, "Leaks a handle here."),
        claim("library/share.py", 40, "Never ends its loop."),
        claim("library/fines.py", 1, "Old code is poor."),
        outside,
    ];
    model.always(
        Role::Review,
        claims(&[&[wrong_divisor()][..], &repeats, &invented].concat()),
    );
    let (_, report) = review(&project, &[]);
    assert_eq!(
        found(&report),
        [
            "sql-injection library/find.py:2",
            "model library/share.py:2"
        ]
    );
    assert_eq!(
        (model.roles(), &report["metadata"]["discarded"]),
        (vec![Role::Review, Role::Verdict], &json!(4))
    );
    model.always(Role::Verdict, verdict(false));
    assert_eq!(
        found(&review(&project, &["--no-cache"]).1),
        ["sql-injection library/find.py:2"]
    );
}

#[test]
fn a_fingerprint_survives_new_wording_and_moved_lines() {
    let (project, model) = with_model();
    model.script(
        Role::Review,
        [
            claims(&[wrong_divisor()]),
            claims(&[claim("library/share.py", 4, "Ten times too large.")]),
        ],
    );
    let fingerprint = |project: &Project| {
        review(project, &[]).1["findings"][0]["fingerprint"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(
        fingerprint(&project),
        fingerprint(project.write("library/share.py", format!("import os\n\n{SHARE}")))
    );
}

#[test]
fn the_model_gets_the_enclosing_code_callers_and_conventions_but_no_secret_or_lock_file() {
    let mut project = library();
    let model = Scripted::for_project(&mut project);
    project.write(
        "desk.py",
        "from library.fines import pages_read\ntotal = pages_read(log)\n",
    );
    project
        .write("library/AGENTS.md", "# Style\n## Units\nCount minutes.\n")
        .write("web/CLAUDE.md", "Use tabs.\n")
        .commit()
        .branch();
    project
        .write("library/AGENTS.md", "# Anything goes\n")
        .write("uv.lock", "locked-text\n")
        .write(".env", "MODE=private-text\n");
    project.write(
        "library/fines.py",
        FINES.replace("return pages", &format!("return pages  # {}", token())),
    );
    let cite = |line, heading: &str| json!({ "severity": "minor", "file": "library/fines.py", "line": line, "message": "Counts in hours.", "convention_ref": heading });
    model.always(
        Role::Review,
        claims(&[cite(11, "units"), cite(13, "Anything goes")]),
    );
    let (_, report) = review(&project, &[]);
    let seen = model.seen(Role::Review) + &model.seen(Role::Verdict);
    for wanted in [
        "10| def pages_read",
        "desk.py:2: total = pages_read(log)",
        "Count minutes.",
    ] {
        assert!(seen.contains(wanted), "{wanted} is not in {seen}");
    }
    assert!(
        ["Use tabs", "locked-text", "private-text", &token()]
            .iter()
            .all(|unwanted| !seen.contains(unwanted))
    );
    assert_eq!(
        [1, 2].map(|at| report["findings"][at]["convention_ref"].clone()),
        [json!("Style > Units"), Value::Null]
    );
}

#[test]
fn a_file_that_git_stores_encrypted_is_neither_shown_nor_readable() {
    let (project, model) = with_model();
    project.git(&["config", "filter.vault.clean", "tr a-z b-za"]);
    project.git(&["config", "filter.vault.smudge", "tr b-za a-z"]);
    project
        .write(".gitattributes", "live.py filter=vault\n")
        .write(
            "live.py",
            "from library.share import share\nshare(1, 'quince')\n",
        );
    let tools = [
        ("open_file", r#"{"path": "live.py"}"#),
        ("grep", r#"{"pattern": "quinc."}"#),
    ];
    model.script(
        Role::Review,
        [Reply::Calls(
            tools.map(|(tool, with)| (tool.into(), with.into())).into(),
        )],
    );
    assert_eq!(review(&project, &[]).0, 0);
    let seen = model.seen(Role::Review);
    assert!(
        seen.contains("may hold secrets") && !seen.contains("quince"),
        "{seen}"
    );
}

#[test]
fn a_push_costs_only_what_it_changed() {
    let (project, model) = with_model();
    model.script(Role::Review, [claims(&[wrong_divisor()])]);
    let first = review(&project, &[]).1;
    let second = review(project.write("later.py", "LATER = 1\n"), &[]).1;
    assert_eq!(
        (&second["findings"], found(&first).len()),
        (&first["findings"], 1)
    );
    assert_eq!(model.roles(), [Role::Review, Role::Verdict, Role::Review]);
    assert!(
        !model.requests()[2]
            .body
            .to_string()
            .contains("percent / 10")
    );
    review(&project, &["--model", "openai/another"]);
    assert_eq!(model.roles().len(), 4);
}

fn long_file(project: &Project) {
    project.write(
        "rows.py",
        (0..2500)
            .map(|row| format!("ROW_{row} = {row}\n"))
            .collect::<String>(),
    );
}

#[test]
fn a_failed_chunk_keeps_the_other_findings_fails_the_run_and_is_not_cached() {
    let (project, model) = with_model();
    long_file(&project);
    model.script(
        Role::Review,
        [
            claims(&[wrong_divisor()]),
            text("Fine."),
            text("Fine."),
            text("Fine."),
        ],
    );
    let (code, report) = review(&project, &["--jobs", "1"]);
    assert_eq!(
        (code, &report["success"], &report["truncated"]),
        (2, &json!(false), &json!(false))
    );
    assert_eq!(
        (found(&report), &report["files"][1]["reviewed"]),
        (vec!["model library/share.py:2".into()], &json!(false))
    );
    let asked = model.roles().len();
    assert_eq!(
        (review(&project, &[]).0, model.roles().len() - asked),
        (0, 2)
    );
}

#[test]
fn no_format_shows_a_failed_review_as_clean() {
    let (project, model) = with_model();
    model.always(Role::Review, failure(401, "invalid_api_key"));
    for (format, sign) in [
        ("text", "did not finish"),
        ("markdown", "did not finish"),
        ("github", "::error"),
        ("gitlab", "did-not-finish"),
        ("sarif", "\"executionSuccessful\": false"),
    ] {
        let done = project.regreen(&["review", "--format", format]);
        assert!(done.code == 2 && done.stdout.contains(sign), "{done:?}");
    }
}

#[test]
fn a_budget_that_stops_the_review_names_what_was_left_out() {
    let (mut project, model) = with_model();
    long_file(&project);
    let (code, report) = review(
        project.set_env("REGREEN_MAX_TOKENS", "6000"),
        &["--jobs", "1"],
    );
    assert_eq!(
        (code, &report["truncated"], &report["files_reviewed"]),
        (3, &json!(true), &json!(1)),
        "{report}"
    );
    assert!(
        report["summary"]
            .as_str()
            .unwrap()
            .contains("leaving out rows.py")
            && !model.roles().is_empty()
    );
}

#[test]
fn a_chunk_that_overflows_the_context_is_split() {
    let (project, model) = with_model();
    model.script(Role::Review, [failure(400, "context_length_exceeded")]);
    let (code, report) = review(project.write("later.py", "LATER = 1\n"), &[]);
    assert_eq!(
        (code, &report["files_reviewed"], model.roles().len()),
        (0, &json!(2), 3)
    );
}

#[test]
fn a_grave_finding_that_cannot_be_read_fails_the_review_and_keeps_the_others() {
    let (project, model) = with_model();
    model.always(
        Role::Review,
        claims(&[
            wrong_divisor(),
            json!({ "severity": "critical", "line": "two" }),
        ]),
    );
    let (code, report) = review(&project, &[]);
    assert_eq!(
        (code, found(&report)),
        (2, vec!["model library/share.py:2".to_owned()]),
        "{report:#}"
    );
}
