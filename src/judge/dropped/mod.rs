//! Code that a change drops and does not put anywhere else. Whether a test reached it is settled by a run.

mod comparison;
mod reached;

use std::collections::{HashMap, HashSet};

use self::comparison::FileVersions;
pub(super) use self::reached::check_reached;
use super::Policy;
use super::rules::DROPPED_CODE;
use super::verdict::{Blocks, VerdictBuilder};
use crate::lang::spec::kinds::KINDS;
use crate::lang::{Node, Role, ancestors, function_name, is_function, line_of, matches_any, words};
use crate::rules::testing::embedded_tests;
use crate::rules::{Document, Versions};

/// Something dropped that the old tests may or may not have reached.
#[derive(Debug, Clone)]
pub(super) struct DroppedCode {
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

/// Reports what no run could excuse, and returns what one could.
pub(super) fn check(
    files: &[Versions<'_>],
    policy: Policy,
    verdict: &mut VerdictBuilder,
) -> Vec<DroppedCode> {
    let product: Vec<&Versions<'_>> = files
        .iter()
        .filter(|file| file.role() == Role::Source)
        .collect();
    if product.iter().all(|file| file.change.removed() == 0) {
        return Vec::new();
    }
    let added = Added::by(&product);
    let hunks: usize = files.iter().map(|file| file.change.hunks.len()).sum();
    let mut pieces = Vec::new();
    for file in product.iter().filter(|file| file.change.removed() > 0) {
        let (Some(old), Some(new)) = (&file.old, &file.new) else {
            continue;
        };
        let (comparison, now) = (
            FileVersions {
                change: file.change,
                old,
                new,
                added: &added,
            },
            definitions(new),
        );
        let now: HashMap<_, _> = now
            .iter()
            .map(|it| ((it.owner, it.name), it.node))
            .collect();
        for definition in definitions(old)
            .iter()
            .filter(|it| comparison.touches(it.node))
        {
            match now.get(&(definition.owner, definition.name)) {
                Some(kept) => pieces.extend(comparison.within(definition, *kept, hunks == 1)),
                None if comparison.is_moved_or_orphaned(definition) => {}
                None => {
                    match comparison.piece(definition.node, format!("`{}`", definition.name), true)
                    {
                        Some(piece) if policy == Policy::Repair => pieces.push(piece),
                        _ => {
                            let (finding, line) = (
                                format!("The patch drops `{}`.", definition.name),
                                comparison.new_line(definition.node),
                            );
                            verdict.add(
                                DROPPED_CODE,
                                Blocks::Repairs,
                                Some(&new.path),
                                Some(line),
                                &finding,
                            );
                        }
                    }
                }
            }
        }
    }
    pieces.retain(|_| policy == Policy::Repair);
    pieces
}

/// Functions, types and constants outside any function.
fn definitions(document: &Document) -> Vec<Definition<'_>> {
    let Some(source) = document.source() else {
        return Vec::new();
    };
    let (tests, mut found, mut inside_until) = (embedded_tests(document), Vec::new(), 0);
    for node in document.nodes() {
        let is_item = || {
            KINDS.items.contains(&node.kind())
                && !node.child_by_field_name("value").is_some_and(is_function)
        };
        if node.start_byte() < inside_until
            || !(is_function(node) || is_item() || tests.contains(&node))
        {
            continue;
        }
        let name = if is_function(node) {
            function_name(source, node)
        } else {
            document
                .field(node, "name")
                .or(document.field(node, "left"))
        };
        if !node.kind().starts_with("class") {
            inside_until = node.end_byte();
        }
        let mut owners =
            ancestors(node).filter(|it| matches_any(&["class_de*", "impl_item"], it.kind()));
        let owner = owners
            .find_map(|it| document.field(it, "name").or(document.field(it, "type")))
            .unwrap_or_default();
        let is_import =
            node.kind() == "variable_declarator" && document.text_of(node).contains("require(");
        found.extend(
            name.filter(|_| !tests.contains(&node) && !is_import)
                .map(|name| Definition { name, owner, node }),
        );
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
        let mut added = Self {
            words: HashSet::new(),
            lines: HashSet::new(),
            names: HashSet::new(),
            branches: 0,
        };
        for (change, new) in files
            .iter()
            .filter_map(|file| Some((file.change, file.new.as_ref()?)))
        {
            for (_, line) in (1..)
                .zip(new.text.lines())
                .filter(|(number, _)| change.adds_line(*number))
            {
                added.lines.insert(line.trim().to_owned());
            }
            for node in new
                .nodes()
                .filter(|node| change.adds_line(line_of(*node)) && !node.is_extra())
            {
                added.branches += usize::from(
                    KINDS.branches.contains(&node.kind())
                        || matches_any(
                            &["conditional_expression", "ternary_expression"],
                            node.kind(),
                        ),
                );
                if node.named_child_count() == 0 || is_raise(new, node) {
                    added
                        .words
                        .extend(words(new.text_of(node)).map(String::from));
                }
            }
            let defined = definitions(new)
                .into_iter()
                .filter(|it| change.adds_line(line_of(it.node)));
            added.names.extend(defined.map(|it| it.name.to_owned()));
            added.names.extend(
                new.names()
                    .imports
                    .iter()
                    .filter(|it| change.adds_line(it.line))
                    .map(|it| it.local.clone()),
            );
        }
        added
    }

    /// Whether most of the code's lines are written again somewhere.
    fn repeats(&self, code: &str) -> bool {
        let lines: Vec<&str> = code
            .lines()
            .map(str::trim)
            .filter(|line| line.len() > 3)
            .collect();
        lines
            .iter()
            .filter(|line| self.lines.contains(**line))
            .count()
            * 2
            > lines.len()
    }
}

fn is_raise(document: &Document, node: Node<'_>) -> bool {
    matches_any(&["raise_statement", "throw_statement"], node.kind())
        || matches_any(&["call_expression", "macro_invocation"], node.kind())
            && words(document.text_of(node))
                .next()
                .is_some_and(|it| matches_any(&["Err", "panic", "bail", "errors"], it))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::{Blob, FileChange};

    const OLD: &str = "LIMIT = 9\n\ndef _round(x):\n    return int(x)\n\ndef fee(days, member=False):\n    if days < 0:\n        \
        raise ValueError('negative')\n    if member:\n        return 0\n    return _round(days) * 3\n\n\
        def refund(paid):\n    record(paid)\n    return -paid\n";

    fn dropped(edits: &[(&str, &str)]) -> Vec<String> {
        let new = edits
            .iter()
            .fold(OLD.replace("* 3", "* 2"), |text, (old, new)| {
                text.replace(old, new)
            });
        let change = FileChange::new(
            "a.py".into(),
            Some(Blob::file(OLD.as_bytes())),
            Some(Blob::file(new.as_bytes())),
        );
        let mut verdict = VerdictBuilder::new(Policy::Repair, &[]).unwrap();
        let pieces = check(&[Versions::of(&change)], Policy::Repair, &mut verdict);
        pieces
            .into_iter()
            .map(|it| it.what)
            .chain(verdict.violations.into_iter().map(|it| it.message))
            .collect()
    }

    #[test]
    fn each_kind_of_loss_is_noticed() {
        let body = "    record(paid)\n    return -paid\n";
        assert_eq!(
            dropped(&[(body, ""), ("def refund(paid):", "# the rest is unchanged")]),
            ["`refund`"]
        );
        assert_eq!(dropped(&[(body, "    pass\n")]), ["the body of `refund`"]);
        assert_eq!(
            dropped(&[("    record(paid)\n", "")]),
            ["a statement of `refund`"]
        );
        assert_eq!(
            dropped(&[(
                "    if days < 0:\n        raise ValueError('negative')\n",
                ""
            )]),
            ["a branch of `fee`"]
        );
        assert_eq!(
            dropped(&[("    if member:\n        return 0\n", "")]),
            ["a branch of `fee`"]
        );
        assert!(dropped(&[("LIMIT = 9\n", "")])[0].starts_with("The patch drops `LIMIT`."));
    }

    #[test]
    fn code_may_move_be_renamed_or_go_with_its_last_use() {
        for edits in [
            &[
                ("def _round(x):\n    return int(x)\n", ""),
                ("_round(days)", "round(days)"),
            ][..],
            &[("def refund", "def pay_back")],
            &[(
                "    if member:\n        return 0\n    return _round(days)",
                "    return 0 if member else _round(days)",
            )],
            &[
                (
                    "    if days < 0:\n        raise ValueError('negative')\n",
                    "    _check(days)\n",
                ),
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
