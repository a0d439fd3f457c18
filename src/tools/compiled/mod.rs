//! What the runners of Rust and Go share: a build makes test programs, which regreen then runs itself, so that
//! one build serves many runs.

mod coverage;
mod header;
mod records;
mod screening;
mod shell;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(super) use header::{Header, exit_code_in};
pub(crate) use records::Records;
pub(crate) use screening::DOCTESTS;

use crate::error::{Error, Result};
use crate::lang::Language;
use crate::sandbox::{Finished, Invocation, Workspace};
use crate::testing::resume::run_to_the_end;
use crate::testing::shell::quote;
use crate::testing::switching::SwitchingWorker;
use crate::testing::tally::{Tally, load_error};
use crate::testing::{Outcome, Place, Request, Runner, StepCommand, Suite, TestResult, Warmed};

/// A test's id is its program's name, this, and its name within the program.
const SEPARATOR: &str = "::";

pub(crate) trait Toolchain: Send + Sync + 'static {
    fn describe(&self) -> String;

    fn language(&self) -> Language;

    /// Builds at least the named programs, or all of them. `switched` sources will have many errors.
    fn build(
        &self,
        workspace: &mut Workspace,
        programs: Option<&[&str]>,
        switched: bool,
    ) -> Result<Build>;

    /// Arguments that have a program run these tests, or all, and report as [`Self::reader`] expects.
    fn arguments(&self, program: &Program, tests: Option<&[&str]>) -> Vec<String>;

    fn reader(&self, program: &Program) -> Box<dyn Reader>;

    /// Arguments that have a program list its tests, and the name in one line of that list.
    fn listing(&self) -> (&'static str, fn(&str) -> Option<&str>);

    /// Finds a failure's places in the repository, and trims its message.
    fn polish(&self, workspace: &Workspace, program: &Program, results: &mut [TestResult]);

    /// Runs the built tests some other way than one program after another.
    fn run_otherwise(
        &self,
        _workspace: &mut Workspace,
        _build: &Build,
        _request: &Request,
    ) -> Option<Result<Suite>> {
        None
    }
}

/// Turns a test program's output into results, named as within the program.
pub(crate) trait Reader {
    fn line(&mut self, line: &str, tally: &mut Tally);

    fn finish(&mut self, _finished: &Finished, _tally: &mut Tally) {}
}

#[derive(Default)]
pub(crate) struct Build {
    pub programs: Vec<Program>,
    /// How the build ended, with a load error for each part that failed.
    pub suite: Suite,
    /// Each compiler error, with all the places that it mentions.
    pub errors: Vec<Vec<Place>>,
    /// The programs need it for as long as they run.
    pub _records: Option<Records>,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Program {
    pub name: String,
    /// The repository folder that it runs in.
    pub folder: String,
    /// Shell text that becomes the program, with the shell's arguments added to its own.
    pub script: String,
    /// How the sandbox must be set up for it.
    pub setting: Invocation,
    /// It compiles as it goes and cannot list its tests, as doctests do.
    pub is_slow: bool,
}

impl Program {
    fn invocation(&self, arguments: &[String]) -> Invocation {
        let shell = [
            "/bin/sh",
            "-c",
            &format!("exec 2>&1; {}", self.script),
            "sh",
        ]
        .map(Into::into);
        Invocation {
            argv: shell
                .into_iter()
                .chain(arguments.iter().map(Into::into))
                .collect(),
            ..self.setting.clone()
        }
    }

    /// A subshell that runs it.
    fn line(&self, variables: &str, arguments: &[String]) -> String {
        let arguments: Vec<String> = arguments.iter().map(quote).collect();
        format!(
            "(export {variables}; set -- {}; {})",
            arguments.join(" "),
            self.script
        )
    }

    pub fn id_of(&self, test: &str) -> String {
        [&self.name, SEPARATOR, test].concat()
    }
}

/// Tests by program. `None` if an id is a whole program's, whose tests are not known.
fn by_program<'a>(
    ids: impl IntoIterator<Item = &'a String>,
) -> Option<BTreeMap<&'a str, Vec<&'a str>>> {
    let mut programs = BTreeMap::<_, Vec<_>>::new();
    for id in ids {
        let (program, test) = id.split_once(SEPARATOR)?;
        programs.entry(program).or_default().push(test);
    }
    Some(programs)
}

