//! Plans of projects that exist only in memory, as one line a step, for the readers' tests.

use super::tree::Tree;
use super::{Choices, Plan, Requirement, Step};
use crate::error::Result;

pub(super) type Files<'a> = &'a [(&'a str, &'a str)];

pub(super) fn read(files: Files, choices: Choices<'_>) -> Result<Plan> {
    Plan::from_tree(Tree::in_memory(files), choices)
}

pub(super) fn plan(files: Files) -> Plan {
    read(files, Choices::default()).unwrap()
}

pub(super) fn steps(files: Files) -> Vec<String> {
    describe(&plan(files).steps)
}

pub(super) fn steps_with(files: Files, choices: Choices<'_>) -> Vec<String> {
    describe(&read(files, choices).unwrap().steps)
}

pub(super) fn steps_of_test(files: Files, test: &str) -> Vec<String> {
    steps_with(
        files,
        Choices {
            test: Some(test),
            ..Choices::default()
        },
    )
}

/// "Lint? A=b ruff check (in api)", where the question mark says that the step is optional.
pub(super) fn describe(steps: &[Step]) -> Vec<String> {
    let describe = |step: &Step| {
        let mark = if step.origin.requirement == Requirement::Optional {
            "?"
        } else {
            ""
        };
        let mut words = vec![format!("{:?}{mark}", step.kind)];
        words.extend(
            step.variables
                .iter()
                .filter(|variable| !variable.starts_with("npm_"))
                .cloned(),
        );
        words.push(step.name());
        words.join(" ")
    };
    steps.iter().map(describe).collect()
}
