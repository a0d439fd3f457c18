//! `cargo test` and cargo-nextest, for one package or workspace.

mod diagnostics;
mod layout;
mod libtest;
mod nextest;

use std::path::PathBuf;
use std::sync::OnceLock;

use self::diagnostics::Messages;
use self::layout::Layout;
use super::compiled::{Build, CompiledRunner, DOCTESTS, Program, Reader, Records, Toolchain};
use crate::testing::shell_line::{Step, quote, through_shell};
use crate::testing::tally::load_error;
use super::toolchain::{Tool, sources};
use crate::testing::{Request, Suite, TestResult};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Snapshot, path};
use crate::job::Job;
use crate::sandbox::{Invocation, Workspace};
use crate::lang::{Language, listed};
use crate::text::clip;

const CARGO: Tool = Tool { program: "cargo", install: "Rust (from rustup.rs)" };
const NEXTEST: Tool =
    Tool { program: "cargo-nextest", install: "it with `cargo install cargo-nextest --locked`" };

const TARGET_FLAGS: &str =
    "--lib --bin --bins --test --tests --example --examples --bench --benches --all-targets --doc";

/// What cargo says of a set-up that no change to the code would mend, and the remedy.
const FAULTS: [(&str, &str); 6] = [
    ("offline", "Run `cargo fetch`; regreen installs nothing."),
    ("is not installed", "Install it with `rustup toolchain install`."),
    ("requires rustc", "Install a newer Rust with `rustup update`."),
    ("rustup could not choose", "Run `rustup default stable`."),
    ("linker `", "Install a C toolchain (`apt install build-essential`)."),
    ("could not find `Cargo.toml`", "Name the crate's folder."),
];

pub(crate) struct Cargo {
    folder: String,
    /// Variables, `cargo` and a `+toolchain`, as shell words.
    program: String,
    /// For cargo, and for the test programs.
    flags: Vec<String>,
    test_flags: Vec<String>,
    /// The words after `cargo nextest run`, if nextest runs the tests.
    nextest: Option<Vec<String>>,
    needs: Vec<PathBuf>,
    layout: OnceLock<Layout>,
}

impl Cargo {
    /// Whether this is a command that [`Self::runner`] understands.
    pub fn runs(command: &Step) -> bool {
        let words: Vec<&str> =
            command.words.iter().map(String::as_str).filter(|word| !word.starts_with('+')).collect();
        matches!(words[..], ["cargo", "test" | "t", ..] | ["cargo", "nextest", "run" | "r", ..])
    }

