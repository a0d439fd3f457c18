//! Any test command, with the JUnit XML that it writes or with nothing but its exit code.

pub(crate) mod junit;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::testing::shell_line::{quote, through_shell};
use crate::testing::tally::{MAX_MESSAGE_BYTES, load_error};
use crate::testing::{Outcome, Request, Runner, Suite, TestResult, stack};
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::git::path;
use crate::job::Job;
use crate::sandbox::{Invocation, Workspace};
use crate::lang::Language;
use crate::text::clip;

/// The id of the command as a whole.
const WHOLE: &str = "the test command";

pub(crate) struct CommandRunner {
    line: String,
    folder: String,
    report: Option<Report>,
    files: Vec<String>,
    /// The longest run that ended by itself.
    longest: Mutex<Option<Duration>>,
}

enum Report {
    /// A pattern of repository paths.
    Inside(String),
    /// An absolute pattern, which exists only in the sandbox and only while the run lasts.
    Outside(String),
}

impl CommandRunner {
    pub fn new(job: &Job, folder: &str, line: &str, files: &[String]) -> Result<Self> {
        if line.trim().is_empty() {
            return Err(Error::input("the test command is empty", "Give one with --test CMD."));
        }
        if !job.settings.select.is_empty() {
            return Err(Error::input(
                "--select cannot narrow this test command",
                "Name the tests in the command itself.",
            ));
        }
        let locate = |glob: &String| {
            let relative = path::relative_to(&job.repo.root, Path::new(glob));
            match path::normalize(&relative.unwrap_or_else(|| path::join(folder, glob))) {
                Some(inside)
                    if !glob.starts_with('/') || glob.starts_with(&*job.repo.root.to_string_lossy()) =>
                {
                    Report::Inside(inside)
                }
                _ => Report::Outside(glob.clone()),
            }
        };
        let report = job.settings.junit.as_ref().map(locate);
        Ok(Self {
            line: line.into(),
            folder: folder.into(),
            report,
            files: files.into(),
            longest: Mutex::default(),
        })
    }

    /// The suite without its tests, and the report files that the run wrote.
    fn execute(
        &self,
        workspace: &mut Workspace,
        request: &Request,
    ) -> Result<(Suite, Vec<(String, Vec<u8>)>)> {
        let copies = tempfile::tempdir_in(workspace.exchange()).when(|| "make a folder for reports")?;
        let line = match &self.report {
            Some(Report::Outside(glob)) => format!(
                "sh -c {}; code=$?; IFS=; pattern={}; n=0; for file in $pattern; do n=$((n + 1)); \
                 [ -f \"$file\" ] && ! [ \"$file\" -ot {2} ] && cat \"$file\" >{2}/$n; done; exit $code",
                quote(&self.line),
                quote(glob),
                quote(copies.path())
            ),
            _ => self.line.clone(),
        };
        let longest = *self.longest.lock().expect("no holder panics");
        let timeout = request.patience.zip(longest).map(|(patience, longest)| patience + 3 * longest);
        let invocation = Invocation {
            argv: through_shell(&line),
            dir: self.folder.clone(),
            timeout,
            ..Invocation::default()
        };
        let started = Instant::now();
        let suite = Suite::after(workspace.run(&invocation)?);
        if suite.limit.is_none() {
            *self.longest.lock().expect("no holder panics") = longest.max(Some(started.elapsed()));
        }
        let reports = match &self.report {
            Some(Report::Inside(glob)) => workspace.written(glob)?,
            Some(Report::Outside(glob)) => {
                let entries = std::fs::read_dir(copies.path()).into_iter().flatten().flatten();
                let files = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file()));
                files.filter_map(|entry| Some((glob.clone(), std::fs::read(entry.path()).ok()?))).collect()
            }
            None => Vec::new(),
        };
        Ok((suite, reports))
    }

    fn read_reports(&self, suite: &mut Suite, reports: &[(String, Vec<u8>)]) {
        let fault = |cause: String, remedy: &str| Some(Error::new(ErrorKind::Environment, cause, remedy));
        for (name, bytes) in reports {
            match junit::cases(bytes) {
                Ok(cases) => suite.tests.extend(cases.into_iter().map(junit::Case::into_result)),
                Err(why) => {
                    let remedy = "Point --junit at the JUnit XML that the test command writes.";
                    suite.environment_fault =
                        fault(format!("{name} is not a whole JUnit report: {why}"), remedy);
                }
            }
        }
        number_duplicates(&mut suite.tests);
        if suite.exit_code == Some(0) && reports.is_empty() {
            let glob = match &self.report {
                Some(Report::Inside(glob) | Report::Outside(glob)) => glob.as_str(),
                None => "",
            };
            let remedy = "Check --junit, and have the command run its tests and write the report every time.";
            suite.environment_fault =
                fault(format!("the test command wrote no file that matches {glob}"), remedy);
        } else if suite.exit_code.is_some_and(|code| code != 0) && suite.failing().next().is_none() {
            suite.tests.push(load_error(WHOLE, &suite.output));
        }
    }

    /// Traces of compiled languages give a file's name without its folder.
    fn locate(&self, workspace: &Workspace, result: &mut TestResult) {
        let named = |file: &&String| result.message.contains(&format!("({}:", path::file_name(file)));
        let mut folders = vec![self.folder.as_str(), ""];
        folders.extend(self.files.iter().filter(named).map(|file| path::parent(file)));
        let known =
            result.file.take().and_then(|file| stack::places(workspace, &folders, &(file + ":1")).pop());
        result.file = known.map(|place| place.file);
        stack::locate(result, stack::places(workspace, &folders, &result.message));
    }
}

