//! The change under judgement is the author's own work, whatever state git and regreen's own files are in.

use serde_json::Value;

use crate::harness::Project;
use crate::review::LOOKUP;
use crate::samples::library;

/// The files that a review looks at, and those of them that it finds a fault in.
#[track_caller]
fn reviewed(project: &Project, flags: &[&str]) -> (String, String) {
    let (_, report) = project.report(&[&["review"], flags].concat());
    let names = |list: &Value, key: &str| {
        let all = list.as_array().unwrap_or_else(|| panic!("{report:#}"));
        Vec::from_iter(all.iter().map(|it| it[key].as_str().unwrap())).join(" ")
    };
    (
        names(&report["files"], "path"),
        names(&report["findings"], "file"),
    )
}

/// Someone else has put a fault on `main`, after the author's branch left it.
fn with_a_fault_on_main() -> Project {
    let project = library();
    project.branch().write("mine.py", "LIMIT = 9\n").commit();
    project.git(&["checkout", "-q", "main"]);
    project
        .write("theirs.py", LOOKUP)
        .commit()
        .git(&["checkout", "-q", "change"]);
    project
}

#[test]
fn an_unfinished_merge_brings_in_nothing_of_the_author_s() {
    let project = with_a_fault_on_main();
    project.git(&["merge", "--no-commit", "main"]);
    assert_eq!(reviewed(&project, &[]), ("mine.py".into(), String::new()));
    project.write("late.py", LOOKUP).git(&["add", "late.py"]);
    assert_eq!(
        reviewed(&project, &["--staged"]),
        ("late.py".into(), "late.py".into())
    );
}

#[test]
fn a_local_main_that_lags_is_not_the_base() {
    let project = with_a_fault_on_main();
    project.git(&["rebase", "-q", "main"]);
    project.git(&["update-ref", "refs/remotes/origin/main", "main"]);
    project.git(&["branch", "-f", "main", "main~"]);
    assert_eq!(reviewed(&project, &[]), ("mine.py".into(), String::new()));
}

#[test]
fn a_sparse_checkout_hides_no_change_and_deletes_nothing() {
    let project = library();
    project.write("desk/old.py", LOOKUP).commit().branch();
    project
        .write("desk/new.py", LOOKUP.replace("book", "member"))
        .commit();
    project.git(&["sparse-checkout", "set", "library", "tests"]);
    assert_eq!(
        reviewed(&project, &[]),
        ("desk/new.py".into(), "desk/new.py".into())
    );
}

#[test]
fn a_large_package_that_is_renamed_keeps_its_old_faults_old() {
    let project = library();
    let write = |package: &str| {
        for number in 0..520 {
            let body = if number == 0 {
                LOOKUP
            } else {
                "A = 1\nB = 2\n"
            };
            project.write(
                &format!("{package}/m{number}.py"),
                format!("import {package}\nN = {number}\n{body}"),
            );
        }
    };
    write("before");
    project.commit().branch().git(&["rm", "-rq", "before"]);
    write("after");
    assert_eq!(reviewed(&project, &[]).1, "");
}

#[test]
fn a_damaged_database_is_set_aside_and_what_the_user_stored_is_carried_over() {
    let project = library();
    let stored = project.regreen(&[
        "memory",
        "store",
        "--content",
        "Fines are in cents.",
        "--type",
        "note",
    ]);
    assert_eq!(stored.code, 0, "{stored:?}");
    let path = project.root.join(".git/regreen/state.db");
    let mut bytes = std::fs::read(&path).unwrap();
    // The second page is the root of the cache's table.
    bytes[4096..8192].fill(0xff);
    std::fs::write(&path, bytes).unwrap();

    let found = project.regreen(&["memory", "search", "cents"]);
    assert!(
        found.stderr.contains("state.db.damaged-") && found.stdout.contains("Fines are"),
        "{found:?}"
    );
    assert_eq!(project.regreen(&["memory", "list"]).stderr, "");
}

/// A package under `src`, which tests find only through `PYTHONPATH`.
fn with_a_package_at(import_path: &str) -> (Project, String) {
    let project = Project::new();
    project
        .write(".gitignore", "__pycache__/\nenv/\n.trees/\n")
        .write("src/fees/__init__.py", "RATE = 3\n")
        .write(
            "tests/test_fees.py",
            "import fees\n\ndef test_rate():\n    assert fees.RATE == 3\n",
        )
        .commit();
    let variable = format!(
        "--env=PYTHONPATH={}",
        project.root.join(import_path).display()
    );
    (project, variable)
}

#[test]
fn a_worktree_s_tests_run_its_own_code_though_the_environment_points_at_another() {
    let (project, variable) = with_a_package_at("src");
    project.git(&["worktree", "add", "-q", ".trees/task"]);
    project.write(".trees/task/src/fees/__init__.py", "RATE = 4\n");
    let verify = ["verify", "--base=main", "--policy=feature", &variable];
    let (code, report) = project.report(&[&["-C", ".trees/task"], &verify[..]].concat());
    assert_eq!(
        (code, &report["violations"][0]["rule"]),
        (1, &"test-failed".into()),
        "{report:#}"
    );
    project.write("src/fees/more.py", "MORE = 1\n");
    assert_eq!(project.report(&verify).0, 0);
}

#[test]
fn tests_of_an_outdated_installed_copy_give_no_verdict() {
    let (project, variable) = with_a_package_at("env/site-packages");
    let origin =
        serde_json::json!({ "url": format!("file://{}", project.root.display()), "dir_info": {} });
    project
        .write("env/site-packages/fees/__init__.py", "RATE = 3\n")
        .write(
            "env/site-packages/fees-1.dist-info/direct_url.json",
            origin.to_string(),
        )
        .write("src/fees/__init__.py", "RATE = 4\n");
    let outcome = project.regreen(&["verify", "--base=main", "--policy=feature", &variable]);
    let said = outcome.stdout + &outcome.stderr;
    assert!(
        outcome.code == 2 && said.contains("pip install -e"),
        "{said}"
    );
}
