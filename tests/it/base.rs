//! "Before" is the real base: its files through git's filters, and its submodules at their own commits.

use serde_json::{Value, json};

use crate::harness::{BINARY, Project};
use crate::samples::{library, off_by_one};

const RATE_TEST: &str =
    "from rates.rate import RATE\n\n\ndef test_rate():\n    assert RATE == 20\n";

fn verify(project: &Project) -> (i32, Value) {
    project.report(&["verify", "--base", "main", "--policy", "feature"])
}

/// A test that also failed on the base would only be a warning.
#[track_caller]
fn assert_newly_broken(project: &Project) {
    let (code, verdict) = verify(project);
    assert_eq!(
        (code, &verdict["before"]["failures"]),
        (1, &json!(0)),
        "{verdict:#}"
    );
    assert!(
        verdict["after"]["failures"].as_u64() > Some(0),
        "{verdict:#}"
    );
}

fn with_filter() -> Project {
    let project = library();
    project.git(&["config", "filter.pack.clean", "base64"]);
    project.git(&["config", "filter.pack.smudge", "base64 -d"]);
    project.write(".gitattributes", "*.packed filter=pack\n");
    project
}

/// Makes `name` beside the project, with one file.
fn neighbour(project: &Project, name: &str, file: &str, content: &str) {
    let folder = format!("../{name}");
    project
        .write(&format!("{folder}/{file}"), content)
        .git(&["init", "-q", "-b", "main", &folder]);
    commit_in(project, &folder);
}

fn commit_in(project: &Project, folder: &str) {
    project.git(&["-C", folder, "add", "-A"]);
    project.git(&["-C", folder, "commit", "-q", "-m", "Work"]);
}

fn submodule(project: &Project, folder: &str, args: &[&str]) {
    project.git(
        &[
            &[
                "-C",
                folder,
                "-c",
                "protocol.file.allow=always",
                "submodule",
                "-q",
            ],
            args,
        ]
        .concat(),
    );
}

fn with_submodule() -> Project {
    let project = library();
    neighbour(&project, "rates", "rate.py", "RATE = 20\n");
    submodule(&project, ".", &["add", "../rates", "rates"]);
    project.write("tests/test_rate.py", RATE_TEST).commit();
    project
}

#[test]
fn the_base_s_files_pass_through_the_base_s_filters() {
    let project = with_filter();
    let attributes =
        "*.packed filter=pack\n*.dos eol=crlf\n*.wide working-tree-encoding=UTF-16LE\n*.id ident\n";
    let test = r#"
def test_files():
    assert open("a b.packed").read() == open(" odd\n.packed").read() == "20\n"
    assert open("a.dos", "rb").read() == b"20\r\n"
    assert open("a.wide", "rb").read() == b"2\x000\x00"
    assert open("a.id").read().startswith("$Id: ")
"#;
    let files = [
        ("a b.packed", "20\n"),
        (" odd\n.packed", "20\n"),
        ("a.dos", "20\r\n"),
        ("a.wide", "2\x000\x00"),
        ("a.id", "$Id$"),
    ];
    for (file, content) in files {
        project.write(file, content);
    }
    project
        .write(".gitattributes", attributes)
        .write("tests/test_files.py", test)
        .commit()
        .branch();
    for (file, _) in files {
        project.write(file, "22");
    }
    assert_newly_broken(&project);
    assert_newly_broken(project.write(".gitattributes", ""));
}

#[test]
fn a_file_that_differs_only_through_a_filter_is_no_change() {
    let project = with_filter();
    project
        .write("hidden.packed", "20\n")
        .write("untracked.packed", "20\n")
        .commit()
        .branch();
    project.git(&["update-index", "--assume-unchanged", "hidden.packed"]);
    project.git(&["rm", "-q", "--cached", "untracked.packed"]);
    assert_eq!(project.report(&["review"]).1["files"], json!([]));
    assert_eq!(
        project.write("hidden.packed", "2\n").report(&["review"]).1["files"][0]["path"],
        "hidden.packed"
    );
}

