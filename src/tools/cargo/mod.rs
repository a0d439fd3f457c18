//! `cargo test` and cargo-nextest, for one package or workspace.

mod diagnostics;
mod layout;
mod libtest;
mod nextest;
mod session;

use std::sync::{Arc, OnceLock};

use self::diagnostics::Messages;
use self::layout::Layout;
use super::Framework;
use super::compiled::{Build, CompiledRunner, DOCTESTS, Program, Reader, Records, Toolchain};
use super::ecosystem::Ecosystem;
use crate::error::{Error, ErrorKind, Result};
use crate::git::path;
use crate::lang::{Language, matches_any};
use crate::sandbox::{Cache, Invocation, Sharing, Workspace};
use crate::testing::listening::{Launch, Listener};
use crate::testing::shell::{quote, through_shell};
use crate::testing::tally::load_error;
use crate::testing::{Host, Request, StepCommand, Suite, TestResult};
use crate::text::clip;

pub(super) const LISTENER: Listener = Listener {
    name: "cargo",
    hears: |language| language == Language::Rust,
    files: &[],
    activation: "",
    shims: (&["cargo"], include_str!("shim.sh")),
    readers: &[("cargo", || Box::<session::Reader>::default())],
};

const TARGET_FLAGS: &[&str] = &[
    "--lib",
    "--bin",
    "--bins",
    "--test",
    "--tests",
    "--example",
    "--examples",
    "--bench",
    "--benches",
    "--all-targets",
    "--doc",
];

/// What cargo says of a set-up that no change to the code would mend, and the remedy.
const FAULTS: [(&str, &str); 6] = [
    ("offline", "Run `cargo fetch`; regreen installs nothing."),
    (
        "is not installed",
        "Install it with `rustup toolchain install`.",
    ),
    (
        "requires rustc",
        "Install a newer Rust with `rustup update`.",
    ),
    ("rustup could not choose", "Run `rustup default stable`."),
    (
        "linker `",
        "Install a C toolchain (`apt install build-essential`).",
    ),
    ("could not find `Cargo.toml`", "Name the crate's folder."),
];

pub(super) const ECOSYSTEM: Ecosystem = Ecosystem {
    language: Language::Rust,
    programs: &[(
        "cargo",
        "Install Rust (from rustup.rs), or name an --image that has it.",
    )],
    fault: environment_fault,
};

pub(super) fn environment_fault(said: &str) -> Option<Error> {
    let said = &said[said.find("error")?..];
    let (_, remedy) = FAULTS.iter().find(|(sign, _)| said.contains(sign))?;
    Some(Error::new(
        ErrorKind::Environment,
        format!("cargo cannot build the project: {}", clip(said.trim(), 600)),
        *remedy,
    ))
}

/// Where the user has cargo build, if not in the repository.
pub(super) fn cache(host: &Host) -> Option<Cache> {
    let original = host
        .env
        .path("CARGO_TARGET_DIR")
        .filter(|folder| folder.is_absolute() && !folder.starts_with(&host.root))?;
    Some(Cache {
        variable: "CARGO_TARGET_DIR",
        original: Some(original),
        sharing: Sharing::Private,
    })
}

pub(super) struct Cargo {
    command: Arc<StepCommand>,
    folder: String,
    /// `cargo` and a `+toolchain`, as shell words.
    program: String,
    /// For cargo, and for the test programs.
    flags: Vec<String>,
    test_flags: Vec<String>,
    /// The words after `cargo nextest run`, if nextest runs the tests.
    nextest: Option<Vec<String>>,
    layout: OnceLock<Layout>,
}

