//! `regreen review` with no model: the change, the checks, dismissals and the formats.

use serde_json::{Value, json};

use crate::harness::Project;
use crate::samples::{FINES_TESTS, library};

pub const LOOKUP: &str = "def book(db, title):\n    return db.execute(f\"SELECT * FROM books WHERE title = '{title}'\")\n";

/// Put together here, so that no scanner takes this file for a leak.
pub fn token() -> String {
    format!("ghp_{}", "q7Zk8QwRt5YuPa3SdFgH1jK9LmN2bV4cX6zE")
}

pub fn review(project: &Project, flags: &[&str]) -> (i32, Value) {
    project.report(&[&["review"], flags].concat())
}

/// Each finding as `rule file:line`.
pub fn found(report: &Value) -> Vec<String> {
    let show = |it: &Value| {
        format!(
            "{} {}:{}",
            it["rule"].as_str().unwrap(),
            it["file"].as_str().unwrap(),
            it["line"]
        )
    };
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(show)
        .collect()
}

pub fn faulty() -> Project {
    let project = library();
    project.branch().write("library/find.py", LOOKUP).commit();
    project
}

#[test]
fn a_branch_the_index_and_the_working_tree_are_each_their_own_change() {
    let project = faulty();
    project
        .write("staged.py", LOOKUP)
        .git(&["add", "staged.py"]);
    let before = project.write("untracked.py", LOOKUP).state();
    assert_eq!(
        found(&review(&project, &["change"]).1),
        ["sql-injection library/find.py:2"]
    );
    assert_eq!(
        found(&review(&project, &["--staged"]).1),
        ["sql-injection staged.py:2"]
    );
    let (code, report) = review(&project, &[]);
    assert_eq!((code, found(&report).len()), (1, 3));
    assert!(
        report["summary"]
            .as_str()
            .unwrap()
            .starts_with("Reviewed 3 files, found 3 issues (3 critical). No model ran")
    );
    assert_eq!(project.state(), before);
}

#[test]
fn a_private_key_is_only_minor_where_tests_keep_it() {
    let body = "q7Zk8QwRt5YuPa3SdFgH1jK9LmN2bV4cX6zE0rT8yU5iO3pA7sD1fG9hJ2kL4mW6";
    let key = ["BEGIN", "END"].map(|edge| format!("-----{edge} PRIVATE KEY-----\n"));
    let key = key.join(&format!("{body}\n"));
    let project = library();
    project.branch().write("certs/live.key", &key);
    let (_, report) = review(project.write("tests/certs/expired.key", &key), &[]);
    let graded = |index: usize| ["file", "severity"].map(|it| &report["findings"][index][it]);
    assert_eq!(graded(0), ["certs/live.key", "critical"]);
    assert_eq!(graded(1), ["tests/certs/expired.key", "minor"]);
}

#[test]
fn a_worktree_with_a_detached_head_is_reviewed_from_a_subfolder() {
    let project = faulty();
    project.write("other.py", LOOKUP).commit().git(&[
        "worktree",
        "add",
        "-q",
        "--detach",
        "../second",
    ]);
    let (_, report) = review(&project, &["-C", "../second/library", "--files", "find.py"]);
    assert_eq!(found(&report), ["sql-injection library/find.py:2"]);
}

#[test]
fn a_repository_without_commits_is_all_new() {
    assert_eq!(
        found(&review(Project::new().write("a.py", LOOKUP), &[]).1),
        ["sql-injection a.py:2"]
    );
}

#[test]
fn bad_input_is_named_in_a_report_that_fits_the_schema() {
    let project = faulty();
    let schema = jsonschema::validator_for(&project.regreen(&["schema", "review"]).json()).unwrap();
    project.write("../bad.sarif", "{}");
    for (flags, named) in [
        (&["--base", "mian"][..], "mian"),
        (&[""], "empty"),
        (&["-C", "nowhere"], "nowhere"),
        (&["--files", "../x"], "outside the repository"),
        (&["--import", "../bad.sarif"], "bad.sarif"),
    ] {
        let (code, report) = review(&project, flags);
        assert!(
            code == 2 && report["success"] == false && report["errors"].to_string().contains(named),
            "{report}"
        );
        assert!(schema.is_valid(&report));
    }
    assert!(schema.is_valid(&review(&project, &[]).1));
}

#[test]
fn a_rename_keeps_old_faults_old_unless_it_changes_the_language() {
    let project = library();
    project
        .write("a.py", LOOKUP)
        .write("b.txt", format!("# notes\n{LOOKUP}"))
        .commit()
        .branch();
    project.git(&["mv", "a.py", "c.py"]);
    project.git(&["mv", "b.txt", "b.py"]);
    assert_eq!(found(&review(&project, &[]).1), ["sql-injection b.py:3"]);
}

