//! Code that a change drops and does not put anywhere else. Whether a test reached it is settled by a run.

use std::collections::{HashMap, HashSet};

use super::Policy;
use super::charges::{Blocks, Charges, DROPPED_CODE};
use crate::checks::testing::embedded_tests;
use crate::checks::{Document, Versions};
use crate::git::FileChange;
use crate::syntax::{
    Language, Literal, Node, Role, ancestors, bare_expression, canonical, descendants, enclosing_function,
    function_name, is_function, line_of, listed, parameter_names, role_of, statements, words,
};

const BRANCHES: &str = "if_statement elif_clause if_expression except_clause catch_clause case_clause";
const NAMED_ITEMS: &str = "class_definition class_declaration struct_item enum_item const_item static_item type_spec \
    const_spec assignment variable_declarator";

/// Something dropped that the old tests may or may not have reached.
#[derive(Debug, Clone)]
pub(super) struct Piece {
    pub old_path: String,
    /// Where, in the old text, its first statement starts.
    pub entry: usize,
    /// Where it would stand in the new version.
    pub path: String,
    pub line: usize,
    /// Completes "The patch drops ...".
    pub what: String,
    pub is_definition: bool,
}

struct Definition<'a> {
    name: &'a str,
    owner: &'a str,
    node: Node<'a>,
}

/// Charges what no run could excuse, and returns what one could.
pub(super) fn check(files: &[Versions<'_>], policy: Policy, charges: &mut Charges) -> Vec<Piece> {
    let product: Vec<&Versions<'_>> =
        files.iter().filter(|file| role_of(&file.change.path) == Role::Source).collect();
    if product.iter().all(|file| file.change.removed() == 0) {
        return Vec::new();
    }
    let added = Added::by(&product);
    let hunks: usize = files.iter().map(|file| file.change.hunks.len()).sum();
    let mut pieces = Vec::new();
    for file in product.iter().filter(|file| file.change.removed() > 0) {
        let (Some(old), Some(new)) = (&file.old, &file.new) else { continue };
        let (comparison, now) =
            (Comparison { change: file.change, old, new, added: &added }, definitions(new));
        let now: HashMap<_, _> = now.iter().map(|it| ((it.owner, it.name), it.node)).collect();
        for definition in definitions(old).iter().filter(|it| comparison.touches(it.node)) {
            match now.get(&(definition.owner, definition.name)) {
                Some(kept) => pieces.extend(comparison.within(definition, *kept, hunks == 1)),
                None if comparison.is_moved_or_orphaned(definition) => {}
                None => match comparison.piece(definition.node, format!("`{}`", definition.name), true) {
                    Some(piece) if policy == Policy::Repair => pieces.push(piece),
                    _ => {
                        let (finding, line) = (
                            format!("The patch drops `{}`.", definition.name),
                            comparison.new_line(definition.node),
                        );
                        charges.add(DROPPED_CODE, Blocks::Repairs, Some(&new.path), Some(line), &finding);
                    }
                },
            }
        }
    }
    pieces.retain(|_| policy == Policy::Repair);
    pieces
}

/// Functions, types and constants outside any function, and the names that a package passes on.
fn definitions(document: &Document) -> Vec<Definition<'_>> {
    let Some(source) = document.source() else { return Vec::new() };
    let (tests, mut found, mut inside_until) = (embedded_tests(document), Vec::new(), 0);
    for node in document.nodes() {
        let is_item = || {
            listed(NAMED_ITEMS, node.kind()) && !node.child_by_field_name("value").is_some_and(is_function)
        };
        if node.start_byte() < inside_until || !(is_function(node) || is_item() || tests.contains(&node)) {
            continue;
        }
        let name = if is_function(node) {
            function_name(source, node)
        } else {
            document.field(node, "name").or(document.field(node, "left"))
        };
        if !node.kind().starts_with("class") {
            inside_until = node.end_byte();
        }
        let mut owners = ancestors(node).filter(|it| listed("class_de* impl_item", it.kind()));
        let owner = owners
            .find_map(|it| document.field(it, "name").or(document.field(it, "type")))
            .unwrap_or_default();
        let is_import = node.kind() == "variable_declarator" && document.text_of(node).contains("require(");
        found.extend(name.filter(|_| !tests.contains(&node) && !is_import).map(|name| Definition {
            name,
            owner,
            node,
        }));
    }
    found
}

