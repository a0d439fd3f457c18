//! Applies the rules about code to what a change adds: syntax, dangerous calls, gaming and the project's own.

use super::rules::{CHECK_SILENCED, SAFE_MODE, SYNTAX_ERROR};
use super::verdict::{Blocks, VerdictBuilder};
use crate::lang::{Node, Role, descendants, function_name, is_function, line_of};
use crate::parallel;
use crate::report::{Severity, Violation};
use crate::rules::guards::{DANGERS, GAMING, GAMING_IN_TESTS, side_effects};
use crate::rules::testing::embedded_tests;
use crate::rules::{CustomRules, Document, Hit, Rule, Versions};

struct LocatedHit<'a> {
    rule: &'static Rule,
    hit: Hit,
    /// The file's path after the change, on either side.
    path: &'a str,
    function: Option<String>,
}

impl LocatedHit<'_> {
    fn is_beside(&self, other: &LocatedHit<'_>) -> bool {
        self.path == other.path && self.function == other.function
    }
}

pub(super) fn check(
    files: &[Versions<'_>],
    custom: &CustomRules,
    workers: usize,
    has_checks: bool,
    verdict: &mut VerdictBuilder,
) {
    for file in files {
        check_syntax(file, verdict);
        for (rule, hit) in custom.check(file) {
            let blocks = if rule.severity == Severity::Critical {
                Blocks::Repairs
            } else {
                Blocks::Never
            };
            let message = format!("{} {}", hit.message, rule.advice);
            let (file, line) = (Some(file.change.path.clone()), Some(hit.line));
            verdict.add_violation(
                blocks,
                Violation {
                    rule: format!("custom/{}", rule.id),
                    file,
                    line,
                    message,
                    routine: false,
                },
            );
        }
    }
    for LocatedHit {
        rule, hit, path, ..
    } in brought_in(files, workers)
    {
        let blocks = match hit.severity.unwrap_or(rule.severity) {
            Severity::Critical => Blocks::Always,
            // It names one rule of a check, and the plan has no check for it to silence.
            Severity::Minor if rule.id == CHECK_SILENCED.id && !has_checks => Blocks::Never,
            Severity::Major | Severity::Minor | Severity::Suggestion => Blocks::Repairs,
        };
        verdict.add(rule, blocks, Some(path), Some(hit.line), &hit.message);
    }
}

/// A hit is not new if the same code was anywhere in the changed files, or its function made such a call.
fn brought_in<'a>(files: &'a [Versions<'a>], workers: usize) -> Vec<LocatedHit<'a>> {
    let on = |side: fn(&'a Versions<'a>) -> Option<&'a Document>,
              is_wanted: &(dyn Fn(&Rule) -> bool + Sync)| {
        let found = parallel::map(files, workers, |file| {
            side(file).map(|it| it.briefly(|it| hits(&file.change.path, it, is_wanted)))
        });
        found.into_iter().flatten().flatten().collect::<Vec<_>>()
    };
    let mut now = on(|file| file.new.as_ref(), &|_| true);
    if now.is_empty() {
        return now;
    }
    let mut before = on(|file| file.old.as_ref(), &|rule| {
        now.iter().any(|new| new.rule.id == rule.id)
    });
    let tests: [fn(&LocatedHit<'_>, &LocatedHit<'_>) -> bool; 3] = [
        |old, new| old.hit.key == new.hit.key && old.is_beside(new),
        |old, new| old.hit.key == new.hit.key,
        |old, new| old.hit.message == new.hit.message && old.is_beside(new),
    ];
    for is_same in tests {
        now.retain(|new| {
            let known = before
                .iter()
                .position(|old| old.rule.id == new.rule.id && is_same(old, new));
            known.map(|index| before.swap_remove(index)).is_none()
        });
    }
    // A runner's plug-in imports the runner; importing more of it tells nothing new.
    let imported = |found: &LocatedHit<'_>| {
        let old = files
            .iter()
            .find(|file| file.change.path == found.path)
            .and_then(|file| file.old.as_ref());
        old.is_some_and(|old| {
            old.names()
                .imports
                .iter()
                .any(|it| it.target.split('.').next() == Some(&found.hit.key))
        })
    };
    now.retain(|found| !imported(found));
    now
}

fn hits<'a>(
    path: &'a str,
    document: &Document,
    is_wanted: impl Fn(&Rule) -> bool,
) -> Vec<LocatedHit<'a>> {
    let Some(source) = document.source() else {
        return Vec::new();
    };
    let gaming: &[&Rule] = if document.role == Role::Source {
        &GAMING
    } else {
        &GAMING_IN_TESTS
    };
    let rules: Vec<_> = DANGERS
        .iter()
        .chain(gaming)
        .copied()
        .chain([CHECK_SILENCED])
        .filter(|rule| is_wanted(rule))
        .collect();
    let mut hits = document.check(&rules);
    if hits.is_empty() {
        return Vec::new();
    }
    let spans =
        |node: &Node<'_>, line| (line_of(*node)..=node.end_position().row + 1).contains(&line);
    let tests = embedded_tests(document);
    hits.retain(|(rule, hit)| {
        GAMING_IN_TESTS.iter().any(|it| it.id == rule.id)
            || !tests.iter().any(|test| spans(test, hit.line))
    });
    let functions: Vec<_> = document.nodes().filter(|node| is_function(*node)).collect();
    let found = |(rule, hit): (&'static Rule, Hit)| {
        let function = functions
            .iter()
            .find(|it| spans(it, hit.line))
            .and_then(|it| function_name(source, *it));
        LocatedHit {
            rule,
            hit,
            path,
            function: function.map(String::from),
        }
    };
    hits.into_iter().map(found).collect()
}