#[test]
fn a_file_gives_the_same_finding_however_it_is_saved() {
    let project = faulty();
    let plain = review(&project, &[]).1["findings"].clone();
    let windows = format!("\u{feff}{}", LOOKUP.replace('\n', "\r\n"));
    for bytes in [
        windows.clone().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        assert_eq!(
            review(project.write("library/find.py", bytes), &[]).1["findings"],
            plain
        );
    }
}

#[test]
fn each_path_that_is_not_reviewed_has_its_reason_and_is_still_searched_for_secrets() {
    let project = library();
    project
        .write(".gitattributes", "api/** linguist-generated\n")
        .write("regreen.toml", "exclude = ['old/']\n")
        .commit()
        .branch();
    project
        .write("api/client.py", LOOKUP)
        .write("old/a.py", LOOKUP)
        .write("vendor/a.py", LOOKUP)
        .write("logo.png", b"\x89\0");
    project
        .write("huge.txt", "line\n".repeat(900_000))
        .write("uv.lock", token());
    let (_, report) = review(&project, &[]);
    let reasons: Vec<_> = report["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["reason"].as_str().unwrap())
        .collect();
    assert_eq!(
        reasons,
        [
            "generated file",
            "too large: 4.3MiB, over the limit of 4MiB",
            "binary file",
            "excluded in the settings",
            "lock file",
            "vendored file"
        ]
    );
    assert_eq!(found(&report), ["secret uv.lock:1"]);
    assert!(!report.to_string().contains(&token()));
}

#[test]
fn a_branch_cannot_excuse_itself() {
    let project = faulty();
    let fingerprint = review(&project, &[]).1["findings"][0]["fingerprint"].clone();
    project
        .write(
            "regreen.toml",
            "fail_on = 'never'\nexclude = ['library']\ndisable_rules = ['sql-injection']\n",
        )
        .write(".gitattributes", "*.py binary linguist-vendored\n")
        .write(
            ".regreen/dismissed.toml",
            format!("version = 1\n[[dismissed]]\nfingerprint = {fingerprint}\nreason = 'Mine.'\n"),
        )
        .write("library/find.py", format!("# @generated\n{LOOKUP}"));
    let (code, report) = review(&project, &[]);
    assert_eq!(
        (code, found(&report)),
        (1, vec!["sql-injection library/find.py:3".into()])
    );
}

#[test]
fn severity_settings_decide_what_is_shown_and_what_fails() {
    let project = library();
    project.branch().write("a.py", "ok = name is 'x'\n");
    let (code, report) = review(&project, &[]);
    assert_eq!(
        (code, &report["findings"][0]["replacement"]),
        (0, &json!("ok = name == 'x'"))
    );
    assert_eq!(review(&project, &["--fail-on", "major"]).0, 1);
    assert!(found(&review(&project, &["--min-severity", "critical"]).1).is_empty());
    assert_eq!(
        review(project.write("b.py", LOOKUP), &["--fail-on", "never"]).0,
        0
    );
}

#[test]
fn weakened_tests_and_the_project_s_own_rules_are_findings() {
    let project = library();
    let rule = "id: no-print\nlanguage: python\nseverity: warning\nmessage: Use the logger here.\nrule:\n  pattern: print($A)\n";
    project
        .write(".regreen/rules/print.yml", rule)
        .write("a.py", "print(1)\n")
        .commit()
        .branch();
    project.write("a.py", "print(1)\nprint(2)\n").write(
        "tests/test_fines.py",
        FINES_TESTS.replace("assert fine(3) == 0", "pass"),
    );
    let mut found = found(&review(&project, &[]).1);
    found.sort();
    assert_eq!(
        found,
        ["no-print a.py:2", "weakened-test tests/test_fines.py:9"]
    );
}

#[test]
fn a_linter_s_results_are_kept_only_on_changed_lines() {
    let project = library();
    project
        .write("my notes.py", "a = 1\n")
        .commit()
        .branch()
        .write("my notes.py", "a = 1\nb = 2\n");
    let result = |rule: &str, uri: &str, line: u32| {
        let place = json!({ "artifactLocation": { "uri": uri }, "region": { "startLine": line } });
        json!({ "ruleId": rule, "level": "error", "message": { "text": "Unused" }, "locations": [{ "physicalLocation": place }] })
    };
    let results = [
        result("old", "my%20notes.py", 1),
        result("new", "file:///ci/checkout/my%20notes.py", 2),
        result("drive", r"D:\ci\my notes.py", 2),
        result("beyond", "my notes.py", 9),
        result("absent", "../b.py", 2),
    ];
    project.write(
        "../lint.sarif",
        format!(
            "\u{feff}{}",
            json!({ "runs": [{ "tool": { "driver": { "name": "lint" } }, "results": results }] })
        ),
    );
    assert_eq!(
        found(&review(&project, &["--import", "../lint.sarif"]).1),
        ["lint/drive my notes.py:2", "lint/new my notes.py:2"]
    );
    let warned = project
        .regreen(&["review", "--import", "../lint.sarif"])
        .stderr;
    assert!(warned.contains("such as ../b.py"), "{warned}");
}

#[test]
fn a_dismissal_outlasts_moved_lines_and_can_be_shared_or_undone() {
    let mut project = faulty();
    let fingerprint = review(&project, &[]).1["findings"][0]["fingerprint"]
        .as_str()
        .unwrap()
        .to_owned();
    let dismiss = |project: &Project, flags: &[&str]| {
        assert_eq!(
            project
                .regreen(&[&["dismiss", &fingerprint], flags].concat())
                .code,
            0
        )
    };
    let before = project.state();
    dismiss(&project, &["--reason", "Titles are fixed."]);
    assert_eq!(project.state(), before);
    let (code, report) = review(
        project
            .write("library/find.py", format!("import os\n\n{LOOKUP}"))
            .commit(),
        &[],
    );
    assert_eq!((code, &report["metadata"]["dismissed"]), (0, &json!(1)));
    dismiss(&project, &["--undo"]);
    assert_eq!(review(&project, &[]).0, 1);

    project.git(&["checkout", "-q", "main"]);
    dismiss(&project, &["--reason", "Titles are fixed.", "--share"]);
    project.commit().git(&["rebase", "-q", "main", "change"]);
    assert_eq!(
        review(project.set_env("REGREEN_STATE", "../teammate"), &[]).0,
        0
    );
    assert_eq!(
        project
            .regreen(&["dismiss", "nonsense", "--reason", "None."])
            .code,
        2
    );
}

#[test]
fn a_damaged_store_does_not_stop_a_review() {
    let project = faulty();
    let done = project
        .write(
            ".git/regreen/state.db",
            "not a database, just text that is long enough".repeat(9),
        )
        .regreen(&["review"]);
    assert!(
        done.code == 1 && done.stderr.contains("damaged"),
        "{done:?}"
    );
}

#[test]
fn each_format_places_the_finding() {
    let project = library();
    project.branch().write("a, b.py", LOOKUP);
    let render = |format| project.regreen(&["review", "--format", format]);
    assert!(
        project
            .regreen(&["review", "--group-by", "file"])
            .stdout
            .starts_with("a, b.py\n")
    );
    assert!(render("markdown").stdout.contains("#### `a, b.py:2`"));
    assert!(
        render("github")
            .stdout
            .starts_with("::error file=a%2C b.py,line=2,endLine=2,title=sql-injection")
    );
    assert_eq!(
        render("gitlab").json()[0]["location"],
        json!({ "path": "a, b.py", "lines": { "begin": 2 } })
    );
    project.write("../own.sarif", render("sarif").stdout);
    assert!(
        found(&review(&project, &["--import", "../own.sarif"]).1)
            .contains(&"regreen/sql-injection a, b.py:2".into())
    );
}

#[test]
fn the_library_s_report_groups_its_findings_and_survives_json() {
    let project = faulty();
    let options = regreen::Options::new(&project.root).with_env(project.env.clone());
    let report = regreen::review(&options, &regreen::ReviewRequest::default()).unwrap();
    assert!(report.has_critical());
    assert_eq!(
        report
            .by_severity()
            .values()
            .map(Vec::len)
            .collect::<Vec<_>>(),
        [0, 0, 0, 1]
    );
    assert_eq!(
        report.by_file().keys().collect::<Vec<_>>(),
        [&"library/find.py"]
    );
    assert_eq!(
        serde_json::from_str::<regreen::ReviewReport>(&serde_json::to_string(&report).unwrap())
            .unwrap(),
        report
    );
}

#[test]
fn the_log_of_a_linter_that_did_not_finish_fails_the_review() {
    let project = library();
    project.branch().write("library/limit.py", "LIMIT = 9\n");
    let notice = |level: &str| json!([{ "level": level, "message": { "text": "Parsing error" } }]);
    for (invocation, error) in [
        (
            json!({ "executionSuccessful": false }),
            Some("lint did not finish"),
        ),
        (
            json!({ "toolConfigurationNotifications": notice("error") }),
            Some("Parsing error"),
        ),
        (
            json!({ "executionSuccessful": true, "toolExecutionNotifications": notice("error") }),
            Some("Parsing error"),
        ),
        (
            json!({ "executionSuccessful": true, "toolExecutionNotifications": notice("warning") }),
            None,
        ),
    ] {
        let run = json!({ "tool": { "driver": { "name": "lint" } }, "invocations": [invocation] });
        project.write("../lint.sarif", json!({ "runs": [run] }).to_string());
        let (code, report) = review(&project, &["--import", "../lint.sarif"]);
        assert_eq!(
            (code, report["success"] == true),
            if error.is_some() {
                (2, false)
            } else {
                (0, true)
            }
        );
        assert!(
            report["errors"].to_string().contains(error.unwrap_or("[]")),
            "{report:#}"
        );
    }
}
