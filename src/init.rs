//! `init`: writes the config, and on request workflows and the stop hook. It overwrites nothing.

use std::fs::{self, File};
use std::io::Write;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

use crate::config::PROJECT_FILE;
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::git::{Repo, Snapshot, path};
use crate::job::Job;
use crate::report::PlannedStep;

use crate::text::Text;

/// Stands in the workflows for wherever the Action and the source are hosted.
const PLACEHOLDER: &str = "OWNER/regreen@REF";
const AGENT_SETTINGS: &str = ".claude/settings.json";
/// The agent's events, each with its command and the seconds that it may take.
const HOOKS: [(&str, &str, u32); 3] = [
    ("SessionStart", "regreen hook start", 30),
    ("UserPromptSubmit", "regreen hook start", 30),
    ("Stop", "regreen hook stop", 300),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Workflow {
    /// GitHub: review each pull request
    Review,
    /// GitHub: when CI fails, propose a fix
    Fix,
    /// GitHub: review each pull request on several machines
    Matrix,
    /// GitLab: jobs for the same
    Gitlab,
}

impl Workflow {
    fn file(self) -> (&'static str, &'static str) {
        match self {
            Self::Review => (
                ".github/workflows/regreen-review.yml",
                include_str!("../integrations/github/review.yml"),
            ),
            Self::Fix => (
                ".github/workflows/regreen-fix.yml",
                include_str!("../integrations/github/fix.yml"),
            ),
            Self::Matrix => (
                ".github/workflows/regreen-matrix.yml",
                include_str!("../integrations/github/matrix.yml"),
            ),
            Self::Gitlab => (
                ".gitlab/regreen.yml",
                include_str!("../integrations/gitlab/regreen.yml"),
            ),
        }
    }
}

/// What `init` did.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Setup {
    /// Files that were written, from the repository's root.
    pub written: Vec<String>,
    /// Files that were there already, and are as they were.
    pub kept: Vec<String>,
    /// The commands that decide whether a change is green.
    pub plan: Vec<PlannedStep>,
    /// What is left for you to do.
    pub next_steps: Vec<String>,
    pub errors: Vec<String>,
}

/// `action` is what a workflow's `uses:` should name.
pub(crate) fn set_up(
    job: Job,
    workflows: &[Workflow],
    action: Option<&str>,
    hook: bool,
) -> Result<Setup> {
    let is_name = |text: &str| {
        text.chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./@".contains(c))
    };
    if let Some(action) =
        action.filter(|it| !is_name(it) || !(it.contains('@') || it.starts_with("./")))
    {
        return Err(Error::input(
            format!("`{action}` does not name an Action"),
            "Write it as OWNER/REPO@REF.",
        ));
    }
    // First, so that settings which cannot be read stop everything.
    let settings = hook
        .then(|| with_hook(&job.repo, &job.project))
        .transpose()?;
    let mut setup = Setup::default();
    setup.create(
        &job,
        &path::join(&job.project, PROJECT_FILE),
        include_str!("../integrations/regreen.toml"),
    )?;
    for workflow in workflows {
        let (name, template) = workflow.file();
        if setup.create(
            &job,
            name,
            &template.replace(PLACEHOLDER, action.unwrap_or(PLACEHOLDER)),
        )? {
            setup.next_steps.extend(match workflow {
                Workflow::Gitlab => Some(format!(
                    "Include {name} in .gitlab-ci.yml, and set the variables that it names."
                )),
                Workflow::Fix => Some(format!(
                    "In {name}, name your test workflow and install what your tests need."
                )),
                _ => None,
            });
            if action.is_none() && template.contains(PLACEHOLDER) {
                setup.next_steps.push(format!(
                    "In {name}, replace {PLACEHOLDER} with where you get regreen from."
                ));
            }
        }
    }
    match settings {
        Some(Some(content)) => setup.replace(&job, AGENT_SETTINGS, &content)?,
        Some(None) => setup.kept.push(AGENT_SETTINGS.into()),
        None => {}
    }
    match job
        .trusting(&Snapshot::WorkTree)
        .and_then(|job| job.planner().planned_steps(&job.masker))
    {
        Ok(plan) if plan.is_empty() => setup.next_steps.push(format!(
            "No tests were found. Set `test` in {PROJECT_FILE}."
        )),
        Ok(plan) => setup.plan = plan,
        Err(error) => setup
            .next_steps
            .push(format!("The plan cannot be read: {error}")),
    }
    setup
        .next_steps
        .push("Run `regreen doctor` to see that the tests run in the sandbox.".into());
    Ok(setup)
}

