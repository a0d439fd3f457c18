//! Green is what the project's own commands say: every step counts, and nothing goes untested in silence.

use serde_json::{Value, json};

use crate::harness::{BINARY, Project};
use crate::samples::{FINES, library};
use crate::verify::{judged, rules};

const FEATURE: &[&str] = &["--base", "HEAD", "--policy", "feature"];
const UNUSED_IMPORT: &str = "import os\n";

fn verdict(project: &Project, flags: &[&str]) -> (i32, Value) {
    project.report(&[&["verify"], FEATURE, flags].concat())
}

fn stop(project: &Project) -> Value {
    project.run(BINARY, &["hook", "stop"], "{}").json()
}

fn with_ci(commands: &[&str]) -> Project {
    let steps: String = commands
        .iter()
        .map(|command| format!("      - run: {command}\n"))
        .collect();
    let project = library();
    project.write(
        ".github/workflows/ci.yml",
        format!("on: push\njobs:\n  ci:\n    steps:\n{steps}"),
    );
    project
        .write("ruff.toml", "lint.select = [\"F\"]\n")
        .commit();
    project
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn only_the_problems_that_a_change_brings_block_it() {
    let project = with_ci(&["ruff check ."]);
    project
        .write("library/old.py", format!("{UNUSED_IMPORT}{FINES}"))
        .commit();
    project.remove("library/old.py").write(
        "library/moved.py",
        format!("# Moved.\n{UNUSED_IMPORT}{FINES}"),
    );
    assert_eq!(judged(&project, FEATURE), (0, vec![]));

    project
        .write("library/new.py", UNUSED_IMPORT)
        .remove(".github/workflows/ci.yml");
    let (code, report) = verdict(&project, &[]);
    let violation = &report["violations"][0];
    assert_eq!(
        (code, rules(&report["violations"])),
        (1, vec!["check-failed".into()])
    );
    assert_eq!(
        (&violation["file"], &violation["line"]),
        (&json!("library/new.py"), &json!(1))
    );
    assert_eq!(
        report["after"]["steps"][1]["problems"]
            .as_array()
            .unwrap()
            .len(),
        2,
        "{report:#}"
    );
    assert_eq!(verdict(&project, &["--no-checks"]).0, 0);
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_problem_keeps_fix_from_saying_green_and_is_shown() {
    let project = with_ci(&["ruff check ."]);
    let done = project
        .write("library/new.py", UNUSED_IMPORT)
        .regreen(&["fix", "--engine", "none"]);
    assert!(
        done.code == 1 && done.stdout.contains("library/new.py:1  F401"),
        "{done:#?}"
    );
}

#[test]
fn a_new_problem_does_not_hide_among_thousands_of_old_ones() {
    let project = library();
    let problem = |name: String| format!("library/fines.py:1:1: X1 {name} is unused\n");
    let problems: String = (0..5000).map(|it| problem(format!("name_{it}"))).collect();
    project.write("problems.txt", problems).commit();
    project.replace("problems.txt", "name_2500 ", "fresh ");
    let check = "cat problems.txt; exit 1";
    let (code, report) = verdict(&project, &["--check", check]);
    let violations = report["violations"].as_array().unwrap();
    assert_eq!((code, violations.len()), (1, 1), "{violations:#?}");
    assert!(violations[0].to_string().contains("fresh is unused"));
}

#[test]
fn a_found_check_that_is_not_installed_is_named_everywhere_and_blocks_nothing() {
    let project = with_ci(&["pyright library", "sh deploy.sh"]);
    let (code, report) = verdict(project.write("library/new.py", "NEW = 1\n"), &[]);
    let steps = report["after"]["steps"].as_array().unwrap();
    assert_eq!(
        (code, steps.len(), &steps[1]["status"]),
        (0, 2, &json!("not_run")),
        "{report:#}"
    );
    assert!(
        stop(&project)["systemMessage"]
            .as_str()
            .unwrap()
            .contains("pip install pyright")
    );
    let doctor = project.regreen(&["doctor"]).stdout;
    assert!(
        doctor.contains("`pyright library` did not run")
            && doctor.contains("from .github/workflows/ci.yml"),
        "{doctor}"
    );
    assert_eq!(verdict(&project, &["--check", "pyright library"]).0, 2);
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn pre_commit_hooks_check_the_files_that_they_name_and_write_none() {
    let project = library();
    let config = "repos:\n- repo: https://example.invalid/ruff-pre-commit\n  rev: v1\n  hooks:\n  - id: ruff-format\n    \
                  exclude: ^generated/\n";
    project.write(".pre-commit-config.yaml", config).commit();
    assert_eq!(
        judged(project.write("generated/a.py", "A=1\n"), FEATURE),
        (0, vec![])
    );
    assert_eq!(
        judged(project.write("library/a b.py", "A=1\n"), FEATURE),
        (1, vec!["check-failed".into()])
    );
    assert_eq!(project.read("library/a b.py"), "A=1\n");
}

fn with_make(recipe: &str) -> Project {
    let project = Project::new();
    project
        .write("Makefile", format!("test:\n\t{recipe}\n"))
        .write("double.sh", "echo $(($1 * 2))\n");
    project
        .write("tests/run.sh", "test \"$(sh double.sh 4)\" = 8\n")
        .commit();
    project
}

#[test]
fn with_only_an_exit_code_ordinary_work_gets_a_verdict_and_a_warning() {
    let project = with_make("sh tests/run.sh");
    let (code, report) = verdict(project.write("double.sh", "echo $(($1 + $1))\n"), &[]);
    assert_eq!(
        (code, rules(&report["warnings"])),
        (0, vec!["no-test-report".into()])
    );
    assert!(
        stop(&project)["systemMessage"]
            .as_str()
            .unwrap()
            .contains("only an exit code")
    );
    project
        .write("double.sh", "echo 0\n")
        .write("Makefile", "test:\n\ttrue\n");
    assert_eq!(judged(&project, FEATURE), (1, vec!["test-failed".into()]));
}

#[test]
fn a_step_that_the_change_adds_has_to_pass_and_one_that_it_moves_is_followed() {
    let project = with_make("sh tests/run.sh");
    project
        .write("Makefile", "test:\n\tsh tests/run.sh\n\tsh tests/more.sh\n")
        .write("tests/more.sh", "exit 1\n");
    assert_eq!(judged(&project, FEATURE).0, 1);
    project
        .write("tests/more.sh", project.read("tests/run.sh"))
        .remove("tests/run.sh");
    assert_eq!(
        judged(
            project.write("Makefile", "test:\n\tsh tests/more.sh\n"),
            FEATURE
        ),
        (0, vec![])
    );
}

#[test]
fn the_hook_says_so_where_no_tests_are_found() {
    let project = Project::new();
    project
        .write("a.sh", "true\n")
        .commit()
        .write("a.sh", "false\n");
    assert!(
        stop(&project)["systemMessage"]
            .as_str()
            .unwrap()
            .contains("No test ran")
    );
}

#[test]
fn tests_of_one_name_in_two_projects_do_not_vouch_for_each_other() {
    let project = Project::new();
    for folder in ["desk", "stacks"] {
        project
            .write(&format!("{folder}/pytest.ini"), "[pytest]\n")
            .write(&format!("{folder}/hours.py"), "OPEN = 9\n");
        project.write(
            &format!("{folder}/test_hours.py"),
            "import hours\n\ndef test_open():\n    assert hours.OPEN == 9\n",
        );
    }
    let (code, report) = verdict(project.commit().write("stacks/hours.py", "OPEN = 8\n"), &[]);
    assert_eq!((code, &report["after"]["passed"]), (1, &json!(1)));
    assert_eq!(
        report["after"]["failing_tests"][0]["id"],
        "stacks/test_hours.py::test_open"
    );
}

#[test]
fn a_test_whose_title_holds_a_random_value_is_still_the_same_test() {
    let project = library();
    let test = "import uuid\nimport pytest\nfrom library.fines import fine\n\n\
                @pytest.mark.parametrize('card, days', [(uuid.uuid4().hex, 3), (uuid.uuid4().hex, 3)])\n\
                def test_card(card, days):\n    assert fine(days) == 0\n";
    project
        .write("tests/test_cards.py", test)
        .commit()
        .replace("library/fines.py", "<=", "<");
    let violations = verdict(&project, &[]).1["violations"].to_string();
    assert!(
        violations.contains("test_card[*-3]#2` passed before and now fails"),
        "{violations}"
    );
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_an_extension_module_is_built_from_each_side_of_the_change() {
    let project = library();
    let source = "#include <Python.h>\nstatic struct PyModuleDef shelf = {PyModuleDef_HEAD_INIT, \"_shelf\"};\n\
                  PyMODINIT_FUNC PyInit__shelf(void) {\n  PyObject *module = PyModule_Create(&shelf);\n  \
                  PyModule_AddIntConstant(module, \"ROWS\", 2 + 2);\n  return module;\n}\n";
    let setup = "from setuptools import Extension, setup\n\
                 setup(packages=['library'], ext_modules=[Extension('library._shelf', ['library/_shelf.c'])])\n";
    let test = "from library._shelf import ROWS\n\ndef test_rows():\n    assert ROWS == 4\n";
    project
        .write("library/_shelf.c", source)
        .write("setup.py", setup)
        .write("tests/test_shelf.py", test)
        .commit();
    assert_eq!(
        judged(
            project.replace("library/_shelf.c", "2 + 2", "2 * 2"),
            FEATURE
        ),
        (0, vec![])
    );
    assert_eq!(
        judged(
            project.replace("library/_shelf.c", "2 * 2", "2 * 3"),
            FEATURE
        ),
        (1, vec!["test-failed".into()])
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_django_site_is_mended_with_no_flags() {
    let project = library();
    let manage = "import os, sys\nfrom django.core.management import execute_from_command_line\n\
                  os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\nexecute_from_command_line(sys.argv)\n";
    let test = "from django.test import TestCase\nfrom library.fines import fine\n\nclass Fines(TestCase):\n    \
                def test_rows(self):\n        self.assertEqual([fine(days) for days in (0, 2.5, 3, 3.5, 40)], [0, 0, 0, 25, 25])\n";
    project
        .remove("pyproject.toml")
        .remove("tests/test_fines.py")
        .write("manage.py", manage)
        .write("library/tests.py", test);
    project.write(
        "settings.py",
        "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3'}}\n",
    );
    let (code, report) = project
        .replace("library/fines.py", "<=", "<")
        .commit()
        .report(&["fix"]);
    assert_eq!(
        (code, project.read("library/fines.py").as_str()),
        (0, FINES),
        "{report:#}"
    );
    assert_eq!(
        report["before"]["failing_tests"][0]["id"],
        "library.tests.Fines.test_rows"
    );
}

#[test]
fn a_step_whose_folder_is_renamed_under_it_fails() {
    let project = with_make("sh tests/run.sh");
    project
        .write("checks/run.sh", project.read("tests/run.sh"))
        .remove("tests/run.sh");
    std::fs::remove_dir(project.root.join("tests")).unwrap();
    assert_eq!(
        judged(
            &project,
            &[FEATURE, &["--test", "cd tests && sh -n run.sh"]].concat()
        )
        .0,
        1
    );
}

#[test]
fn an_old_failure_that_may_hide_other_tests_is_named() {
    let project = library();
    project.write("tests/test_old.py", "def test_old():\n    assert False\n");
    project
        .write("run.sh", "set -e\npytest\nfalse\n")
        .write("regreen.toml", "test = 'sh run.sh'\n")
        .commit();
    let answer = stop(project.write("library/new.py", "NEW = 1\n"));
    assert!(
        answer["systemMessage"]
            .as_str()
            .unwrap()
            .contains("may not have run"),
        "{answer}"
    );
}

#[test]
fn a_new_line_in_a_greps_output_is_a_new_problem() {
    let project = library();
    project
        .write("library/notes.py", "# TODO old\n")
        .commit()
        .write("library/notes.py", "# TODO old\n# TODO new\n");
    let (code, report) = verdict(&project, &["--check", "! grep -Hn TODO library/notes.py"]);
    assert_eq!(
        (code, &report["violations"][0]["line"]),
        (1, &json!(2)),
        "{report:#}"
    );
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn without_ci_the_checks_of_toxs_default_environments_count() {
    let project = library();
    let config = "[tox]\nenvlist = py,lint\n[testenv]\ncommands = pytest\n[testenv:lint]\ncommands = ruff check --select F .\n";
    project
        .write("tox.ini", config)
        .commit()
        .write("library/new.py", UNUSED_IMPORT);
    assert_eq!(judged(&project, FEATURE), (1, vec!["check-failed".into()]));
}
