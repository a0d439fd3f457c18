//! The test command that a Python project names in the config of a task runner, or in CI.

use super::project::Project;
use crate::git::path;
use crate::lang::Language;
use crate::plan::kinds::{has_tests, test_steps};
use crate::plan::network::fetches_tool;
use crate::plan::projects::is_test_folder;
use crate::plan::runners::{hatch, nox, tox};
use crate::plan::scope::Command;
use crate::plan::sources::make::TestTarget;
use crate::plan::sources::{Chain, with_fallback};
use crate::plan::tree::{Tree, resolve};
use crate::plan::{Step, ci};
use crate::report::StepKind;
use crate::tools::Tool;

type Place = fn(&Tree, &Project) -> Option<Chain>;

const PLACES: [Place; 5] = [in_tox, in_nox, in_hatch, in_makefile, in_ci];
/// How many of those, from the first, make environments of their own.
const TASK_RUNNERS: usize = 3;

/// From the first place that has tests, with `convention` as its fallback.
pub(super) fn tests(tree: &Tree, project: &Project, convention: &[Step]) -> Option<Chain> {
    let places = if ci_needs_no_task_runner(tree, project) {
        &PLACES[TASK_RUNNERS..]
    } else {
        &PLACES
    };
    let mut found = places
        .iter()
        .filter_map(|place| place(tree, project))
        .filter(|chain| has_tests(chain));
    let first = found.next()?;
    // An unknown program that is not installed is often what a forgotten config names, and CI knows better.
    let is_known = |chain: &Chain| {
        chain
            .iter()
            .any(|step| matches!(step.tool, Some(Tool::Framework(_))))
    };
    match if is_known(&first) {
        None
    } else {
        found.find(is_known)
    } {
        Some(next) => Some(with_fallback(first, &with_fallback(next, convention))),
        None => Some(with_fallback(first, convention)),
    }
}

/// A task runner's config that CI does not use is often a forgotten one.
fn ci_needs_no_task_runner(tree: &Tree, project: &Project) -> bool {
    let uses_one =
        |command: &Command| command.scope.in_managed_environment || command.text.contains("tox");
    in_ci(tree, project).is_some_and(|chain| has_tests(&chain))
        && !ci::jobs(tree).iter().flatten().any(uses_one)
}

fn in_tox(tree: &Tree, project: &Project) -> Option<Chain> {
    tox::test_commands(tree, &project.scope("tox")).map(test_steps)
}

fn in_nox(tree: &Tree, project: &Project) -> Option<Chain> {
    nox::test_commands(tree, &project.scope("nox")).map(test_steps)
}

fn in_hatch(tree: &Tree, project: &Project) -> Option<Chain> {
    hatch::test_commands(tree, &project.scope("hatch")).map(test_steps)
}

fn in_makefile(tree: &Tree, project: &Project) -> Option<Chain> {
    let target = TestTarget::find(tree, &project.folder)?;
    let may_run_them = target.languages.is_empty() && !project.test_files.is_empty();
    if !may_run_them && !target.languages.contains(&Language::Python) {
        return None;
    }
    // A target of unknown commands is taken for Python's only where no other language has a manifest.
    let has_other_manifest = ["go.mod", "Cargo.toml", "package.json"]
        .iter()
        .any(|it| tree.has(&project.folder, it));
    (!may_run_them || !has_other_manifest).then(|| target.chain(tree, Some(Language::Python)))
}

/// The commands of the first job that runs the whole suite, or else all that run a part of it.
fn in_ci(tree: &Tree, project: &Project) -> Option<Chain> {
    let is_own_folder = |folder: &str| {
        folder == project.folder
            || (is_test_folder(folder) && path::parent(folder) == project.folder)
    };
    let is_own_test = |command: &Command| {
        let step = command.to_step();
        (step.kind, step.language) == (StepKind::Tests, Some(Language::Python))
            && is_own_folder(&step.folder)
            && command.stands_alone()
            && !fetches_tool(command)
    };
    let mut commands: Vec<Command> = ci::jobs(tree)
        .into_iter()
        .flatten()
        .filter(is_own_test)
        .collect();
    let whole_suite = commands
        .iter()
        .find(|command| runs_whole_suite(tree, project, command));
    if let Some(job) = whole_suite.map(|command| command.scope.origin.clone()) {
        commands.retain(|command| command.scope.origin == job);
    }
    let mut distinct: Vec<Command> = Vec::new();
    for command in commands {
        if !distinct
            .iter()
            .any(|other| other.text == command.text && other.scope.folder == command.scope.folder)
        {
            distinct.push(command);
        }
    }
    Some(test_steps(distinct))
}

fn runs_whole_suite(tree: &Tree, project: &Project, command: &Command) -> bool {
    let folder = &command.scope.folder;
    let test_files: Vec<String> = project
        .test_files
        .iter()
        .map(|file| path::join(&project.folder, file))
        .collect();
    let holds_tests = |target: &String| test_files.iter().any(|file| path::is_under(file, target));
    let paths = command
        .arguments()
        .into_iter()
        .skip(1)
        .filter(|word| tree.has_path(folder, word));
    let mut targets: Vec<String> = paths
        .filter_map(|word| resolve(folder, word))
        .filter(holds_tests)
        .collect();
    if targets.is_empty() {
        targets.push(folder.clone());
    }
    test_files
        .iter()
        .all(|file| targets.iter().any(|target| path::is_under(file, target)))
}
