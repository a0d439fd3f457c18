//! One entry of a project's memory.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A decision or a note that later reviews may be shown.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Memory {
    /// A UUID, which keeps an import from storing the entry twice.
    pub id: String,
    /// When it was first stored, in RFC 3339.
    pub time: String,
    /// Such as `decision`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The entry itself.
    pub content: String,
    /// Words to find it by.
    #[serde(default)]
    pub tags: Vec<String>,
    /// For a gate's entry: the start of the spec, the files and what was open. Absent when empty.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

impl Memory {
    pub fn new(kind: &str, content: &str, tags: &[impl AsRef<str>]) -> Self {
        Self {
            id: uuid::Uuid::new_v4().to_string(),
            time: crate::events::now(),
            kind: kind.into(),
            content: content.into(),
            tags: tags.iter().map(|tag| tag.as_ref().into()).collect(),
            detail: String::new(),
        }
    }
}
