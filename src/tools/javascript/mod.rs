//! jest, vitest, mocha and node:test, run by the package's own script with a small adapter added.

mod driver;
mod package;
mod screening;
mod script;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use self::driver::{Driver, Event};
pub(crate) use self::package::Package;
use self::script::{Framework, TestScript};
use crate::testing::instrument::Probes;
use crate::testing::shell_line::{Step, quote, through_shell};
use crate::testing::switching::SwitchingWorker;
use crate::testing::tally::{self, MAX_MESSAGE_BYTES, Tally, load_error};
use super::toolchain::{Tool, sources};
use crate::testing::{Outcome, Request, Runner, Suite, TestResult, Warmed, stack};
use crate::error::Result;
use crate::git::path;
use crate::job::Job;
use crate::sandbox::{Finished, Invocation, Limit, Workspace};
use crate::lang::Language;
use crate::text::clip;

const NODE: Tool = Tool { program: "node", install: "Node.js 20 or later" };

/// How long a framework may take over starting up and loading a file, on top of the patience for one test.
const LOADING: Duration = Duration::from_secs(45);

#[derive(Clone)]
pub(crate) struct JavaScriptRunner(Arc<Setup>);

struct Setup {
    package: Package,
    script: TestScript,
    sources: Vec<String>,
    select: Vec<String>,
    needs: Vec<PathBuf>,
}

impl JavaScriptRunner {
    /// One for each run of a framework in `line`, or else in the package's own test script.
    pub fn all_for(job: &Job, files: &[String], package: &Package, line: Option<&str>) -> Result<Vec<Self>> {
        let mut needs: Vec<PathBuf> = NODE.find(job)?.into_iter().collect();
        needs.extend(package.node_modules.iter().cloned());
        let runner = |script: TestScript| {
            let program = &script.program.words[0];
            let is_there =
                program.contains('/') || package.has_program(program) || job.env.which(program).is_some();
            if !is_there && job.settings.image.is_none() {
                return Err(package.not_installed(program));
            }
            let chosen = job.only_files.as_ref().filter(|_| job.settings.select.is_empty());
            let chosen = chosen.unwrap_or(&job.settings.select);
            let select = chosen.iter().map(|part| part.trim_start_matches("./").into()).collect();
            let sources = sources(files, Language::is_script);
            Ok(Self(Arc::new(Setup {
                package: package.clone(),
                script,
                sources,
                select,
                needs: needs.clone(),
            })))
        };
        package.scripts(line).into_iter().map(runner).collect()
    }

    /// As npm would run `line`: with the programs of installed packages first on `PATH`.
    fn invocation(&self, workspace: &Workspace, line: &str) -> Invocation {
        let folder = &self.0.package.folder;
        let bin =
            |above: &str| quote(workspace.root().join(path::to_os(above)).join("node_modules/.bin")) + ":";
        let bins: String = path::ancestors(folder).map(bin).collect();
        Invocation {
            argv: through_shell(&format!("PATH={bins}$PATH; {line}")),
            dir: folder.clone(),
            // In CI mode no framework writes a snapshot that is missing.
            env: [("CI", "true"), ("NO_COLOR", "1")].map(|(name, value)| (name.into(), value.into())).into(),
            needs: self.0.needs.clone(),
            ..Invocation::default()
        }
    }

    /// Runs what the script does before its tests. Returns how that failed, if it did.
    fn build(&self, workspace: &mut Workspace, check_types: bool) -> Result<Option<Finished>> {
        let needed = |step: &&Step| check_types || !step.words.iter().any(|word| word == "--noEmit");
        let steps: Vec<String> = self.0.script.builds.iter().filter(needed).map(Step::line).collect();
        if steps.is_empty() {
            return Ok(None);
        }
        let invocation = Invocation { build: true, ..self.invocation(workspace, &steps.join(" && ")) };
        Ok(Some(workspace.run(&invocation)?).filter(|finished| finished.exit_code != Some(0)))
    }

    /// Runs the framework once. `watch` gets each event, and `None` while there is none.
    fn drive(
        &self,
        workspace: &mut Workspace,
        mut orders: Value,
        tests: Option<&[String]>,
        mut watch: impl FnMut(Option<Event>) -> Option<Limit>,
    ) -> Result<Finished> {
        let manifest = self.manifest();
        let tests = tests.filter(|tests| !tests.contains(&manifest));
        let files = tests.map(|tests| {
            let files: BTreeSet<&str> = tests.iter().filter_map(|id| id.split("::").next()).collect();
            // Built files are in no snapshot, but a file that a patch has deleted must not be named.
            let present =
                files.into_iter().filter(|file| !matches!(workspace.shown().get(*file), Some(None)));
            present.map(|file| workspace.root().join(path::to_os(file))).collect::<Vec<_>>()
        });
        (orders["tests"], orders["select"]) = (json!(tests), json!(self.0.select));
        let mut driver = Driver::install(workspace, orders)?;
        let mut invocation = self.invocation(workspace, &driver.command(&self.0.script, files.as_deref()));
        invocation.env.push(("REGREEN_ORDERS".into(), driver.orders_file().into()));
        let finished = workspace.follow(&invocation, |_| {
            driver.news().into_iter().for_each(|event| _ = watch(Some(event)));
            watch(None)
        })?;
        driver.news().into_iter().for_each(|event| _ = watch(Some(event)));
        Ok(finished)
    }

    /// Also the id of a failure that belongs to no one file.
    fn manifest(&self) -> String {
        path::join(&self.0.package.folder, "package.json")
    }

