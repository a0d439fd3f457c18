//! One step, ready to start in a workspace.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use regex::RegexSet;

use super::resume::run_to_the_end;
use super::schedule::globs;
use super::shell::{quote, through_shell};
use super::whole_output::WholeOutput;
use super::{Host, Request, Runner, Suite, exit, listening};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Overlay, path};
use crate::lang::Language;
use crate::plan::{FileFilter, Requirement, Step};
use crate::report::{Problem, StepKind};
use crate::sandbox::{Cache, Invocation, Workspace};
use crate::text::clip;
use crate::tools::Environment;

pub(crate) struct StepCommand {
    pub index: usize,
    pub step: Arc<Step>,
    pub host: Arc<Host>,
    pub environment: Environment,
    /// Where a compiler has put the step's tests, once it has.
    pub build_cache: OnceLock<Cache>,
    pub(super) is_stale: bool,
    preparations: Vec<Arc<Self>>,
    /// The longest run that ended by itself.
    longest_run: Mutex<Option<Duration>>,
}

impl StepCommand {
    pub(super) fn new(
        index: usize,
        step: Step,
        is_stale: bool,
        preparations: Vec<Arc<Self>>,
        environment: Environment,
        host: Arc<Host>,
    ) -> Self {
        let (build_cache, longest_run) = Default::default();
        Self {
            index,
            step: Arc::new(step),
            host,
            environment,
            build_cache,
            is_stale,
            preparations,
            longest_run,
        }
    }

    /// Whether it has anything to do in what `workspace` shows.
    pub(super) fn applies_to(&self, workspace: &Workspace) -> bool {
        let (step, overlay) = (&self.step, workspace.shown());
        if let Some(inputs) = &step.inputs {
            let sources = globs(&inputs.sources);
            if !self.is_stale && !overlay.keys().any(|file| sources.is_match(file)) {
                return false;
            }
        }
        match &step.files {
            Some(filter) => !self.matching_files(filter, overlay).is_empty(),
            None => step.folder.is_empty() || self.folder_exists(workspace),
        }
    }

    /// A folder that holds no file of the repository's may be one that a build makes.
    fn folder_exists(&self, workspace: &Workspace) -> bool {
        let is_made_by_a_build = !self.preparations.is_empty() && !self.host.had(&self.step.folder);
        is_made_by_a_build
            || !self
                .host
                .files_under(&self.step.folder, workspace.shown())
                .is_empty()
    }

    /// Whether the base has this file or folder, and what `workspace` shows does not.
    pub(super) fn was_deleted(&self, file: &str, workspace: &Workspace) -> bool {
        !file.is_empty()
            && self.host.had(file)
            && self.host.files_under(file, workspace.shown()).is_empty()
    }

    /// Why it cannot run, as far as that shows without trying.
    pub(super) fn obstacle(&self) -> Option<Error> {
        let unavailable = self.step.unavailable.as_ref();
        let never = unavailable.map(|(cause, remedy)| {
            Error::new(ErrorKind::Environment, cause.trim_end_matches('.'), remedy)
        });
        never.or_else(|| self.environment.obstacle(&self.step, &self.host))
    }

    /// Shell text that gives `line` the step's tools and variables.
    pub fn script(&self, workspace: &Workspace, line: &str) -> String {
        let exports: String = self
            .step
            .variables
            .iter()
            .map(|variable| format!("export {variable}\n"))
            .collect();
        format!("{}{exports}{line}", self.environment.activation(workspace))
    }

    /// Runs `line` where the step runs, with both of its streams as one.
    pub fn invocation(&self, workspace: &Workspace, line: &str) -> Invocation {
        let enter = format!(
            "exec 2>&1\ncd {} || exit\n",
            quote(workspace.root().join(path::to_os(&self.step.folder)))
        );
        let is_a_build = self.step.kind != StepKind::Tests
            || self.environment.compiles && self.step.tool.is_none();
        Invocation {
            argv: through_shell(&(enter + &self.script(workspace, line))),
            build: is_a_build,
            ..self.setting()
        }
    }

    /// How the sandbox has to be set up for any command that uses the step's tools.
    pub fn setting(&self) -> Invocation {
        Invocation {
            env: self.environment.variables.clone(),
            needs: self.environment.needs.clone(),
            cache: self
                .build_cache
                .get()
                .or(self.environment.cache.as_ref())
                .cloned(),
            ..Invocation::default()
        }
    }

    /// The command as the project wrote it.
    pub fn line(&self, workspace: &Workspace) -> Result<String> {
        self.line_for(&self.step.command, workspace)
    }

    /// Runs another form of the step's command, for the files that it writes.
    pub(super) fn run_variant(&self, command: &str, workspace: &mut Workspace) -> Result<()> {
        if self.prepare(workspace)?.is_none() {
            let line = self.line_for(command, workspace)?;
            workspace.run(&Invocation {
                build: true,
                ..self.invocation(workspace, &line)
            })?;
        }
        Ok(())
    }

