//! The tests of each Python project.

mod convention;
mod named;
mod native;
mod project;

use self::project::Project;
use super::{Chain, chain_of};
use crate::error::Result;
use crate::git::path;
use crate::plan::Choices;
use crate::plan::tree::Tree;

pub(super) fn tests(tree: &Tree, choices: Choices<'_>, _earlier: &[Chain]) -> Result<Vec<Chain>> {
    let mut chains = Vec::new();
    for project in project::find(tree, choices.folder) {
        let tests =
            own_script(tree, &project).unwrap_or_else(|| named_or_convention(tree, &project));
        if !tests.is_empty() {
            chains.push(
                native::build(tree, &project)
                    .into_iter()
                    .chain(tests)
                    .collect(),
            );
        }
    }
    Ok(chains)
}

/// Those that regreen can run, for a test command that the user has named.
pub(super) fn extension_builds(tree: &Tree, folder: &str) -> Chain {
    let builds = project::find(tree, folder)
        .into_iter()
        .filter_map(|project| native::build(tree, &project));
    builds.filter(|step| step.unavailable.is_none()).collect()
}

fn named_or_convention(tree: &Tree, project: &Project) -> Chain {
    let convention = convention::tests(tree, project);
    named::tests(tree, project, &convention).unwrap_or(convention)
}

/// Django's `manage.py`, or a `runtests.py`.
fn own_script(tree: &Tree, project: &Project) -> Option<Chain> {
    let run = |file: &str, arguments: &str| {
        let scope = project.scope(path::join(&project.folder, file));
        chain_of(tree, &format!("python {file}{arguments}"), &scope)
    };
    let is_django_site = tree.contains(&project.folder, "manage.py", "django");
    if is_django_site && !project.configures_pytest && !project.test_files.is_empty() {
        return Some(run("manage.py", " test"));
    }
    let script = ["runtests.py", "tests/runtests.py"]
        .into_iter()
        .find(|file| tree.has(&project.folder, file))?;
    Some(run(script, ""))
}

#[cfg(test)]
mod tests;
