//! What in a change shows that its author meant the code to do something else. Each reason completes
//! "the change looks deliberate: ...".

use std::collections::HashSet;
use std::ops::Range;

use crate::fix::refactor::{Begun, Refactoring};
use crate::fix::tokens::{Run, Token, is_prose, runs};
use crate::git::{ChangeSet, FileChange, path};
use crate::lang::spec::kinds::KINDS;
use crate::lang::spec::testing::TEST_WORDS;
use crate::lang::{
    Language, Literal, Node, Role, Source, enclosing_function, line_of, matches_any, uses_of, words,
};
use crate::rules::definitions::definitions;
use crate::rules::{Document, Versions};
use crate::testing::TestResult;
use crate::text::clip;

/// Edits of the logic with no more tokens than this in all are what a slip looks like.
const SLIP_TOKENS: usize = 8;
const DOCUMENTATION: &[&str] = &["*.md", "*.rst", "*.adoc", "change*", "history*", "news*"];

/// The change takes away a name or a form of call for want of which a test fails.
pub(super) fn new_interface(branch: &ChangeSet, failures: &[&TestResult]) -> Option<String> {
    let lacks = |name: &str| {
        failures.iter().any(|it| {
            let mut signs = TEST_WORDS.missing_name_errors.iter();
            let lacks_a_name = !it.is_test() || signs.any(|sign| it.message.contains(sign));
            lacks_a_name && uses_of(name, &it.message).next().is_some()
        })
    };
    let Begun {
        refactorings,
        removed,
        ..
    } = Begun::by(branch);
    let is_met = |it: &&Refactoring| match it {
        Refactoring::Parameters(change) => lacks(&change.function.name),
        Refactoring::Rename(rename) => lacks(&rename.symbol.name),
        Refactoring::Move(moved) => lacks(
            moved
                .name
                .as_deref()
                .unwrap_or(crate::rules::modules::handle(&moved.from)),
        ),
    };
    let refactoring = refactorings
        .iter()
        .find(is_met)
        .map(|it| format!("it {it}"));
    refactoring.or_else(|| {
        removed
            .iter()
            .find(|it| lacks(it))
            .map(|name| format!("it removes `{name}`"))
    })
}

