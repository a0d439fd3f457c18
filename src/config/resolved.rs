//! The settings once every layer is applied: small groups, each for one part, with the defaults filled in.
//!
//! [`Settings`] says what each key means. An `Option` here has no default, or one that depends on the provider.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use super::{ANTHROPIC_VERSION, Api, FailOn, JudgeSettings, Price, SandboxKind, Settings};
use crate::report::Severity;

const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;
const AGENT_TIMEOUT: Duration = Duration::from_secs(30 * 60);

#[derive(Debug, Clone)]
pub(crate) struct Config {
    /// The base that the user named.
    pub base: Option<String>,
    pub sandbox: SandboxConfig,
    pub tests: TestsConfig,
    pub model: ModelConfig,
    pub repair: RepairConfig,
    pub review: ReviewConfig,
    pub gate: GateConfig,
    pub judge: JudgeConfig,
}

impl Config {
    pub fn new(settings: &Settings) -> Self {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let jobs = settings.jobs.unwrap_or_else(cores);
        Self {
            base: settings.base.clone(),
            sandbox: SandboxConfig::new(settings),
            tests: TestsConfig::new(settings, jobs),
            model: ModelConfig::new(settings),
            repair: RepairConfig::new(settings),
            review: ReviewConfig::new(settings, jobs),
            gate: GateConfig::new(settings),
            judge: JudgeConfig::new(&settings.judge, jobs),
        }
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::new(&Settings::default())
    }
}

/// Where tests run, and what they may reach.
#[derive(Debug, Clone)]
pub(crate) struct SandboxConfig {
    pub kind: SandboxKind,
    pub image: Option<String>,
    /// As `NAME` or `NAME=VALUE`.
    pub variables: Vec<String>,
    pub binds: Vec<PathBuf>,
    pub network: bool,
    pub limits: RunLimits,
}

impl SandboxConfig {
    fn new(settings: &Settings) -> Self {
        Self {
            kind: settings.sandbox.unwrap_or(SandboxKind::Auto),
            image: settings.image.clone(),
            variables: settings.env.clone(),
            binds: settings.bind.clone(),
            network: settings.network.unwrap_or(false),
            limits: RunLimits::new(settings),
        }
    }

    pub fn wants_docker(&self) -> bool {
        match self.kind {
            SandboxKind::Auto => self.image.is_some(),
            kind => kind == SandboxKind::Docker,
        }
    }
}

/// What one test run or build may use.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RunLimits {
    pub timeout: Duration,
    pub memory: u64,
    pub build_memory: u64,
    pub max_output: u64,
    pub cpus: usize,
    pub pids: usize,
}

impl RunLimits {
    fn new(settings: &Settings) -> Self {
        let memory = settings.memory.unwrap_or(GIB);
        Self {
            timeout: settings.timeout.unwrap_or(Duration::from_secs(600)),
            memory,
            build_memory: settings.build_memory.unwrap_or(memory.max(8 * GIB)),
            max_output: settings.max_output.unwrap_or(256 * MIB),
            cpus: settings.cpus.unwrap_or(1),
            pids: settings.pids.unwrap_or(256),
        }
    }
}

/// Which tests and checks run.
#[derive(Debug, Clone)]
pub(crate) struct TestsConfig {
    /// Instead of the detected one.
    pub command: Option<String>,
    pub junit: Option<String>,
    pub checks: Vec<String>,
    pub no_checks: bool,
    pub select: Vec<String>,
    pub known_failures: Vec<String>,
    /// Runs at once.
    pub jobs: usize,
}

impl TestsConfig {
    fn new(settings: &Settings, jobs: usize) -> Self {
        Self {
            command: settings.test.clone(),
            junit: settings.junit.clone(),
            checks: settings.check.clone(),
            no_checks: settings.no_checks.unwrap_or(false),
            select: settings.select.clone(),
            known_failures: settings.known_failure.clone(),
            jobs,
        }
    }
}

/// Which model is asked, how, and what it may spend.
#[derive(Debug, Clone)]
pub(crate) struct ModelConfig {
    pub name: Option<String>,
    pub fallback: Option<String>,
    pub api: Option<Api>,
    pub anthropic_version: String,
    pub temperature: Option<f64>,
    pub effort: Option<String>,
    pub context_size: Option<u64>,
    pub stream: bool,
    pub max_output_tokens: Option<u64>,
    pub request_timeout: Duration,
    pub max_steps: usize,
    pub max_cost: f64,
    pub max_tokens: Option<u64>,
    pub max_time: Duration,
    pub prices: BTreeMap<String, Price>,
    pub agent_command: Option<String>,
    pub agent_timeout: Duration,
}