    fn line_for(&self, command: &str, workspace: &Workspace) -> Result<String> {
        let step = &self.step;
        let mut line = match &step.launcher {
            Some(launcher) => format!("{launcher} {}", quote(command)),
            None => command.to_owned(),
        };
        if let Some(filter) = &step.files {
            // Through a file, since there may be more than one command line can hold.
            let list = workspace.write_exchanged(
                "files",
                self.matching_files(filter, workspace.shown())
                    .join("\0")
                    .as_bytes(),
            )?;
            line = format!(
                "xargs -0 sh -c {} sh <{}",
                quote(format!("{line} \"$@\"")),
                quote(list)
            );
        }
        Ok(line)
    }

    /// From the step's folder.
    fn matching_files<'a>(&'a self, filter: &FileFilter, overlay: &'a Overlay) -> Vec<&'a str> {
        let [include, exclude] = [&filter.include, &filter.exclude]
            .map(|patterns| RegexSet::new(patterns).unwrap_or_default());
        let has_extension = |file: &str| {
            let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
            filter.extensions.is_empty()
                || filter.extensions.iter().any(|wanted| wanted == extension)
        };
        let files = self
            .host
            .files_under(&self.step.folder, overlay)
            .into_iter();
        let below = files.map(|file| file[self.step.folder.len()..].trim_start_matches('/'));
        let matching = below.filter(|file| {
            has_extension(file) && include.matches(file).matched_all() && !exclude.is_match(file)
        });
        let named = matching.map(|file| {
            if filter.by_top_folder {
                file.split('/').next().unwrap_or(file)
            } else {
                file
            }
        });
        BTreeSet::from_iter(named).into_iter().collect()
    }

    /// Runs a build or a check, which has no tests to listen to.
    pub(super) fn run_plainly(&self, workspace: &mut Workspace) -> Result<(Suite, Vec<Problem>)> {
        let mut output = WholeOutput::default();
        let finished = workspace.follow(
            &self.invocation(workspace, &self.line(workspace)?),
            |line| {
                line.into_iter().for_each(|line| output.push(line));
                None
            },
        )?;
        let mut suite = Suite {
            complete: finished.limit.is_none(),
            ..Suite::after(finished)
        };
        if let Some(limit) = suite
            .limit
            .filter(|_| self.step.origin.requirement == Requirement::Optional)
        {
            let cause = format!("`{}` was stopped by {limit}", self.step.name());
            suite.environment_fault = Some(Error::new(
                ErrorKind::Environment,
                cause,
                "Raise that limit, or pass --no-checks.",
            ));
        }
        let problems = exit::explain(self, workspace, &mut suite, output.text());
        Ok((suite, problems))
    }

    /// Runs the earlier steps that this one needs when it runs alone. Returns how a build failed, if one did.
    pub fn prepare(&self, workspace: &mut Workspace) -> Result<Option<Suite>> {
        for earlier in &self.preparations {
            if !earlier.applies_to(workspace) || earlier.obstacle().is_some() {
                continue;
            }
            let (suite, _) = earlier.run_plainly(workspace)?;
            if earlier.step.kind == StepKind::Build
                && (!suite.complete || suite.failing().next().is_some())
            {
                return Ok(Some(suite));
            }
        }
        Ok(None)
    }

    pub(super) fn note_run(&self, took: Duration) {
        let mut longest = self.longest_run.lock().expect("no holder panics");
        *longest = (*longest).max(Some(took));
    }

    pub(super) fn longest_run(&self) -> Option<Duration> {
        *self.longest_run.lock().expect("no holder panics")
    }
}

/// Any step can run a part of its tests: it starts as written, and the listeners that can narrow it do.
impl Runner for StepCommand {
    fn describe(&self) -> String {
        let report = if self.step.report.is_some() {
            " with its JUnit report"
        } else {
            ""
        };
        format!("`{}`{report}", clip(&self.step.name(), 80))
    }

    fn language(&self) -> Option<Language> {
        None
    }

    fn run(&self, workspace: &mut Workspace, request: &Request) -> Result<Suite> {
        if let Some(failed) = self.prepare(workspace)? {
            return Ok(failed);
        }
        let (timeout, mut output) = (workspace.timeout(), WholeOutput::default());
        let mut suite = run_to_the_end(request, timeout, |request| {
            Ok(listening::listen(self, workspace, request, &mut output)?.suite)
        })?;
        // The exit code of a part says nothing where its tests have spoken for themselves.
        let has_spoken = suite.has_report && (suite.complete || request.budget.is_some());
        if !has_spoken {
            exit::explain(self, workspace, &mut suite, output.text());
        }
        Ok(suite)
    }
}
