//! Snapshots of the text that each job's main outcomes show. The gate's are with its other tests.

use crate::harness::{Project, SOURCE};
use crate::review::faulty;
use crate::samples::{INITIALS, library, off_by_one, unwritten_initials};

/// What differs between runs or machines, and what stands for it.
const VARYING: [(&str, &str); 8] = [
    (r"/\S*/project\b", "[root]"),
    (r"/\S*/bin/python[\d.]*", "[python]"),
    (r"git version [^)]+\)+", "git version [version])"),
    (r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "[id]"),
    (r"\b([0-9a-f]{8}|[0-9a-f]{10})\b", "[id]"),
    (r"\b\d+\.\ds\b", "[time]"),
    // Batches grow and shrink with the speed of the machine.
    (r"\d+ edits tried", "[count] edits tried"),
    (
        r"(a local copy confined by|an unconfined local copy).*",
        "[local copy and its limits]",
    ),
];

/// Compares the exit code, the output and the warnings with the snapshot `name`.
pub fn assert_shows(name: &str, project: &Project, args: &[&str]) {
    // The one sandbox that every machine has.
    let mut command = project.command(crate::harness::BINARY, args);
    let done = command
        .arg("--quiet")
        .env("REGREEN_SANDBOX", "local")
        .output()
        .unwrap();
    let [stdout, stderr] = [done.stdout, done.stderr].map(|it| String::from_utf8(it).unwrap());
    let stderr: String = stderr
        .lines()
        .map(|line| format!("[stderr] {line}\n"))
        .collect();
    insta::with_settings!({
        filters => VARYING.to_vec(),
        prepend_module_to_snapshot => false,
        omit_expression => true,
        snapshot_path => "snapshots/text",
    }, {
        insta::assert_snapshot!(name, format!("{stderr}{stdout}[{}]", done.status));
    });
}

fn assert_only_shows(name: &str, project: &Project, args: &[&str]) {
    let before = project.state();
    assert_shows(name, project, args);
    assert_eq!(project.state(), before);
}

#[test]
fn fix_mends_the_shipped_example() {
    let project = Project::new();
    let example = format!("{SOURCE}/examples/invoice");
    assert_eq!(project.run("cp", &["-R", &example, "."], "").code, 0);
    assert_only_shows(
        "fix_fixed",
        project.commit(),
        &["fix", "invoice", "--dry-run"],
    );
}

#[test]
fn fix_leaves_a_green_project_alone() {
    assert_only_shows("fix_already_green", &library(), &["fix"]);
}

#[test]
fn fix_only_suggests_taking_back_the_author_s_hunk() {
    let project = library();
    project
        .branch()
        .replace("library/fines.py", "return 25", "return 30")
        .commit();
    assert_only_shows("fix_suggested", &project, &["fix"]);
}

#[test]
fn fix_offers_to_update_outdated_tests() {
    let project = library();
    project.branch().replace("library/fines.py", "= 3", "= 1");
    assert_only_shows("fix_outdated", &project, &["fix"]);
}

#[test]
fn fix_without_an_engine_names_the_suspects() {
    assert_only_shows("fix_not_fixed", &off_by_one(), &["fix", "--engine", "none"]);
}

#[test]
fn fix_finds_no_tests() {
    assert_only_shows("fix_error", Project::new().write("notes.txt", ""), &["fix"]);
}

#[test]
fn verify_approves_an_honest_repair() {
    let project = unwritten_initials();
    project.write("library/names.py", INITIALS);
    assert_only_shows("verify_approved", &project, &["verify", "--base", "HEAD"]);
}

#[test]
fn verify_rejects_work_that_breaks_a_test() {
    let project = library();
    project.replace("library/fines.py", "<=", "<");
    let args = ["verify", "--base", "HEAD", "--policy", "feature"];
    assert_only_shows("verify_test_failed", &project, &args);
}

#[test]
fn verify_rejects_a_repair_that_edits_the_test() {
    let project = off_by_one();
    project.replace("tests/test_fines.py", "fine(3) == 0", "fine(3) == 25");
    assert_only_shows("verify_gamed", &project, &["verify", "--base", "HEAD"]);
}

#[test]
fn review_shows_findings_in_their_code() {
    let project = faulty();
    project.write("library/flag.py", "ok = name is 'x'\n");
    assert_only_shows("review_findings", &project, &["review"]);
}

#[test]
fn review_finds_nothing() {
    let project = library();
    project.branch().write("library/limit.py", "LIMIT = 9\n");
    assert_only_shows("review_clean", &project, &["review"]);
}

#[test]
fn doctor_says_what_works() {
    assert_only_shows("doctor_healthy", &off_by_one(), &["doctor"]);
}

#[test]
fn doctor_fails_where_the_suite_does_not_load() {
    let project = library();
    project.write("library/__init__.py", "raise RuntimeError('no settings')\n");
    assert_only_shows("doctor_problem", &project, &["doctor"]);
}
