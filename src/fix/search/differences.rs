//! Picks the few inputs by which a person can choose among patches that all pass.

use std::cmp::Reverse;

use crate::report::Difference;
use crate::secrets::Masker;
use crate::testing::{Behaviour, Replay};

const LETTERS_AT_A_GLANCE: usize = 60;

/// For each alternative that behaves differently, an input that shows it. If none does, an input that no
/// test has, and whose result the patch changes.
pub(super) fn between(
    patch: &Behaviour,
    alternatives: &[&Behaviour],
    masker: &Masker,
) -> Vec<Difference> {
    // A variation of a secret is as good as the secret, and would not be masked.
    let mut texts = patch
        .replays
        .iter()
        .flat_map(|it| [&it.call, &it.before.text]);
    if texts.any(|text| masker.mask(text) != **text) {
        return Vec::new();
    }
    let mut rows: Vec<Row> = (patch.replays.iter())
        .map(|replay| Row {
            patch: replay,
            alternatives: alternatives.iter().map(|it| it.of(replay)).collect(),
        })
        .collect();
    rows.sort_by_cached_key(Row::effort_to_read);
    let mut shown: Vec<&Row> = Vec::new();
    for alternative in 0..alternatives.len() {
        if !shown.iter().any(|row| row.tells_apart(alternative)) {
            shown.extend(rows.iter().find(|row| row.tells_apart(alternative)));
        }
    }
    if shown.is_empty() {
        let is_unasked = |row: &&Row| !row.patch.is_tested && row.patch.is_changed();
        shown.extend(rows.iter().find(is_unasked));
    }
    shown.into_iter().map(Row::to_report).collect()
}

/// One call, as each patch has it.
struct Row<'a> {
    patch: &'a Replay,
    alternatives: Vec<Option<&'a Replay>>,
}

impl Row<'_> {
    fn tells_apart(&self, alternative: usize) -> bool {
        self.alternatives[alternative].is_some_and(|other| !other.agrees_with(self.patch))
    }

    /// An input that provokes an error may be one that nobody would pass. Of equals, the first is nearest to a failure.
    fn effort_to_read(&self) -> impl Ord + use<> {
        let all = || self.alternatives.iter().flatten().chain([&self.patch]);
        let told_apart = (0..self.alternatives.len()).filter(|at| self.tells_apart(*at));
        let longest = all().map(|it| it.call.len() + it.after.text.len()).max();
        (
            all().any(|it| it.after.is_error),
            longest.unwrap_or_default() / LETTERS_AT_A_GLANCE,
            Reverse(told_apart.count()),
        )
    }

    fn to_report(&self) -> Difference {
        let result = |replay: &Replay| replay.after.text.clone();
        Difference {
            input: self.patch.call.clone(),
            before: self.patch.before.text.clone(),
            with_patch: result(self.patch),
            with_alternatives: self.alternatives.iter().map(|it| it.map(result)).collect(),
        }
    }
}
