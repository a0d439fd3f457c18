//! The repository as a model gets to see it.

use std::sync::Arc;

use crate::cancel::Cancel;
use crate::git::Repo;
use crate::secrets::Masker;

/// What the read-only tools and a coding agent's copy are made from.
pub(crate) struct MaskedRepo {
    pub repo: Arc<Repo>,
    /// A path that is not found from the root is tried from this folder.
    pub project: String,
    pub masker: Masker,
    pub cancel: Cancel,
}