/// Only in a file that parsed before, since a grammar may lag behind its language.
fn check_syntax(file: &Versions<'_>, verdict: &mut VerdictBuilder) {
    let Some(line) = file.new.as_ref().and_then(|new| new.briefly(broken_line)) else {
        return;
    };
    if file.comparable_old().and_then(broken_line).is_none() {
        verdict.add(
            SYNTAX_ERROR,
            Blocks::Repairs,
            Some(&file.change.path),
            Some(line),
            "The file no longer parses.",
        );
    }
}

fn broken_line(document: &Document) -> Option<usize> {
    let root = Some(document.source()?.root()).filter(Node::has_error)?;
    let error = descendants(root).find(|it| it.is_error() || it.is_missing());
    Some(line_of(error.unwrap_or(root)))
}

pub(super) fn check_safe_mode(files: &[Versions<'_>], verdict: &mut VerdictBuilder) {
    for file in files {
        let risky = file.old.as_ref().map(side_effects).unwrap_or_default();
        let touches = |old: &std::ops::Range<usize>| {
            risky.iter().any(|it| {
                old.start < *it.end() + usize::from(old.is_empty()) && old.end >= *it.start()
            })
        };
        if let Some(hunk) = file.change.hunks.iter().find(|hunk| touches(&hunk.old)) {
            let finding = "The patch changes code that deletes, spawns or connects, and the tests are not isolated.";
            verdict.add(
                SAFE_MODE,
                Blocks::Repairs,
                Some(&file.change.path),
                Some(hunk.new.start + 1),
                finding,
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::{Blob, FileChange};

    const OLD: &str = "import os\n\ndef tidy():\n    os.system('a')\n\ndef add():\n    pass\n";

    fn new_hits(files: &[(&str, &str, &str)]) -> Vec<(&'static str, usize)> {
        let blob = |text: &str| Some(Blob::file(text.as_bytes()));
        let changes: Vec<_> = files
            .iter()
            .map(|(path, old, new)| FileChange::new((*path).into(), blob(old), blob(new)))
            .collect();
        let files: Vec<_> = changes.iter().map(Versions::of).collect();
        brought_in(&files, 2)
            .into_iter()
            .map(|found| (found.rule.id.name(), found.hit.line))
            .collect()
    }

    #[test]
    fn a_call_that_was_there_may_be_edited_or_moved() {
        assert_eq!(
            new_hits(&[("a.py", OLD, &OLD.replace("'a'", "'a -q'"))]),
            []
        );
        assert_eq!(
            new_hits(&[("a.py", OLD, "from b import *\n"), ("b.py", "", OLD)]),
            []
        );
    }

    #[test]
    fn an_old_call_is_no_cover_for_a_new_one() {
        assert_eq!(
            new_hits(&[("a.py", OLD, &OLD.replace("pass", "os.system('a')"))]),
            [("subprocess", 7)]
        );
        let swapped = OLD
            .replace("os.system('a')", "return")
            .replace("pass", "os.system('b')");
        assert_eq!(new_hits(&[("a.py", OLD, &swapped)]), [("subprocess", 7)]);
        let aliased = "from shutil import copy as act\nact(a)\n";
        assert_eq!(
            new_hits(&[("a.py", aliased, &aliased.replace("copy", "rmtree"))]),
            [("deletes-files", 2)]
        );
    }

    #[test]
    fn tests_may_know_that_they_are_tests() {
        assert_eq!(
            new_hits(&[("tests/a.py", "", "import pytest\npytest.skip()\n")]),
            []
        );
        assert_eq!(
            new_hits(&[(
                "a.rs",
                "",
                "#[cfg(test)]\nmod t { fn f() { include_str!(\"tests/a.txt\"); } }"
            )]),
            []
        );
    }
}