    pub fn runner(
        job: &Job,
        files: &[String],
        folder: &str,
        command: Option<&Step>,
    ) -> Result<CompiledRunner> {
        let needs = CARGO.find(job)?.into_iter().collect();
        let read = |file: &str| job.repo.read(&Snapshot::WorkTree, &path::join(folder, file)).ok()??.text();
        let default = || {
            let nextest = read(".config/nextest.toml").is_some() && job.env.which(NEXTEST.program).is_some();
            let whole = read("Cargo.toml").is_some_and(|manifest| {
                manifest.content.contains("[workspace") && !manifest.content.contains("default-members")
            });
            let line = [
                "cargo ",
                if nextest { "nextest run" } else { "test" },
                if whole { " --workspace" } else { "" },
            ];
            Step::new(line.concat().split(' ').map(String::from))
        };
        let Step { variables, words } = command.cloned().unwrap_or_else(default);
        let (program, rest) = words.split_at(if words[1].starts_with('+') { 2 } else { 1 });
        let nextest = (rest[0] == "nextest").then(|| rest[2..].to_vec());
        let (mut flags, test_flags) = match &nextest {
            Some(words) => NEXTEST.find(job).map(|_| (nextest::build_flags(words), Vec::new()))?,
            None => {
                let mut parts = rest[1..].splitn(2, |word| word == "--").map(<[_]>::to_vec);
                (parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
            }
        };
        flags.retain(|flag| !listed("--offline --no-fail-fast -q --quiet", flag));
        let program = Step { variables, words: program.into() }.line();
        let cargo = Self {
            folder: folder.into(),
            program,
            flags,
            test_flags,
            nextest,
            needs,
            layout: OnceLock::new(),
        };
        Ok(CompiledRunner::new(
            cargo,
            sources(files, |language| language == Language::Rust),
            &job.settings.select,
        ))
    }

    fn setting(&self) -> Invocation {
        let env =
            [("CARGO_TERM_COLOR", "never"), ("CARGO_NET_OFFLINE", "true"), ("RUSTUP_AUTO_INSTALL", "0")];
        Invocation {
            dir: self.folder.clone(),
            env: env.map(|(name, value)| (name.into(), value.into())).into(),
            needs: self.needs.clone(),
            cache: self.layout.get().and_then(|layout| layout.cache.clone()),
            ..Invocation::default()
        }
    }

    fn chooses_targets(&self) -> bool {
        self.flags.iter().any(|flag| listed(TARGET_FLAGS, flag.split('=').next().unwrap_or(flag)))
    }

    fn compile(&self, workspace: &mut Workspace, layout: &Layout, targets: &str) -> Result<Build> {
        let (records, mut messages) = (Records::new(workspace)?, Messages::default());
        let runner =
            quote(format!(r#"target."cfg(all())".runner=["sh", "-c", '{}', "sh"]"#, Records::RECORDER));
        let (program, flags, test_flags) = (&self.program, self.flags.join(" "), self.test_flags.join(" "));
        let line = format!(
            "{program} test --config {runner} --message-format=json {targets} {flags} -- {test_flags}"
        );
        let mut invocation = Invocation { argv: through_shell(&line), build: true, ..self.setting() };
        invocation.env.extend(records.variables(false));
        let finished = workspace.follow(&invocation, |line| {
            line.into_iter().for_each(|line| messages.read(line));
            None
        })?;
        let mut build = Build { suite: Suite::after(finished), ..Build::default() };
        build.suite.output = build
            .suite
            .output
            .lines()
            .filter(|line| !line.contains("\":"))
            .flat_map(|line| [line, "\n"])
            .collect();
        match build.suite.exit_code {
            Some(0) => build.suite = crate::testing::tally::nothing_yet(),
            Some(_) => {
                messages.report(workspace, &layout.root, &mut build);
                self.explain_failure(&mut build.suite);
            }
            None => {}
        }
        for record in records.read() {
            let Some(name) = messages.source_of(workspace, &record.executable) else { continue };
            let folder = path::relative_to(workspace.root(), &record.folder).unwrap_or_default();
            let mut setting = self.setting();
            // The first lets a stable test program report in JSON.
            setting
                .env
                .extend([("RUSTC_BOOTSTRAP".into(), "1".into()), ("RUST_BACKTRACE".into(), "1".into())]);
            build.programs.push(Program { name, folder, script: record.script, setting, is_slow: false });
        }
        build.programs.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Build { _records: Some(records), ..build })
    }

    /// For a failure of cargo's that no compiler message accounts for.
    fn explain_failure(&self, suite: &mut Suite) {
        let said = suite.output.trim().to_owned();
        let fault = FAULTS.iter().find(|(sign, _)| said.contains(sign)).filter(|_| suite.tests.is_empty());
        if suite.exit_code == Some(127) {
            suite.environment_fault = Some(CARGO.missing());
        } else if let Some((_, remedy)) = fault {
            let cause = format!("cargo cannot build the tests: {}", clip(&said, 600));
            suite.environment_fault = Some(Error::new(ErrorKind::Environment, cause, *remedy));
        } else if suite.tests.is_empty() && suite.limit.is_none() {
            let manifest = path::join(&self.folder, "Cargo.toml");
            suite.tests.push(TestResult { file: Some(manifest.clone()), ..load_error(&manifest, &said) });
        }
        suite.complete = suite.environment_fault.is_none() && suite.limit.is_none();
    }

    fn doctests(&self) -> Program {
        let flags: Vec<&str> =
            self.flags.iter().map(String::as_str).filter(|flag| *flag != "--doc").collect();
        let (program, flags, test_flags) = (&self.program, flags.join(" "), self.test_flags.join(" "));
        Program {
            name: path::join(&self.folder, DOCTESTS),
            folder: self.folder.clone(),
            script: format!("{program} test --doc --no-fail-fast {flags} -- {test_flags} \"$@\""),
            setting: Invocation { build: true, ..self.setting() },
            is_slow: true,
        }
    }
}

impl Toolchain for Cargo {
    fn describe(&self) -> String {
        let name = if self.nextest.is_some() { "cargo nextest" } else { "cargo test" };
        if self.folder.is_empty() { name.into() } else { format!("{name} in {}", self.folder) }
    }

    fn language(&self) -> Language {
        Language::Rust
    }

    fn build(&self, workspace: &mut Workspace, programs: Option<&[&str]>, _switched: bool) -> Result<Build> {
        let layout = match self.layout.get() {
            Some(layout) => layout,
            None => match Layout::ask(workspace, &self.program, &self.setting())? {
                Ok(layout) => self.layout.get_or_init(|| layout),
                Err(mut suite) => {
                    self.explain_failure(&mut suite);
                    return Ok(Build { suite: *suite, ..Build::default() });
                }
            },
        };
        let only_doctests = self.flags.iter().any(|flag| flag == "--doc");
        let mut build = if only_doctests {
            Build { suite: crate::testing::tally::nothing_yet(), ..Build::default() }
        } else if self.chooses_targets() {
            self.compile(workspace, layout, "")?
        } else {
            let narrowed = programs.and_then(|programs| layout.flags_for(workspace, programs));
            self.compile(workspace, layout, narrowed.as_deref().unwrap_or("--tests"))?
        };
        let usual = layout.has_doctests && self.nextest.is_none() && !self.chooses_targets();
        if (usual || only_doctests) && build.suite.exit_code == Some(0) {
            build.programs.push(self.doctests());
        }
        Ok(build)
    }

    fn arguments(&self, program: &Program, tests: Option<&[&str]>) -> Vec<String> {
        let own_threads = self.test_flags.iter().any(|flag| flag.starts_with("--test-threads"));
        let threads = (!own_threads).then(|| "--test-threads=1".to_owned());
        let plain = self.layout.get().is_some_and(|layout| layout.without_harness.contains(&program.name));
        if plain {
            Vec::new()
        } else {
            threads.into_iter().chain(libtest::arguments(program, tests)).collect()
        }
    }

    fn reader(&self, program: &Program) -> Box<dyn Reader> {
        let plain = self.layout.get().is_some_and(|layout| layout.without_harness.contains(&program.name));
        Box::new(libtest::Output::new(program.is_slow, plain))
    }

    fn listing(&self) -> (&'static str, fn(&str) -> Option<&str>) {
        ("--list --format=terse", |line| line.strip_suffix(": test"))
    }

    fn polish(&self, workspace: &Workspace, program: &Program, results: &mut [TestResult]) {
        libtest::polish(workspace, self.layout.get().map_or("", |layout| &layout.root), program, results);
    }

    fn run_otherwise(
        &self,
        workspace: &mut Workspace,
        build: &Build,
        request: &Request,
    ) -> Option<Result<Suite>> {
        Some(self.run_nextest(workspace, self.layout.get()?, self.nextest.as_ref()?, build, request))
    }
}
