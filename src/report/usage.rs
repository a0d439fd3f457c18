//! What a job's model requests cost.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Tokens, money and time, summed over every request to a model.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Usage {
    /// Tokens sent, cached ones included.
    pub input_tokens: u64,
    /// Tokens received, reasoning included.
    pub output_tokens: u64,
    /// The sum of both.
    pub total_tokens: u64,
    /// In US dollars; null when a price is unknown.
    pub total_cost: Option<f64>,
    /// Time spent waiting for models.
    pub duration_ms: u64,
}
