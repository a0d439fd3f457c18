//! What a caller asks of `fix`.

use serde::{Deserialize, Serialize};

use crate::report::Shard;

/// How [`fix`](crate::fix()) goes about a repair. The default tries all that needs no model, then a model if there is one,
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
    /// All that needs no model, then the agent if there is one.
    #[default]
    Auto,
    /// All that needs no model: refactorings, the project's own fixers, search.
    Search,
    /// The agent alone.
    Agent,
    /// Neither: only the diagnosis.
    None,
}