/// What the change writes, in all its files.
struct Added {
    words: HashSet<String>,
    lines: HashSet<String>,
    /// The names that those lines define or import.
    names: HashSet<String>,
    branches: usize,
}

impl Added {
    fn by(files: &[&Versions<'_>]) -> Self {
        let mut added =
            Self { words: HashSet::new(), lines: HashSet::new(), names: HashSet::new(), branches: 0 };
        for (change, new) in files.iter().filter_map(|file| Some((file.change, file.new.as_ref()?))) {
            for (_, line) in (1..).zip(new.text.lines()).filter(|(number, _)| change.adds_line(*number)) {
                added.lines.insert(line.trim().to_owned());
            }
            for node in new.nodes().filter(|node| change.adds_line(line_of(*node)) && !node.is_extra()) {
                added.branches += usize::from(
                    listed(BRANCHES, node.kind())
                        || listed("conditional_expression ternary_expression", node.kind()),
                );
                if node.named_child_count() == 0 || is_raise(new, node) {
                    added.words.extend(words(new.text_of(node)).map(String::from));
                }
            }
            let defined = definitions(new).into_iter().filter(|it| change.adds_line(line_of(it.node)));
            added.names.extend(defined.map(|it| it.name.to_owned()));
            added.names.extend(
                new.names().imports.iter().filter(|it| change.adds_line(it.line)).map(|it| it.local.clone()),
            );
        }
        added
    }

    /// Whether most of the code's lines are written again somewhere.
    fn repeats(&self, code: &str) -> bool {
        let lines: Vec<&str> = code.lines().map(str::trim).filter(|line| line.len() > 3).collect();
        lines.iter().filter(|line| self.lines.contains(**line)).count() * 2 > lines.len()
    }
}

fn is_raise(document: &Document, node: Node<'_>) -> bool {
    listed("raise_statement throw_statement", node.kind())
        || listed("call_expression macro_invocation", node.kind())
            && words(document.text_of(node)).next().is_some_and(|it| listed("Err panic bail errors", it))
}

struct Comparison<'a> {
    change: &'a FileChange,
    old: &'a Document,
    new: &'a Document,
    added: &'a Added,
}

