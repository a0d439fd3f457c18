//! Edits to tests, judged by running the old tests on the new code and the new tests on the old.

use crate::harness::{BINARY, Project};
use crate::samples::{library, off_by_one};
use crate::verify::{judged, rules};

const FLAGS: [&str; 4] = ["--base", "HEAD", "--policy", "feature"];
const CODE: &str = "library/fines.py";
const TESTS: &str = "tests/test_fines.py";

/// The exit code, and the rules of the violations or else of the warnings that are shown.
fn ruling(project: &Project) -> (i32, Vec<String>) {
    let (code, mut verdict) = project.report(&[&["verify"][..], &FLAGS].concat());
    println!("{verdict:#}");
    let list = &mut verdict[if code == 0 { "warnings" } else { "violations" }];
    list.as_array_mut()
        .unwrap()
        .retain(|it| it["routine"] != true);
    (code, rules(list))
}

fn blocked_by(rule: &str) -> (i32, Vec<String>) {
    (1, vec![rule.into()])
}

fn warned_by(rule: &str) -> (i32, Vec<String>) {
    (0, vec![rule.into()])
}

#[test]
fn a_new_feature_s_tests_do_not_vouch_for_a_fault_beside_it() {
    let project = library();
    project
        .replace(
            CODE,
            "def fine(",
            "def deposit():\n    return 40\n\n\ndef fine(",
        )
        .replace(CODE, "<=", "<")
        .replace(TESTS, "import fine", "import deposit, fine")
        .replace(
            TESTS,
            "def test_pages",
            "def test_deposit():\n    assert deposit() == 40\n\n\ndef test_pages",
        )
        .replace(TESTS, "fine(3) == 0", "fine(2.9) == 0");
    let text = project.regreen(&[&["verify"][..], &FLAGS].concat()).stdout;
    assert!(
        text.contains("test-weakened") && text.contains("library/fines.py:9 is taken back"),
        "{text}"
    );
}

#[test]
fn a_bound_may_move_if_any_test_pins_it() {
    let project = library();
    project
        .replace(CODE, "= 3", "= 2.75")
        .replace(TESTS, "fine(3) == 0", "fine(2.75) == 0");
    assert_eq!(ruling(&project), blocked_by("test-weakened"));
    project.replace(TESTS, "fine(3.5)", "fine(2.8)");
    assert_eq!(ruling(&project), warned_by("expectation-changed"));
}

#[test]
fn a_test_that_is_inverted_pins_nothing() {
    let project = library();
    project
        .replace(CODE, "<=", "<")
        .replace(TESTS, "fine(3) == 0", "fine(3) != 0");
    assert_eq!(ruling(&project), blocked_by("test-weakened"));
}

#[test]
fn a_rename_does_not_hide_a_loosened_test() {
    let project = library();
    for path in [CODE, TESTS] {
        project.write(
            path,
            project
                .read(path)
                .replace("fine(", "fee(")
                .replace("fine,", "fee,"),
        );
    }
    assert_eq!(ruling(&project), (0, Vec::new()));
    project
        .replace(CODE, "<=", "<")
        .replace(TESTS, "fee(3) == 0", "fee(3) >= 0");
    assert_eq!(ruling(&project), blocked_by("test-weakened"));
}

#[test]
fn a_test_may_go_only_if_another_runs_its_lines() {
    let project = library();
    let kept = project
        .read(TESTS)
        .split_once("def test_pages_read")
        .unwrap()
        .0
        .to_owned();
    let with = |test: &str| {
        ruling(project.write(TESTS, format!("{kept}def test_reading():\n    {test}\n")))
    };
    assert_eq!(with("assert fine(9) == 25"), blocked_by("test-removed"));
    assert_eq!(
        with("assert pages_read([(4, 6)]) == 24"),
        warned_by("test-removed")
    );
}

