//! `go test`, for one module.

mod output;

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::compiled::{Build, CompiledRunner, Program, Reader, Records, Toolchain};
use crate::testing::shell_line::{Step, quote, through_shell};
use crate::testing::tally::{MAX_MESSAGE_BYTES, load_error};
use super::toolchain::{Tool, sources};
use crate::testing::{Outcome, Suite, TestResult, stack};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Snapshot, path};
use crate::job::Job;
use crate::sandbox::{Cache, Invocation, Workspace};
use crate::lang::Language;
use crate::text::clip;

const GO: Tool = Tool { program: "go", install: "Go (`apt install golang-go`, or from go.dev)" };

/// Linux takes at most 128 KiB in one argument.
const LONGEST_PATTERN: usize = 100_000;

/// What `go` says of a set-up that no change to the code would mend, and the remedy.
const FAULTS: [(&str, &str); 6] = [
    ("GOPROXY=off", "Run `go mod download`; regreen installs nothing."),
    ("missing go.sum entry", "Run `go mod tidy`; regreen installs nothing."),
    ("updates to go.mod needed", "Run `go mod tidy`."),
    ("inconsistent vendoring", "Run `go mod vendor`."),
    ("requires go >=", "Install that version of Go."),
    ("module requires Go", "Install that version of Go."),
];

pub(crate) struct Go {
    /// The folder of `go.mod`, and the one that the command runs in.
    root: String,
    folder: String,
    module: String,
    variables: Vec<String>,
    flags: Vec<String>,
    packages: Vec<String>,
    needs: Vec<PathBuf>,
    cache: Option<PathBuf>,
}

impl Go {
    /// `command` is the user's `go test ...`, to be run in `folder`.
    pub fn runner(
        job: &Job,
        files: &[String],
        folder: &str,
        command: Option<&Step>,
    ) -> Result<CompiledRunner> {
        let manifest =
            |folder: &str| job.repo.read(&Snapshot::WorkTree, &path::join(folder, "go.mod")).ok()??.text();
        let found = path::ancestors(folder).find_map(|root| {
            let line = manifest(root)?
                .content
                .lines()
                .find_map(|line| Some(line.strip_prefix("module")?.to_owned()))?;
            Some((root, line.split_whitespace().next()?.trim_matches('"').to_owned()))
        });
        let (root, module) = found.ok_or_else(|| {
            Error::new(
                ErrorKind::Environment,
                "no go.mod names a module here",
                "Run `go mod init`, or name the module's folder.",
            )
        })?;
        let words = command.and_then(|command| command.after("go test")).unwrap_or_default();
        let is_package = |word: &String| {
            word == "." || word.starts_with("./") || word.starts_with("../") || word.starts_with(&module)
        };
        let (mut packages, mut flags): (Vec<_>, Vec<_>) = words.iter().cloned().partition(is_package);
        flags.retain(|flag| !["-json", "-v", "-failfast"].contains(&flag.as_str()));
        if packages.is_empty() {
            packages.push(if command.is_some() { "." } else { "./..." }.into());
        }
        let caches = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
        let caches = job.env.path("XDG_CACHE_HOME").or_else(|| Some(job.env.path("HOME")?.join(caches)));
        let go = Self {
            root: root.into(),
            folder: folder.into(),
            variables: command.map(|command| command.variables.clone()).unwrap_or_default(),
            needs: GO.find(job)?.into_iter().collect(),
            cache: job.env.path("GOCACHE").or(caches.map(|caches| caches.join("go-build"))),
            module,
            flags,
            packages,
        };
        Ok(CompiledRunner::new(go, sources(files, |language| language == Language::Go), &job.settings.select))
    }

    fn import_path(&self, folder: &str) -> String {
        let below = folder.strip_prefix(&self.root).unwrap_or(folder).trim_start_matches('/');
        if below.is_empty() { self.module.clone() } else { format!("{}/{below}", self.module) }
    }

    fn command(&self, packages: &[String], switched: bool) -> String {
        let recorder = quote(format!("sh -c '{}' sh", Records::RECORDER));
        let all_errors =
            if switched { quote(format!("-gcflags={}/...=-e", self.module)) } else { String::new() };
        let (variables, packages, flags) =
            (self.variables.join(" "), packages.join(" "), self.flags.join(" "));
        format!(
            "{variables} GOPROXY=off go test -count=1 -vet=off -timeout=0 -exec {recorder} {all_errors} {packages} {flags} 2>&1"
        )
    }

    /// One load error for each package that the compiler complained of.
    fn read_errors(&self, workspace: &Workspace, lines: &[String], build: &mut Build) {
        let mut package = self.module.clone();
        for line in lines {
            if let Some(header) = line.strip_prefix("# ") {
                package = header.split(' ').next().unwrap_or(header).trim_end_matches("_test").into();
                continue;
            }
            let places = stack::places(workspace, &[&self.folder], line);
            let tests = &mut build.suite.tests;
            if !places.is_empty() && !tests.iter().any(|test| test.id == package) {
                tests.push(load_error(&package, ""));
                stack::locate(tests.last_mut().expect("it was just added"), places.clone());
            }
            let belongs = !places.is_empty() || line.starts_with('\t');
            if let Some(test) = tests
                .iter_mut()
                .find(|test| belongs && test.id == package && test.message.len() < MAX_MESSAGE_BYTES)
            {
                test.message += &format!("{line}\n");
                test.frames.splice(
                    0..0,
                    places.iter().filter(|place| !test.frames.contains(place)).cloned().collect::<Vec<_>>(),
                );
            }
            build.errors.extend(Some(places).filter(|places| !places.is_empty()));
        }
        if build.suite.tests.is_empty() {
            build.suite.tests.push(load_error(&self.module, &build.suite.output));
        }
    }
}

