//! `--test` and `--check`, or their keys in the config.

use super::{Chain, chain_of, python};
use crate::error::{Error, Result};
use crate::plan::scope::{Command, Scope};
use crate::plan::shell::split;
use crate::plan::tree::Tree;
use crate::plan::{Choices, Step};
use crate::report::StepKind;

pub(super) fn tests(tree: &Tree, choices: Choices<'_>, _earlier: &[Chain]) -> Result<Vec<Chain>> {
    let scope = Scope::new(choices.folder, "--test");
    let line = choices.test.unwrap_or_default();
    if split(tree, line, &scope).is_empty() {
        return Err(Error::input(
            "the test command is empty",
            "Give --test a command, or leave it out.",
        ));
    }
    let mut chain = chain_of(tree, line, &scope);
    let builds_for_itself = chain.iter().any(|step| step.kind == StepKind::Build);
    if let Some(report) = choices.junit {
        // Any of its parts may be the one that writes the report.
        let whole = Command::new(line, scope).to_step();
        chain = vec![Step {
            kind: StepKind::Tests,
            tool: None,
            report: Some(report.into()),
            ..whole
        }];
    }
    if !builds_for_itself {
        chain.splice(..0, python::extension_builds(tree, choices.folder));
    }
    Ok(vec![chain])
}

pub(super) fn checks(tree: &Tree, choices: Choices<'_>, _earlier: &[Chain]) -> Result<Vec<Chain>> {
    let scope = Scope::new(choices.folder, "--check");
    let mut chains = Vec::new();
    for line in choices.checks {
        let step = match &split(tree, line, &scope)[..] {
            [] => {
                return Err(Error::input(
                    "a check's command is empty",
                    "Give --check a command.",
                ));
            }
            // Its variables are set apart, so that its tool can be recognised.
            [only] => only.to_step(),
            _ => Command::new(line, scope.clone()).to_step(),
        };
        chains.push(vec![step]);
    }
    Ok(chains)
}

#[cfg(test)]
mod tests {
    use crate::plan::Choices;
    use crate::plan::examples::{read, steps_of_test, steps_with};

    #[test]
    fn a_given_test_command_replaces_detection_and_is_expanded() {
        let files = [
            ("test_a.py", ""),
            ("web/package.json", r#"{"scripts": {"test": "jest"}}"#),
        ];
        let steps = steps_of_test(
            &files,
            "mkdir out && uv run --group ci pytest && cd web && npm test && sh a.sh",
        );
        assert_eq!(
            steps,
            [
                "Build mkdir out",
                "Tests pytest",
                "Tests jest (in web)",
                "Other sh a.sh (in web)"
            ]
        );
        assert_eq!(steps_of_test(&files, "true"), ["Tests true"]);
    }

    #[test]
    fn a_given_check_is_required_and_stays_as_written() {
        let checks = ["ruff check --fix".to_owned(), "a && b".to_owned()];
        let choices = Choices {
            checks: &checks,
            no_checks: true,
            ..Choices::default()
        };
        assert_eq!(
            steps_with(&[], choices),
            ["Lint ruff check --fix", "Other a && b"]
        );
    }

    #[test]
    fn an_empty_test_command_is_an_error() {
        for test in ["", " ", "# nothing"] {
            assert!(
                read(
                    &[],
                    Choices {
                        test: Some(test),
                        ..Choices::default()
                    }
                )
                .is_err()
            );
        }
    }
}
