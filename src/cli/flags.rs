//! Flags that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::de::DeserializeOwned;

use crate::config::units::{parse_duration, parse_size};
use crate::config::{Api, SandboxKind, Settings};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Every command")]
pub(super) struct Global {
    /// Run as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR")]
    pub dir: Option<PathBuf>,
    /// How to write the result; every command has text and json
    #[arg(
        long,
        global = true,
        value_enum,
        default_value_t,
        env = "REGREEN_FORMAT"
    )]
    pub format: Format,
    /// Append events to FILE as JSON Lines
    #[arg(long, global = true, value_name = "FILE", env = "REGREEN_EVENTS")]
    pub events: Option<PathBuf>,
    /// Show no progress, only warnings and the result
    #[arg(long, short, global = true)]
    pub quiet: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
    Markdown,
    Html,
    Sarif,
    Github,
    Gitlab,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Running tests")]
pub(super) struct TestFlags {
    /// The test command [default: detected]
    #[arg(long, value_name = "CMD")]
    test: Option<String>,
    /// The JUnit XML that the test command writes; a glob is allowed
    #[arg(long, value_name = "FILE")]
    junit: Option<String>,
    /// A further command that has to pass, such as a linter; may be repeated
    #[arg(long, value_name = "CMD")]
    check: Vec<String>,
    /// Leave out the checks found in CI files and the pre-commit config
    #[arg(long)]
    no_checks: bool,
    /// Run only these tests, to narrow a slow suite
    #[arg(long, value_name = "TEST", num_args = 1..)]
    select: Vec<String>,
    /// Excuse a test that always fails; may be repeated
    #[arg(long, value_name = "ID")]
    known_failure: Vec<String>,
    /// Pass a variable to the tests; may be repeated
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Let tests reach a path, such as a database's socket (implies safe mode and one job)
    #[arg(long, value_name = "PATH")]
    bind: Vec<PathBuf>,
    /// Let tests use the network (implies safe mode and one job)
    #[arg(long)]
    network: bool,
    /// Where tests run [default: auto]
    #[arg(long, value_parser = one_of::<SandboxKind>(&["auto", "bwrap", "docker", "local"]))]
    sandbox: Option<SandboxKind>,
    /// The Docker image that tests run in
    #[arg(long)]
    image: Option<String>,
    /// How many test runs go at once [default: one a core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<usize>,
    /// Time for one test run [default: 600s]
    #[arg(long, value_parser = parse_duration, value_name = "TIME")]
    timeout: Option<Duration>,
    /// Memory for one test run [default: 1GiB]
    #[arg(long, value_parser = parse_size, value_name = "SIZE")]
    memory: Option<u64>,
    /// Memory for one build [default: 8GiB]
    #[arg(long, value_parser = parse_size, value_name = "SIZE")]
    build_memory: Option<u64>,
    /// Output that one test run may print [default: 256MiB]
    #[arg(long, value_parser = parse_size, value_name = "SIZE")]
    max_output: Option<u64>,
    /// Cores for one test run [default: 1]
    #[arg(long, value_name = "N")]
    cpus: Option<usize>,
    /// Processes for one test run [default: 256]
    #[arg(long, value_name = "N")]
    pids: Option<usize>,
}

impl TestFlags {
    pub fn apply(self, settings: &mut Settings) {
        *settings = Settings {
            test: self.test,
            junit: self.junit,
            check: self.check,
            no_checks: self.no_checks.then_some(true),
            select: self.select,
            known_failure: self.known_failure,
            env: self.env,
            bind: self.bind,
            network: self.network.then_some(true),
            sandbox: self.sandbox,
            image: self.image,
            jobs: self.jobs,
            timeout: self.timeout,
            memory: self.memory,
            build_memory: self.build_memory,
            max_output: self.max_output,
            cpus: self.cpus,
            pids: self.pids,
            ..std::mem::take(settings)
        };
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Models")]
pub(super) struct ModelFlags {
    /// PROVIDER/NAME, or none [default: by the provider key in the environment]
    #[arg(long)]
    model: Option<String>,
    /// The model that takes over when the first is unavailable
    #[arg(long, value_name = "MODEL")]
    fallback_model: Option<String>,
    /// The most to spend on models, in US dollars [default: 5]
    #[arg(long, value_name = "USD")]
    max_cost: Option<f64>,
    /// The format for openai/ and azure/ models [default: responses; chat at another OPENAI_BASE_URL]
    #[arg(long, value_parser = one_of::<Api>(&["chat", "responses"]))]
    api: Option<Api>,
    /// The sampling temperature [default: none is sent]
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
    /// The reasoning effort, such as low or high [default: none is sent]
    #[arg(long, value_name = "LEVEL")]
    effort: Option<String>,
}

impl ModelFlags {
    pub fn apply(self, settings: &mut Settings) {
        settings.model = self.model;
        settings.fallback_model = self.fallback_model;
        settings.max_cost = self.max_cost;
        settings.api = self.api;
        settings.temperature = self.temperature;
        settings.effort = self.effort;
    }
}

/// Parses a library enum by its serde names, which keeps clap out of the library's interface.
pub(super) fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}
