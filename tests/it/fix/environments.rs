//! Finding the project's own Python, and running its tests there.

use std::path::{Path, PathBuf};

use super::{fix, module};
use crate::harness::Project;
use crate::samples::{FINES, library, off_by_one};

const UNITTESTS: &str = "\
import unittest

from library.fines import fine


class Fines(unittest.TestCase):
    def test_rows(self):
        for days, cost in [(0, 0), (2.5, 0), (3, 0), (3.5, 25), (40, 25)]:
            with self.subTest(days):
                self.assertEqual(fine(days), cost)
";

/// A new environment with nothing in it. Returns its site-packages.
fn bare_environment(project: &Project, python: &str, at: &str) -> PathBuf {
    assert_eq!(
        project
            .run(python, &["-m", "venv", "--without-pip", at], "")
            .code,
        0
    );
    let lib = project.root.join(at).join("lib");
    lib.read_dir()
        .unwrap()
        .next()
        .unwrap()
        .unwrap()
        .path()
        .join("site-packages")
}

/// The package under `src/`, installed as editable in an environment that can see pytest.
fn editable(at: &str) -> Project {
    let project = off_by_one();
    std::fs::create_dir(project.root.join("src")).unwrap();
    project.git(&["mv", "library", "src/library"]);
    let pytest = project
        .run(
            "python3",
            &["-c", "import pytest; print(pytest.__file__)"],
            "",
        )
        .stdout;
    let paths = format!(
        "{}/src\n{}\n",
        project.root.display(),
        Path::new(&pytest).ancestors().nth(2).unwrap().display()
    );
    std::fs::write(
        bare_environment(&project, "python3", at).join("library.pth"),
        paths,
    )
    .unwrap();
    project
        .write("pyproject.toml", "[project]\nname = \"library\"\n")
        .commit();
    project
}

#[test]
fn an_editable_install_sees_the_candidate() {
    let project = editable(".venv");
    assert_eq!(
        fix(&project, &[], "fixed")["runner"],
        "pytest with .venv/bin/python"
    );
    assert_eq!(project.read("src/library/fines.py"), FINES);
}

