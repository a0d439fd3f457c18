//! A plan's steps for the terminal: as they were found, and as they went.

use super::terminal::{BOLD, DIM, YELLOW, heading, indented, inert, paint, place};
use crate::report::{PlannedStep, StepKind, StepRun, StepStatus};
use crate::text::{clip, count};

const MAX_PROBLEMS: usize = 10;

/// Two lines a step: what runs, and where it was found.
pub(crate) fn planned(steps: &[PlannedStep]) -> String {
    let describe = |step: &PlannedStep| {
        let kind = format!("{:?}", step.kind).to_lowercase();
        let folder = if step.folder.is_empty() {
            String::new()
        } else {
            format!("in {}, ", step.folder)
        };
        let command = indented(&step.command, 10);
        format!(
            "  {kind:8}{}          {}\n",
            command.trim_start(),
            paint(DIM, inert(&format!("{folder}from {}", step.origin)))
        )
    };
    if steps.is_empty() {
        String::new()
    } else {
        heading("Plan") + &steps.iter().map(describe).collect::<String>()
    }
}

/// The checks that failed, and the steps that did not run.
pub(crate) fn checks(steps: &[StepRun]) -> String {
    let is_worth_showing =
        |step: &&StepRun| step.kind != StepKind::Tests && step.status != StepStatus::Passed;
    let shown: String = steps.iter().filter(is_worth_showing).map(check).collect();
    if shown.is_empty() {
        shown
    } else {
        heading("Checks") + &shown
    }
}

fn check(step: &StepRun) -> String {
    let state = if step.status == StepStatus::NotRun {
        paint(YELLOW, " did not run")
    } else {
        String::new()
    };
    let mut out = format!("  {}{state}\n", paint(BOLD, inert(&step.command)));
    if step.problems.is_empty() {
        return out + &indented(&clip(step.reason.as_deref().unwrap_or_default(), 1000), 4);
    }
    for problem in step.problems.iter().take(MAX_PROBLEMS) {
        let rule = problem
            .rule
            .as_ref()
            .map(|rule| format!("{rule} "))
            .unwrap_or_default();
        out += &indented(
            &format!(
                "{}  {rule}{}",
                place(Some(&problem.file), problem.line),
                problem.message
            ),
            4,
        );
    }
    match step.problems.len().saturating_sub(MAX_PROBLEMS) {
        0 => out,
        more => out + &format!("    and {}\n", count(more, "more problem")),
    }
}
