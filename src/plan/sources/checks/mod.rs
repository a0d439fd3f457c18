//! The checks that a project's CI and its pre-commit hooks run.

mod covered;
mod gofmt;
mod pre_commit;

use self::covered::{Covered, Subject};
use super::Chain;
use crate::error::Result;
use crate::git::path;
use crate::lang::Language;
use crate::plan::expansion::expand;
use crate::plan::network::fetches_tool;
use crate::plan::scope::{Command, Scope};
use crate::plan::tree::Tree;
use crate::plan::words::{values, with_arguments};
use crate::plan::{Choices, Requirement, Step, ci, projects};
use crate::report::StepKind;
use crate::tools::{Tool, recognise};

/// With these a project asks for a report, and lets it pass.
const TOLERANT_OPTIONS: [&str; 2] = ["--exit-zero", "--issues-exit-code=0"];

pub(super) fn in_ci(tree: &Tree, choices: Choices<'_>, earlier: &[Chain]) -> Result<Vec<Chain>> {
    Ok(new_checks(tree, choices, earlier, &ci::jobs(tree).concat()))
}

pub(super) fn in_pre_commit(
    tree: &Tree,
    choices: Choices<'_>,
    earlier: &[Chain],
) -> Result<Vec<Chain>> {
    Ok(new_checks(tree, choices, earlier, &pre_commit::hooks(tree)))
}

/// Those of the environments that plain `tox` runs. Where there is CI, that tells which of them count.
pub(super) fn in_tox(tree: &Tree, choices: Choices<'_>, earlier: &[Chain]) -> Result<Vec<Chain>> {
    if !ci::jobs(tree).is_empty() {
        return Ok(Vec::new());
    }
    let scope = Scope::new(projects::top(tree, choices.folder), "tox").searching();
    Ok(new_checks(
        tree,
        choices,
        earlier,
        &expand(tree, "tox", &scope),
    ))
}

fn new_checks(
    tree: &Tree,
    choices: Choices<'_>,
    earlier: &[Chain],
    commands: &[Command],
) -> Vec<Chain> {
    let top = projects::top(tree, choices.folder);
    let mut covered = Covered::default();
    for step in earlier.iter().flatten() {
        covered.add(Subject::of(tree, step));
    }
    let mut chains = Vec::new();
    for mut step in commands
        .iter()
        .filter_map(|command| gofmt::check(command).or_else(|| check(command)))
    {
        step.origin.requirement = Requirement::Optional;
        let subject = Subject::of(tree, &step);
        if !covered.contains(&subject) && concerns(tree, top, &step) {
            covered.add(subject);
            chains.push(vec![step]);
        }
    }
    chains
}

/// The command in a form that changes nothing, if it starts a known checker.
fn check(command: &Command) -> Option<Step> {
    let all = values(&command.words);
    let known = recognise(&all).filter(|_| command.stands_alone())?;
    let Tool::Checker(checker) = known.tool else {
        return None;
    };
    if all
        .iter()
        .any(|word| TOLERANT_OPTIONS.contains(&word.as_str()))
        || fetches_tool(command)
    {
        return None;
    }
    let step = Step {
        command: with_arguments(&command.words, known.position, checker.check_only),
        ..command.to_step()
    };
    Some(Step {
        kind: as_check(step.kind),
        ..step
    })
}

/// A compiler that is run for its complaints is a type checker.
fn as_check(kind: StepKind) -> StepKind {
    if kind == StepKind::Build {
        StepKind::Types
    } else {
        kind
    }
}

/// Whether the check looks at the project in `top`.
fn concerns(tree: &Tree, top: &str, step: &Step) -> bool {
    let is_its_language = |file: &str| match (Language::of(file), step.language) {
        (Some(own), Some(checked)) => own == checked || (own.is_script() && checked.is_script()),
        _ => false,
    };
    let is_above = path::is_under(top, &step.folder) && tree.files_under(top).any(is_its_language);
    is_above || (path::is_under(&step.folder, top) && tree.has_folder(&step.folder))
}

#[cfg(test)]
mod tests;