#[derive(Clone)]
pub(crate) struct CompiledRunner {
    toolchain: Arc<dyn Toolchain>,
    /// The files that coverage is recorded for.
    sources: Arc<[String]>,
    command: Arc<StepCommand>,
}

impl CompiledRunner {
    pub fn new(toolchain: impl Toolchain, command: Arc<StepCommand>) -> Self {
        let sources = super::sources(&command.host.files, |language| {
            language == toolchain.language()
        });
        Self {
            toolchain: Arc::new(toolchain),
            sources: sources.into(),
            command,
        }
    }

    fn build_for(&self, workspace: &mut Workspace, request: &Request) -> Result<Build> {
        let programs = request
            .tests
            .as_ref()
            .and_then(by_program)
            .map(|tests| tests.into_keys().collect::<Vec<_>>());
        self.toolchain.build(workspace, programs.as_deref(), false)
    }

    fn run_built(
        &self,
        workspace: &mut Workspace,
        build: &Build,
        request: &Request,
    ) -> Result<Suite> {
        let mut suite = Suite {
            has_report: true,
            ..build.suite.clone()
        };
        if !suite.complete || build.programs.is_empty() {
            return Ok(suite);
        }
        if let Some(other) = self.toolchain.run_otherwise(workspace, build, request) {
            suite.absorb(other?);
            return Ok(suite);
        }
        let (wanted, started) = (request.tests.as_ref().and_then(by_program), Instant::now());
        let mut programs: Vec<&Program> = build.programs.iter().collect();
        if request.reversed {
            programs.reverse();
        }
        for program in programs {
            let tests: Option<Vec<String>> = match &wanted {
                Some(wanted) => Some(
                    wanted
                        .get(&*program.name)
                        .into_iter()
                        .flatten()
                        .map(|&test| test.into())
                        .collect(),
                ),
                None if self.command.host.select.is_empty() => None,
                None => Some(self.selected(workspace, program)?),
            };
            if tests.as_ref().is_some_and(Vec::is_empty) {
                continue;
            }
            // Hangs have had their own time, and are not held against the other programs.
            let spent: f64 = suite
                .tests
                .iter()
                .filter(|test| !test.cut_short)
                .map(|test| test.seconds)
                .sum();
            if spent > workspace.timeout().as_secs_f64() {
                suite.limit = Some(crate::sandbox::Limit::Time(workspace.timeout()));
                suite.complete = false;
            }
            suite.complete &= !request.is_overdue();
            suite.complete &= request
                .budget
                .is_none_or(|budget| started.elapsed() < budget);
            if !suite.complete {
                break;
            }
            suite.absorb(self.run_program(workspace, program, tests, request)?);
        }
        Ok(suite)
    }

    /// `--select` names a test by any part of its id.
    fn selected(&self, workspace: &mut Workspace, program: &Program) -> Result<Vec<String>> {
        let mut tests = self.list(workspace, program)?;
        let named = |test: &str, choice: &str| {
            program.id_of(test).contains(choice)
                || choice.trim_start_matches("./").trim_end_matches('/') == program.folder
        };
        tests.retain(|test| {
            self.command
                .host
                .select
                .iter()
                .any(|choice| named(test, choice))
        });
        Ok(tests)
    }

    fn list(&self, workspace: &mut Workspace, program: &Program) -> Result<Vec<String>> {
        let ((arguments, name_in), mut names) = (self.toolchain.listing(), Vec::new());
        if !program.is_slow {
            let invocation =
                program.invocation(&arguments.split(' ').map(String::from).collect::<Vec<_>>());
            workspace.follow(
                &Invocation {
                    timeout: Some(Duration::from_secs(60)),
                    ..invocation
                },
                |line| {
                    names.extend(line.and_then(name_in).map(String::from));
                    None
                },
            )?;
        }
        Ok(names)
    }

