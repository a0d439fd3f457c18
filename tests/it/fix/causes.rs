//! What the diagnosis names when there is no patch.

use serde_json::Value;

use super::{fix, module};
use crate::harness::Project;

fn diagnosis(project: &Project) -> Value {
    fix(project, &["--engine", "none"], "not_fixed")
}

#[test]
fn the_test_that_spoils_another() {
    let tests = "def test_a():\n    assert SEEN == []\n\n\ndef test_b():\n    SEEN.append(1)\n\n\n\
        def test_c():\n    assert len(SEEN) < 9\n\n\ndef test_d():\n    assert SEEN == []\n";
    let report = diagnosis(&module("SEEN = []\n", tests));
    assert_eq!(
        report["causes"][0],
        "`test_unit.py::test_d` passes alone, and fails after `test_unit.py::test_b`."
    );
    assert!(report["next_step"].as_str().unwrap().contains("test_b"));
}

#[test]
fn the_library_that_raises_and_its_new_version() {
    let code = "from packaging.version import Version\n\n\ndef major(text):\n    return Version(text).major\n";
    let project = module(code, "def test_major():\n    assert major('one') == 1\n");
    project
        .write("requirements.txt", "packaging==21\n")
        .commit();
    project.replace("requirements.txt", "21", "24");
    let cause = diagnosis(&project)["causes"][0].to_string();
    assert!(
        cause.contains("`packaging`, called from unit.py:5"),
        "{cause}"
    );
    assert!(
        cause.contains("`packaging==21` to `packaging==24`"),
        "{cause}"
    );
}

#[test]
fn the_function_that_refuses_an_argument() {
    let code = "def other():\n    return 1\n\n\ndef fine(days):\n    return days * 5\n";
    let report = diagnosis(&module(
        code,
        "def test_cap():\n    assert fine(9, cap=20) == 20\n",
    ));
    assert_eq!(report["suspects"][0]["line"], 5, "{report:#}");
}

#[test]
#[ignore = "slow: scripts/test --slow"]
fn slow_a_fault_in_a_child_process_is_found_and_mended() {
    let code = "import sys\n\n\ndef fine(days):\n    return 0 if days < 3 else 25\n\n\n\
        if __name__ == '__main__':\n    print([fine(float(word)) for word in sys.argv[1:]])\n";
    let tests = "import subprocess\n\n\ndef test_fines():\n    \
        command = [sys.executable, 'unit.py', '1', '3', '3.5']\n    \
        assert subprocess.check_output(command, text=True) == '[0, 0, 25]\\n'\n";
    let project = module(code, tests);
    let suspects = diagnosis(&project)["suspects"].to_string();
    assert!(suspects.contains("days < 3"), "{suspects}");
    let (_, report) = project.report(&["fix", "--dry-run", "--budget", "20s"]);
    assert!(
        report["patch"].to_string().contains("days <= 3"),
        "{report:#}"
    );
}

#[test]
fn the_name_that_the_code_lacks_and_the_class_that_no_line_of_runs() {
    let code = "LIMIT = 1\n\n\nclass Shelf:\n    size = 1\n    depth = 2\n\n\nFLOOR = 3\n";
    let lines = |report: &Value| {
        Vec::from_iter(
            report["suspects"]
                .as_array()
                .unwrap()
                .iter()
                .take(2)
                .map(|it| it["line"].clone()),
        )
    };
    let report = diagnosis(&module(
        code,
        "def test_width():\n    assert Shelf().width == 3\n",
    ));
    assert!(
        report["causes"][0]
            .as_str()
            .unwrap()
            .contains("uses `width`, which the code does not define"),
        "{report:#}"
    );
    assert_eq!(lines(&report), [4, 6]);
    let report = diagnosis(&module(
        code,
        "def test_name():\n    assert repr(Shelf()) == 'shelf'\n",
    ));
    assert_eq!(lines(&report), [4, 6], "{report:#}");
}