#[test]
fn a_nested_submodule_is_at_its_old_commit_and_without_its_new_files() {
    let project = library();
    neighbour(&project, "inner", "value.py", "VALUE = 20\n");
    neighbour(
        &project,
        "rates",
        "rate.py",
        "from rates.inner.value import VALUE as RATE\n",
    );
    submodule(&project, "../rates", &["add", "../inner", "inner"]);
    commit_in(&project, "../rates");
    submodule(&project, ".", &["add", "../rates", "rates"]);
    submodule(&project, ".", &["update", "--init", "--recursive"]);
    project
        .write("tests/test_rate.py", RATE_TEST)
        .commit()
        .branch();
    project
        .write("rates/inner/value.py", "VALUE = 2\n")
        .write("rates/inner/__init__.py", "raise ValueError\n");
    assert_newly_broken(&project);
    commit_in(&project, "rates/inner");
    commit_in(&project, "rates");
    assert_newly_broken(project.commit());
}

#[test]
fn a_submodule_that_the_change_removes_is_there_before_it() {
    let project = with_submodule();
    project.branch().git(&["rm", "-q", "rates"]);
    assert_newly_broken(project.commit());
}

#[test]
fn a_submodule_that_the_change_adds_is_not_there_before_it() {
    let project = library();
    project
        .write("rates/rate.py", "RATE = 20\n")
        .write("tests/test_rate.py", RATE_TEST)
        .commit()
        .branch();
    neighbour(&project, "rates", "rate.py", "RATE = 20\n");
    project.write("../rates/__init__.py", "raise ValueError\n");
    commit_in(&project, "../rates");
    project.git(&["rm", "-q", "-r", "rates"]);
    submodule(&project, ".", &["add", "../rates", "rates"]);
    assert_newly_broken(project.commit());
}

#[test]
fn a_submodule_s_commit_that_is_not_here_is_an_error_with_a_remedy() {
    let project = with_submodule();
    let absent = "1234567890".repeat(4);
    project.git(&[
        "update-index",
        "--cacheinfo",
        &format!("160000,{absent},rates"),
    ]);
    project.git(&["commit", "-q", "-m", "Point elsewhere"]);
    let (code, verdict) = verify(project.branch().commit());
    let error = verdict["errors"][0].as_str().unwrap();
    assert!(
        code == 2 && error.contains(&format!("git -C rates fetch origin {absent}")),
        "{verdict:#}"
    );
}

#[test]
fn a_submodule_that_is_left_empty_is_no_obstacle() {
    let project = with_submodule();
    submodule(
        project.remove("tests/test_rate.py").commit(),
        ".",
        &["deinit", "rates"],
    );
    let (code, verdict) = verify(project.branch().write("library/limit.py", "LIMIT = 9\n"));
    assert_eq!(code, 0, "{verdict:#}");
}

#[test]
fn an_uncommitted_edit_in_a_submodule_is_part_of_the_change() {
    let project = with_submodule();
    assert_eq!(project.branch().report(&["review"]).1["files"], json!([]));
    project.write("rates/rate.py", "RATE = 2\n");
    let answer = project
        .run(BINARY, &["hook", "stop"], r#"{"session_id": "s1"}"#)
        .json();
    assert!(
        answer["decision"] == "block" && answer["reason"].to_string().contains("test_rate"),
        "{answer}"
    );
}

#[test]
fn a_fix_in_a_submodule_is_not_committed_over_it() {
    let project = off_by_one();
    neighbour(
        &project,
        "library",
        "fines.py",
        &project.read("library/fines.py"),
    );
    project.git(&["rm", "-q", "-r", "-f", "library"]);
    submodule(&project, ".", &["add", "../library", "library"]);
    let before = project.commit().state();
    let (code, report) = project.report(&["fix", "--commit"]);
    assert!(
        code == 2 && report["summary"].to_string().contains("in a submodule"),
        "{report:#}"
    );
    assert_eq!(project.state(), before);
}
