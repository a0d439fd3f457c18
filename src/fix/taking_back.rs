//! Tells a patch that works against the author's change. Such a patch is offered, and never applied unasked.

use std::collections::HashSet;

use super::diagnosis::History;
use crate::git::{ChangeSet, FileChange, Hunk, between};

/// Whether the patch puts back text that the change replaced, or removes a whole hunk that it added.
pub(super) fn takes_back(history: &History, patch: &ChangeSet) -> bool {
    any_file(history, patch, restores_a_hunk) || restores_replaced_text(history, patch, false)
}

/// With `may_reorder`, putting the same words in their old order does not count.
pub(super) fn restores_replaced_text(
    history: &History,
    patch: &ChangeSet,
    may_reorder: bool,
) -> bool {
    any_file(history, patch, |authored, patched| {
        let sides = [authored.old_text(), authored.new_text(), patched.new_text()];
        let [Some(base), Some(now), Some(patched)] = sides else {
            return false;
        };
        restores_tokens(&base.content, &now.content, &patched.content, may_reorder)
    })
}

fn any_file(
    history: &History,
    patch: &ChangeSet,
    holds: impl Fn(&FileChange, &FileChange) -> bool,
) -> bool {
    patch.files.iter().any(|patched| {
        let authored = history
            .branch
            .as_ref()
            .and_then(|it| it.file(&patched.path));
        authored.is_some_and(|authored| holds(authored, patched))
    })
}

fn restores_a_hunk(authored: &FileChange, patched: &FileChange) -> bool {
    let left = FileChange::new(
        patched.path.clone(),
        authored.old.clone(),
        patched.new.clone(),
    )
    .hunks;
    let remains = |hunk: &Hunk| {
        left.iter()
            .any(|other| other.old.start <= hunk.old.end && hunk.old.start <= other.old.end)
    };
    !authored.hunks.iter().all(remains)
}

/// Whether the patch writes, where the change has edited, a run of tokens that the change removed there.
fn restores_tokens(base: &str, now: &str, patched: &str, may_reorder: bool) -> bool {
    let [base, now, patched] = [base, now, patched].map(|text| {
        let mut tokens = tokens(text);
        tokens.retain(|token| !token.trim().is_empty());
        tokens
    });
    let says_something = |token: &&str| !"()[]{},;:.'\"".contains(*token);
    let edits = token_hunks(&now, &patched);
    let known: HashSet<&str> = edits
        .iter()
        .flat_map(|it| &now[it.old.clone()])
        .copied()
        .collect();
    let mut written = edits
        .iter()
        .flat_map(|it| &patched[it.new.clone()])
        .copied()
        .filter(says_something);
    if may_reorder && written.all(|it| known.contains(it)) {
        return false;
    }
    token_hunks(&base, &now).iter().any(|authored| {
        let removed: Vec<&str> = base[authored.old.clone()]
            .iter()
            .copied()
            .filter(says_something)
            .collect();
        let is_there =
            |edit: &&Hunk| edit.old.start <= authored.new.end && authored.new.start <= edit.old.end;
        let written = edits
            .iter()
            .filter(is_there)
            .flat_map(|edit| &patched[edit.new.clone()]);
        let written: Vec<&str> = written.copied().filter(says_something).collect();
        let holds = |whole: &[&str], part: &[&str]| {
            !part.is_empty() && whole.windows(part.len()).any(|it| it == part)
        };
        holds(&written, &removed) || holds(&removed, &written)
    })
}

pub(super) fn token_hunks(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let [old, new] = [old, new].map(|side| Vec::from_iter(side.iter().map(|it| it.as_bytes())));
    between(&old, &new)
}

/// Words, runs of operator characters, and single other characters.
pub(super) fn tokens(text: &str) -> Vec<&str> {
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

#[test]
fn replaced_text_is_found_whatever_else_is_in_its_hunk() {
    let base = "return 'Quantity: ' + str(n)";
    let now = "n = int(m)\nreturn 'Items: ' + str(n)";
    let restores = |base: &str, now: &str, patched: &str| restores_tokens(base, now, patched, true);
    assert!(restores(base, now, &now.replace("Items", "Quantity")));
    assert!(!restores(base, now, &now.replace("(m)", "(n)")));
    assert!(restores("a = f(b, c)", "a = f(b)", "a = f(b, c)"));
    assert!(!restores("import a, b", "import b, a", "import a, b"));
}
