//! What reaches the user's tree, index and branch.

use std::process::Stdio;
use std::time::{Duration, Instant};

use super::fix;
use crate::harness::{BINARY, Project};
use crate::samples::{FINES, library, off_by_one};

const FILE: &str = "library/fines.py";

#[test]
fn a_dry_run_changes_nothing_and_its_patch_applies() {
    let project = off_by_one();
    let before = project.state();
    let report = fix(&project, &["--dry-run"], "fixed");
    assert_eq!(project.state(), before);
    assert_eq!(
        project
            .run("git", &["apply"], report["patch"].as_str().unwrap())
            .code,
        0
    );
    assert_eq!(project.read(FILE), FINES);
}

#[test]
fn only_the_faulty_bytes_change_however_the_file_was_saved() {
    let ways: [fn(&str) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.trim_end().into(),
        |text| [b"# coding: latin-1\n# caf\xe9\n", text.as_bytes()].concat(),
    ];
    for save in ways {
        let project = library();
        fix(
            project
                .write(FILE, save(&FINES.replace("<=", "<")))
                .commit(),
            &[],
            "fixed",
        );
        assert_eq!(std::fs::read(project.root.join(FILE)).unwrap(), save(FINES));
    }
}

#[test]
fn a_second_patch_of_one_run_waits_until_the_first_is_undone() {
    let project = Project::new();
    let code = "def fee(days):\n    rate = 3\n\n\n\n    return days + rate\n";
    let test = "from fees import fee\n\ndef test_fee():\n    assert fee(2) == 6\n";
    project
        .write("fees.py", code)
        .write("test_fees.py", test)
        .commit();
    let report = fix(&project, &[], "suggested");
    let patches = report["alternatives"].as_array().unwrap();
    let edits_the_rate = |patch: &serde_json::Value| patch.to_string().contains("-    rate");
    let elsewhere = patches
        .iter()
        .position(|it| edits_the_rate(it) != edits_the_rate(&report["patch"]));
    let second = [
        "apply",
        "--alternative",
        &(elsewhere.unwrap() + 1).to_string(),
    ];
    assert_eq!(project.regreen(&["apply"]).code, 0);
    assert!(project.regreen(&second).stderr.contains("regreen undo"));
    project.regreen(&["undo"]);
    assert_eq!(project.read("fees.py"), code);
    assert_eq!(project.regreen(&second).code, 0);
}

#[test]
fn undo_keeps_later_edits_and_refuses_when_the_fixed_line_has_changed() {
    let project = off_by_one();
    project
        .write("NOTES.md", "staged\n")
        .git(&["add", "NOTES.md"]);
    let before = project
        .write("NOTES.md", "edited\n")
        .write("scratch.txt", "mine\n")
        .state();
    fix(&project, &[], "fixed");

    let edited = project
        .replace(FILE, "<= GRACE_DAYS:", "<= GRACE_DAYS:  # inclusive")
        .state();
    let refused = project.regreen(&["undo"]);
    assert_eq!((refused.code, project.state()), (2, edited));
    assert!(refused.stderr.contains(FILE));

    project.replace(FILE, "  # inclusive", "").replace(
        FILE,
        "GRACE_DAYS = 3",
        "# Fines.\nGRACE_DAYS = 3",
    );
    assert_eq!(project.regreen(&["undo"]).code, 0);
    assert_eq!(project.replace(FILE, "# Fines.\n", "").state(), before);
    assert_eq!(project.regreen(&["undo"]).code, 2);
}

#[test]
fn a_commit_holds_the_fix_alone_under_line_ending_conversion() {
    let project = off_by_one();
    project.git(&["config", "core.autocrlf", "true"]);
    project.remove(FILE).git(&["checkout", FILE]);
    project
        .write("NOTES.md", "staged\r\n")
        .git(&["add", "NOTES.md"]);
    project.replace(FILE, "pages = 0", "pages = 0  # so far");
    let report = fix(&project, &["--commit"], "fixed");
    assert_eq!(report["commit"], project.git(&["rev-parse", "HEAD"]).trim());
    assert_eq!(project.git(&["show", "HEAD:library/fines.py"]), FINES);
    assert_eq!(
        project.git(&["status", "--short"]),
        "A  NOTES.md\n M library/fines.py\n"
    );
    assert_eq!(
        project.read(FILE),
        FINES
            .replace("pages = 0", "pages = 0  # so far")
            .replace('\n', "\r\n")
    );
}

fn with_hook(script: &str) -> Project {
    let project = off_by_one();
    project.write_script(".git/hooks/pre-commit", &format!("#!/bin/sh\n{script}\n"));
    project
}