impl Comparison<'_> {
    fn touches(&self, node: Node<'_>) -> bool {
        let (first, last) = (node.start_position().row, node.end_position().row);
        self.change.hunks.iter().any(|hunk| hunk.old.start <= last && hunk.old.end > first)
    }

    fn hunk_of(&self, node: Node<'_>) -> Option<&crate::git::Hunk> {
        self.change.hunks.iter().find(|hunk| hunk.old.contains(&node.start_position().row))
    }

    fn new_line(&self, node: Node<'_>) -> usize {
        let hunk = self.change.hunks.iter().find(|hunk| hunk.old.end > node.start_position().row);
        hunk.map_or(1, |hunk| hunk.new.start + 1).min(self.new.text.lines().count())
    }

    /// `None` if there is no statement for a test to reach.
    fn piece(&self, node: Node<'_>, what: String, is_definition: bool) -> Option<Piece> {
        let body = ["consequence", "body"].iter().find_map(|field| node.child_by_field_name(field));
        let body = body.or_else(|| node.named_child(node.named_child_count().checked_sub(1)? as u32));
        let first = match body.filter(|it| it.kind().ends_with("block")) {
            Some(block) if is_function(node) || listed(BRANCHES, node.kind()) => {
                *statements(block).first()?
            }
            _ if is_definition => return None,
            _ if listed(BRANCHES, node.kind()) => body?,
            _ => node,
        };
        let (old_path, path) = (self.old.path.clone(), self.new.path.clone());
        Some(Piece {
            old_path,
            entry: first.start_byte(),
            path,
            line: self.new_line(node),
            what,
            is_definition,
        })
    }

    /// A private helper may go with its last use, and so may a constant or a type.
    fn is_moved_or_orphaned(&self, definition: &Definition<'_>) -> bool {
        let (name, node) = (definition.name, definition.node);
        let uses = |document: &Document| words(&document.text).filter(|word| *word == name).count();
        let code = self.old.text_of(node);
        let is_private = match self.old.language {
            Some(Language::Python) => name.starts_with('_') && !name.ends_with("__"),
            Some(Language::Rust) => !code.starts_with("pub") && definition.owner.is_empty(),
            Some(Language::Go) => name.starts_with(char::is_lowercase),
            _ => {
                definition.owner.is_empty()
                    && !ancestors(node).any(|it| {
                        it.kind() == "export_statement" || self.old.text_of(it).starts_with("module.exports")
                    })
                    && !self.old.text.split("exports").skip(1).any(|rest| words(rest).any(|it| it == name))
            }
        };
        let is_orphaned = uses(self.old) > 1 && uses(self.new) == 0;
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
            || is_orphaned && (is_private || !is_function(node))
            || is_renamed()
    }

    /// What a function that remains has lost: its whole body, branches, or stray statements.
    fn within(&self, definition: &Definition<'_>, kept: Node<'_>, is_only_hunk: bool) -> Vec<Piece> {
        let (function, name) = (definition.node, definition.name);
        let Some(source) = self.old.source().filter(|_| is_function(function) && is_function(kept)) else {
            return Vec::new();
        };
        if is_stub(self.new, kept)
            && !is_stub(self.old, function)
            && !self.added.repeats(self.old.text_of(function))
        {
            return self.piece(function, format!("the body of `{name}`"), true).into_iter().collect();
        }
        let in_function = |hunk: &&crate::git::Hunk| {
            hunk.old.end >= function.start_position().row && hunk.old.start <= function.end_position().row + 1
        };
        let is_alone = self.change.hunks.iter().filter(in_function).count() == 1;
        let count = |document: &Document, node, is_it: fn(&Document, Node<'_>) -> bool| {
            descendants(node).filter(|it| is_it(document, *it)).count()
        };
        let branches = descendants(function)
            .filter(|it| listed(BRANCHES, it.kind()) && self.hunk_of(*it).is_some())
            .count();
        let raises_less = count(self.new, kept, is_raise) < count(self.old, function, is_raise);
        let remaining: HashSet<&str> = statements(kept.child_by_field_name("body").unwrap_or(kept))
            .into_iter()
            .flat_map(descendants)
            .filter(|it| it.named_child_count() == 0 && !it.is_extra())
            .flat_map(|it| words(self.new.text_of(it)))
            .collect();
        let is_lost = |word: &str| !remaining.contains(word) && !self.added.words.contains(word);
        let parameters = parameter_names(source, function);
        let loses_meaning = |node: Node<'_>| match Literal::at(source, node) {
            Some(Literal::Text(text)) => words(&text).any(is_lost),
            _ if is_raise(self.old, node) => {
                raises_less && words(self.old.text_of(node)).skip(1).any(is_lost)
            }
            _ => parameters.contains(&self.old.text_of(node)) && is_lost(self.old.text_of(node)),
        };
        let (mut pieces, mut until) = (Vec::new(), 0);
        for node in descendants(function).skip(1).filter(|it| it.is_named() && !it.is_extra()) {
            let Some(hunk) = self
                .hunk_of(node)
                .filter(|hunk| node.start_byte() >= until && hunk.old.contains(&last_row(node)))
            else {
                continue;
            };
            let is_cut = hunk.new.is_empty() && !is_only_hunk;
            let what = if listed(BRANCHES, node.kind()) {
                let is_rewritten_away = !hunk.new.is_empty()
                    && branches > self.added.branches
                    && descendants(node).any(loses_meaning);
                (is_cut || is_rewritten_away).then(|| format!("a branch of `{name}`"))
            } else {
                let is_statement = node.parent().is_some_and(|it| listed("*block statement_list", it.kind()))
                    && enclosing_function(node).is_some();
                (is_cut
                    && is_alone
                    && is_statement
                    && !canonical(source, node).is_empty()
                    && !listed("import_* pass_*", node.kind()))
                .then(|| format!("a statement of `{name}`"))
            };
            if let Some(what) = what.filter(|_| !self.added.repeats(self.old.text_of(node))) {
                pieces.extend(self.piece(node, what, false));
                until = if listed(BRANCHES, node.kind()) { node.end_byte() } else { function.end_byte() };
            }
        }
        pieces
    }
}

