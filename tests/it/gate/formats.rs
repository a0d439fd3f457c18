//! The report as people read it.

use super::{REVISE, answer, claim, compliance, issue, untested};
use crate::scripted::Role;
use crate::text::assert_shows;

const GATE: [&str; 3] = ["gate", "--spec", "../spec.md"];

#[test]
fn text_and_markdown_end_each_stage_with_its_mark() {
    let (project, model) = untested();
    let fail_each_stage_once = || {
        let mut gap = claim("Tell @all <b>now</b>\u{1b}[2J", "missing", 1);
        gap["item"] = 2.into();
        let hostile = answer(&[gap], &[]);
        model
            .script(Role::Spec, [hostile])
            .script(Role::Review, [issue("major")]);
    };
    let args = [&GATE[..], &["--implementer", REVISE]].concat();
    fail_each_stage_once();
    assert_shows("gate_passed", &project, &args);

    fail_each_stage_once();
    let shown = project
        .regreen(&[&args[..], &["--format", "markdown"]].concat())
        .stdout;
    for mark in [
        "❌ gaps:",
        "✅ compliant",
        "❌ issues:",
        "✅ approved",
        "important",
    ] {
        assert!(shown.contains(mark), "{shown}");
    }
    for hostile in ["\u{1b}", "@all", "<b>"] {
        assert!(!shown.contains(hostile), "{shown}");
    }
}

#[test]
fn a_task_that_misses_its_spec() {
    let (project, model) = untested();
    model.always(Role::Spec, compliance("missing"));
    assert_shows("gate_failed", &project, &GATE);
}

#[test]
fn a_gate_with_no_model() {
    let (project, _model) = untested();
    assert_shows(
        "gate_blocked",
        &project,
        &[&GATE[..], &["--model", "none"]].concat(),
    );
}