impl Toolchain for Go {
    fn describe(&self) -> String {
        format!("go test in {}", self.module)
    }

    fn language(&self) -> Language {
        Language::Go
    }

    fn build(&self, workspace: &mut Workspace, programs: Option<&[&str]>, switched: bool) -> Result<Build> {
        // Naming a package that has gone would be an error, so after a deletion all are built.
        let exists = |name: &&&str| {
            let Some(below) = name.strip_prefix(&self.module) else { return false };
            let folder =
                path::normalize(&path::join(&self.root, below.trim_start_matches('/'))).unwrap_or_default();
            let in_folder = |file: &&String| path::parent(file) == folder;
            !workspace.shown().iter().any(|(file, blob)| in_folder(&file) && blob.is_none())
        };
        let packages = match programs {
            Some(programs) if programs.iter().all(|name| exists(&name)) => {
                programs.iter().map(quote).collect()
            }
            _ => self.packages.clone(),
        };
        let (records, mut lines) = (Records::new(workspace)?, Vec::new());
        let setting =
            Invocation { dir: self.folder.clone(), needs: self.needs.clone(), ..Invocation::default() };
        let invocation = Invocation {
            argv: through_shell(&self.command(&packages, switched)),
            env: records.variables(true),
            build: true,
            cache: Some(Cache { variable: "GOCACHE", original: self.cache.clone(), shareable: true }),
            ..setting.clone()
        };
        let finished = workspace.follow(&invocation, |line| {
            lines.extend(line.map(String::from));
            None
        })?;
        let mut build = Build { suite: Suite::after(finished), ..Build::default() };
        let said = build.suite.output.trim().to_owned();
        let fault = FAULTS.iter().find(|(sign, _)| said.contains(sign));
        match (build.suite.exit_code, fault) {
            (None, _) => return Ok(build),
            (Some(0), _) => build.suite.output.clear(),
            (Some(127), _) => build.suite.environment_fault = Some(GO.missing()),
            (_, Some((_, remedy))) => {
                let cause = format!("go cannot build the tests: {}", clip(&said, 600));
                build.suite.environment_fault = Some(Error::new(ErrorKind::Environment, cause, *remedy));
            }
            _ if said.contains("no packages to test") => {}
            _ => self.read_errors(workspace, &lines, &mut build),
        }
        build.suite.complete = build.suite.environment_fault.is_none();
        for record in records.read() {
            let folder = path::relative_to(workspace.root(), &record.folder).unwrap_or_default();
            let (name, setting) = (self.import_path(&folder), setting.clone());
            build.programs.push(Program { name, folder, script: record.script, setting, is_slow: false });
        }
        build.programs.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Build { _records: Some(records), ..build })
    }

    fn arguments(&self, _program: &Program, tests: Option<&[&str]>) -> Vec<String> {
        let pattern = |tests: BTreeSet<&str>| {
            let has_outer = |test: &&str| test.match_indices('/').any(|(at, _)| tests.contains(&test[..at]));
            let exact = |test: &str| {
                test.split('/').map(|part| format!("^{}$", regex::escape(part))).collect::<Vec<_>>().join("/")
            };
            let alternatives: Vec<String> =
                tests.iter().copied().filter(|test| !has_outer(test)).map(exact).collect();
            Some(format!("-test.run={}", alternatives.join("|")))
                .filter(|pattern| pattern.len() < LONGEST_PATTERN)
        };
        let selection = tests.and_then(|tests| {
            let outermost = || tests.iter().filter_map(|test| test.split('/').next()).collect();
            pattern(tests.iter().copied().collect()).or_else(|| pattern(outermost()))
        });
        ["-test.v=true".to_owned()].into_iter().chain(selection).collect()
    }

    fn reader(&self, _program: &Program) -> Box<dyn Reader> {
        Box::<output::Output>::default()
    }

    fn listing(&self) -> (&'static str, fn(&str) -> Option<&str>) {
        ("-test.list=.", |line| {
            ["Test", "Example", "Fuzz"].iter().any(|kind| line.starts_with(kind)).then_some(line)
        })
    }

    fn polish(&self, workspace: &Workspace, program: &Program, results: &mut [TestResult]) {
        for result in results.iter_mut().filter(|result| result.outcome == Outcome::Failed) {
            let frames = stack::places(workspace, &[&program.folder], &result.message);
            result.file =
                frames.iter().map(|frame| frame.file.clone()).find(|file| file.ends_with("_test.go"));
            stack::locate(result, frames);
            result.message = clip(result.message.trim(), MAX_MESSAGE_BYTES).into_owned();
        }
    }
}
