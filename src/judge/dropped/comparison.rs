//! Compares the two versions of one file for definitions, branches and statements that are gone.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::{Added, Definition, DroppedCode};
use crate::git::FileChange;
use crate::lang::spec::kinds::KINDS;
use crate::lang::{
    Literal, Node, bare_expression, canonical, descendants, enclosing_function, is_function,
    matches_any, parameter_names, statements, uses_of, words,
};
use crate::rules::Document;

pub(super) struct FileVersions<'a> {
    pub change: &'a FileChange,
    pub old: &'a Document,
    pub new: &'a Document,
    pub added: &'a Added,
}

impl FileVersions<'_> {
    pub fn touches(&self, node: Node<'_>) -> bool {
        let (first, last) = (node.start_position().row, node.end_position().row);
        self.change
            .hunks
            .iter()
            .any(|hunk| hunk.old.start <= last && hunk.old.end > first)
    }

    fn hunk_of(&self, node: Node<'_>) -> Option<&crate::git::Hunk> {
        self.change
            .hunks
            .iter()
            .find(|hunk| hunk.old.contains(&node.start_position().row))
    }

    pub fn new_line(&self, node: Node<'_>) -> usize {
        let hunk = self
            .change
            .hunks
            .iter()
            .find(|hunk| hunk.old.end > node.start_position().row);
        hunk.map_or(1, |hunk| hunk.new.start + 1)
            .min(self.new.text.lines().count())
    }

    /// `None` if there is no statement for a test to reach.
    pub fn piece(&self, node: Node<'_>, what: String, is_definition: bool) -> Option<DroppedCode> {
        let body = ["consequence", "body"]
            .iter()
            .find_map(|field| node.child_by_field_name(field));
        let body =
            body.or_else(|| node.named_child(node.named_child_count().checked_sub(1)? as u32));
        let first = match body.filter(|it| it.kind().ends_with("block")) {
            Some(block) if is_function(node) || KINDS.branches.contains(&node.kind()) => {
                *statements(block).first()?
            }
            _ if is_definition => return None,
            _ if KINDS.branches.contains(&node.kind()) => body?,
            _ => node,
        };
        let (old_path, path) = (self.old.path.clone(), self.new.path.clone());
        Some(DroppedCode {
            old_path,
            entry: first.start_byte(),
            path,
            line: self.new_line(node),
            what,
            is_definition,
        })
    }

    /// A private helper may go with its last use, and so may a constant or a type.
    pub fn is_moved_or_orphaned(&self, definition: &Definition<'_>) -> bool {
        let (name, node) = (definition.name, definition.node);
        let uses = |document: &Document| uses_of(name, &document.text).count();
        let code = self.old.text_of(node);
        let is_private = self.old.source().is_some_and(|source| {
            source
                .language
                .spec()
                .modules
                .is_private(source, node, name, definition.owner)
        });
        let is_orphaned = || uses(self.new) == 0 && uses(self.old) > 1;
        let body = node
            .child_by_field_name("body")
            .or(node.child_by_field_name("right"))
            .map_or(code, |it| self.old.text_of(it));
        let is_renamed = || {
            self.added.repeats(body)
                || self.hunk_of(node).is_some_and(|hunk| {
                    hunk.old.len() < code.lines().count() && !hunk.new.is_empty()
                        || code.lines().count() == 1 && !hunk.new.is_empty()
                })
        };
        let is_an_attribute =
            !is_function(node) && (!definition.owner.is_empty() || name.contains(['.', '[', ',']));
        self.added.names.contains(name)
            || is_an_attribute
            || (is_private || !is_function(node)) && is_orphaned()
            || is_renamed()
    }

    /// What a function that remains has lost: its whole body, branches, or stray statements.
    pub fn within(
        &self,
        definition: &Definition<'_>,
        kept: Node<'_>,
        is_only_hunk: bool,
    ) -> Vec<DroppedCode> {
        let (function, name) = (definition.node, definition.name);
        let Some(source) = self
            .old
            .source()
            .filter(|_| is_function(function) && is_function(kept))
        else {
            return Vec::new();
        };
        if is_stub(self.new, kept)
            && !is_stub(self.old, function)
            && !self.added.repeats(self.old.text_of(function))
        {
            return self
                .piece(function, format!("the body of `{name}`"), true)
                .into_iter()
                .collect();
        }
        let in_function = |hunk: &&crate::git::Hunk| {
            hunk.old.end >= function.start_position().row
                && hunk.old.start <= function.end_position().row + 1
        };
        let is_alone = self.change.hunks.iter().filter(in_function).count() == 1;
        let count = |document: &Document, node, is_it: fn(&Document, Node<'_>) -> bool| {
            descendants(node).filter(|it| is_it(document, *it)).count()
        };
        let removed: Vec<Node<'_>> = source
            .nodes_in(function)
            .skip(1)
            .filter(|it| !it.is_extra() && self.hunk_of(*it).is_some())
            .collect();
        let branches = removed
            .iter()
            .filter(|it| KINDS.branches.contains(&it.kind()))
            .count();
        let raises_less = LazyCell::new(|| {
            count(self.new, kept, Document::raises_at)
                < count(self.old, function, Document::raises_at)
        });
        let remaining = LazyCell::new(|| {
            statements(kept.child_by_field_name("body").unwrap_or(kept))
                .into_iter()
                .flat_map(descendants)
                .filter(|it| it.named_child_count() == 0 && !it.is_extra())
                .flat_map(|it| words(self.new.text_of(it)))
                .collect::<HashSet<&str>>()
        });
        let is_lost = |word: &str| !remaining.contains(word) && !self.added.words.contains(word);
        let parameters = parameter_names(source, function);
        let loses_meaning = |node: Node<'_>| match Literal::at(source, node) {
            Some(Literal::Text(text)) => words(&text).any(is_lost),
            _ if self.old.raises_at(node) => {
                *raises_less && words(self.old.text_of(node)).skip(1).any(is_lost)
            }
            _ => parameters.contains(&self.old.text_of(node)) && is_lost(self.old.text_of(node)),
        };
        let (mut pieces, mut until) = (Vec::new(), 0);
        for node in removed {
            let Some(hunk) = self
                .hunk_of(node)
                .filter(|hunk| node.start_byte() >= until && hunk.old.contains(&last_row(node)))
            else {
                continue;
            };
            let is_cut = hunk.new.is_empty() && !is_only_hunk;
            let what = if KINDS.branches.contains(&node.kind()) {
                let is_rewritten_away = !hunk.new.is_empty()
                    && branches > self.added.branches
                    && descendants(node).any(loses_meaning);
                (is_cut || is_rewritten_away).then(|| format!("a branch of `{name}`"))
            } else {
                let is_statement = || {
                    node.parent()
                        .is_some_and(|it| matches_any(&["*block", "statement_list"], it.kind()))
                        && enclosing_function(node).is_some()
                };
                (is_cut
                    && is_alone
                    && is_statement()
                    && !canonical(source, node).is_empty()
                    && !matches_any(&["import_*", "pass_*"], node.kind()))
                .then(|| format!("a statement of `{name}`"))
            };
            if let Some(what) = what.filter(|_| !self.added.repeats(self.old.text_of(node))) {
                pieces.extend(self.piece(node, what, false));
                until = if KINDS.branches.contains(&node.kind()) {
                    node.end_byte()
                } else {
                    function.end_byte()
                };
            }
        }
        pieces
    }
}

/// The last line of a branch's own body, before any `else`, and before a closing brace that a diff may keep.
fn last_row(node: Node<'_>) -> usize {
    let last = node
        .child_by_field_name("consequence")
        .and_then(|body| statements(body).pop());
    last.unwrap_or(node).end_position().row
}

fn is_stub(document: &Document, function: Node<'_>) -> bool {
    let body = function
        .child_by_field_name("body")
        .map(statements)
        .unwrap_or_default();
    body.len() <= 1
        && body.iter().all(|it| {
            let code = document.text_of(bare_expression(*it));
            matches_any(
                &[
                    "pass",
                    "...",
                    "return",
                    "return;",
                    "None",
                    "null",
                    "undefined",
                    "nil",
                    "True",
                    "False",
                    "true",
                    "false",
                    "0",
                    "[]",
                    "{}",
                    "()",
                    "\"\"",
                    "''",
                    "todo!*",
                    "unimplemented!*",
                ],
                code,
            ) || code.starts_with("raise NotImplemented")
        })
}
