//! Each mistake is named with its remedy, exits 2, and leaves the tree alone.

use super::fix;
use crate::harness::{BINARY, Project};
use crate::samples::{library, off_by_one};

#[track_caller]
fn assert_refused(project: &Project, flags: &[&str], words: &[&str]) {
    let before = project.state();
    let errors = fix(project, flags, "error")["errors"].to_string();
    assert!(words.iter().all(|word| errors.contains(word)), "{errors}");
    assert_eq!(project.state(), before);
}

#[test]
fn a_folder_that_is_no_repository() {
    assert_refused(
        library().write("../plain/a.py", ""),
        &["../plain"],
        &["not a git repository", "git init"],
    );
}

#[test]
fn no_runner_and_no_tests() {
    assert_refused(
        Project::new().write("notes.txt", ""),
        &[],
        &["no test", "--test"],
    );
    assert_refused(
        library().write("tests/test_fines.py", ""),
        &[],
        &["no tests were found"],
    );
}

#[test]
fn a_missing_dependency_in_the_source_or_in_conftest() {
    for file in ["library/__init__.py", "tests/conftest.py"] {
        assert_refused(
            library().write(file, "import barcode_reader_sdk\n"),
            &[],
            &["barcode_reader_sdk", "pip install"],
        );
    }
}

#[test]
fn unresolved_conflicts() {
    let project = library();
    project
        .branch()
        .replace("library/fines.py", "25", "26")
        .commit()
        .git(&["checkout", "-q", "main"]);
    project.replace("library/fines.py", "25", "27").commit();
    assert_eq!(project.run("git", &["merge", "change"], "").code, 1);
    assert_refused(
        &project,
        &[],
        &["library/fines.py has unresolved merge conflicts"],
    );
}

#[test]
fn a_mistyped_key_an_unknown_base_and_an_unknown_test() {
    assert_refused(
        off_by_one().write("regreen.toml", "budgit = \"5s\"\n"),
        &[],
        &["regreen.toml:1", "Did you mean `budget`"],
    );
    assert_refused(
        &off_by_one(),
        &["--base", "mian"],
        &["unknown revision `mian`"],
    );
    assert_refused(
        &off_by_one(),
        &["--select", "tests/test_absent.py"],
        &["test_absent.py"],
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_full_disk() {
    let mut project = off_by_one();
    let small = project.root.with_file_name("small");
    let before = project.write("../small/.keep", "").state();
    project.set_env("XDG_CACHE_HOME", &small);
    // A tiny file system of the test's own, in a mount namespace that ends with it.
    let script = "mount -t tmpfs -o size=16k none \"$1\" && exec \"$0\" fix";
    let done = project.run(
        "unshare",
        &[
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            script,
            BINARY,
            small.to_str().unwrap(),
        ],
        "",
    );
    assert!(
        done.code == 2 && done.stderr.contains("disk is full"),
        "{done:?}"
    );
    assert_eq!(project.state(), before);
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_read_only_checkout_still_gets_its_patch() {
    let project = off_by_one();
    let read_only = |flags: &str| {
        let script = format!(
            "mount --bind -o ro \"$PWD\" \"$PWD\" && exec \"$0\" fix -C \"$PWD\" --format json {flags}"
        );
        project.run(
            "unshare",
            &["--map-root-user", "--mount", "sh", "-c", &script, BINARY],
            "",
        )
    };
    assert_eq!(read_only("--dry-run").json()["status"], "fixed");
    let refused = read_only("");
    assert!(
        refused.code == 2 && refused.json()["patch"].is_string(),
        "{refused:?}"
    );
}

#[test]
fn a_mistake_in_the_arguments_is_json_when_json_was_asked_for() {
    let (code, report) = library().report(&["fix", "--timeout", "soon"]);
    assert!(
        code == 2
            && report["errors"][0]
                .as_str()
                .unwrap()
                .contains("not a duration"),
        "{report}"
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn doctor_finds_bubblewrap() {
    let done = library().regreen(&["doctor", "--quick"]);
    assert!(
        done.code == 0 && done.stdout.contains("sandbox     bubblewrap"),
        "{done:?}"
    );
}

#[test]
fn doctor_says_how_to_install_a_missing_dependency() {
    let (code, report) = library()
        .write("library/__init__.py", "import barcode_reader_sdk\n")
        .report(&["doctor"]);
    let tests = report["checks"]
        .as_array()
        .unwrap()
        .iter()
        .find(|check| check["name"] == "tests")
        .unwrap();
    assert_eq!((code, &tests["state"]), (1, &"problem".into()));
    assert!(tests["remedy"].as_str().unwrap().contains("pip install"));
}