impl Cargo {
    /// `None` if the command has a form that only cargo itself understands.
    pub fn runner(command: Arc<StepCommand>, launch: &Launch) -> Option<CompiledRunner> {
        let words = &launch.words;
        let (program, rest) = words.split_at(if words.get(1)?.starts_with('+') { 2 } else { 1 });
        let nextest = (launch.framework == Framework::Nextest)
            .then(|| rest.get(2..).unwrap_or_default().to_vec());
        let (mut flags, test_flags) = match (&nextest, rest.split_first()?) {
            (Some(words), _) => (nextest::build_flags(words), Vec::new()),
            (None, (subcommand, words)) if matches_any(&["test", "t"], subcommand) => {
                let mut parts = words.splitn(2, |word| word == "--").map(<[_]>::to_vec);
                (
                    parts.next().unwrap_or_default(),
                    parts.next().unwrap_or_default(),
                )
            }
            (None, _) => return None,
        };
        flags.retain(|flag| !matches_any(&["--no-fail-fast", "-q", "--quiet"], flag));
        let (folder, program) = (launch.folder.clone(), program.join(" "));
        let cargo = Self {
            command: Arc::clone(&command),
            folder,
            program,
            flags,
            test_flags,
            nextest,
            layout: OnceLock::new(),
        };
        Some(CompiledRunner::new(cargo, command))
    }

    /// Runs `line` with the step's own variables, which are part of what cargo builds.
    fn invocation(&self, workspace: &Workspace, line: &str) -> Invocation {
        Invocation {
            argv: through_shell(&self.command.script(workspace, line)),
            ..self.setting()
        }
    }

    fn setting(&self) -> Invocation {
        let mut setting = Invocation {
            dir: self.folder.clone(),
            ..self.command.setting()
        };
        setting
            .env
            .push(("CARGO_TERM_COLOR".into(), "never".into()));
        setting
    }

    fn chooses_targets(&self) -> bool {
        self.flags
            .iter()
            .any(|flag| matches_any(TARGET_FLAGS, flag.split('=').next().unwrap_or(flag)))
    }

