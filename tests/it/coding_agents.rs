//! What coding agents use: `mcp` and `hook stop`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{BINARY, Project};
use crate::review::{LOOKUP, token};
use crate::samples::{FINES, library, off_by_one};

fn use_mcp(project: &mut Project, calls: Value) -> Value {
    serde_json::from_str(&project.with_regreen_on_path().tool(
        "mcp_client.py",
        &[],
        &calls.to_string(),
    ))
    .unwrap()
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_the_official_client_gets_reports_progress_and_refusals() {
    let mut project = off_by_one();
    project.branch().write("library/find.py", LOOKUP).commit();
    let patch = "--- a/library/fines.py\n+++ b/library/fines.py\n@@ -5 +5 @@\n-    if days_late < GRACE_DAYS:\n+    if days_late <= GRACE_DAYS:\n";
    let calls = json!([
        ["review", { "branch": "change", "files": ["library"], "fail-on": "major", "prove": false }],
        ["verify", { "patch": patch }],
        ["fix", { "dry_run": true, "jobs": 1 }],
        ["gate", { "input": { "task_id": "T-1", "task_spec": "Add a lookup." } }],
        ["review", { "base": "mian" }],
        ["gate", { "spec": "Add a lookup.", "implementer": "touch escaped" }],
        ["fix", { "network": true }],
        ["fix", { "sandbox": "local" }],
        ["fix", { "budget": "soon" }],
        ["fix", { "dry_run": "yes" }],
        ["fix", { "path": ".." }],
    ]);
    let used = use_mcp(&mut project, calls);
    assert_eq!(used["tools"]["fix"]["dry_run"]["type"], "boolean");
    let results = used["results"].as_array().unwrap();
    let failed: Vec<bool> = results.iter().map(|it| it["error"] == true).collect();
    assert_eq!(failed, [&[false; 3][..], &[true; 8]].concat(), "{used:#}");
    assert_eq!(results[0]["report"]["findings"][0]["rule"], "sql-injection");
    assert_eq!(results[1]["report"]["approved"], true);
    let lead = r#"{"outcome":"Approved","next":"#;
    assert!(
        results[1]["text"].as_str().unwrap().starts_with(lead),
        "{}",
        results[1]
    );
    assert!(
        results[2]["report"]["status"] == "fixed"
            && results[2]["progress"][0] == "Running the tests"
    );
    assert_eq!(
        results[3]["report"]["sub_agents"]["spec_reviewer"]["status"],
        "blocked"
    );
    for (result, said) in results[4..].iter().zip([
        "mian",
        "builtin, none",
        "Only the user",
        "bwrap",
        "not a duration",
        "true or false",
        "Only the user",
    ]) {
        assert!(result["text"].as_str().unwrap().contains(said), "{result}");
    }
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_cancelled_call_lands_nothing_and_the_server_goes_on() {
    let mut project = off_by_one();
    let before = project
        .write(
            "tests/test_slow.py",
            "import time\n\n\ndef test_slow():\n    time.sleep(500)\n",
        )
        .state();
    let used = use_mcp(
        &mut project,
        json!([["fix", { "cancel": true }], ["review", {}]]),
    );
    assert!(
        used["results"][0] == "cancelled" && used["results"][1]["report"]["success"] == true,
        "{used:#}"
    );
    assert_eq!(project.state(), before);
    assert!(
        project
            .regreen(&["runs", "--format", "json"])
            .stdout
            .contains("interrupted")
    );
}

#[test]
fn a_line_that_is_no_message_is_answered_and_passed_over() {
    let done = library().run(
        BINARY,
        &["mcp"],
        "{\n[]\n\n{\"jsonrpc\":\"2.0\",\"id\":\"a\",\"method\":\"ping\"}\n",
    );
    let answers: Vec<Value> = done
        .stdout
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(
        [&answers[0]["error"]["code"], &answers[1]["error"]["code"]],
        [-32700, -32600]
    );
    assert_eq!(
        answers[2],
        json!({ "id": "a", "result": {}, "jsonrpc": "2.0" })
    );
}

fn stop(project: &Project, flags: &[&str]) -> Value {
    let event = json!({ "session_id": "s1", "cwd": project.root.join("library"), "stop_hook_active": true });
    let done = project.run(
        BINARY,
        &[&["hook", "stop"], flags].concat(),
        &event.to_string(),
    );
    assert_eq!(done.code, 0, "{done:?}");
    done.json()
}

#[track_caller]
fn assert_blocks(project: &Project, words: &str) {
    let answer = stop(project, &[]);
    assert!(
        answer["decision"] == "block" && answer["reason"].as_str().unwrap().contains(words),
        "{answer}"
    );
}

#[test]
fn committed_work_that_breaks_a_test_is_sent_back_three_times_and_then_let_go() {
    let project = library();
    assert_eq!(stop(&project, &[]), json!({}));
    project
        .branch()
        .replace("library/fines.py", "<=", "<")
        .commit();
    (0..3).for_each(|_| assert_blocks(&project, "test_the_last_day_of_grace_is_free"));
    let last = stop(&project, &[]);
    assert!(
        last["decision"].is_null() && last["systemMessage"].as_str().unwrap().contains("3 times"),
        "{last}"
    );
    assert_eq!(
        stop(
            project.write("library/fines.py", format!("{FINES}\n\nLIMIT = 9\n")),
            &[]
        ),
        json!({})
    );
}

#[test]
fn a_test_that_reaches_the_change_without_naming_it_counts_and_a_slow_suite_is_named() {
    let project = library();
    let test = "import importlib\n\n\ndef test_rate():\n    assert importlib.import_module('library.ra' + 'tes').RATE == 1\n";
    project
        .write("library/rates.py", "RATE = 1\n")
        .write("tests/test_desk.py", test);
    project
        .write(
            "tests/test_named.py",
            "from library import rates\n\n\ndef test_set():\n    assert rates.RATE\n",
        )
        .commit();
    assert_blocks(project.write("library/rates.py", "RATE = 2\n"), "test_rate");
    project.write(
        "tests/test_hangs.py",
        "import time\n\n\ndef test_hangs():\n    time.sleep(500)\n",
    );
    let late = stop(&project, &["--deadline", "2s"]);
    assert!(
        late["systemMessage"]
            .as_str()
            .unwrap()
            .contains("--deadline"),
        "{late}"
    );
}

#[test]
fn a_leak_blocks_and_the_agent_cannot_dismiss_it() {
    let project = library();
    let (_, review) = project.write("NOTES.md", token()).report(&["review"]);
    let fingerprint = review["findings"][0]["fingerprint"].as_str().unwrap();
    assert_eq!(
        project
            .regreen(&["dismiss", fingerprint, "--reason", "Mine", "--share"])
            .code,
        0
    );
    assert_blocks(&project, "NOTES.md:1");
    assert!(!stop(&project, &[]).to_string().contains(&token()));
}

#[test]
fn the_hook_s_own_trouble_neither_traps_an_agent_nor_passes_its_work() {
    let mut project = off_by_one();
    project
        .write("regreen.toml", "budgit = 1\n")
        .commit()
        .write("NOTES.md", token());
    assert!(
        stop(&project, &[])["systemMessage"]
            .as_str()
            .unwrap()
            .contains("budgit")
    );
    assert_eq!(
        project
            .run(BINARY, &["hook", "stop", "--bsae", "main"], "")
            .code,
        1
    );
    project
        .remove("regreen.toml")
        .git(&["commit", "-qam", "Work"]);
    let cache = project.root.with_file_name("cache");
    project
        .set_env("REGREEN_STATE", "/dev/null/state")
        .set_env("XDG_CACHE_HOME", cache);
    (0..3).for_each(|_| assert_blocks(&project, "NOTES.md:1"));
    assert!(stop(&project, &[])["decision"].is_null());
}

#[test]
fn cursor_is_answered_in_its_own_words_and_not_restarted_once_the_user_has_stopped_it() {
    let project = library();
    project.write("NOTES.md", token());
    let answer = |command: &str, status: &str| {
        let event =
            json!({ "conversation_id": "c1", "workspace_roots": [project.root], "status": status });
        project
            .run(BINARY, &["hook", command], &event.to_string())
            .json()
    };
    assert_eq!(answer("start", ""), json!({ "continue": true }));
    assert_eq!(answer("stop", "aborted"), json!({}));
    assert!(
        answer("stop", "completed")["followup_message"]
            .to_string()
            .contains("NOTES.md:1")
    );
}

#[test]
fn the_list_of_tools_is_small_and_its_schemas_are_valid() {
    let request = json!({ "id": 1, "method": "tools/list" });
    let done = Project::new().run(BINARY, &["mcp"], &format!("{request}\n"));
    assert!(done.stdout.len() < 12_000, "{} bytes", done.stdout.len());
    let tools = done.json()["result"]["tools"].take();
    assert_eq!(tools.as_array().unwrap().len(), 4);
    for tool in tools.as_array().unwrap() {
        jsonschema::meta::validate(&tool["inputSchema"]).unwrap();
    }
}

#[test]
fn a_commit_on_the_main_branch_hides_nothing_and_a_licence_module_is_no_prose() {
    let project = library();
    project.write("library/license.py", "TERM = 1\n");
    project
        .write(
            "tests/test_term.py",
            "from library.license import TERM\n\n\ndef test_term():\n    assert TERM == 1\n",
        )
        .commit();
    assert_eq!(stop(&project, &[]), json!({}));
    assert_blocks(
        project.write("library/license.py", "TERM = 2\n").commit(),
        "test_term",
    );
}

/// The report of one call. The server's input stays open until it has answered.
pub fn call_tool(project: &Project, name: &str, arguments: Value) -> Value {
    let mut command = project.command(BINARY, &["mcp"]);
    let mut server = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let call = json!({ "id": 1, "method": "tools/call", "params": { "name": name, "arguments": arguments } });
    writeln!(server.stdin.as_ref().unwrap(), "{call}").unwrap();
    let mut answer = String::new();
    BufReader::new(server.stdout.take().unwrap())
        .read_line(&mut answer)
        .unwrap();
    server.wait().unwrap();
    serde_json::from_str::<Value>(&answer).unwrap()["result"]["structuredContent"].take()
}

#[test]
fn a_call_that_narrows_the_tests_runs_them_and_approves_nothing() {
    let project = library();
    project.branch().write("library/limit.py", "LIMIT = 9\n");
    let verify = |select: Value| {
        call_tool(
            &project,
            "verify",
            json!({ "base": "main", "policy": "feature", "select": select }),
        )
    };
    assert_eq!(verify(json!([]))["approved"], true);
    let verdict = verify(json!(["tests"]));
    assert!(
        verdict["approved"] == false && verdict["after"]["failures"] == 0,
        "{verdict:#}"
    );
    assert!(
        verdict["errors"].to_string().contains("without `select`"),
        "{verdict:#}"
    );

    let green = call_tool(&project, "fix", json!({ "test": "python -m pytest" }));
    assert!(
        green["status"] == "error" && green["before"]["failures"] == 0,
        "{green:#}"
    );
    let review = call_tool(
        &project,
        "review",
        json!({ "prove": true, "select": ["tests"] }),
    );
    assert_eq!(review["success"], false, "{review:#}");
}

#[test]
fn a_call_that_narrows_the_tests_applies_no_fix() {
    let project = off_by_one();
    let before = project.state();
    let report = call_tool(&project, "fix", json!({ "select": ["tests"] }));
    assert!(
        report["status"] == "suggested" && report["doubts"].to_string().contains("`select`"),
        "{report:#}"
    );
    assert_eq!(project.state(), before);
}
