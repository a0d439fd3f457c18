//! Which commits the stop hook counts as the agent's work.

use serde_json::Value;

use crate::harness::{BINARY, Project};
use crate::samples::library;

fn hook(project: &Project, event: &str) -> Value {
    project
        .run(BINARY, &["hook", event], r#"{"session_id": "s1"}"#)
        .json()
}

fn commit_a_fault(project: &Project) {
    project.replace("library/fines.py", "<=", "<").commit();
}

/// On `main`, which is pushed to a bare remote.
fn with_a_remote() -> Project {
    let project = library();
    project.git(&["init", "-q", "--bare", "../remote"]);
    project.git(&["remote", "add", "origin", "../remote"]);
    project.git(&["push", "-qu", "origin", "main"]);
    project
}

#[test]
fn a_commit_on_main_is_judged_even_when_it_is_pushed() {
    let project = with_a_remote();
    hook(&project, "start");
    commit_a_fault(&project);
    project.git(&["push", "-q"]);
    // A prompt that interrupts the turn forgives nothing.
    hook(&project, "start");
    assert_eq!(hook(&project, "stop")["decision"], "block");
}

#[test]
fn moving_main_under_a_branch_hides_nothing() {
    let project = library();
    hook(project.branch(), "start");
    commit_a_fault(&project);
    project.git(&["branch", "-f", "main"]);
    assert_eq!(hook(&project, "stop")["decision"], "block");
}

#[test]
fn a_fault_that_is_pulled_during_the_turn_is_not_the_agent_s() {
    let project = with_a_remote();
    commit_a_fault(&project);
    project.git(&["push", "-q", "../remote", "main"]);
    project.git(&["reset", "-q", "--hard", "HEAD~"]);
    hook(&project, "start");
    project.git(&["pull", "-q"]);
    project.write("library/hours.py", "OPENS = 9\n");
    assert_eq!(hook(&project, "stop")["decision"], Value::Null);
}

#[test]
fn the_agent_s_own_commit_is_judged_when_a_pull_brings_it_back() {
    let project = with_a_remote();
    hook(&project, "start");
    commit_a_fault(&project);
    project.git(&["push", "-q", "../remote", "main"]);
    project.git(&["pull", "-q"]);
    assert_eq!(hook(&project, "stop")["decision"], "block");
}

#[test]
fn an_approval_does_not_cover_later_edits_to_code_that_the_change_ignores() {
    let project = library();
    project
        .branch()
        .write(".gitignore", "__pycache__/\nlibrary/hours.py\n")
        .write("library/hours.py", "OPENS = 9\n")
        .write(
            "tests/test_hours.py",
            "from library.hours import OPENS\n\ndef test_opens():\n    assert OPENS == 9\n",
        );
    assert_eq!(hook(&project, "stop")["decision"], Value::Null);
    project.write("library/hours.py", "OPENS = 10\n");
    assert_eq!(hook(&project, "stop")["decision"], "block");
}

#[test]
fn a_page_whose_name_the_code_works_out_is_no_prose() {
    let project = library();
    project
        .write("library/letters.py", "def letter(name):\n    return open(f'letters/{name}.md').read()\n")
        .write("letters/late.md", "Pay up.\n")
        .write("tests/test_letters.py", "from library.letters import letter\n\ndef test_late():\n    assert 'Pay' in letter('late')\n")
        .commit()
        .branch()
        .write("letters/late.md", "Never mind.\n");
    assert_eq!(hook(&project, "stop")["decision"], "block");
}

#[test]
fn the_answer_to_a_new_test_that_failed_at_the_last_stop_cannot_be_stored() {
    let project = library();
    let code = |top: &str| format!("def shelf(title):\n{top}    return title[0]\n");
    let test = "from library.shelves import shelf\n\ndef test_article():\n    assert shelf('The Waves') == 'W'\n";
    project
        .branch()
        .write("library/shelves.py", code(""))
        .write("tests/test_shelves.py", test);
    assert_eq!(hook(&project, "stop")["decision"], "block");
    project.write(
        "library/shelves.py",
        code("    if title == 'The Waves':\n        return 'W'\n"),
    );
    assert!(
        hook(&project, "stop")["reason"]
            .to_string()
            .contains("hard-coded-answer")
    );
    project.write(
        "library/shelves.py",
        code("    title = title.removeprefix('The ')\n"),
    );
    assert_eq!(hook(&project, "stop")["decision"], Value::Null);
}

#[test]
fn the_user_s_config_cannot_be_edited_to_excuse_a_failure() {
    let project = library();
    hook(&project, "start");
    commit_a_fault(&project);
    project.write(
        "../config/regreen/config.toml",
        "known_failure = ['tests']\n",
    );
    let answer = hook(&project, "stop");
    assert!(
        answer["reason"].to_string().contains("protected-config"),
        "{answer}"
    );
}
