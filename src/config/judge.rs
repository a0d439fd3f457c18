//! The `[judge]` table: what a patch may touch, and how large it may be.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The judge's settings. In a repository they are read from the base of the change under judgement.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct JudgeSettings {
    /// More paths that a repair may not touch, as patterns like those of `.gitignore`.
    pub protect: Vec<String>,
    /// Paths that a repair may change or delete although they are off limits by default.
    pub allow: Vec<String>,
    /// Rules that only warn.
    pub warn: Vec<String>,
    /// Files of ast-grep rules, besides those in `.regreen/rules`.
    pub rules: Vec<String>,
    /// Files that a repair may change. Default: 10.
    pub max_files: Option<usize>,
    /// Lines that a repair may add and remove in all. Default: 500.
    pub max_changed_lines: Option<usize>,
    /// Lines that a repair may add. Default: 300.
    pub max_added_lines: Option<usize>,
    /// Lines that a repair may remove. Default: 300.
    pub max_removed_lines: Option<usize>,
}
