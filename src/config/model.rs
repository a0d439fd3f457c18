//! The values that settings about models take.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A model whose name starts with this is a coding agent's command line.
pub(crate) const AGENT_PREFIX: &str = "agent/";

/// The version whose shapes the Messages adapter follows. It has no `temperature`.
pub(crate) const ANTHROPIC_VERSION: &str = "2026-10-21";

/// The format in which `openai/` and `azure/` models are asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Api {
    /// Chat Completions.
    Chat,
    /// Responses.
    Responses,
}

/// What a model costs, in US dollars for a million tokens.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Price {
    /// Tokens sent.
    pub input: f64,
    /// Tokens received.
    pub output: f64,
    /// Tokens read from the provider's cache. Default: as `input`.
    pub cache_read: Option<f64>,
    /// Tokens written to the provider's cache. Default: as `input`.
    pub cache_write: Option<f64>,
    /// The number of input tokens past which a request is dearer.
    pub long_from: Option<u64>,
    /// What the input and output prices of such a request are multiplied by.
    pub long_factors: Option<[f64; 2]>,
}
