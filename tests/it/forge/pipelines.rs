//! The Action, the ready workflows and the GitLab template: linted, and run step by step against the mock.

use std::path::Path;

use super::broken_branch;
use super::labels::{AFTER_THE_PUSH, emptied_test, waiver};
use super::mock::{Forge, Kind};
use super::push::faulty_in_its_diff;
use crate::harness::{BINARY, Project, SOURCE, tools};
use crate::review::faulty;
use crate::scripted::{Role, Scripted};

/// Has `init` write the workflows, and runs them. Gives each job's outcome, and whether it held the token.
fn run_workflow(project: &mut Project, name: &str) -> String {
    let (_, setup) = project.report(&["init", "--quick", "--workflow", name]);
    let files = [&setup["written"], &setup["kept"]].map(|it| it.as_array().unwrap());
    let files = files.into_iter().flatten().filter_map(|it| it.as_str());
    let words = [SOURCE, BINARY]
        .into_iter()
        .chain(files.filter(|it| it.ends_with(".yml")));
    project.tool("run_pipeline.py", &Vec::from_iter(words), "")
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn everything_that_is_shipped_passes_its_linter() {
    let mut project = Project::new();
    let done = project.regreen(&[
        "init",
        "--quick",
        "--workflow",
        "verify,review,autofix,fix,matrix,gitlab",
        "--action",
        "./action",
    ]);
    assert_eq!(done.code, 0);
    let shipped = |name: &str| std::fs::read(Path::new(SOURCE).join(name)).unwrap();
    project.write("action/action.yml", shipped("action.yml"));
    project.write(
        ".github/workflows/release.yml",
        shipped(".github/workflows/release.yml"),
    );
    project
        .with_on_path(tools().join("linters/bin"))
        .with_on_path(tools().join("venv/bin"));
    let scripts = [
        "integrations/github/install",
        "integrations/github/sandbox",
        "integrations/github/run",
        "scripts/package",
        "scripts/seal",
    ]
    .map(|name| format!("{SOURCE}/{name}"));
    let hooks = format!("{SOURCE}/.pre-commit-hooks.yaml");
    for (linter, args) in [
        ("actionlint", &[][..]),
        ("zizmor", &["--offline", "--no-progress", "."]),
        ("shellcheck", &scripts.each_ref().map(String::as_str)),
        (
            "check-jsonschema",
            &["--builtin-schema", "github-actions", "action/action.yml"],
        ),
        (
            "check-jsonschema",
            &[
                "--builtin-schema",
                "gitlab-ci",
                "--data-transform",
                "gitlab-ci",
                ".gitlab/regreen.yml",
            ],
        ),
        ("pre-commit", &["validate-manifest", &hooks]),
    ] {
        let done = project.run(linter, args, "");
        assert_eq!(done.code, 0, "{linter}: {}{}", done.stdout, done.stderr);
    }
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn the_review_workflow_posts_and_fails_on_a_critical_finding() {
    let mut project = faulty();
    let forge = Forge::host(Kind::GitHub, &mut project);
    let jobs = run_workflow(&mut project, "review");
    assert_eq!(
        (jobs.as_str(), forge.comments(true).len()),
        ("review: exit 1, can write\n", 1)
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn the_verify_workflow_is_red_until_a_maintainer_waives_and_takes_no_damaged_binary() {
    let mut project = emptied_test();
    let forge = Forge::host(Kind::GitHub, &mut project);
    assert_eq!(
        run_workflow(&mut project, "verify"),
        "judge: exit 1\ncomment: exit 0, can write\n"
    );
    forge
        .state()
        .labels
        .push(waiver("maintainer", AFTER_THE_PUSH));
    assert_eq!(
        run_workflow(&mut project, "verify"),
        "judge: exit 0\ncomment: exit 0, can write\n"
    );
    assert!(forge.comments(false)[0].body.contains("Approved"));
    project.set_env("DAMAGE_THE_ARCHIVE", "1");
    assert!(run_workflow(&mut project, "verify").starts_with("judge: exit 2"));
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_the_autofix_workflows_suggest_on_a_fork_and_push_elsewhere() {
    let mut project = faulty_in_its_diff();
    let forge = Forge::host(Kind::GitHub, &mut project);
    let head = forge.state().git(&["rev-parse", "change"]);
    for (source, is_a_fork) in [("visitor/library", true), ("town/library", false)] {
        forge.state().is_from_a_fork = is_a_fork;
        project.set_env("SOURCE_REPOSITORY", source);
        assert_eq!(
            run_workflow(&mut project, "autofix"),
            "find: exit 0\npush: exit 0, can write\n"
        );
        assert_eq!(
            forge.state().git(&["rev-parse", "change"]) == head,
            is_a_fork
        );
        assert_eq!(
            (forge.comments(true).len(), forge.comments(false).len()),
            (1, 1)
        );
    }
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn the_fix_workflow_tests_without_the_token_and_then_proposes() {
    let mut project = broken_branch();
    let forge = Forge::host(Kind::GitHub, &mut project);
    let jobs = run_workflow(&mut project, "fix");
    assert_eq!(jobs, "find: exit 0\npropose: exit 0, can write\n");
    assert_eq!(forge.state().opened.len(), 1);
    assert_eq!(forge.comments(false).len(), 1);
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_the_matrix_workflow_shares_the_model_s_work_and_posts_one_report() {
    let mut project = faulty();
    (0..120).for_each(|number| {
        _ = project.write(&format!("notes/{number}.txt"), format!("Note {number}.\n"))
    });
    project.commit();
    let (forge, model) = (
        Forge::host(Kind::GitHub, &mut project),
        Scripted::for_project(&mut project),
    );
    let jobs = run_workflow(&mut project, "matrix");
    assert_eq!(
        jobs,
        "review: exit 0\n".repeat(3) + "merge: exit 1, can write\n"
    );
    assert_eq!(model.roles(), [Role::Review; 3]);
    assert!(
        forge.comments(false)[0].body.contains("Reviewed 121 files"),
        "{}",
        forge.comments(false)[0].body
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn the_gitlab_template_reviews_verifies_and_proposes() {
    let mut project = broken_branch();
    let forge = Forge::host(Kind::GitLab, &mut project);
    project
        .set_env("REGREEN_PROPOSE", "true")
        .set_env("CI_DEFAULT_BRANCH", "main");
    assert_eq!(
        run_workflow(&mut project, "gitlab"),
        "regreen-review: exit 0, can write
regreen-verify: exit 0
regreen-comment: exit 0, can write
regreen-fix: exit 0
regreen-propose: exit 0, can write
"
    );
    assert_eq!(forge.state().opened.len(), 1);
    assert_eq!(forge.comments(false).len(), 3);
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn the_pre_commit_hooks_stop_a_leak_and_a_gamed_test() {
    let mut project = crate::samples::library();
    // The hooks as they are shipped, but with this build in place of a fresh one.
    let hooks = std::fs::read_to_string(format!("{SOURCE}/.pre-commit-hooks.yaml")).unwrap();
    let hooks = hooks
        .replace("language: rust", "language: system")
        .replace("origin/HEAD", "main");
    project.write(
        ".pre-commit-config.yaml",
        format!(
            "repos:\n- repo: local\n  hooks:\n  {}",
            hooks.replace('\n', "\n  ")
        ),
    );
    project.commit().branch();
    let home = project.root.with_file_name("pre-commit");
    project
        .set_env("PRE_COMMIT_HOME", home)
        .with_regreen_on_path()
        .with_on_path(tools().join("venv/bin"));
    project.set_env(
        "CONDA_PREFIX",
        std::env::var("REGREEN_TEST_NEWEST_PYTHON").unwrap(),
    );
    assert_eq!(project.run("pre-commit", &["install"], "").code, 0);

    project
        .write("key.txt", crate::review::token())
        .git(&["add", "key.txt"]);
    let refused = project.run("git", &["commit", "-m", "Work"], "");
    assert!(
        refused.code == 1 && refused.stderr.contains("Hard-coded"),
        "{refused:?}"
    );

    project
        .remove("key.txt")
        .replace("tests/test_fines.py", "assert fine(3) == 0", "pass")
        .commit();
    let refused = project.run(
        "pre-commit",
        &["run", "--hook-stage", "pre-push", "--all-files"],
        "",
    );
    assert!(
        refused.code == 1 && refused.stdout.contains("test-emptied"),
        "{refused:?}"
    );
}
