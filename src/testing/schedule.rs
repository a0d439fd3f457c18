//! Which steps judge a change: all that the base has, and those that the change adds to its test command.

use std::collections::BTreeSet;
use std::time::SystemTime;

use globset::{Glob, GlobSet};

use super::Planner;
use crate::error::Result;
use crate::events::Events;
use crate::git::{Repo, Snapshot, path};
use crate::plan::{BuildInputs, Requirement, Step};

pub(super) struct Scheduled {
    pub step: Step,
    pub presence: Presence,
    /// For a build with inputs: what it built is older than they are, or the change touches them.
    pub is_stale: bool,
}

/// Which sides of a change name a step.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Presence {
    Both,
    /// It judges the change all the same, so that no change can take a step out of its own judgement.
    BaseOnly,
    /// It has to pass, since the project's command would fail otherwise. The base does not run it.
    ChangeOnly,
}

/// `changed` is the new side of the change; the old one is the planner's base.
pub(super) fn steps(
    planner: &Planner<'_>,
    events: &Events,
    changed: &Snapshot,
) -> Result<Vec<Scheduled>> {
    let plan = planner.plan_of(planner.base)?;
    plan.notes.iter().for_each(|note| events.warn(note.clone()));
    let touched = planner.repo.paths_that_may_differ(planner.base, changed)?;
    // A manifest that the change has broken adds no step, and fails those that read it.
    let changed_plan = (!touched.is_empty())
        .then(|| planner.plan_of(changed).ok())
        .flatten();
    let steps = match changed_plan {
        Some(changed_plan) => merge(plan.steps, changed_plan.steps),
        None => plan
            .steps
            .into_iter()
            .map(|step| (step, Presence::Both))
            .collect(),
    };
    let schedule = |(step, presence): (Step, Presence)| {
        let is_stale = step
            .inputs
            .as_ref()
            .map_or(Ok(false), |inputs| is_stale(planner.repo, inputs, &touched))?;
        Ok(Scheduled {
            step,
            presence,
            is_stale,
        })
    };
    steps.into_iter().map(schedule).collect()
}

/// The base's steps in their order, with each new one after the step that it follows in the change's plan.
fn merge(base: Vec<Step>, changed: Vec<Step>) -> Vec<(Step, Presence)> {
    let is_same = |a: &Step, b: &Step| {
        let sets = |step: &Step| {
            step.variables
                .iter()
                .filter(|it| !it.starts_with("npm_"))
                .cloned()
                .collect::<Vec<_>>()
        };
        (&a.command, &a.folder, sets(a)) == (&b.command, &b.folder, sets(b))
    };
    let free_chain = base.iter().map(|step| step.chain + 1).max().unwrap_or(0);
    let mut merged: Vec<(Step, Presence)> = base
        .into_iter()
        .map(|step| (step, Presence::BaseOnly))
        .collect();
    let mut next = 0;
    for step in changed {
        match merged
            .iter()
            .position(|(known, presence)| *presence == Presence::BaseOnly && is_same(known, &step))
        {
            Some(position) => {
                // A new version number must reach the scripts that read it.
                (merged[position].0.variables, merged[position].1) =
                    (step.variables, Presence::Both);
                next = position + 1;
            }
            None if step.origin.requirement == Requirement::Required => {
                merged.insert(
                    next,
                    (
                        Step {
                            chain: free_chain + step.chain,
                            ..step
                        },
                        Presence::ChangeOnly,
                    ),
                );
                next += 1;
            }
            None => {}
        }
    }
    merged
}

pub(super) fn globs(patterns: &[String]) -> GlobSet {
    GlobSet::new(
        patterns
            .iter()
            .filter_map(|pattern| Glob::new(pattern).ok()),
    )
    .unwrap_or_default()
}

fn is_stale(repo: &Repo, inputs: &BuildInputs, touched: &BTreeSet<String>) -> Result<bool> {
    let (sources, products) = (globs(&inputs.sources), globs(&inputs.products));
    if touched.iter().any(|file| sources.is_match(file)) {
        return Ok(true);
    }
    let modified = |file: &String| {
        repo.absolute(file)
            .metadata()
            .and_then(|meta| meta.modified())
            .ok()
    };
    let files = repo.files(&Snapshot::WorkTree)?;
    let last_edit: Option<SystemTime> = files
        .iter()
        .filter(|file| sources.is_match(file))
        .filter_map(modified)
        .max();
    let ignored = repo.git(&[
        "ls-files",
        "-z",
        "--others",
        "--ignored",
        "--exclude-standard",
        "--directory",
    ])?;
    let mut built: Vec<String> = ignored
        .split(|&byte| byte == 0)
        .map(path::from_bytes)
        .collect();
    built.retain(|file| !file.ends_with('/') && products.is_match(file));
    let first_built = built
        .iter()
        .chain(&inputs.products)
        .filter_map(modified)
        .min();
    Ok(first_built < last_edit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_adds_steps_and_takes_none_away() {
        let steps = |commands: &[&str]| -> Vec<Step> {
            commands
                .iter()
                .map(|&command| Step {
                    command: command.into(),
                    ..Step::default()
                })
                .collect()
        };
        let merged = merge(
            steps(&["lint", "build", "test"]),
            steps(&["build", "generate", "test"]),
        );
        let found: Vec<_> = merged
            .iter()
            .map(|(step, presence)| (step.command.as_str(), *presence))
            .collect();
        let expected = [
            ("lint", Presence::BaseOnly),
            ("build", Presence::Both),
            ("generate", Presence::ChangeOnly),
            ("test", Presence::Both),
        ];
        assert_eq!(found, expected);
    }
}
