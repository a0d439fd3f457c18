//! `init`: shows and runs the plan, writes the config, and offers the guards that fit this repository.

mod agents;
mod files;
mod json;
mod pre_commit;
mod workflows;

use schemars::JsonSchema;
use serde::Serialize;

pub(crate) use self::agents::Agent;
use self::files::Files;
pub(crate) use self::workflows::Workflow;
use crate::config::PROJECT_FILE;
use crate::doctor::{self, Check, State};
use crate::error::Result;
use crate::git::path;
use crate::job::Job;
use crate::report::PlannedStep;

#[derive(Default)]
pub(crate) struct Request {
    /// Set up whether or not they seem to fit.
    pub guards: Vec<Guard>,
    /// What a workflow's `uses:` should name.
    pub action: Option<String>,
    pub runs_the_plan: bool,
    pub dry_run: bool,
}

/// One thing that `init` can set up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Guard {
    Workflow(Workflow),
    PreCommit,
    /// Its hooks and the MCP server.
    Agent(Agent),
    /// Claude Code's hooks alone.
    StopHook,
}

/// What `init` did.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Setup {
    /// Files that were written, from the repository's root.
    pub written: Vec<String>,
    /// Files that were there already, and are as they were.
    pub kept: Vec<String>,
    /// What was written, or with `--dry-run` would be, as a diff.
    pub patch: String,
    /// What fits this repository and is not set up.
    pub offers: Vec<Offer>,
    /// The commands that decide whether a change is green.
    pub plan: Vec<PlannedStep>,
    /// What `doctor` finds, the run of the plan included.
    pub checks: Vec<Check>,
    /// What is left for you to do.
    pub next_steps: Vec<String>,
    pub errors: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Offer {
    /// The arguments of `init` that take it.
    pub flags: String,
    pub purpose: String,
    /// What it would write, as a diff.
    pub patch: String,
}

/// `accepts` is asked about each offer. Nothing is written until every file could be merged.
pub(crate) fn set_up(
    job: Job,
    request: &Request,
    mut accepts: impl FnMut(&Setup, &Offer) -> bool,
) -> Result<Setup> {
    let action = request.action.as_deref();
    action.map_or(Ok(()), workflows::require_an_action)?;
    let mut files = Files::new(&job.repo);
    let config = path::join(&job.project, PROJECT_FILE);
    files.create(&config, include_str!("../../integrations/regreen.toml"))?;
    for guard in &request.guards {
        guard.add_to(&mut files, &job.project, action)?;
    }

    let checkup = doctor::examine_job(job.clone(), request.runs_the_plan)?;
    let mut setup = Setup {
        plan: checkup.plan,
        checks: checkup.checks,
        ..Setup::default()
    };
    for guard in Guard::fitting(&files).filter(|it| !request.guards.contains(it)) {
        let mut with_it = files.clone();
        if let Err(error) = guard.add_to(&mut with_it, &job.project, action) {
            setup
                .next_steps
                .push(format!("`{}` cannot be set up: {error}", guard.flags()));
            continue;
        }
        let offer = Offer {
            flags: guard.flags(),
            purpose: guard.purpose(),
            patch: job.masker.mask(&with_it.patch_since(&files)).into_owned(),
        };
        match offer.patch.is_empty() || accepts(&setup, &offer) {
            true => files = with_it,
            false => setup.offers.push(offer),
        }
    }

    let patch = files.patch_since(&Files::new(&job.repo));
    setup.patch = job.masker.mask(&patch).into_owned();
    if !request.dry_run {
        job.cancel.check()?;
        setup.written = files.write()?;
    }
    setup.kept = files.kept();
    setup.next_steps.extend(files.next_steps);
    setup.advise(&job, request);
    Ok(setup)
}

impl Setup {
    fn advise(&mut self, job: &Job, request: &Request) {
        let has_a_problem = self.checks.iter().any(|it| it.state == State::Problem);
        let advice = [
            (
                self.plan.is_empty(),
                "No tests were found. Set `test` in regreen.toml.",
            ),
            (
                has_a_problem,
                "Mend what is marked ✗, since regreen can judge nothing until then. `regreen doctor` checks again.",
            ),
            (
                !request.runs_the_plan,
                "Run `regreen doctor` to see that the tests run in the sandbox.",
            ),
            (
                job.env.which("regreen").is_none(),
                "Put `regreen` on PATH, where the hooks look for it.",
            ),
            (
                !self.offers.is_empty(),
                "Take every offer with `regreen init --yes`, or one by giving `init` its flags.",
            ),
            (
                request.dry_run && !self.patch.is_empty(),
                "Nothing was written. Run it again without --dry-run.",
            ),
            (
                !self.written.is_empty(),
                "Commit the new files on your main branch, which is where regreen reads its config.",
            ),
        ];
        let due = advice.into_iter().filter(|(is_due, _)| *is_due);
        self.next_steps.extend(due.map(|(_, text)| text.into()));
    }
}

impl Guard {
    fn fitting(files: &Files<'_>) -> impl Iterator<Item = Self> + use<> {
        let agents = Agent::seen_in(files).into_iter().map(Self::Agent);
        let workflow = Workflow::fitting(files).map(Self::Workflow);
        agents.chain([Self::PreCommit]).chain(workflow)
    }

    fn add_to(self, files: &mut Files<'_>, project: &str, action: Option<&str>) -> Result<()> {
        match self {
            Self::Workflow(workflow) => workflow.add_to(files, action),
            Self::PreCommit => pre_commit::add_to(files),
            Self::Agent(agent) => {
                agent.add_hooks(files, project)?;
                agent.add_server(files, project)
            }
            Self::StopHook => Agent::Claude.add_hooks(files, project),
        }
    }

    fn flags(self) -> String {
        fn name(value: impl clap::ValueEnum) -> String {
            let value = value.to_possible_value().expect("none is hidden");
            value.get_name().into()
        }
        match self {
            Self::Workflow(workflow) => format!("--workflow {}", name(workflow)),
            Self::PreCommit => "--pre-commit".into(),
            Self::Agent(agent) => format!("--agent {}", name(agent)),
            Self::StopHook => "--hook".into(),
        }
    }

    fn purpose(self) -> String {
        match self {
            Self::Workflow(_) => "Judge each pull request in CI, with no key and no model".into(),
            Self::PreCommit => "Check each commit for secrets and known faults".into(),
            Self::Agent(agent) => format!(
                "Keep {} working until its change is proven, and give it regreen's tools",
                agent.name()
            ),
            Self::StopHook => "Keep Claude Code working until its change is proven".into(),
        }
    }
}
