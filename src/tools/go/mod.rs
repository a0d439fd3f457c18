//! `go test`, for one module.

mod module;
mod output;
mod reach;
mod session;

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use self::module::Module;
pub(super) use self::reach::unreached;
use super::compiled::{Build, CompiledRunner, Program, Reader, Records, Toolchain};
use super::ecosystem::Ecosystem;
use crate::error::{Error, ErrorKind, Result};
use crate::git::path;
use crate::lang::Language;
use crate::sandbox::{Cache, Invocation, Sharing, Workspace};
use crate::testing::listening::{Launch, Listener};
use crate::testing::shell::{quote, through_shell};
use crate::testing::tally::{MAX_MESSAGE_BYTES, load_error};
use crate::testing::{Host, Outcome, StepCommand, Suite, TestResult, ids, stack};
use crate::text::clip;

pub(super) const LISTENER: Listener = Listener {
    name: "go",
    hears: |language| language == Language::Go,
    files: &[("listen.sh", include_str!("listen.sh"))],
    activation: "",
    shims: (&["go"], include_str!("shim.sh")),
    readers: &[
        ("go", || Box::<session::BuildReader>::default()),
        ("go-program", || Box::<session::ProgramReader>::default()),
    ],
};

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    language: Language::Go,
    programs: &[(
        "go",
        "Install Go (`apt install golang-go`, or from go.dev), or name an --image that has it.",
    )],
    fault: environment_fault,
};

/// Linux takes at most 128 KiB in one argument.
const LONGEST_PATTERN: usize = 100_000;

/// What `go` says of a set-up that no change to the code would mend, and the remedy.
const FAULTS: [(&str, &str); 5] = [
    (
        "GOPROXY=off",
        "Run `go mod download`; regreen installs nothing.",
    ),
    (
        "missing go.sum entry",
        "Run `go mod tidy`; regreen installs nothing.",
    ),
    ("updates to go.mod needed", "Run `go mod tidy`."),
    ("inconsistent vendoring", "Run `go mod vendor`."),
    ("requires go >=", "Install that version of Go."),
];

pub(super) fn environment_fault(said: &str) -> Option<Error> {
    let (_, remedy) = FAULTS.iter().find(|(sign, _)| said.contains(sign))?;
    Some(Error::new(
        ErrorKind::Environment,
        format!("go cannot build the project: {}", clip(said.trim(), 600)),
        *remedy,
    ))
}

pub(super) fn cache(host: &Host, sharing: Sharing) -> Cache {
    let caches = if cfg!(target_os = "macos") {
        "Library/Caches"
    } else {
        ".cache"
    };
    let caches = host
        .env
        .path("XDG_CACHE_HOME")
        .or_else(|| Some(host.env.path("HOME")?.join(caches)));
    let original = host
        .env
        .path("GOCACHE")
        .or(caches.map(|caches| caches.join("go-build")));
    Cache {
        variable: "GOCACHE",
        original,
        sharing,
    }
}

pub(super) struct Go {
    command: Arc<StepCommand>,
    module: Module,
    folder: String,
    program: String,
    flags: Vec<String>,
    packages: Vec<String>,
}

impl Go {
    /// `None` outside a module, and for a command that only `go` itself understands.
    pub fn runner(command: Arc<StepCommand>, launch: &Launch) -> Option<CompiledRunner> {
        let module = Module::around(&command.host, &launch.folder)?;
        let [program, subcommand, words @ ..] = &launch.words[..] else {
            return None;
        };
        let is_package = |word: &String| {
            word == "."
                || word.starts_with("./")
                || word.starts_with("../")
                || word.starts_with(&module.name)
        };
        let (mut packages, mut flags): (Vec<_>, Vec<_>) =
            words.iter().cloned().partition(is_package);
        flags.retain(|flag| !["-json", "-v", "-failfast"].contains(&flag.as_str()));
        if packages.is_empty() {
            packages.push(".".into());
        }
        let (folder, program) = (launch.folder.clone(), program.clone());
        let go = Self {
            command: Arc::clone(&command),
            module,
            folder,
            program,
            flags,
            packages,
        };
        (subcommand == "test").then(|| CompiledRunner::new(go, command))
    }

    /// Builds and vets the tests, and records how each program would be run.
    fn build_line(&self, packages: &[String], switched: bool) -> String {
        let recorder = quote(format!("sh -c '{}' sh", Records::RECORDER));
        // vet would object to the candidates themselves, and the compiler would stop at ten errors.
        let lenient = if switched {
            format!(
                "-vet=off {}",
                quote(format!("-gcflags={}/...=-e", self.module.name))
            )
        } else {
            String::new()
        };
        let (program, packages, flags) = (&self.program, packages.join(" "), self.flags.join(" "));
        format!(
            "{program} test -count=1 -timeout=0 -exec {recorder} {lenient} {packages} {flags} 2>&1"
        )
    }
}

impl Toolchain for Go {
    fn describe(&self) -> String {
        format!("go test in {}", self.module.name)
    }

    fn language(&self) -> Language {
        Language::Go
    }

