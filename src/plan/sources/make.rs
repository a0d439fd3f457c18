//! A Makefile's `test` target.

use super::{Chain, chain_of, with_fallback};
use crate::error::Result;
use crate::git::path;
use crate::lang::Language;
use crate::plan::expansion::expand;
use crate::plan::kinds::has_tests;
use crate::plan::network::may_reach_out;
use crate::plan::runners::make::FILE_NAMES;
use crate::plan::scope::{Command, Scope};
use crate::plan::tree::Tree;
use crate::plan::{Choices, projects};
use crate::tools::Tool;

const LINE: &str = "make test";

/// For a project in no language that regreen knows.
pub(super) fn tests(tree: &Tree, choices: Choices<'_>, earlier: &[Chain]) -> Result<Vec<Chain>> {
    let top = projects::top(tree, choices.folder);
    // Above a folder with a manifest of its own, a Makefile is another project's.
    let candidates = path::ancestors(top).take(if projects::holds_manifest(tree, top) {
        1
    } else {
        usize::MAX
    });
    let has_other_tests = earlier.iter().any(|chain| has_tests(chain));
    let target = candidates
        .filter(|_| !has_other_tests)
        .find_map(|folder| TestTarget::find(tree, folder));
    Ok(target
        .map(|target| target.chain(tree, None))
        .into_iter()
        .collect())
}

/// The target in `folder` if it runs this language's test framework.
pub(super) fn test_target_or(
    tree: &Tree,
    folder: &str,
    language: Language,
    convention: Chain,
) -> Chain {
    match TestTarget::find(tree, folder).filter(|target| target.languages.contains(&language)) {
        Some(target) => with_fallback(target.chain(tree, Some(language)), &convention),
        None => convention,
    }
}

pub(super) struct TestTarget {
    scope: Scope,
    /// Those of the test frameworks that it is known to run.
    pub languages: Vec<Language>,
}

impl TestTarget {
    /// `None` also for a target that installs, downloads, deploys or publishes.
    pub fn find(tree: &Tree, folder: &str) -> Option<Self> {
        let name = FILE_NAMES.into_iter().find(|name| tree.has(folder, name))?;
        let file = path::join(folder, name);
        let scope = Scope::new(folder, format!("{file}, target `test`"));
        let commands = expand(tree, LINE, &scope.searching());
        if commands
            .iter()
            .all(|command| command.scope.tasks.is_empty())
        {
            return None;
        }
        // What tox and its like would install is left out, but only if the target can be followed into them.
        let is_followed = expand(tree, LINE, &scope)
            .iter()
            .all(|command| !command.scope.tasks.is_empty());
        let reaches_out = |command: &&Command| {
            if command.scope.in_managed_environment {
                !is_followed
            } else {
                may_reach_out(command)
            }
        };
        if let Some(command) = commands.iter().find(reaches_out) {
            tree.note(format!("The target `test` of {file} is not used, because running `{}` through it may install or publish.", command.text));
            return None;
        }
        let frameworks = commands
            .iter()
            .map(Command::to_step)
            .filter(|step| matches!(step.tool, Some(Tool::Framework(_))));
        Some(Self {
            scope,
            languages: frameworks.filter_map(|step| step.language).collect(),
        })
    }

    pub fn chain(&self, tree: &Tree, language: Option<Language>) -> Chain {
        let language = language.filter(|own| self.languages.iter().all(|other| other == own));
        chain_of(
            tree,
            LINE,
            &Scope {
                language,
                ..self.scope.clone()
            },
        )
    }
}

#[cfg(test)]
mod tests {
    use crate::plan::examples::{describe, plan, steps};

    #[test]
    fn a_known_language_takes_the_target_only_if_it_runs_that_language_s_tests() {
        let module =
            |makefile| plan(&[("go.mod", ""), ("a_test.go", ""), ("Makefile", makefile)]).steps;
        assert_eq!(
            describe(&module("test:\n\tsh e2e.sh")),
            ["Tests go test ./..."]
        );
        let steps = module("test:\n\tgo test $(shell go list ./...)");
        assert_eq!(describe(&steps), ["Tests make test"]);
        assert_eq!(describe(&steps[0].fallback), ["Tests go test ./..."]);
    }

    #[test]
    fn two_languages_share_one_target() {
        let makefile = "test:\n\tpytest\n\tgo test";
        let files = [
            ("go.mod", ""),
            ("a_test.go", ""),
            ("test_a.py", ""),
            ("Makefile", makefile),
        ];
        assert_eq!(steps(&files), ["Tests pytest", "Tests go test"]);
    }

    #[test]
    fn a_target_that_installs_is_never_taken() {
        for makefile in [
            "test: deps\n\tsh a\ndeps:\n\t$(PIP) install .",
            "T = $(shell pwd)/t\ntest: $(T)\n\tsh a\n$(T):\n\tcurl -O t",
            "test:\n\t$(if $(A),,go install a)\n\tsh a",
        ] {
            let plan = plan(&[("Makefile", makefile)]);
            assert_eq!((plan.steps.len(), plan.notes.len()), (0, 1), "{makefile}");
        }
    }
}
