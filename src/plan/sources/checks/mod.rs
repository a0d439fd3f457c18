//! The checks that a project's CI and its pre-commit hooks run.

mod gofmt;
mod pre_commit;

use std::collections::BTreeSet;

use super::Chain;
use crate::error::Result;
use crate::git::path;
use crate::lang::Language;
use crate::plan::expansion::expand;
use crate::plan::network::fetches_tool;
use crate::plan::scope::{Command, Scope};
use crate::plan::tree::{Tree, resolve};
use crate::plan::words::{values, with_arguments, words_of};
use crate::plan::{Choices, Requirement, Step, ci, projects};
use crate::report::StepKind;
use crate::tools::{Tool, recognise};

/// With these a project asks for a report, and lets it pass.
const TOLERANT_OPTIONS: [&str; 2] = ["--exit-zero", "--issues-exit-code=0"];
const PACKAGE_OPTIONS: [&str; 2] = ["-p", "--package"];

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
    let mut checks: Vec<Step> = Vec::new();
    for mut step in commands
        .iter()
        .filter_map(|command| gofmt::check(command).or_else(|| check(command)))
    {
        step.origin.requirement = Requirement::Optional;
        let is_new = !earlier
            .iter()
            .flatten()
            .chain(&checks)
            .any(|other| repeats(tree, &step, other));
        if is_new && concerns(tree, top, &step) {
            checks.push(step);
        }
    }
    checks.into_iter().map(|step| vec![step]).collect()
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

fn repeats(tree: &Tree, step: &Step, other: &Step) -> bool {
    if (step.tool, step.kind, &step.folder) != (other.tool, as_check(other.kind), &other.folder) {
        return false;
    }
    let (own, others) = (targets(tree, step), targets(tree, other));
    match (&step.files, &other.files) {
        // A hook's files stand where the other has its targets.
        (Some(_), None) => own.is_subset(&others),
        (own_files, other_files) => own == others && own_files == other_files,
    }
}

/// The paths, globs and packages that a check is given: what it reads, and its config.
fn targets(tree: &Tree, step: &Step) -> BTreeSet<String> {
    let words = values(&words_of(gofmt::plain(&step.command)).unwrap_or_default());
    let start = recognise(&words).map_or(words.len(), |known| known.position);
    let mut targets = BTreeSet::new();
    for pair in words[start..].windows(2) {
        let value = pair[1]
            .rsplit('=')
            .next()
            .unwrap_or_default()
            .trim_end_matches("/...");
        if value.contains('*')
            || tree.has_path(&step.folder, value)
            || PACKAGE_OPTIONS.contains(&&*pair[0])
        {
            targets.extend(resolve(&step.folder, value).filter(|target| *target != step.folder));
        }
    }
    targets
}

#[cfg(test)]
mod tests;