    /// `reached` gains the probes that each test reached.
    fn run_shown(
        &self,
        workspace: &mut Workspace,
        request: &Request,
        reached: &mut HashMap<Option<String>, Vec<usize>>,
    ) -> Result<Suite> {
        let check_types = request.tests.as_ref().is_none_or(|tests| tests.contains(&self.manifest()));
        let mut suite = match self.build(workspace, check_types)? {
            Some(failed) => Suite::after(failed),
            None => tally::run_to_the_end(request, workspace.timeout(), |done, patience| {
                let done: Vec<&str> = done.results.iter().map(|result| result.id.as_str()).collect();
                let mut tally = Tally::default();
                let finished =
                    self.drive(workspace, json!({ "done": done }), request.tests.as_deref(), |event| {
                        event.into_iter().for_each(|event| self.record(event, &mut tally, reached));
                        tally.overdue(patience, LOADING)
                    })?;
                Ok((tally, finished))
            })?,
        };
        // A process that a test took down also reports its whole file as broken.
        let taken_down: BTreeSet<_> =
            suite.tests.iter().filter(|test| test.cut_short).filter_map(file_of).collect();
        suite.tests.retain(|test| !(test.load_error && taken_down.contains(&test.id)));
        if suite.exit_code == Some(127) && suite.tests.is_empty() {
            let name = suite.output.trim().rsplit(": ").nth(1).unwrap_or(&self.0.script.program.words[0]);
            suite.environment_fault =
                Some(if name == "node" { NODE.missing() } else { self.0.package.not_installed(name) });
        } else if suite.tests.is_empty() && suite.output.contains("Error: No test files found") {
            suite.complete = true;
        } else if suite.limit.is_none()
            && suite.failing().next().is_none()
            && (!suite.complete || suite.exit_code != Some(0))
        {
            let code = suite.exit_code.unwrap_or(-1);
            suite.tests.push(load_error(
                &self.manifest(),
                &format!("exit code {code} outside any test\n{}", suite.output),
            ));
            suite.complete = true;
        }
        suite.tests.iter_mut().for_each(|test| self.polish(workspace, test));
        Ok(suite)
    }

    fn record(&self, event: Event, tally: &mut Tally, reached: &mut HashMap<Option<String>, Vec<usize>>) {
        match event {
            Event::Start { id } => tally.start(&id),
            Event::End { id, outcome, message, seconds, line } => {
                let outcome = match outcome.as_str() {
                    "passed" => Outcome::Passed,
                    "skipped" => Outcome::Skipped,
                    _ => Outcome::Failed,
                };
                tally.correct(TestResult {
                    id,
                    outcome,
                    message,
                    seconds: seconds.clamp(0.0, 1e6),
                    line,
                    ..TestResult::default()
                });
            }
            Event::Broken { id, message } => {
                let id = id.unwrap_or_else(|| self.manifest());
                tally.end(TestResult { message, ..load_error(&id, "") });
            }
            Event::Probes { id, numbers } => reached.entry(id).or_default().extend(numbers),
            Event::Finished => tally.ended = true,
            Event::Trying { .. } | Event::Control { .. } | Event::Tried { .. } => {}
        }
    }

    fn polish(&self, workspace: &Workspace, test: &mut TestResult) {
        test.file = file_of(test).filter(|file| *file != self.manifest());
        if test.outcome == Outcome::Failed {
            stack::locate(test, stack::places(workspace, &[&self.0.package.folder], &test.message));
            test.lacks = self.0.package.lacks(&test.message);
            let root = format!("{}/", workspace.root().display());
            let text = stack::without_colour(&test.message)
                .replace(&format!("file://{root}"), "")
                .replace(&root, "");
            let said = text.lines().filter(|line| !line.trim_start().starts_with("at "));
            test.message = clip(said.collect::<Vec<_>>().join("\n").trim(), MAX_MESSAGE_BYTES).into_owned();
        }
    }
}

fn file_of(test: &TestResult) -> Option<String> {
    path::normalize(test.id.split("::").next()?)
}

impl Runner for JavaScriptRunner {
    fn describe(&self) -> String {
        let name = match self.0.script.framework {
            Framework::Node => "node:test".into(),
            other => format!("{other:?}").to_lowercase(),
        };
        if self.0.package.folder.is_empty() { name } else { format!("{name} in {}", self.0.package.folder) }
    }

    fn language(&self) -> Option<Language> {
        Some(Language::JavaScript)
    }

    fn run(&self, workspace: &mut Workspace, request: &Request) -> Result<Suite> {
        let mut reached = HashMap::new();
        if !request.coverage {
            return self.run_shown(workspace, request, &mut reached);
        }
        let (base, probes) =
            (workspace.shown().clone(), Probes::new(workspace, &self.0.sources, &request.focus));
        workspace.show(&base.clone().into_iter().chain(probes.overlay.clone()).collect())?;
        let mut suite = self.run_shown(workspace, request, &mut reached)?;
        workspace.show(&base)?;
        // The probes themselves may be what does not load.
        if suite.failing().any(|test| test.load_error) {
            suite = self.run_shown(workspace, request, &mut HashMap::new())?;
        }
        let mut coverage = probes.coverage();
        coverage.loading = probes.steps(reached.remove(&None).unwrap_or_default());
        let ran = suite.tests.iter().filter(|test| test.outcome != Outcome::Skipped && !test.load_error);
        let steps = |test: &TestResult| {
            (test.id.clone(), probes.steps(reached.remove(&Some(test.id.clone())).unwrap_or_default()))
        };
        coverage.tests = ran.map(steps).collect();
        Ok(Suite { coverage: Some(coverage), ..suite })
    }

    fn warm(&self, workspace: Workspace) -> Result<Warmed> {
        Ok(Warmed::Ready(Box::new(SwitchingWorker::new(self.clone(), workspace))))
    }
}