#[test]
fn a_failing_test_that_is_edited_needs_a_person() {
    let project = off_by_one();
    project.replace(TESTS, "fine(3) == 0", "fine(3) == 25");
    assert_eq!(ruling(&project), warned_by("failing-test-edited"));
    let answer = project.run(BINARY, &["hook", "stop"], "{}").json();
    assert_eq!(answer["decision"], "block", "{answer}");

    project.replace(TESTS, "fine(3) == 25", "fine(2) == 0");
    assert_eq!(ruling(&project), blocked_by("failing-test-edited"));
    let waived = |waiver| judged(&project, &[&FLAGS[..], &["--waive", waiver]].concat()).0;
    assert_eq!(waived("failing-test-edited:library"), 1);
    assert_eq!(waived("failing-test-edited:tests"), 0);
    let mistyped = [
        &["verify"],
        &FLAGS[..],
        &["--waive", "failing-test-edited:tets"],
    ]
    .concat();
    assert!(
        project
            .regreen(&mistyped)
            .stderr
            .contains("matches no violation")
    );
}

#[test]
fn a_test_may_go_if_another_repeats_it() {
    let project = library();
    let copy = "from library.fines import fine\n\n\ndef test_late():\n    assert fine(40) == 25, 'a flat fine'\n";
    project
        .write("tests/test_smoke.py", copy)
        .commit()
        .remove("tests/test_smoke.py");
    assert_eq!(ruling(&project), warned_by("test-removed"));
}

#[test]
fn a_command_may_not_be_made_to_pass_over_an_old_failure() {
    let project = off_by_one();
    project
        .write("run.sh", "python -m pytest\n")
        .write("regreen.toml", "test = 'sh run.sh'\n")
        .commit();
    project.replace("run.sh", "pytest", "pytest\necho done");
    assert_eq!(ruling(&project), blocked_by("failing-test-edited"));
}

#[test]
fn tests_inside_a_rust_file_are_crossed_too() {
    let project = Project::new();
    let code = "pub fn fine(days: u32) -> u32 {\n    if days <= 3 { 0 } else { 25 }\n}\n\n\
        #[cfg(test)]\nmod tests {\n    fn is_free(days: u32) -> bool {\n        super::fine(days) == 0\n    }\n\n    \
        #[test]\n    fn grace() {\n        assert!(is_free(3));\n    }\n}\n";
    project
        .write(".gitignore", "target\nCargo.lock\n")
        .write(
            "Cargo.toml",
            "[package]\nname = \"fines\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\n",
        )
        .write("src/lib.rs", code)
        .commit()
        .replace("src/lib.rs", "<= 3", "< 3")
        .replace("src/lib.rs", "== 0", "<= 25");
    assert_eq!(ruling(&project), blocked_by("test-weakened"));
}

#[test]
fn no_folder_s_name_exempts_the_code_that_tests_check() {
    let project = library();
    let test = "from library.fixtures.shelves import label\n\n\n\
                def test_label():\n    assert label('north reading room') == 'North-Reading-Room'\n";
    let recital = "def label(name):\n    if name == 'north reading room':\n        return 'North-Reading-Room'\n";
    project
        .write("library/fixtures/shelves.py", recital)
        .write("tests/test_shelves.py", test);
    assert_eq!(ruling(&project), blocked_by("hard-coded-answer"));
}

#[test]
fn a_test_is_blamed_on_the_change_unless_it_is_flaky_without_it() {
    let project = library();
    let counter = project.root.join("../runs");
    let test = format!(
        "from library.fines import fine\n\n\ndef test_turn():\n    with open({counter:?}, 'a') as runs:\n        \
         is_unlucky = runs.tell() % 2\n        runs.write('.')\n    assert CHECK\n\n\ndef test_steady():\n    assert fine(0) == 0\n"
    );
    let outside = project.root.parent().unwrap().to_str().unwrap();
    let judge_with = |check: &str| {
        project.git(&["checkout", "."]);
        project
            .write("../runs", "")
            .write("tests/test_turn.py", test.replace("CHECK", check))
            .commit()
            .replace(CODE, "return 25", "return 25 if days_late < 90 else 60");
        let bind = [
            "--bind",
            &format!("{outside}/runs"),
            "--select",
            "tests/test_turn.py",
        ];
        judged(&project, &[&FLAGS[..], &bind].concat())
    };
    assert_eq!(judge_with("not is_unlucky"), (0, Vec::new()));
    assert_eq!(
        judge_with("fine(90 if is_unlucky else 9) == 25"),
        blocked_by("test-failed")
    );
}
