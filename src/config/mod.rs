//! Settings and their layers: flag, `REGREEN_*` variable, `regreen.toml`, the user's file, the default.

mod fail_on;
mod globs;
mod judge;
mod layers;
mod model;
mod options;
mod resolved;
mod settings;
pub(crate) mod units;

pub use fail_on::FailOn;
pub(crate) use globs::Globs;
pub use judge::JudgeSettings;
pub(crate) use layers::{Layers, PROJECT_FILE, user_file};
pub(crate) use model::{AGENT_PREFIX, ANTHROPIC_VERSION};
pub use model::{Api, Price};
pub use options::Options;
pub(crate) use resolved::{
    Config, Implementer, JudgeConfig, ModelConfig, RunLimits, SandboxConfig, TestsConfig,
};
pub use settings::{SandboxKind, Settings};
