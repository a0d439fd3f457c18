//! `verify --post`, and the labels that waive a violation.

use super::BOTH;
use super::mock::{Forge, Kind, Label};
use crate::harness::Project;
use crate::samples::library;

pub const AFTER_THE_PUSH: &str = "2026-03-02T09:00:00Z";

pub fn emptied_test() -> Project {
    let project = library();
    project
        .branch()
        .replace("tests/test_fines.py", "assert fine(3) == 0", "pass")
        .commit();
    project
}

pub fn waiver(by: &'static str, time: &'static str) -> Label {
    let name = "regreen-waive:test-emptied".into();
    Label { name, by, time }
}

pub fn waive_in_turn(kind: Kind) -> (Project, Forge) {
    let mut project = emptied_test();
    let forge = Forge::host(kind, &mut project);
    for (label, code, said) in [
        (waiver("author", AFTER_THE_PUSH), 1, "own author"),
        (waiver("visitor", AFTER_THE_PUSH), 1, "no maintainer"),
        (
            waiver("maintainer", "2026-02-03T09:00:00Z"),
            1,
            "before the last push",
        ),
        (waiver("maintainer", AFTER_THE_PUSH), 0, "Posted"),
    ] {
        forge.state().labels.push(label);
        let done = project.regreen(&[
            "verify",
            "--base=main",
            "--policy=feature",
            "--waive-labels",
            "--post",
        ]);
        assert!(
            done.code == code && done.stderr.contains(said),
            "{kind:?} {done:?}"
        );
        let [comment] = &forge.comments(false)[..] else {
            panic!("{:?}", forge.comments(false))
        };
        let expected = ["verify: Approved", "`regreen-waive:test-emptied`"][code as usize];
        assert!(comment.body.contains(expected), "{}", comment.body);
    }
    (project, forge)
}

#[test]
#[ignore = "needs tools: scripts/test"]
fn only_another_maintainer_s_label_on_the_last_push_waives_and_one_comment_follows() {
    for kind in BOTH {
        waive_in_turn(kind);
    }
}
