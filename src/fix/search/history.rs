//! Edits that the change itself suggests: parts of a hunk put back as they were on the base.

use crate::edits::{Edit, Form, MAX_PRIOR, Site};
use crate::fix::diagnosis::History;
use crate::fix::taking_back::{token_hunks, tokens};
use crate::testing::Subject;
use crate::weights::rank;

const MAX_HUNK_LINES: usize = 200;

/// Each run of tokens that the change rewrote in this statement, put back alone.
pub(super) fn reversals(history: &History, subject: &Subject, site: &Site) -> Vec<Edit> {
    let change = history
        .branch
        .as_ref()
        .and_then(|branch| branch.file(&subject.path));
    let Some((change, old)) = change.and_then(|change| Some((change, change.old_text()?))) else {
        return Vec::new();
    };
    let content = &subject.text.content;
    let mut edits = Vec::new();
    let touches = |hunk: &&crate::git::Hunk| {
        hunk.new.start < *site.lines.end() && *site.lines.start() <= hunk.new.end
    };
    for hunk in change
        .hunks
        .iter()
        .filter(touches)
        .filter(|hunk| hunk.old.len().max(hunk.new.len()) <= MAX_HUNK_LINES)
    {
        let offset = |text: &str, line: usize| {
            text.split_inclusive('\n')
                .take(line)
                .map(str::len)
                .sum::<usize>()
        };
        let start = offset(content, hunk.new.start);
        let now = tokens(&content[start..offset(content, hunk.new.end)]);
        let before = tokens(
            &old.content[offset(&old.content, hunk.old.start)..offset(&old.content, hunk.old.end)],
        );
        for run in token_hunks(&before, &now) {
            let at =
                |token: usize| start + now[..token].iter().map(|token| token.len()).sum::<usize>();
            let range = at(run.new.start)..at(run.new.end);
            if site.head.start <= range.start && range.end <= site.head.end {
                let form = if run.old.is_empty() || run.old.len().max(run.new.len()) > 5 {
                    Form::Remove
                } else {
                    Form::Revert
                };
                let prior = if form == Form::Revert {
                    MAX_PRIOR
                } else {
                    MAX_PRIOR / rank::LARGE_REVERSAL_COST
                };
                edits.push(Edit {
                    range,
                    text: before[run.old].concat(),
                    form,
                    prior,
                    from_tests: false,
                });
            }
        }
    }
    edits
}
