use crate::plan::examples::{Files, describe, plan, steps, steps_with};
use crate::plan::{Choices, FileFilter};

const WORKFLOW: &str = ".github/workflows/ci.yml";

fn checks_of_job(job: &str, more: Files) -> Vec<String> {
    let workflow = format!(
        "on: push\njobs:\n  ci:\n    {}",
        job.replace('\n', "\n    ")
    );
    steps(&[&[(WORKFLOW, workflow.as_str())], more].concat())
}

fn checks_of_script(script: &str, more: Files) -> Vec<String> {
    checks_of_job(
        &format!("steps:\n- run: {}", serde_json::json!(script)),
        more,
    )
}

#[test]
fn only_known_checkers_are_taken_and_in_a_form_that_changes_nothing() {
    let script = "set -e\npip install black\nsh publish.sh\nuv run black src/*.py\nmypy || true\n\
        flake8 --exit-zero\npylint $(sh list.sh)\nisort ${{ inputs.files }}\npnpm dlx eslint\nA=$(sh a.sh) pyright";
    assert_eq!(
        checks_of_script(script, &[]),
        ["Format? black src/*.py --check", "Types? pyright"]
    );
}

#[test]
fn a_step_has_its_folder_its_variables_and_its_matrix_values() {
    let job = "strategy: {matrix: {dir: [a, b], os: [x, y], include: [{dir: b, soft: true}]}}\n\
        continue-on-error: ${{ matrix.soft }}\nenv: {A: 1, TOKEN: '${{ secrets.T }}'}\n\
        defaults: {run: {working-directory: '${{ matrix.dir }}'}}\n\
        steps:\n- run: mypy\n- {run: flake8, continue-on-error: true}\n- {run: pylint, if: matrix.os == 'z'}";
    assert_eq!(
        checks_of_job(job, &[("a/a.txt", ""), ("b/b.txt", "")]),
        ["Types? A=1 mypy (in a)"]
    );
}

#[test]
fn a_workflow_that_no_change_starts_is_passed_over() {
    for (triggers, count) in [
        ("[pull_request]", 1),
        ("{push: {tags: [v]}}", 0),
        ("release", 0),
    ] {
        let workflow =
            format!("\u{feff}on: {triggers}\r\njobs: {{a: {{steps: [{{run: mypy}}]}}}}\r\n");
        assert_eq!(steps(&[(WORKFLOW, &workflow)]).len(), count, "{triggers}");
    }
}

#[test]
fn tasks_are_followed_and_a_check_is_not_repeated() {
    let files = [
        (
            "package.json",
            r#"{"scripts": {"test": "eslint . && jest", "lint": "eslint && eslint web"}}"#,
        ),
        ("web/a.js", ""),
        (
            "Makefile",
            "lint:\n\t$(shell which a) b\n\tflake8\n\t-pylint",
        ),
        ("tox.ini", "[testenv:types]\ncommands = mypy"),
    ];
    let steps = checks_of_script("npm run lint\nmake lint\ntox -e types\nflake8 .", &files);
    assert_eq!(
        steps,
        [
            "Lint eslint .",
            "Tests jest",
            "Lint? eslint web",
            "Lint? flake8",
            "Types? mypy"
        ]
    );
}

#[test]
fn every_spelling_of_the_gofmt_idiom_is_one() {
    for script in [
        "test -z \"$(gofmt -l .)\"",
        "diff -u <(echo -n) <(gofmt -d .)",
        "if [ -n \"$(gofmt -l .)\" ]; then\n  gofmt -d .\n  exit 1\nfi",
        "files=$(gofmt -l $(git ls-files '*.go'))\n[ -z \"$files\" ]",
        "find . -name '*.go' | xargs gofmt -l | wc -l | grep 0",
        "go fmt ./... && git diff --exit-code",
    ] {
        assert_eq!(
            checks_of_script(script, &[]),
            ["Format? ! gofmt -l . 2>&1 | grep ."],
            "{script}"
        );
    }
}

#[test]
fn actions_are_checks_and_nightly_ones_are_not() {
    let job = "steps:\n- uses: golangci/golangci-lint-action@v6\n- uses: dtolnay/rust-toolchain@nightly\n\
        - run: cargo fmt --check\n- run: cargo +stable clippy";
    assert_eq!(
        checks_of_job(job, &[]),
        [
            "Lint? golangci-lint run --fix=false",
            "Lint? cargo +stable clippy"
        ]
    );
}

#[test]
fn gitlab_jobs_inherit_through_anchors_extends_and_references() {
    let pipeline = "variables: {A: b}\n.soft: &soft {allow_failure: true}\n.in: {before_script: [cd api]}\n\
        .lint: {script: [flake8]}\nlint:\n  extends: .in\n  script:\n    - !reference [.lint, script]\n    - mypy\n\
        other: {<<: *soft, script: [pylint]}\nloop: {extends: loop}";
    let steps = steps(&[(".gitlab-ci.yml", pipeline), ("api/a.txt", "")]);
    assert_eq!(
        steps,
        ["Lint? A=b flake8 (in api)", "Types? A=b mypy (in api)"]
    );
}

#[test]
fn hooks_get_their_arguments_and_their_files() {
    let config = "exclude: ^docs/\nrepos:\n- repo: https://example.com/hooks\n  hooks:\n  \
        - {id: flake8, args: [--max-line-length, 99], files: ^src/}\n  - {id: black, stages: [manual]}\n  \
        - {id: pylint, files: '(?!a)'}\n  - id: trailing-whitespace\n- repo: local\n  hooks:\n  \
        - {id: a, entry: poetry run mypy, pass_filenames: false}\n  - {id: b, entry: sh a.sh}";
    let files = [(".pre-commit-config.yaml", config)];
    let plan = plan(&files);
    assert_eq!(
        describe(&plan.steps),
        ["Lint? flake8 --max-line-length 99", "Types? mypy"]
    );
    let filter = FileFilter {
        extensions: vec!["py".into()],
        include: vec!["^src/".into()],
        exclude: vec!["^docs/".into()],
        by_top_folder: false,
    };
    assert_eq!(
        (&plan.steps[0].files, &plan.steps[1].files, plan.notes.len()),
        (&Some(filter), &None, 1)
    );
    assert!(
        steps_with(
            &files,
            Choices {
                no_checks: true,
                ..Choices::default()
            }
        )
        .is_empty()
    );
}

#[test]
fn a_file_that_cannot_be_read_gets_a_note() {
    let large = "#".repeat(2 << 20);
    let plan = plan(&[
        (WORKFLOW, "jobs: ["),
        (".gitlab-ci.yml", &large),
        ("test_a.py", ""),
    ]);
    assert_eq!((plan.steps.len(), plan.notes.len()), (1, 2));
    assert!(plan.notes[0].starts_with(".github/workflows/ci.yml is not valid YAML"));
}

#[test]
fn a_python_project_s_tests_may_be_named_only_in_ci() {
    let files = [("tests/a/test_a.py", ""), ("tests/b/test_b.py", "")];
    let steps = checks_of_script(
        "pip install .\npytest tests/a\npytest -W error tests/b\ncodecov",
        &files,
    );
    assert_eq!(
        steps,
        ["Tests pytest tests/a", "Tests pytest -W error tests/b"]
    );
}

#[test]
fn a_package_that_ci_builds_before_its_tests_is_built_first() {
    let files = [(
        "package.json",
        r#"{"main": "dist/a.js", "scripts": {"build": "tsc", "test": "ava"}}"#,
    )];
    assert_eq!(
        checks_of_script("npm run build\nnpm test", &files),
        ["Build tsc", "Tests ava"]
    );
}
