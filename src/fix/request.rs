//! What a caller asks of `fix`.

use serde::{Deserialize, Serialize};

use crate::report::Shard;

/// How [`fix`](crate::fix()) goes about a repair. The default searches, then asks a model if there is one,
/// and applies a patch that it can prove.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct FixRequest {
    /// What may make patches.
    pub engine: EngineChoice,
    /// Give the same status, and change nothing.
    pub dry_run: bool,
    /// Commit the fix alone, on the current branch, with the repository's hooks.
    pub commit: bool,
    /// Try only this share of search's candidates, and apply nothing.
    pub shard: Option<Shard>,
}

/// Which engines a repair may use.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EngineChoice {
    /// Search, then the agent if there is a model.
    #[default]
    Auto,
    /// Search alone.
    Search,
    /// The agent alone.
    Agent,
    /// Neither: only the diagnosis.
    None,
}