#[test]
fn what_a_formatter_s_hook_makes_of_the_fix_is_judged_and_committed() {
    let project = with_hook(
        "grep -q tidy library/fines.py && exit 0; echo '# tidy' >> library/fines.py; exit 1",
    );
    assert!(
        fix(&project, &["--commit"], "fixed")["patch"]
            .as_str()
            .unwrap()
            .contains("+# tidy")
    );
    assert_eq!(
        project.git(&["show", "HEAD:library/fines.py"]),
        format!("{FINES}# tidy\n")
    );
    assert_eq!(project.git(&["status", "--short"]), "");
}

#[test]
fn a_hook_that_refuses_or_breaks_the_fix_leaves_everything_as_it_was() {
    let breaks =
        "sed -i.old s/25/26/ library/fines.py; rm library/fines.py.old; git add library/fines.py";
    for (script, said) in [
        ("echo 'not on a Friday'; exit 1", "not on a Friday"),
        (breaks, "the judge rejects"),
    ] {
        let project = with_hook(script);
        let before = project.state();
        assert!(
            fix(&project, &["--commit"], "error")["errors"]
                .to_string()
                .contains(said)
        );
        assert_eq!(project.state(), before);
    }
}

#[test]
fn two_runs_at_once_leave_one_fix_and_one_undo() {
    let project = off_by_one();
    let before = project.state();
    let runs = std::thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(|| project.regreen(&["fix"])))
            .map(|run| run.join().unwrap())
    });
    assert!(runs.iter().any(|run| run.code == 0), "{runs:#?}");
    assert_eq!(project.read(FILE), FINES);
    assert_eq!(
        (project.regreen(&["undo"]).code, project.state()),
        (0, before)
    );
}

/// Starts `fix`, and returns once its events hold `stage`.
fn fix_until(project: &Project, stage: &str) -> std::process::Child {
    project.write("../events.jsonl", "");
    let mut command = project.command(
        BINARY,
        &["fix", "--events", "../events.jsonl", "--format", "json"],
    );
    let mut run = command
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let deadline = Instant::now() + Duration::from_secs(120);
    while !project.read("../events.jsonl").contains(stage) {
        assert!(
            Instant::now() < deadline && run.try_wait().unwrap().is_none(),
            "it never got to {stage}"
        );
        std::thread::sleep(Duration::from_millis(2));
    }
    run
}

#[test]
fn a_kill_at_any_stage_loses_nothing() {
    let project = off_by_one();
    let before = project.state();
    for stage in ["Running the tests", "flakiness", "Searching", "Proving"] {
        let mut run = fix_until(&project, stage);
        run.kill().unwrap();
        run.wait().unwrap();
        assert_eq!(project.state(), before, "{stage}");
    }
    fix(&project, &[], "fixed");
}

#[test]
fn ctrl_c_ends_the_run_with_130_and_a_report() {
    let project = library();
    project.write(
        "tests/test_slow.py",
        "import time\n\n\ndef test_slow():\n    time.sleep(500)\n",
    );
    let run = fix_until(&project, "Running the tests");
    assert_eq!(
        project
            .run("sh", &["-c", &format!("kill -INT {}", run.id())], "")
            .code,
        0
    );
    let done = run.wait_with_output().unwrap();
    assert_eq!(done.status.code(), Some(130));
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&done.stdout).unwrap()["status"],
        "error"
    );
}

#[test]
fn an_edit_during_the_run_is_kept_and_holds_the_fix_back() {
    let project = off_by_one();
    let run = fix_until(&project, "Searching");
    let edited = project
        .write("library/__init__.py", "# Being written.\n")
        .state();
    let done = run.wait_with_output().unwrap();
    assert_eq!((done.status.code(), project.state()), (Some(1), edited));
    assert!(
        String::from_utf8_lossy(&done.stdout)
            .contains("library/__init__.py changed while regreen ran")
    );
}

#[test]
fn a_run_stored_in_format_1_is_applied_and_a_newer_one_is_refused() {
    let project = Project::new();
    let stored = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/state-1/runs");
    project
        .write("limit.py", "LIMIT = 1\n")
        .commit()
        .write(".git/regreen/.keep", "");
    assert_eq!(
        project.run("cp", &["-R", stored, ".git/regreen"], "").code,
        0
    );
    assert_eq!(project.regreen(&["apply", "0"]).code, 0);
    assert_eq!(project.read("limit.py"), "LIMIT = 2\n");
    let refused = project
        .write(".git/regreen/runs/later/run.json", "{\"format\": 999}")
        .regreen(&["undo"]);
    assert!(
        refused.code == 2 && refused.stderr.contains("newer regreen"),
        "{refused:?}"
    );
}