    fn run_program(
        &self,
        workspace: &mut Workspace,
        program: &Program,
        tests: Option<Vec<String>>,
        request: &Request,
    ) -> Result<Suite> {
        let loading = Duration::from_secs(if program.is_slow { 120 } else { 5 });
        // A slow program cannot list its tests, so it starts over.
        let prefix = program.id_of("");
        let known = request.sparing.known.iter().filter(|_| !program.is_slow);
        let done = known
            .filter_map(|id| id.strip_prefix(&prefix))
            .map(String::from);
        let mut suite = run_to_the_end(
            &Request {
                done: done.collect(),
                ..request.clone()
            },
            workspace.timeout(),
            |request| {
                let mut pending = tests.clone();
                if !request.done.is_empty() {
                    let mut rest = pending.map_or_else(|| self.list(workspace, program), Ok)?;
                    rest.retain(|test| !request.done.contains(test));
                    pending = Some(rest);
                }
                let names: Option<Vec<&str>> = pending
                    .as_ref()
                    .map(|tests| tests.iter().map(String::as_str).collect());
                if names.as_ref().is_some_and(Vec::is_empty) {
                    return Ok(Suite {
                        complete: !program.is_slow,
                        ..Suite::empty()
                    });
                }
                let (mut tally, mut reader) = (Tally::default(), self.toolchain.reader(program));
                let invocation =
                    program.invocation(&self.toolchain.arguments(program, names.as_deref()));
                let finished = workspace.follow(&invocation, |line| {
                    line.into_iter()
                        .for_each(|line| reader.line(line, &mut tally));
                    tally
                        .overdue(request.patience, loading)
                        .or(request.limit_if_overdue())
                })?;
                reader.finish(&finished, &mut tally);
                let suite = tally.into_suite(&finished, workspace.timeout());
                Ok(Suite {
                    output: finished.output,
                    ..suite
                })
            },
        )?;
        name_results(program, &mut suite, |results| {
            self.toolchain.polish(workspace, program, results)
        });
        if let Some(tests) = tests {
            let wanted: HashSet<String> = tests.iter().map(|test| program.id_of(test)).collect();
            let is_inside_one = |id: &str| {
                id.match_indices('/')
                    .any(|(at, _)| wanted.contains(&id[..at]))
            };
            suite.tests.retain(|test| {
                !test.is_test() || wanted.contains(&test.id) || is_inside_one(&test.id)
            });
        }
        Ok(suite)
    }
}

/// Gives one program's results their ids, and adds a failure of the program itself where it has one.
/// `polish` finds a failure's places in the repository, and trims its message.
pub(super) fn name_results(
    program: &Program,
    suite: &mut Suite,
    polish: impl Fn(&mut [TestResult]),
) {
    polish(&mut suite.tests);
    for test in &mut suite.tests {
        test.id = program.id_of(&test.id);
        if test.outcome != Outcome::Failed {
            test.message.clear();
        }
    }
    // It never got to its tests, or failed around them, as a leak check does.
    if suite.failing().next().is_none()
        && suite.limit.is_none()
        && (!suite.complete || suite.exit_code != Some(0))
    {
        let code = suite.exit_code.unwrap_or(-1);
        let mut failure = [load_error(
            &program.name,
            &format!("exit code {code} outside any test\n{}", suite.output),
        )];
        polish(&mut failure);
        suite.tests.extend(failure);
        suite.complete = true;
    }
}

impl Runner for CompiledRunner {
    fn describe(&self) -> String {
        self.toolchain.describe()
    }

    fn language(&self) -> Option<Language> {
        Some(self.toolchain.language())
    }

    fn precompile(&self, workspace: &mut Workspace) -> Result<Result<(), Error>> {
        Ok(self
            .toolchain
            .build(workspace, None, false)?
            .suite
            .environment_fault
            .map_or(Ok(()), Err))
    }

    fn run(&self, workspace: &mut Workspace, request: &Request) -> Result<Suite> {
        if let Some(failed) = self.command.prepare(workspace)? {
            return Ok(failed);
        }
        if request.coverage {
            return self.run_with_coverage(workspace, request);
        }
        let build = self.build_for(workspace, request)?;
        self.run_built(workspace, &build, request)
    }

    fn warm(&self, workspace: Workspace) -> Result<Warmed> {
        Ok(Warmed::Ready(Box::new(SwitchingWorker::new(
            self.clone(),
            workspace,
        ))))
    }
}
