//! Keeps flake8 out of an environment that lies in the project. Unlike other checkers, it reads every folder.

use super::tree::Tree;
use super::words::words_of;
use super::{FileFilter, Requirement, Step};
use crate::tools::Tool;

/// CI and tox keep their environments elsewhere. Here, the project's own top folders take the place of `.`.
pub(super) fn name_own_folders(tree: &Tree, step: &mut Step) {
    let is_flake8 = matches!(step.tool, Some(Tool::Checker(checker)) if checker.name == "flake8");
    if !is_flake8 || step.origin.requirement == Requirement::Required || step.files.is_some() {
        return;
    }
    let Some(mut words) = words_of(&step.command) else {
        return;
    };
    words.retain(|word| word.value != ".");
    let is_config =
        |name: &str| name.ends_with(".cfg") || name.ends_with(".ini") || name.ends_with("flake8");
    if words
        .iter()
        .any(|word| tree.has_path(&step.folder, &word.value) && !is_config(&word.value))
    {
        return;
    }
    step.command = words
        .iter()
        .map(|word| word.written.as_str())
        .collect::<Vec<_>>()
        .join(" ");
    step.files = Some(FileFilter {
        extensions: vec!["py".into()],
        by_top_folder: true,
        ..FileFilter::default()
    });
}

#[cfg(test)]
mod tests {
    use crate::plan::examples::plan;

    #[test]
    fn only_a_run_on_the_whole_project_is_given_its_folders() {
        for (line, command, is_given_folders) in [
            ("flake8 . --count", "flake8 --count", true),
            ("flake8 shop", "flake8 shop", false),
        ] {
            let workflow = format!("on: push\njobs:\n  ci:\n    steps:\n      - run: {line}\n");
            let step = plan(&[("shop/a.py", ""), (".github/workflows/ci.yml", &workflow)])
                .steps
                .remove(0);
            assert_eq!(
                (step.command.as_str(), step.files.is_some()),
                (command, is_given_folders)
            );
        }
    }
}