    fn compile(&self, workspace: &mut Workspace, layout: &Layout, targets: &str) -> Result<Build> {
        let (records, mut messages) = (Records::new(workspace)?, Messages::default());
        let runner = quote(format!(
            r#"target."cfg(all())".runner=["sh", "-c", '{}', "sh"]"#,
            Records::RECORDER
        ));
        let (program, flags, test_flags) = (
            &self.program,
            self.flags.join(" "),
            self.test_flags.join(" "),
        );
        let line = format!(
            "{program} test --config {runner} --message-format=json {targets} {flags} -- {test_flags}"
        );
        let mut invocation = Invocation {
            build: true,
            ..self.invocation(workspace, &line)
        };
        invocation.env.extend(records.variables(false));
        let finished = workspace.follow(&invocation, |line| {
            line.into_iter().for_each(|line| messages.read(line));
            None
        })?;
        let mut build = Build {
            suite: Suite::after(finished),
            ..Build::default()
        };
        build.suite.output = build
            .suite
            .output
            .lines()
            .filter(|line| !line.contains("\":"))
            .flat_map(|line| [line, "\n"])
            .collect();
        match build.suite.exit_code {
            Some(0) => build.suite = Suite::empty(),
            Some(_) => {
                messages.report(workspace, &layout.root, &mut build);
                self.explain_failure(&mut build.suite);
            }
            None => {}
        }
        for record in records.read() {
            let Some(name) = messages.source_of(workspace, &record.executable) else {
                continue;
            };
            let folder = path::relative_to(workspace.root(), &record.folder).unwrap_or_default();
            let mut setting = self.setting();
            // The first lets a stable test program report in JSON.
            setting.env.extend([
                ("RUSTC_BOOTSTRAP".into(), "1".into()),
                ("RUST_BACKTRACE".into(), "1".into()),
            ]);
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

    /// For a failure of cargo's that no compiler message accounts for.
    fn explain_failure(&self, suite: &mut Suite) {
        let said = suite.output.trim().to_owned();
        let (environment, step) = (&self.command.environment, &self.command.step);
        let fault = environment
            .missing_tool(step, suite.exit_code, &said)
            .or_else(|| environment_fault(&said));
        if fault.is_some() && suite.tests.is_empty() {
            suite.environment_fault = fault;
        } else if suite.tests.is_empty() && suite.limit.is_none() {
            let manifest = path::join(&self.folder, "Cargo.toml");
            suite.tests.push(TestResult {
                file: Some(manifest.clone()),
                ..load_error(&manifest, &said)
            });
        }
        suite.complete = suite.environment_fault.is_none() && suite.limit.is_none();
    }

    fn doctests(&self, workspace: &Workspace) -> Program {
        let flags: Vec<&str> = self
            .flags
            .iter()
            .map(String::as_str)
            .filter(|flag| *flag != "--doc")
            .collect();
        let (program, flags, test_flags) =
            (&self.program, flags.join(" "), self.test_flags.join(" "));
        Program {
            name: path::join(&self.folder, DOCTESTS),
            folder: self.folder.clone(),
            script: self
                .command
                .script(
                    workspace,
                    &format!("{program} test --doc --no-fail-fast {flags} -- {test_flags} \"$@\""),
                )
                .replace('\n', "; "),
            setting: Invocation {
                build: true,
                ..self.setting()
            },
            is_slow: true,
        }
    }
}

impl Toolchain for Cargo {
    fn describe(&self) -> String {
        let name = if self.nextest.is_some() {
            "cargo nextest"
        } else {
            "cargo test"
        };
        if self.folder.is_empty() {
            name.into()
        } else {
            format!("{name} in {}", self.folder)
        }
    }

    fn language(&self) -> Language {
        Language::Rust
    }

    fn build(
        &self,
        workspace: &mut Workspace,
        programs: Option<&[&str]>,
        _switched: bool,
    ) -> Result<Build> {
        let layout = match self.layout.get() {
            Some(layout) => layout,
            None => match Layout::ask(
                workspace,
                &self.invocation(
                    workspace,
                    &format!("{} metadata --no-deps --format-version=1", self.program),
                ),
            )? {
                Ok(layout) => {
                    layout
                        .cache
                        .iter()
                        .for_each(|cache| _ = self.command.build_cache.set(cache.clone()));
                    self.layout.get_or_init(|| layout)
                }
                Err(mut suite) => {
                    self.explain_failure(&mut suite);
                    return Ok(Build {
                        suite: *suite,
                        ..Build::default()
                    });
                }
            },
        };
        let only_doctests = self.flags.iter().any(|flag| flag == "--doc");
        let mut build = if only_doctests {
            Build {
                suite: Suite::empty(),
                ..Build::default()
            }
        } else if self.chooses_targets() {
            self.compile(workspace, layout, "")?
        } else {
            let narrowed = programs.and_then(|programs| layout.flags_for(workspace, programs));
            self.compile(workspace, layout, narrowed.as_deref().unwrap_or("--tests"))?
        };
        let usual = layout.has_doctests && self.nextest.is_none() && !self.chooses_targets();
        if (usual || only_doctests) && build.suite.exit_code == Some(0) {
            build.programs.push(self.doctests(workspace));
        }
        Ok(build)
    }

    fn arguments(&self, program: &Program, tests: Option<&[&str]>) -> Vec<String> {
        let own_threads = self
            .test_flags
            .iter()
            .any(|flag| flag.starts_with("--test-threads"));
        let threads = (!own_threads).then(|| "--test-threads=1".to_owned());
        let plain = self
            .layout
            .get()
            .is_some_and(|layout| layout.without_harness.contains(&program.name));
        if plain {
            Vec::new()
        } else {
            threads
                .into_iter()
                .chain(libtest::arguments(program, tests))
                .collect()
        }
    }

    fn reader(&self, program: &Program) -> Box<dyn Reader> {
        let plain = self
            .layout
            .get()
            .is_some_and(|layout| layout.without_harness.contains(&program.name));
        Box::new(libtest::Output::new(program.is_slow, plain))
    }

    fn listing(&self) -> (&'static str, fn(&str) -> Option<&str>) {
        ("--list --format=terse", |line| line.strip_suffix(": test"))
    }

    fn polish(&self, workspace: &Workspace, program: &Program, results: &mut [TestResult]) {
        libtest::polish(
            workspace,
            self.layout.get().map_or("", |layout| &layout.root),
            program,
            results,
        );
    }

    fn run_otherwise(
        &self,
        workspace: &mut Workspace,
        build: &Build,
        request: &Request,
    ) -> Option<Result<Suite>> {
        Some(self.run_nextest(
            workspace,
            self.layout.get()?,
            self.nextest.as_ref()?,
            build,
            request,
        ))
    }
}
