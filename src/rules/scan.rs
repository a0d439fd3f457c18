//! Runs rules over a changed file, and keeps the hits that the change brought in.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::guards::mention_kinds;
use super::{Check, Document, Hit, Rule};
use crate::git::FileChange;
use crate::lang::{Language, Role, role_of};

/// Both versions of a changed file. A side is `None` when it is absent or is not text.
pub(crate) struct Versions<'a> {
    pub change: &'a FileChange,
    pub old: Option<Document>,
    pub new: Option<Document>,
}

impl<'a> Versions<'a> {
    pub fn of(change: &'a FileChange) -> Self {
        Self {
            change,
            old: change
                .old_text()
                .map(|text| Document::new(change.old_path(), text.content)),
            new: change
                .new_text()
                .map(|text| Document::new(&change.path, text.content)),
        }
    }

    /// What the file is for now or, if it is deleted, what it was for.
    pub fn role(&self) -> Role {
        let document = self.new.as_ref().or(self.old.as_ref());
        document.map_or_else(|| role_of(&self.change.path), |it| it.role)
    }

    /// The old version, unless a rename changed the file's language: that makes every line new.
    pub fn comparable_old(&self) -> Option<&Document> {
        let new = self.new.as_ref()?;
        self.old
            .as_ref()
            .filter(|old| old.language.map(Language::family) == new.language.map(Language::family))
    }

    /// The hits that the change brought in, by line, less old faults that were only reworded in place.
    /// The old version is parsed only if the new one has hits.
    pub fn introduced<'r>(&self, rules: &[&'r Rule]) -> Vec<(&'r Rule, Hit)> {
        let old = self.comparable_old();
        let new = self
            .new
            .as_ref()
            .filter(|new| old.is_none_or(|old| old.text != new.text));
        let now = new.map(|new| new.check(rules)).unwrap_or_default();
        let matched: Vec<&Rule> = rules
            .iter()
            .copied()
            .filter(|rule| now.iter().any(|(hit_by, _)| hit_by.id == rule.id))
            .collect();
        let before = old.map(|old| old.check(&matched)).unwrap_or_default();
        let kept: HashSet<&str> = now.iter().map(|(_, hit)| &*hit.key).collect();
        let may_be_reworded = |(rule, hit): &&(&Rule, Hit)| {
            !matches!(rule.check, Check::File(_)) && !kept.contains(&*hit.key)
        };
        let mut gone: Vec<_> = before.iter().filter(may_be_reworded).cloned().collect();
        let mut found = only_new(self.change, now, before, |(rule, hit)| {
            ((rule.id, hit.key.clone()), hit)
        });
        found.retain(|new| {
            gone.iter()
                .position(|old| self.rewords(old, new))
                .map(|at| gone.swap_remove(at))
                .is_none()
        });
        found.sort_by_key(|(rule, hit)| (hit.line, rule.id.name()));
        found
    }

    fn rewords(&self, (rule, old): &(&Rule, Hit), (same, new): &(&Rule, Hit)) -> bool {
        let meets = |lines: &Range<usize>, hit: &Hit| {
            lines.start <= hit.end_line && hit.line <= lines.end + 1
        };
        rule.id == same.id
            && new.severity.unwrap_or(rule.severity) <= old.severity.unwrap_or(rule.severity)
            && self
                .change
                .hunks
                .iter()
                .any(|hunk| meets(&hunk.old, old) && meets(&hunk.new, new))
            && strsim::sorensen_dice(&old.key, &new.key) > 0.7
    }
}

/// What is in `now` more often than in `before`. Among equals, those on lines that the change wrote are new.
pub(crate) fn only_new<T, K: std::hash::Hash + Eq>(
    change: &FileChange,
    mut now: Vec<T>,
    before: Vec<T>,
    identify: impl Fn(&T) -> (K, &Hit),
) -> Vec<T> {
    let mut old: HashMap<K, usize> = HashMap::new();
    for item in &before {
        *old.entry(identify(item).0).or_default() += 1;
    }
    now.sort_by_cached_key(|item| {
        let hit = identify(item).1;
        (hit.line..=hit.end_line).any(|line| change.adds_line(line))
    });
    now.retain(|item| {
        old.get_mut(&identify(item).0)
            .filter(|left| **left > 0)
            .map(|left| *left -= 1)
            .is_none()
    });
    now
}

impl Document {
    /// Every hit in this one version, old or new, in a single walk of its tree.
    pub fn check<'r>(&self, rules: &[&'r Rule]) -> Vec<(&'r Rule, Hit)> {
        let (mut found, mut on_calls, mut on_kind) =
            (Vec::new(), Vec::new(), HashMap::<_, Vec<_>>::new());
        for &rule in rules {
            match rule.check {
                Check::Call(check) => on_calls.push((rule, check)),
                Check::Node(kinds, check) => {
                    kinds
                        .iter()
                        .for_each(|kind| on_kind.entry(*kind).or_default().push((rule, check)));
                }
                Check::Mention(check) => {
                    mention_kinds()
                        .for_each(|kind| on_kind.entry(kind).or_default().push((rule, check)));
                }
                Check::File(check) => found.extend(check(self).into_iter().map(|hit| (rule, hit))),
                Check::InStage => {}
            }
        }
        if on_calls.is_empty() && on_kind.is_empty() {
            return found;
        }
        for node in self.nodes() {
            for (rule, check) in on_kind.get(node.kind()).into_iter().flatten() {
                found.extend(check(self, node).map(|hit| (*rule, hit)));
            }
            if !on_calls.is_empty()
                && let Some(call) = self.call(node)
            {
                found.extend(
                    on_calls
                        .iter()
                        .filter_map(|(rule, check)| Some((*rule, check(self, &call)?))),
                );
            }
        }
        found
    }
}

#[test]
fn a_fault_that_is_only_reworded_is_not_introduced() {
    use crate::git::Blob;
    let query =
        |name: &str| format!("db.execute(f\"SELECT * FROM users WHERE name = '{{{name}}}'\")\n");
    let introduced = |new: String| {
        let blob = |text: String| Some(Blob::file(text.as_bytes()));
        let change = FileChange::new("a.py".into(), blob(query("name")), blob(new));
        Versions::of(&change)
            .introduced(super::faults::OUTSIDE_TESTS)
            .len()
    };
    assert_eq!(
        (
            introduced(query("login")),
            introduced(query("login") + &query("alias"))
        ),
        (0, 1)
    );
}