/// The second test with an id gets `#2` after it, and so on.
pub(crate) fn number_duplicates(tests: &mut [TestResult]) {
    let mut taken = HashSet::new();
    for test in tests {
        let names = [test.id.clone()].into_iter().chain((2..).map(|number| format!("{}#{number}", test.id)));
        let free = names.into_iter().find(|name| taken.insert(name.clone()));
        test.id = free.expect("numbers do not run out");
    }
}

impl Runner for CommandRunner {
    fn describe(&self) -> String {
        format!("`{}`{}", self.line, if self.report.is_some() { " with its JUnit report" } else { "" })
    }

    fn language(&self) -> Option<Language> {
        None
    }

    fn reports_each_test(&self) -> bool {
        self.report.is_some()
    }

    fn run(&self, workspace: &mut Workspace, request: &Request) -> Result<Suite> {
        let started = Instant::now();
        let (mut suite, reports) = self.execute(workspace, request)?;
        if self.report.is_some() {
            self.read_reports(&mut suite, &reports);
        } else {
            let outcome = if suite.exit_code == Some(0) { Outcome::Passed } else { Outcome::Failed };
            let message = clip(suite.output.trim(), MAX_MESSAGE_BYTES).into_owned();
            let (seconds, cut_short) = (started.elapsed().as_secs_f64(), suite.limit.is_some());
            suite.tests.push(TestResult {
                id: WHOLE.into(),
                outcome,
                message,
                seconds,
                cut_short,
                ..TestResult::default()
            });
        }
        if matches!(suite.exit_code, Some(126 | 127)) && reports.is_empty() {
            let cause = format!("the test command could not start: {}", clip(suite.output.trim(), 500));
            let remedy = "Install what it needs, or correct --test.";
            suite.environment_fault = Some(Error::new(ErrorKind::Environment, cause, remedy));
        }
        suite.complete = suite.limit.is_none() && suite.environment_fault.is_none();
        if let Some(ids) = request.tests.as_ref().filter(|ids| !ids.iter().any(|id| id == WHOLE)) {
            let ids: HashSet<&String> = ids.iter().collect();
            suite.tests.retain(|test| test.load_error || ids.contains(&test.id));
        }
        let failures = suite.tests.iter_mut().filter(|test| test.outcome == Outcome::Failed);
        failures.for_each(|test| self.locate(workspace, test));
        Ok(suite)
    }
}
