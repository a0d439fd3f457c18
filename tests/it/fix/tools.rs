//! Problems from checks, and the project's own fixers.

use super::fix;
use crate::harness::{Project, SOURCE};
use crate::samples::{FINES_TESTS, library};

const HOURS: &str = "def is_open(hour):\n    return 9 <= hour < 17\n";

fn checked() -> Project {
    let project = library();
    let steps = "      - run: ruff check .\n      - run: ruff format --check .\n";
    project
        .write("ruff.toml", "lint.select = [\"F\"]\n")
        .write(
            ".github/workflows/ci.yml",
            format!("on: push\njobs:\n  lint:\n    steps:\n{steps}"),
        )
        .commit();
    project
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn fixers_mend_what_the_change_brought_and_leave_old_mess() {
    let (project, cramped) = (checked(), HOURS.replace(" <= ", "<="));
    project
        .write("library/old.py", &cramped)
        .write("library/loans.py", "import os\n\nLIMIT = 9\n")
        .commit()
        .branch()
        .write("library/hours.py", format!("import sys\n{cramped}"))
        .replace("library/loans.py", "9\n", "9\nimport re\n")
        .replace("tests/test_fines.py", "fine(3) == 0", "fine( 3 )==0");
    assert_eq!(fix(&project, &[], "fixed")["engine"], "tool");
    assert_eq!(project.read("library/hours.py"), HOURS);
    assert_eq!(project.read("tests/test_fines.py"), FINES_TESTS);
    assert_eq!(project.read("library/old.py"), cramped);
    assert_eq!(project.read("library/loans.py"), "import os\n\nLIMIT = 9\n");
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_check_that_hides_its_tool_s_output_is_mended_too() {
    let project = checked();
    project.write("library/hours.py", HOURS.replace(" <= ", "<="));
    let check = "ruff format --check library >/dev/null 2>&1";
    fix(&project, &["--no-checks", "--check", check], "fixed");
    assert_eq!(project.read("library/hours.py"), HOURS);
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn a_fix_that_its_tool_calls_unsafe_is_only_suggested() {
    let project = checked();
    project.write(
        "library/hours.py",
        HOURS.replace("    return", "    spare = 1\n    return"),
    );
    let report = fix(&project, &[], "suggested");
    assert!(report["patch"].as_str().unwrap().contains("-    spare = 1"));
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn one_patch_mends_a_lint_problem_a_rename_and_a_bug() {
    let project = Project::new();
    let make = format!("{SOURCE}/examples/red-branch/make");
    assert_eq!(project.run(&make, &["../shop"], "").code, 0);
    let report = fix(&project, &["-C", "../shop"], "fixed");
    let patch = report["patch"].as_str().unwrap();
    for line in [
        "-import math",
        "+from shop.prices import subtotal",
        "+    if cents >= FREE_FROM:",
    ] {
        assert!(patch.contains(line), "{patch}");
    }
}