    fn build(
        &self,
        workspace: &mut Workspace,
        programs: Option<&[&str]>,
        switched: bool,
    ) -> Result<Build> {
        // Naming a package that has gone would be an error, so after a deletion all are built.
        let exists = |name: &&&str| {
            let Some(below) = name.strip_prefix(&self.module.name) else {
                return false;
            };
            let folder = path::normalize(&path::join(
                &self.module.root,
                below.trim_start_matches('/'),
            ))
            .unwrap_or_default();
            let in_folder = |file: &&String| path::parent(file) == folder;
            !workspace
                .shown()
                .iter()
                .any(|(file, blob)| in_folder(&file) && blob.is_none())
        };
        let packages = match programs {
            Some(programs) if programs.iter().all(|name| exists(&name)) => {
                programs.iter().map(quote).collect()
            }
            _ => self.packages.clone(),
        };
        let (records, mut lines) = (Records::new(workspace)?, Vec::new());
        let setting = Invocation {
            dir: self.folder.clone(),
            cache: None,
            ..self.command.setting()
        };
        let mut invocation = Invocation {
            argv: through_shell(
                &self
                    .command
                    .script(workspace, &self.build_line(&packages, switched)),
            ),
            build: true,
            cache: Some(cache(&self.command.host, Sharing::Writable)),
            ..setting.clone()
        };
        invocation.env.extend(records.variables(true));
        // The step itself finds all that it needs there.
        let _ = self
            .command
            .build_cache
            .set(cache(&self.command.host, Sharing::Copied));
        let finished = workspace.follow(&invocation, |line| {
            lines.extend(line.map(String::from));
            None
        })?;
        let mut build = Build {
            suite: Suite::after(finished),
            ..Build::default()
        };
        let said = build.suite.output.trim().to_owned();
        let missing = || {
            self.command
                .environment
                .missing_tool(&self.command.step, Some(127), &said)
        };
        match build.suite.exit_code {
            None => return Ok(build),
            Some(0) => build.suite.output.clear(),
            Some(127) => build.suite.environment_fault = missing(),
            _ if let Some(fault) = environment_fault(&said) => {
                build.suite.environment_fault = Some(fault)
            }
            _ if said.contains("no packages to test") => {}
            _ => {
                self.module
                    .read_errors(workspace, &self.folder, &lines, &mut build);
                if build.suite.tests.is_empty() {
                    build.suite.tests.push(load_error(&self.module.name, &said));
                }
            }
        }
        build.suite.complete = build.suite.environment_fault.is_none();
        for record in records.read() {
            let folder = path::relative_to(workspace.root(), &record.folder).unwrap_or_default();
            let (name, setting) = (self.module.import_path(&folder), setting.clone());
            build.programs.push(Program {
                name,
                folder,
                script: record.script,
                setting,
                is_slow: false,
            });
        }
        build.programs.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Build {
            _records: Some(records),
            ..build
        })
    }

    fn arguments(&self, _program: &Program, tests: Option<&[&str]>) -> Vec<String> {
        let pattern = |tests: BTreeSet<&str>| {
            let has_outer = |test: &&str| {
                test.match_indices('/')
                    .any(|(at, _)| tests.contains(&test[..at]))
            };
            let exact = |test: &str| {
                // A name that differs on each run cannot be asked for, so its siblings run too.
                let steady = test.split('/').take_while(|part| !part.contains(ids::MASK));
                steady
                    .map(|part| format!("^{}$", regex::escape(part)))
                    .collect::<Vec<_>>()
                    .join("/")
            };
            let alternatives: Vec<String> = tests
                .iter()
                .copied()
                .filter(|test| !has_outer(test))
                .map(exact)
                .collect();
            Some(format!("-test.run={}", alternatives.join("|")))
                .filter(|pattern| pattern.len() < LONGEST_PATTERN)
        };
        let selection = tests.and_then(|tests| {
            let outermost = || {
                tests
                    .iter()
                    .filter_map(|test| test.split('/').next())
                    .collect()
            };
            pattern(tests.iter().copied().collect()).or_else(|| pattern(outermost()))
        });
        ["-test.v=true".to_owned()]
            .into_iter()
            .chain(selection)
            .collect()
    }

    fn reader(&self, _program: &Program) -> Box<dyn Reader> {
        Box::<output::Output>::default()
    }

    fn listing(&self) -> (&'static str, fn(&str) -> Option<&str>) {
        ("-test.list=.", |line| {
            ["Test", "Example", "Fuzz"]
                .iter()
                .any(|kind| line.starts_with(kind))
                .then_some(line)
        })
    }

    fn polish(&self, workspace: &Workspace, program: &Program, results: &mut [TestResult]) {
        polish(&self.command.host, workspace, program, results);
    }
}

fn polish(host: &Host, workspace: &Workspace, program: &Program, results: &mut [TestResult]) {
    let source = LazyCell::new(|| {
        let files = host
            .files_under(&program.folder, workspace.shown())
            .into_iter();
        let tests =
            files.filter(|file| path::parent(file) == program.folder && file.ends_with("_test.go"));
        tests
            .filter_map(|file| Some(workspace.read(file)?.text()?.content))
            .collect::<String>()
    });
    for result in results.iter_mut().filter(|result| result.is_test()) {
        result.id = ids::stable(&result.id, |part| source.contains(part)).into();
    }
    ids::number_duplicates(results);
    for result in results
        .iter_mut()
        .filter(|result| result.outcome == Outcome::Failed)
    {
        let frames = stack::places(workspace, &[&program.folder], &result.message);
        result.file = frames
            .iter()
            .map(|frame| frame.file.clone())
            .find(|file| file.ends_with("_test.go"));
        result.library = stack::innermost_library(workspace, &program.folder, &result.message);
        stack::locate(result, frames);
        result.message = clip(result.message.trim(), MAX_MESSAGE_BYTES).into_owned();
    }
}