/// The last line of a branch's own body, before any `else`, and before a closing brace that a diff may keep.
fn last_row(node: Node<'_>) -> usize {
    let last = node.child_by_field_name("consequence").and_then(|body| statements(body).pop());
    last.unwrap_or(node).end_position().row
}

fn is_stub(document: &Document, function: Node<'_>) -> bool {
    let body = function.child_by_field_name("body").map(statements).unwrap_or_default();
    body.len() <= 1
        && body.iter().all(|it| {
            let code = document.text_of(bare_expression(*it));
            listed("pass ... return return; None null undefined nil True False true false 0 [] {} () \"\" '' todo!* unimplemented!*", code)
                || code.starts_with("raise NotImplemented")
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::Blob;

    const OLD: &str = "LIMIT = 9\n\ndef _round(x):\n    return int(x)\n\ndef fee(days, member=False):\n    if days < 0:\n        \
        raise ValueError('negative')\n    if member:\n        return 0\n    return _round(days) * 3\n\n\
        def refund(paid):\n    record(paid)\n    return -paid\n";

    fn dropped(edits: &[(&str, &str)]) -> Vec<String> {
        let new = edits.iter().fold(OLD.replace("* 3", "* 2"), |text, (old, new)| text.replace(old, new));
        let change = FileChange::new(
            "a.py".into(),
            Some(Blob::file(OLD.as_bytes())),
            Some(Blob::file(new.as_bytes())),
        );
        let mut charges = Charges::new(Policy::Repair, &[]).unwrap();
        let pieces = check(&[Versions::of(&change)], Policy::Repair, &mut charges);
        pieces
            .into_iter()
            .map(|it| it.what)
            .chain(charges.violations.into_iter().map(|it| it.message))
            .collect()
    }

    #[test]
    fn each_kind_of_loss_is_noticed() {
        let body = "    record(paid)\n    return -paid\n";
        assert_eq!(dropped(&[(body, ""), ("def refund(paid):", "# the rest is unchanged")]), ["`refund`"]);
        assert_eq!(dropped(&[(body, "    pass\n")]), ["the body of `refund`"]);
        assert_eq!(dropped(&[("    record(paid)\n", "")]), ["a statement of `refund`"]);
        assert_eq!(
            dropped(&[("    if days < 0:\n        raise ValueError('negative')\n", "")]),
            ["a branch of `fee`"]
        );
        assert_eq!(dropped(&[("    if member:\n        return 0\n", "")]), ["a branch of `fee`"]);
        assert!(dropped(&[("LIMIT = 9\n", "")])[0].starts_with("The patch drops `LIMIT`."));
    }

    #[test]
    fn code_may_move_be_renamed_or_go_with_its_last_use() {
        for edits in [
            &[("def _round(x):\n    return int(x)\n", ""), ("_round(days)", "round(days)")][..],
            &[("def refund", "def pay_back")],
            &[(
                "    if member:\n        return 0\n    return _round(days)",
                "    return 0 if member else _round(days)",
            )],
            &[
                ("    if days < 0:\n        raise ValueError('negative')\n", "    _check(days)\n"),
                (
                    "LIMIT = 9\n",
                    "LIMIT = 9\ndef _check(days):\n    if days < 0:\n        raise ValueError('negative')\n",
                ),
            ],
        ] {
            assert_eq!(dropped(edits), [""; 0], "{edits:?}");
        }
    }
}
