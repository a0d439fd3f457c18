//! The first stage: does the change do what the spec asks, and no more?

use serde_json::json;

use super::{FILE, answer, claim, compliance, gate, says, untested};
use crate::scripted::{Role, call, text};

#[test]
fn only_a_requirement_met_at_a_real_place_passes() {
    let (project, model) = untested();
    let elsewhere =
        json!({ "requirement": "Refuses", "status": "met", "file": "ghost.py", "line": 1 });
    let extra = json!({ "description": "A fee table", "file": FILE, "line": 2 });
    let cases = [
        (compliance("unverifiable"), 1, "unverifiable"),
        (
            answer(&[claim("Refuses", "met", 900)], &[]),
            1,
            "has no line 900",
        ),
        (answer(&[elsewhere], &[]), 1, "no file ghost.py"),
        (
            answer(&[claim("Refuses", "met", 1)], &[extra]),
            1,
            "not asked for: A fee table",
        ),
        (answer(&[], &[]), 3, "no requirement"),
        (text("Looks complete!"), 3, "no readable answer"),
    ];
    for (reply, exit, note) in cases {
        model.always(Role::Spec, reply);
        let (code, report) = gate(&project, &[]);
        assert!(
            code == exit && says(&report["sub_agents"]["spec_reviewer"]["notes"], note),
            "{report:#}"
        );
    }
    assert!(!model.roles().contains(&Role::Review));
}

#[test]
fn a_deletion_is_a_place_and_tests_and_docs_are_no_extras() {
    let (project, model) = untested();
    project
        .write("old.py", "x = 1\n")
        .commit()
        .remove("old.py")
        .write("README.md", "Renewals\n")
        .write("../spec.md", "Remove old.py.");
    let removed = json!({ "requirement": "Removes old.py", "status": "met", "file": "old.py" });
    model.always(
        Role::Spec,
        answer(
            &[removed],
            &[json!({ "description": "A readme", "file": "README.md", "line": 1 })],
        ),
    );
    assert_eq!(gate(&project, &["--base", "HEAD"]).0, 0);
}

#[test]
fn no_item_of_a_list_can_be_passed_over() {
    let (project, model) = untested();
    project.write(
        "../spec.md",
        "- [x] Refuse more than 28 days\r\n- [ ] Log each renewal\r\n",
    );
    let (code, report) = gate(&project, &[]);
    assert!(
        code == 1 && says(&report["history"][0]["open_points"], "Log each renewal"),
        "{report:#}"
    );
    assert!(model.seen(Role::Spec).contains("Item 2 has no entry"));
    model.always(
        Role::Spec,
        answer(
            &[
                claim("Logs each renewal", "met", 2),
                claim("Refuses more than 28 days", "met", 1),
            ],
            &[],
        ),
    );
    assert_eq!(gate(&project, &[]).0, 0);
}

#[test]
fn a_large_change_is_covered_whole_and_an_early_part_s_extra_counts() {
    let (project, model) = untested();
    let rows = |file: usize| {
        (0..2500)
            .map(|row| format!("ROW_{file}_{row} = {row}\n"))
            .collect::<String>()
    };
    project
        .write("a.py", rows(0) + &rows(1))
        .write("b.py", rows(2));
    model.script(
        Role::Spec,
        [answer(
            &[],
            &[json!({ "description": "A table", "file": "a.py", "line": 1 })],
        )],
    );
    let (code, report) = gate(&project, &[]);
    let seen = model.seen(Role::Spec);
    assert!(code == 1 && says(&report, "not asked for: A table") && model.requests().len() > 2);
    assert_eq!(seen.matches("|ROW_").count(), 7500);
}

#[test]
fn prose_is_answered_or_called_background_and_a_check_box_never_is() {
    let (project, model) = untested();
    let with_background = |numbers: &[usize]| {
        let met = claim("Refuses more than 28 days", "met", 1);
        call(
            "submit_compliance",
            json!({ "requirements": [met], "extras": [], "background": numbers }),
        )
    };
    project.write(
        "../spec.md",
        "Refuse more than 28 days.\n\nReaders complained.\n",
    );
    model.always(Role::Spec, with_background(&[0, 9]));
    assert_eq!(gate(&project, &[]).0, 1);
    model.always(Role::Spec, with_background(&[2]));
    let (code, report) = gate(&project, &[]);
    assert!(
        code == 0 && says(&report["history"][0]["remarks"], "Readers complained"),
        "{report:#}"
    );
    project.write(
        "../spec.md",
        "Refuse more than 28 days.\n\n- [ ] Log each renewal\n",
    );
    assert_eq!(gate(&project, &[]).0, 1);
}
