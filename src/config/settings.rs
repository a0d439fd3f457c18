//! The keys of `regreen.toml`. Each is also a `REGREEN_*` variable, and most are flags.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Api, Price, units};

/// One layer of settings. What is left unset falls through to the next layer, and last to the default.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The revision that the change started from.
    pub base: Option<String>,
    /// The test command, instead of the detected one.
    pub test: Option<String>,
    /// The JUnit XML that the test command writes; a glob is allowed.
    pub junit: Option<String>,
    /// Further commands that have to pass, such as a linter.
    pub check: Vec<String>,
    /// Leave out the checks that regreen finds by itself, in CI files and the pre-commit config. Default: no.
    pub no_checks: Option<bool>,
    /// Run only these tests.
    pub select: Vec<String>,
    /// Tests that are excused from passing.
    #[serde(alias = "known_failures")]
    pub known_failure: Vec<String>,
    /// Variables for the tests, as `NAME` or `NAME=VALUE`.
    pub env: Vec<String>,
    /// Paths outside the repository that tests may write to or connect through.
    pub bind: Vec<PathBuf>,
    /// Whether tests may use the network. Default: no.
    pub network: Option<bool>,
    /// Where tests run. Default: `auto`.
    pub sandbox: Option<SandboxKind>,
    /// The Docker image that tests run in.
    pub image: Option<String>,
    /// How many test runs go at once. Default: one a core.
    pub jobs: Option<usize>,
    /// Wall time for one test run. Default: 600 seconds.
    #[serde(with = "units::duration")]
    #[schemars(with = "Option<String>")]
    pub timeout: Option<Duration>,
    /// Bytes of memory for one test run. Default: 1 GiB.
    #[serde(with = "units::size")]
    #[schemars(with = "Option<String>")]
    pub memory: Option<u64>,
    /// Bytes of memory for one build. Default: 8 GiB.
    #[serde(with = "units::size")]
    #[schemars(with = "Option<String>")]
    pub build_memory: Option<u64>,
    /// Bytes that one test run may print before it is stopped. Default: 256 MiB.
    #[serde(with = "units::size")]
    #[schemars(with = "Option<String>")]
    pub max_output: Option<u64>,
    /// Cores for one test run. Default: 1.
    pub cpus: Option<usize>,
    /// Processes for one test run. Default: 256.
    pub pids: Option<usize>,
    /// How long `fix` searches. Default: 30 seconds, or 10 when an agent can take over.
    #[serde(with = "units::duration")]
    #[schemars(with = "Option<String>")]
    pub budget: Option<Duration>,
    /// How many patches the agent may send to the judge. Default: 6.
    pub max_iterations: Option<usize>,
    /// `PROVIDER/NAME` or `none`. Default: by the provider key in the environment.
    pub model: Option<String>,
    /// The model that takes over when the first is unavailable.
    pub fallback_model: Option<String>,
    /// US dollars that one job may spend on models. Default: 5.
    pub max_cost: Option<f64>,
    /// Tokens that one job may send and receive. Default: as many as `max_cost` pays for.
    pub max_tokens: Option<u64>,
    /// Time from a job's first request to a model to its last. Default: 1 hour.
    #[serde(with = "units::duration")]
    #[schemars(with = "Option<String>")]
    pub max_time: Option<Duration>,
    /// Replies that a model gets for one review, one verdict or one iteration of a repair. Default: 40.
    pub max_steps: Option<usize>,
    /// Tokens in one reply, reasoning included. Default: by the provider.
    pub max_output_tokens: Option<u64>,
    /// How long one reply may take. Default: 10 minutes.
    #[serde(with = "units::duration")]
    #[schemars(with = "Option<String>")]
    pub request_timeout: Option<Duration>,
    /// The format for `openai/` and `azure/` models. Default: `responses`, or `chat` at another `OPENAI_BASE_URL`.
    pub api: Option<Api>,
    /// The sampling temperature. Default: none is sent.
    pub temperature: Option<f64>,
    /// The reasoning effort, in the provider's own words, such as `low` or `high`. Default: none is sent.
    pub effort: Option<String>,
    /// Tokens in the model's context; Ollama is told to allot this many. Default: 32768 for Ollama.
    pub context_size: Option<u64>,
    /// Have replies streamed, which keeps a long request's connection open. Default: true.
    pub stream: Option<bool>,
    /// The `anthropic-version` header, for gateways that need an older one. Default: 2026-10-21.
    pub anthropic_version: Option<String>,
    /// Prices by `PROVIDER/NAME`, over the built-in ones.
    pub prices: BTreeMap<String, Price>,
    /// The shell command behind `--model agent/custom`. It gets its prompt on standard input.
    pub agent_command: Option<String>,
    /// Time for one run of a coding agent, as the model or as the gate's implementer. Default: 30 minutes.
    #[serde(with = "units::duration")]
    #[schemars(with = "Option<String>")]
    pub agent_timeout: Option<Duration>,
    /// Who mends what the gate finds: a shell command, `builtin` or `none`. Default: `none`.
    pub implementer: Option<String>,
    /// A shell command that is also given each memory entry, as `store --content TEXT --type TYPE --tags TAG...`.
    pub memory_command: Option<String>,
    /// The least severity that fails a review. Default: `critical`.
    pub fail_on: Option<super::FailOn>,
    /// Findings below this severity are left out.
    pub min_severity: Option<crate::report::Severity>,
    /// Files of conventions besides `CLAUDE.md` and `AGENTS.md`, relative to the repository's root.
    pub conventions: Vec<String>,
    /// Globs of paths that a review only searches for secrets.
    pub exclude: Vec<String>,
    /// Rules whose findings a review leaves out.
    pub disable_rules: Vec<String>,
    /// What a patch may touch, and how large it may be.
    pub judge: super::JudgeSettings,
}

/// The keys that a repository's own `regreen.toml` may set. Any other is the user's alone. List a key only if it
/// cannot reach past the sandbox, spend the user's money or choose what a change is compared with.
#[rustfmt::skip]
pub(super) const PROJECT_KEYS: &[&str] = &[
    "test", "junit", "check", "no_checks", "select", "known_failure", "env",
    "sandbox", "image", "jobs", "timeout", "memory", "build_memory", "max_output", "cpus", "pids",
    "budget", "max_iterations",
    "model", "fallback_model", "max_time", "max_steps", "max_output_tokens", "request_timeout", "api",
    "temperature", "effort", "context_size", "stream", "anthropic_version", "agent_timeout",
    "fail_on", "min_severity", "conventions", "exclude", "disable_rules",
    "judge.protect", "judge.allow", "judge.warn", "judge.rules",
    "judge.max_files", "judge.max_changed_lines", "judge.max_added_lines", "judge.max_removed_lines",
];

/// A way to isolate tests.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SandboxKind {
    /// Docker when an image is set, else bubblewrap, else a local copy.
    #[default]
    Auto,
    /// Bubblewrap.
    Bwrap,
    /// Docker; needs an image.
    Docker,
    /// A local copy of the repository, in safe mode.
    Local,
}

impl fmt::Display for SandboxKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