/// The culprit takes out code that called itself deprecated.
pub(super) fn end_of_a_deprecation(culprit: &[Versions<'_>]) -> Option<String> {
    let mentions = |side: &Option<Document>| {
        side.as_ref()
            .map_or(0, |it| it.text.to_lowercase().matches("deprecat").count())
    };
    let mut files = culprit.iter();
    let file = files.find(|it| {
        mentions(&it.new) < mentions(&it.old) && it.change.added() < it.change.removed()
    })?;
    Some(format!(
        "it removes what was deprecated in {}",
        file.change.path
    ))
}

/// A run of tokens that changes how the code decides or computes.
pub(super) struct LogicEdit {
    pub file: String,
    pub range: Range<usize>,
    /// What stood there.
    pub old: String,
    pub tokens: usize,
}

/// The culprit's edits, by what they change.
#[derive(Default)]
pub(super) struct Edits {
    /// Text for people to read, before and after.
    rewordings: Vec<(String, String)>,
    /// Constants and defaults, before and after.
    settings: Vec<(String, String)>,
    pub logic: Vec<LogicEdit>,
}

impl Edits {
    pub fn of(culprit: &[Versions<'_>], branch: &ChangeSet) -> Self {
        let mut edits = Self::default();
        for file in culprit {
            let [old, new] =
                [&file.old, &file.new].map(|it| it.as_ref().and_then(Document::source));
            match old.zip(new) {
                Some((old, new)) => {
                    for run in runs(old, new) {
                        let is_explained = is_explained(branch, &file.change.path, new, &run);
                        edits.add(&file.change.path, [old, new], &run, is_explained);
                    }
                }
                None if Language::of(&file.change.path).is_none() => edits.add_lines(file),
                None => {}
            }
        }
        edits
    }

    fn add(&mut self, file: &str, [old, new]: [&Source; 2], run: &Run<'_>, is_explained: bool) {
        let texts = |side: &[Token<'_>]| {
            Vec::from_iter(side.iter().filter(|it| it.is_text).map(|it| it.text)).join(" ")
        };
        let wording = (texts(&run.old), texts(&run.new));
        if wording.0 != wording.1 {
            self.rewordings.push(wording);
        }
        if let ([before], [after]) = (&run.old[..], &run.new[..])
            && is_a_setting(after)
            && (is_explained
                || are_far_apart(Literal::at(old, before.node), Literal::at(new, after.node)))
            && [before, after].iter().all(|it| is_a_value(it))
        {
            self.settings.push((before.text.into(), after.text.into()));
        } else if run.old.iter().chain(&run.new).any(|it| !it.is_text) {
            let before = run.old.first().zip(run.old.last());
            let before = before.map_or("", |(first, last)| {
                &old.text[first.node.start_byte()..last.node.end_byte()]
            });
            self.logic.push(LogicEdit {
                file: file.into(),
                range: run.range.clone(),
                old: before.into(),
                tokens: run.old.len().max(run.new.len()),
            });
        }
    }

    /// A template, or a file of messages.
    fn add_lines(&mut self, file: &Versions<'_>) {
        let lines = |side: &Option<Document>, range: &Range<usize>| {
            let all = side.iter().flat_map(|it| it.text.lines());
            Vec::from_iter(all.skip(range.start).take(range.len())).join("\n")
        };
        let hunks = file.change.hunks.iter();
        self.rewordings
            .extend(hunks.map(|it| (lines(&file.old, &it.old), lines(&file.new, &it.new))));
    }

    pub fn is_small(&self) -> bool {
        self.logic.iter().map(|it| it.tokens).sum::<usize>() <= SLIP_TOKENS
    }

    /// The failures quote the new wording, or nothing but values has changed.
    pub fn shown_by(&self, failures: &[&TestResult]) -> Option<String> {
        let is_quoted = |word: &str| failures.iter().any(|it| it.message.contains(word));
        let shows = |(old, new): &&(String, String)| {
            let [before, after] = [old, new]
                .map(|it| HashSet::<&str>::from_iter(words(it).filter(|word| is_a_word(word))));
            let is_repunctuated = before == after && after.len() > 1 && new.contains(' ');
            match is_repunctuated {
                true => after.iter().all(|it| is_quoted(it)),
                false if after.is_subset(&before) => {
                    self.logic.is_empty() && before.difference(&after).any(|it| is_quoted(it))
                }
                false => after.difference(&before).any(|it| is_quoted(it)),
            }
        };
        let shown = |text: &str| clip(text.trim().trim_matches(['"', '\'', '`']), 60).into_owned();
        if let Some((old, new)) = self.rewordings.iter().find(shows) {
            return Some(match (shown(old), shown(new)) {
                (old, new) if old.is_empty() => format!("it adds the text `{new}`"),
                (old, new) => format!("it rewords `{old}` to `{new}`"),
            });
        }
        let (old, new) = self.settings.first().filter(|_| self.logic.is_empty())?;
        Some(format!("it changes a value from {old} to {new}"))
    }
}

fn is_a_word(word: &str) -> bool {
    word.chars().filter(|it| it.is_alphabetic()).count() > 2
}

fn is_a_value(token: &Token<'_>) -> bool {
    token.is_text
        || KINDS.numbers.contains(&token.node.kind())
        || matches!(
            &*token.text.to_lowercase(),
            "true" | "false" | "none" | "null"
        )
}

/// Whether the token is the whole of a constant's value, of a parameter's default or of an entry in a table.
fn is_a_setting(token: &Token<'_>) -> bool {
    let Some(parent) = token.node.parent() else {
        return false;
    };
    let is_whole = ["value", "right"]
        .iter()
        .any(|field| parent.child_by_field_name(field) == Some(token.node));
    let is_a_default = matches_any(&["*_parameter", "assignment_pattern"], parent.kind());
    let is_listed = parent.kind() == "expression_list";
    is_whole && is_a_default
        || enclosing_function(token.node).is_none()
            && (is_listed || is_whole && !parent.kind().starts_with("binary"))
}

/// Whether the change puts a comment just above the edit or beside it, or its new value in the documentation.
fn is_explained(branch: &ChangeSet, path: &str, source: &Source, run: &Run<'_>) -> bool {
    let [value] = &run.new[..] else { return false };
    let line = line_of(value.node);
    let is_new_and_near = |comment: Node<'_>| {
        let last = comment.end_position().row + 1;
        last.abs_diff(line) <= 1 && branch.file(path).is_some_and(|it| it.adds_line(last))
    };
    let documents_it = |file: &FileChange| {
        let text = file.new_text().map(|it| it.content).unwrap_or_default();
        let mut added = text
            .lines()
            .zip(1..)
            .filter(|(_, number)| file.adds_line(*number));
        added.any(|(text, _)| {
            uses_of(value.text.trim_matches(['"', '\'']), text)
                .next()
                .is_some()
        })
    };
    source
        .nodes()
        .filter(|it| is_prose(*it))
        .any(is_new_and_near)
        || branch
            .files
            .iter()
            .filter(|it| is_documentation(&it.path))
            .any(documents_it)
}

fn is_documentation(file: &str) -> bool {
    Language::of(file).is_none()
        && matches_any(DOCUMENTATION, &path::file_name(file).to_lowercase())
}

/// Numbers that differ by one are the commonest slip.
fn are_far_apart(old: Option<Literal>, new: Option<Literal>) -> bool {
    matches!((old, new), (Some(Literal::Number(old)), Some(Literal::Number(new))) if (old - new).abs() != 1.0)
}

/// For a larger edit of the logic: it comes with words about it, or with something new to call.
pub(super) fn of_new_behaviour(branch: &ChangeSet, culprit: &[Versions<'_>]) -> Option<String> {
    explanation(branch, culprit).or_else(|| {
        let mut files = branch
            .files
            .iter()
            .map(Versions::of)
            .filter(|it| it.role() == Role::Source);
        files.find_map(|file| {
            let before = definitions(file.old.as_ref()?);
            let mut now = definitions(file.new.as_ref()?).into_iter();
            let new = now.find(|it| !before.iter().any(|old| old.is_named_like(it)))?;
            Some(format!("it brings in `{}`", new.name))
        })
    })
}

/// The change edits the documentation, or a comment in a file of the culprit.
fn explanation(branch: &ChangeSet, culprit: &[Versions<'_>]) -> Option<String> {
    if let Some(file) = branch.files.iter().find(|it| is_documentation(&it.path)) {
        return Some(format!("it comes with an edit to {}", file.path));
    }
    culprit.iter().find_map(|file| {
        let (new, authored) = (file.new.as_ref()?, branch.file(&file.change.path)?);
        let mut lines = new
            .nodes()
            .filter(|it| is_prose(*it))
            .flat_map(|it| line_of(it)..=it.end_position().row + 1);
        let old = authored.old_text()?.content;
        let is_new = |line: &usize| {
            authored.adds_line(*line)
                && new
                    .text
                    .lines()
                    .nth(line - 1)
                    .is_some_and(|it| !old.contains(it.trim()))
        };
        let line = lines.find(is_new)?;
        Some(format!("a new comment at {}:{line} goes with it", new.path))
    })
}
