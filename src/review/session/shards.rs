//! A review's share of the work, when it is one of several shards.

use std::collections::HashSet;

use super::Session;
use crate::report::ReviewReport;
use crate::review::omission::Omission;
use crate::review::prompt_builder::PromptBuilder;
use crate::review::reviewer::Reviewer;

impl Session<'_> {
    pub(super) fn is_first_shard(&self) -> bool {
        self.options.request.shard.is_none_or(|shard| shard.owns(0))
    }

    /// The excerpts that are this shard's. Shards take chunks in turn, and the first takes all that is in none.
    pub(super) fn take_own_share(
        &self,
        reviewer: Option<&Reviewer<'_>>,
        prompt_builder: &PromptBuilder<'_>,
        report: &mut ReviewReport,
    ) -> Vec<usize> {
        let all = 0..prompt_builder.excerpts.len();
        let Some(shard) = self.options.request.shard else {
            return all.collect();
        };
        let chunks = reviewer
            .map(|reviewer| reviewer.chunks(prompt_builder, all))
            .unwrap_or_default();
        let own = chunks
            .iter()
            .enumerate()
            .filter(|(position, _)| shard.owns(*position))
            .flat_map(|(_, chunk)| chunk);
        let chosen: Vec<usize> = own
            .filter(|piece| piece.rows.start == 0)
            .map(|piece| piece.excerpt)
            .collect();
        let chunked: HashSet<&str> = prompt_builder
            .excerpts
            .iter()
            .map(|it| &*it.file.path)
            .collect();
        let mine: HashSet<&str> = chosen
            .iter()
            .map(|index| &*prompt_builder.excerpts[*index].file.path)
            .collect();
        let owns = |path: &str| mine.contains(path) || shard.owns(0) && !chunked.contains(path);
        for file in report.files.iter_mut().filter(|file| !owns(&file.path)) {
            (file.reviewed, file.reason) = (false, Some(Omission::OtherShard.reason()));
        }
        report.findings.retain(|finding| owns(&finding.file));
        if !shard.owns(0) {
            report.metadata.dismissed = 0;
        }
        chosen
    }
}
