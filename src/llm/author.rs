//! The author's change, and why it was made, as a model is told them.

use std::collections::HashSet;

use super::Llm;
use crate::git::{ChangeSet, Commit};
use crate::secrets::Masker;
use crate::text::clip;

const MESSAGE_BYTES: usize = 1_500;
const ALL_MESSAGES_BYTES: usize = 4_000;
const MAX_NAMED_FILES: usize = 30;

/// Masked, each once, and a blank line apart.
pub(crate) fn commit_messages(masker: &Masker, commits: &[Commit]) -> String {
    let mut seen = HashSet::new();
    let distinct = commits
        .iter()
        .filter(|it| !it.message.is_empty() && seen.insert(&it.message));
    let messages: Vec<String> = distinct
        .map(|it| clip(&masker.mask(&it.message), MESSAGE_BYTES).into_owned())
        .collect();
    clip(&messages.join("\n\n"), ALL_MESSAGES_BYTES).into_owned()
}

impl Llm {
    /// Those of the commits that `change` is made of.
    pub fn commit_messages(&self, change: &ChangeSet) -> String {
        commit_messages(&self.source.masker, &self.source.repo.commits_of(change))
    }

    /// About `room` bytes of the change's diff, the files that matter first. The others that do not fit are named.
    pub fn diff(
        &self,
        change: &ChangeSet,
        matters: impl Fn(&str) -> bool,
        mut room: usize,
    ) -> String {
        let (first, others): (Vec<_>, Vec<_>) =
            change.files.iter().partition(|file| matters(&file.path));
        let (mut diff, mut left_out) = (String::new(), Vec::new());
        for (index, file) in first.iter().chain(&others).enumerate() {
            let patch = match room {
                0 => String::new(),
                _ => self.source.masker.patch_of([*file]),
            };
            if patch.is_empty() || patch.len() > room && index >= first.len() {
                left_out.push(file.path.as_str());
            } else {
                diff += &clip(&patch, room);
                room = room.saturating_sub(patch.len());
            }
        }
        if !left_out.is_empty() {
            let named = left_out[..left_out.len().min(MAX_NAMED_FILES)].join(", ");
            diff += &format!("Changed too, and not shown ({}): {named}", left_out.len());
        }
        diff
    }
}