impl ModelConfig {
    fn new(settings: &Settings) -> Self {
        let anthropic_version = settings.anthropic_version.as_deref();
        Self {
            name: settings.model.clone(),
            fallback: settings.fallback_model.clone(),
            api: settings.api,
            anthropic_version: anthropic_version.unwrap_or(ANTHROPIC_VERSION).into(),
            temperature: settings.temperature,
            effort: settings.effort.clone(),
            context_size: settings.context_size,
            stream: settings.stream.unwrap_or(true),
            max_output_tokens: settings.max_output_tokens,
            request_timeout: settings.request_timeout.unwrap_or(Duration::from_secs(600)),
            max_steps: settings.max_steps.unwrap_or(40),
            max_cost: settings.max_cost.unwrap_or(5.0),
            max_tokens: settings.max_tokens,
            max_time: settings.max_time.unwrap_or(Duration::from_secs(3600)),
            prices: settings.prices.clone(),
            agent_command: settings.agent_command.clone(),
            agent_timeout: settings.agent_timeout.unwrap_or(AGENT_TIMEOUT),
        }
    }
}

/// How long `fix` tries.
#[derive(Debug, Clone, Copy)]
pub(crate) struct RepairConfig {
    pub search_budget: Duration,
    /// Search's time when an agent can take over.
    pub search_budget_before_agent: Duration,
    pub max_iterations: usize,
}

impl RepairConfig {
    fn new(settings: &Settings) -> Self {
        Self {
            search_budget: settings.budget.unwrap_or(Duration::from_secs(30)),
            search_budget_before_agent: settings.budget.unwrap_or(Duration::from_secs(10)),
            max_iterations: settings.max_iterations.unwrap_or(6),
        }
    }
}

/// What a review reads and reports.
#[derive(Debug, Clone)]
pub(crate) struct ReviewConfig {
    pub fail_on: FailOn,
    pub min_severity: Option<Severity>,
    pub conventions: Vec<String>,
    pub exclude: Vec<String>,
    pub disabled_rules: Vec<String>,
    pub mutation_budget: Duration,
    /// Files that are inspected at once.
    pub jobs: usize,
    /// Requests at once. They wait on the network, not on a core.
    pub requests: usize,
}

impl ReviewConfig {
    fn new(settings: &Settings, jobs: usize) -> Self {
        Self {
            fail_on: settings.fail_on.unwrap_or(FailOn::Critical),
            min_severity: settings.min_severity,
            conventions: settings.conventions.clone(),
            exclude: settings.exclude.clone(),
            disabled_rules: settings.disable_rules.clone(),
            mutation_budget: settings.budget.unwrap_or(Duration::from_secs(60)),
            jobs,
            requests: settings.jobs.unwrap_or(4),
        }
    }
}

/// The programs that the gate calls.
#[derive(Debug, Clone)]
pub(crate) struct GateConfig {
    /// `None` leaves the mending to the caller.
    pub implementer: Option<Implementer>,
    pub implementer_timeout: Duration,
    pub memory_command: Option<String>,
}

/// Who mends what the gate finds.
#[derive(Debug, Clone)]
pub(crate) enum Implementer {
    Builtin,
    Command(String),
}

impl GateConfig {
    fn new(settings: &Settings) -> Self {
        let implementer = match settings.implementer.as_deref().map(str::trim) {
            None | Some("" | "none") => None,
            Some("builtin") => Some(Implementer::Builtin),
            Some(command) => Some(Implementer::Command(command.into())),
        };
        Self {
            implementer,
            implementer_timeout: settings.agent_timeout.unwrap_or(AGENT_TIMEOUT),
            memory_command: settings.memory_command.clone(),
        }
    }
}

/// What a patch may touch, and how large it may be.
#[derive(Debug, Clone)]
pub(crate) struct JudgeConfig {
    pub protect: Vec<String>,
    pub allow: Vec<String>,
    pub warn: Vec<String>,
    pub rules: Vec<String>,
    pub max_files: usize,
    pub max_changed_lines: usize,
    pub max_added_lines: usize,
    pub max_removed_lines: usize,
    /// Files that are inspected at once.
    pub jobs: usize,
}

impl JudgeConfig {
    fn new(settings: &JudgeSettings, jobs: usize) -> Self {
        Self {
            protect: settings.protect.clone(),
            allow: settings.allow.clone(),
            warn: settings.warn.clone(),
            rules: settings.rules.clone(),
            max_files: settings.max_files.unwrap_or(10),
            max_changed_lines: settings.max_changed_lines.unwrap_or(500),
            max_added_lines: settings.max_added_lines.unwrap_or(300),
            max_removed_lines: settings.max_removed_lines.unwrap_or(300),
            jobs,
        }
    }
}
