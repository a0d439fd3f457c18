//! Edits that the change itself suggests: parts of a hunk put back as they were on the base.

use crate::edits::{Edit, Form, MAX_PRIOR, Site};
use crate::fix::diagnosis::Diagnosis;
use crate::git::{ChangeSet, FileChange, hunks};
use crate::testing::Subject;
use crate::weights::rank;

const MAX_HUNK_LINES: usize = 200;

/// Each run of tokens that the change rewrote in this statement, put back alone.
pub(super) fn reversals(diagnosis: &Diagnosis, subject: &Subject, site: &Site) -> Vec<Edit> {
    let change = diagnosis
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
        let one_a_line = |tokens: &[&str]| {
            tokens
                .iter()
                .map(|token| format!("{token:?}\n"))
                .collect::<String>()
        };
        for run in hunks(one_a_line(&before).as_bytes(), one_a_line(&now).as_bytes()) {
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

/// Words, runs of operator characters, and single other characters.
fn tokens(text: &str) -> Vec<&str> {
    let class = |letter: char| match letter {
        _ if letter.is_alphanumeric() || letter == '_' => 1,
        '<' | '>' | '=' | '!' | '*' | '/' | '&' | '|' | '+' | '-' => 2,
        _ => 0,
    };
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let end = if class(first) == 0 {
            Some(first.len_utf8())
        } else {
            rest.find(|letter| class(letter) != class(first))
        };
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
        found.push(token);
        rest = after;
    }
    found
}

/// Whether the patch leaves one of the author's hunks just as it was on the base.
pub(in crate::fix) fn takes_back_a_hunk(diagnosis: &Diagnosis, patch: &ChangeSet) -> bool {
    patch.files.iter().any(|patched| {
        let Some(authored) = diagnosis
            .branch
            .as_ref()
            .and_then(|branch| branch.file(&patched.path))
        else {
            return false;
        };
        let left = FileChange::new(
            patched.path.clone(),
            authored.old.clone(),
            patched.new.clone(),
        )
        .hunks;
        authored.hunks.iter().any(|hunk| {
            !left
                .iter()
                .any(|other| other.old.start <= hunk.old.end && hunk.old.start <= other.old.end)
        })
    })
}
