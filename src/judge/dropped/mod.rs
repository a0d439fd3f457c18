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
use crate::lang::{Role, line_of, matches_any, words};
use crate::rules::Versions;
use crate::rules::definitions::{Definition, definitions};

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
                if node.named_child_count() == 0 || new.raises_at(node) {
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