impl Setup {
    /// Returns whether the file is new.
    fn create(&mut self, job: &Job, name: &str, content: &str) -> Result<bool> {
        let is_new = job.repo.absolute(name).symlink_metadata().is_err();
        if is_new {
            self.replace(job, name, content)?
        } else {
            self.kept.push(name.into())
        }
        Ok(is_new)
    }

    fn replace(&mut self, job: &Job, name: &str, content: &str) -> Result<()> {
        let real = crate::patch::resolve(&job.repo, &Snapshot::WorkTree, name)?;
        let (target, draft) = (
            job.repo.absolute(&real),
            job.repo.absolute(&format!("{real}.{}", job.run_id)),
        );
        fs::create_dir_all(job.repo.absolute(path::parent(&real)))
            .and_then(|()| File::create_new(&draft)?.write_all(content.as_bytes()))
            .and_then(|()| {
                fs::metadata(&target)
                    .map_or(Ok(()), |old| fs::set_permissions(&draft, old.permissions()))
            })
            .and_then(|()| fs::rename(&draft, &target))
            .inspect_err(|_| drop(fs::remove_file(&draft)))
            .when(|| format!("write {name}"))?;
        self.written.push(name.into());
        Ok(())
    }
}

/// The agent's settings with the hooks added, or `None` if they have them.
fn with_hook(repo: &Repo, project: &str) -> Result<Option<String>> {
    let unreadable = |why: &str| {
        Error::new(
            ErrorKind::Config,
            format!("{AGENT_SETTINGS} {why}"),
            "Correct it, or add the hook by hand.",
        )
    };
    let bytes = match fs::read(repo.absolute(AGENT_SETTINGS)) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
        read => read.when(|| format!("read {AGENT_SETTINGS}"))?,
    };
    let text = Text::decode(&bytes).ok_or_else(|| unreadable("is not text"))?;
    let content = if text.content.trim().is_empty() {
        "{}"
    } else {
        &text.content
    };
    let mut settings: Value =
        serde_json::from_str(content).map_err(|why| unreadable(&format!("is not JSON: {why}")))?;
    let mut missing = HOOKS.to_vec();
    missing.retain(|(event, command, _)| !settings["hooks"][event].to_string().contains(command));
    if missing.is_empty() {
        return Ok(None);
    }
    // The agent may stop in any folder, and a project below the root has a config of its own.
    let folder = shlex::try_quote(project)
        .ok()
        .filter(|_| !project.is_empty());
    let flag = folder
        .map(|folder| format!(" -C \"$(git rev-parse --show-toplevel)\"/{folder}"))
        .unwrap_or_default();
    for (event, command, timeout) in missing {
        let hook =
            json!({ "type": "command", "command": format!("{command}{flag}"), "timeout": timeout });
        settings
            .as_object_mut()
            .and_then(|all| all.entry("hooks").or_insert(json!({})).as_object_mut())
            .and_then(|hooks| hooks.entry(event).or_insert(json!([])).as_array_mut())
            .ok_or_else(|| unreadable("has `hooks` in another shape"))?
            .push(json!({ "hooks": [hook] }));
    }
    Ok(Some(
        format!("{settings:#}\n").replace('\n', text.newline()),
    ))
}
