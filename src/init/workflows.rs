//! The ready CI workflows, filled in for this repository.

use super::files::Files;
use crate::error::{Error, Result};

/// Stands in the workflows for wherever the Action is hosted.
const PLACEHOLDER: &str = "OWNER/regreen@REF";
const INSTALL_MARK: &str =
    "      # Install what your tests need here, as your test workflow does.\n";
const GITLAB_CONFIG: &str = ".gitlab-ci.yml";
const GITLAB_JOBS: &str = ".gitlab/regreen.yml";
/// For each lock file, what installs from it with the tools that GitHub's runners have.
const INSTALLS: &[(&str, &str)] = &[
    ("package-lock.json", "npm ci"),
    (
        "pnpm-lock.yaml",
        "corepack enable && pnpm install --frozen-lockfile",
    ),
    ("yarn.lock", "corepack enable && yarn install"),
    ("uv.lock", "pipx run uv sync --locked"),
    (
        "poetry.lock",
        "POETRY_VIRTUALENVS_IN_PROJECT=true pipx run poetry install",
    ),
    ("Cargo.toml", "cargo fetch"),
    ("go.mod", "go mod download"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Workflow {
    /// GitHub: judge each pull request by its tests, with no key and no model
    Verify,
    /// GitHub: review each pull request
    Review,
    /// GitHub: add a proven fix to a red pull request
    Autofix,
    /// GitHub: when CI fails, propose a fix in a pull request of its own
    Fix,
    /// GitHub: review each pull request on several machines
    Matrix,
    /// GitLab: jobs that review, verify and fix
    Gitlab,
}

macro_rules! github {
    ($name:literal) => {
        (
            concat!(".github/workflows/regreen-", $name, ".yml"),
            include_str!(concat!("../../integrations/github/", $name, ".yml")),
        )
    };
}

impl Workflow {
    /// Each file's name and template.
    fn files(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Verify => &[github!("verify")],
            Self::Review => &[github!("review")],
            Self::Autofix => &[github!("autofix"), github!("autofix-push")],
            Self::Fix => &[github!("fix")],
            Self::Matrix => &[github!("matrix")],
            Self::Gitlab => &[(
                GITLAB_JOBS,
                include_str!("../../integrations/gitlab/regreen.yml"),
            )],
        }
    }

    pub(super) fn fitting(files: &Files<'_>) -> Option<Self> {
        let origin = files.repo.ask(&["config", "--get", "remote.origin.url"]);
        if files.exists(GITLAB_CONFIG) {
            Some(Self::Gitlab)
        } else if files.exists(".github") || origin.is_some_and(|it| it.contains("github.com")) {
            Some(Self::Verify)
        } else {
            None
        }
    }

    pub(super) fn add_to(self, files: &mut Files<'_>, action: Option<&str>) -> Result<()> {
        let installs = INSTALLS.iter().filter(|(file, _)| files.exists(file));
        let steps: String = installs
            .map(|(_, command)| format!("      - run: {command}\n"))
            .collect();
        for (name, template) in self.files() {
            let workflow = template
                .replace(PLACEHOLDER, action.unwrap_or(PLACEHOLDER))
                .replace(INSTALL_MARK, &format!("{INSTALL_MARK}{steps}"));
            if !files.create(name, &workflow)? {
                continue;
            }
            let gaps = [
                (
                    workflow.contains(PLACEHOLDER),
                    "replace OWNER/regreen@REF with the repository and tag that hold regreen's Action (`init --action` writes them)",
                ),
                (
                    workflow.contains(INSTALL_MARK),
                    "install all that your tests need",
                ),
                (self == Self::Fix, "name your test workflow"),
                (self == Self::Gitlab, "read which variables to set"),
            ];
            let gaps = Vec::from_iter(
                gaps.iter()
                    .filter(|(is_open, _)| *is_open)
                    .map(|(_, it)| *it),
            );
            if !gaps.is_empty() {
                files
                    .next_steps
                    .push(format!("In {name}, {}.", gaps.join(", and ")));
            }
        }
        if self == Self::Gitlab {
            include_in_the_pipeline(files);
        }
        Ok(())
    }
}

fn include_in_the_pipeline(files: &mut Files<'_>) {
    let item = format!("- local: {GITLAB_JOBS}");
    let is_included = files.exists(GITLAB_CONFIG)
        && files
            .add_to_list(GITLAB_CONFIG, "include", &item, GITLAB_JOBS)
            .is_ok();
    if !is_included {
        files
            .next_steps
            .push(format!("Include {GITLAB_JOBS} in {GITLAB_CONFIG}."));
    }
}

pub(super) fn require_an_action(action: &str) -> Result<()> {
    let is_plain = action
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "-_./@".contains(c));
    if is_plain && (action.contains('@') || action.starts_with("./")) {
        return Ok(());
    }
    Err(Error::input(
        format!("`{action}` does not name an Action"),
        "Write it as OWNER/REPO@REF.",
    ))
}