#[test]
fn the_local_copy_runs_though_an_active_environment_points_at_the_original() {
    let mut project = editable("../active");
    let active = project.root.with_file_name("active");
    fix(
        project.set_env("VIRTUAL_ENV", active),
        &["--sandbox", "local"],
        "fixed",
    );
    assert_eq!(project.read("src/library/fines.py"), FINES);
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_environments_of_poetry_uv_and_conda_are_found_without_activation() {
    let tools =
        PathBuf::from(std::env::var_os("REGREEN_TEST_PYTHON_MANAGERS").expect("run scripts/test"));
    let with_unittests = || {
        let mut project = library();
        project
            .remove("pyproject.toml")
            .write("tests/test_fines.py", UNITTESTS);
        let path =
            std::env::join_paths([tools.join("bin"), "/usr/bin".into(), "/bin".into()]).unwrap();
        let home = project.root.with_file_name("home");
        project.write("../home/.keep", "");
        project.set_env("PATH", path);
        project.set_env("HOME", home).env.remove("XDG_CACHE_HOME");
        project
    };
    let runner = |project: &Project| {
        fix(project, &[], "already_green")["runner"]
            .as_str()
            .unwrap()
            .to_owned()
    };

    let poetry = with_unittests();
    poetry.write("pyproject.toml", "[tool.poetry]\npackage-mode = false\n");
    assert_eq!(poetry.run("poetry", &["install"], "").code, 0);
    assert!(runner(&poetry).contains("pypoetry/virtualenvs"));

    let uv = with_unittests();
    uv.write(
        "pyproject.toml",
        "[project]\nname = \"library\"\nversion = \"1\"\nrequires-python = \">=3.9\"\n",
    );
    assert_eq!(uv.run("uv", &["sync", "--offline"], "").code, 0);
    assert_eq!(runner(&uv), "unittest with .venv/bin/python");

    let conda = with_unittests();
    let prefix = std::env::var("REGREEN_TEST_OLDEST_PYTHON").expect("run scripts/test");
    conda
        .write("environment.yml", "name: oldest\n")
        .write("../home/.conda/environments.txt", format!("{prefix}\n"));
    assert_eq!(runner(&conda), format!("pytest with {prefix}/bin/python"));
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_the_oldest_and_the_newest_python_work_with_both_frameworks() {
    for variable in ["REGREEN_TEST_OLDEST_PYTHON", "REGREEN_TEST_NEWEST_PYTHON"] {
        let prefix = std::env::var(variable).expect("run scripts/test");
        let mut with_pytest = off_by_one();
        let report = fix(with_pytest.set_env("CONDA_PREFIX", &prefix), &[], "fixed");
        assert_eq!(report["runner"], format!("pytest with {prefix}/bin/python"));
        assert!(
            report["evidence"].to_string().contains("Replayed"),
            "{report:#}"
        );

        let without = off_by_one();
        bare_environment(&without, &format!("{prefix}/bin/python"), ".venv");
        without
            .remove("pyproject.toml")
            .write("tests/test_fines.py", UNITTESTS)
            .commit();
        assert_eq!(
            fix(&without, &[], "fixed")["runner"],
            "unittest with .venv/bin/python"
        );
        assert_eq!(without.read("library/fines.py"), FINES);
    }
}

#[test]
fn the_only_project_is_found_from_above_and_from_inside() {
    let project = off_by_one();
    std::fs::create_dir_all(project.root.join("services/front desk")).unwrap();
    project.git(&[
        "mv",
        "library",
        "tests",
        "pyproject.toml",
        "services/front desk",
    ]);
    project.commit();
    for place in [".", "services/front desk/tests"] {
        let report = fix(&project, &["-C", place, "--engine", "none"], "not_fixed");
        assert_eq!(
            report["suspects"][0]["file"],
            "services/front desk/library/fines.py"
        );
    }
}

#[test]
fn a_test_command_is_honoured_plain_or_through_the_shell() {
    let project = off_by_one();
    for command in [
        "pytest -k 'not grace'",
        "cd tests && python -m pytest -k 'not grace'",
    ] {
        assert_eq!(
            fix(&project, &["--test", command], "already_green")["before"]["passed"],
            3,
            "{command}"
        );
    }
}

#[test]
fn unittest_s_silent_ways_to_fail_are_failures() {
    let tests = "import unittest\n\n\nclass Shelf(unittest.TestCase):\n    @classmethod\n    def setUpClass(cls):\n        1 / ZERO\n\n    \
                 def test_a(self):\n        self.assertFalse(ZERO)\n";
    let project = module("ZERO = 0\n", tests);
    project
        .write("test_other.py", "from unit import absent\n")
        .commit();
    let report = fix(
        &project,
        &["--engine", "none", "--test", "python -m unittest discover"],
        "not_fixed",
    );
    let ids: Vec<_> = report["before"]["failing_tests"]
        .as_array()
        .unwrap()
        .iter()
        .map(|test| &test["id"])
        .collect();
    assert_eq!(ids, ["test_other", "test_unit.Shelf.test_a"]);
}

#[test]
fn tests_written_for_pytest_are_not_passed_over_where_it_is_missing() {
    let project = library();
    bare_environment(&project, "python3", ".venv");
    project
        .remove("pyproject.toml")
        .write("tests/test_more.py", UNITTESTS);
    assert!(
        fix(&project, &[], "error")["errors"][0]
            .as_str()
            .unwrap()
            .contains("pip install pytest")
    );
}

#[test]
fn a_variable_that_the_tests_need_is_named_and_can_be_passed() {
    let mut project = module(
        "import os\n",
        "def test_branch():\n    assert os.environ['BRANCH_LIBRARY'] == 'east'\n",
    );
    project.set_env("BRANCH_LIBRARY", "east");
    assert!(
        fix(&project, &[], "error")["errors"][0]
            .as_str()
            .unwrap()
            .contains("--env BRANCH_LIBRARY")
    );
    fix(&project, &["--env", "BRANCH_LIBRARY"], "already_green");
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_a_repair_works_in_docker() {
    // Never the machine's own engine.
    let engine = std::env::var("DOCKER_HOST")
        .ok()
        .filter(|host| host.contains("regreen-docker"));
    let mut project = off_by_one();
    project.set_env("DOCKER_HOST", engine.expect("run scripts/test --slow"));
    assert_eq!(
        fix(&project, &["--image", "regreen-test"], "fixed")["sandbox"],
        "docker"
    );
    assert_eq!(project.read("library/fines.py"), FINES);
}

#[test]
fn an_environment_that_only_holds_regreen_is_passed_over() {
    let mut project = off_by_one();
    project
        .write("../tool/pyvenv.cfg", "")
        .write_script("../tool/bin/python3", "exit 9");
    project.write(
        "../tool/lib/python3.11/site-packages/regreen-0.1.0.dist-info/METADATA",
        "",
    );
    project.with_on_path(project.root.with_file_name("tool").join("bin"));
    fix(&project, &[], "fixed");
}
