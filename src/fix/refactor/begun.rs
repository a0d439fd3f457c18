//! Reads from a change which refactorings it began, by comparing what its files define before and after.

use std::collections::HashSet;
use std::fmt;
use std::ops::Range;

use super::moved::Move;
use super::parameters::ParameterChange;
use super::renamed::Rename;
use super::uses::Symbol;
use crate::git::{ChangeSet, FileChange, Hunk};
use crate::lang::{Language, Role, canonical, uses_of, words};
use crate::rules::definitions::{Definition, definitions};
use crate::rules::{Document, Versions};
use crate::text::Text;

/// The share of their words that two definitions have in common if one is the other under a new name.
const MIN_LIKENESS: f32 = 0.6;

pub(in crate::fix) enum Refactoring {
    Parameters(ParameterChange),
    Rename(Rename),
    Move(Move),
}

/// Completes "Your change ...".
impl fmt::Display for Refactoring {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Parameters(it) => write!(f, "gives `{}` other parameters", it.function.name),
            Self::Rename(it) => write!(f, "renames `{}` to `{}`", it.symbol.name, it.to),
            Self::Move(Move { from, to, name }) => match name {
                Some(name) => write!(f, "moves `{name}` to {to}"),
                None => write!(f, "moves {from} to {to}"),
            },
        }
    }
}

impl Refactoring {
    /// The name that the definition has now.
    pub fn new_name(&self) -> Option<&String> {
        match self {
            Self::Parameters(_) => None,
            Self::Rename(it) => Some(&it.to),
            Self::Move(it) => it.name.as_ref(),
        }
    }
}

#[derive(Default)]
pub(in crate::fix) struct Begun {
    /// In the order in which to finish them: first those that need the change's own line numbers.
    pub refactorings: Vec<Refactoring>,
    /// The names of the definitions that are simply gone.
    pub removed: Vec<String>,
    /// Those of new definitions that only resemble the ones that they seem to stand for.
    pub uncertain: Vec<String>,
}

/// A definition that only one side of the change has.
struct Unpaired<'a> {
    file: &'a Versions<'a>,
    document: &'a Document,
    definition: Definition<'a>,
}

impl Begun {
    pub fn by(change: &ChangeSet) -> Self {
        let is_code = |it: &Versions<'_>| {
            Language::of(&it.change.path).is_some() && it.role() == Role::Source
        };
        let files: Vec<Versions<'_>> = change
            .files
            .iter()
            .map(Versions::of)
            .filter(is_code)
            .collect();
        let (mut begun, mut lost, mut gained) = (Self::default(), Vec::new(), Vec::new());
        for file in &files {
            begun.compare(file, &mut lost, &mut gained);
        }
        let mut moves = Vec::from_iter(files.iter().filter_map(|it| {
            let (from, to) = (it.change.renamed_from.clone()?, it.change.path.clone());
            Some(Move {
                from,
                to,
                name: None,
            })
        }));
        for old in &lost {
            let Some(index) = successor(old, &gained) else {
                begun.removed.push(old.definition.name.into());
                continue;
            };
            let new = gained.swap_remove(index);
            let (module, name) = (&old.document.path, new.definition.name);
            if !is_the_same_code(old, &new) && !is_followed(change, old.definition.name, name) {
                begun.uncertain.push(name.into());
            }
            if old.definition.name != name {
                begun.refactorings.push(Refactoring::Rename(Rename {
                    symbol: Symbol::of(module, &old.definition),
                    to: name.into(),
                }));
            }
            if !std::ptr::eq(old.file, new.file) && old.definition.owner.is_empty() {
                let (from, to) = (module.clone(), new.document.path.clone());
                moves.insert(
                    0,
                    Move {
                        from,
                        to,
                        name: Some(name.into()),
                    },
                );
            }
        }
        begun
            .refactorings
            .extend(moves.into_iter().map(Refactoring::Move));
        begun
    }

    fn compare<'a>(
        &mut self,
        file: &'a Versions<'a>,
        lost: &mut Vec<Unpaired<'a>>,
        gained: &mut Vec<Unpaired<'a>>,
    ) {
        let [before, after] =
            [&file.old, &file.new].map(|it| it.as_ref().map(definitions).unwrap_or_default());
        for old in &before {
            let mut namesakes = after.iter().filter(|it| it.is_named_like(old));
            if let (Some(new), None) = (namesakes.next(), namesakes.next()) {
                let change = ParameterChange::between(file, old, new);
                self.refactorings
                    .extend(change.map(Refactoring::Parameters));
            }
        }
        let only_in = |document: &'a Option<Document>, other: &[Definition<'_>]| {
            let Some(document) = document else {
                return Vec::new();
            };
            let mut own = definitions(document);
            own.retain(|it| !other.iter().any(|other| other.is_named_like(it)));
            own.into_iter()
                .map(|definition| Unpaired {
                    file,
                    document,
                    definition,
                })
                .collect()
        };
        lost.extend(only_in(&file.old, &after));
        gained.extend(only_in(&file.new, &before));
    }
}

/// The one of `gained` that `old` has become: its namesake in another file, or else the one most like it.
fn successor(old: &Unpaired<'_>, gained: &[Unpaired<'_>]) -> Option<usize> {
    let family = |it: &Unpaired<'_>| it.document.language.map(Language::family);
    let is_comparable = |new: &Unpaired<'_>| {
        (family(new), new.definition.owner) == (family(old), old.definition.owner)
            && new.definition.node.kind() == old.definition.node.kind()
    };
    let score = |new: &Unpaired<'_>| match new.definition.name == old.definition.name {
        true => f32::MAX,
        false => likeness(old, new),
    };
    let comparable = gained
        .iter()
        .enumerate()
        .filter(|(_, new)| is_comparable(new));
    let mut scores: Vec<(f32, usize)> =
        comparable.map(|(index, new)| (score(new), index)).collect();
    scores.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (best, index) = *scores.first()?;
    let stands_out = scores.get(1).is_none_or(|(second, _)| *second < best);
    (best >= MIN_LIKENESS && stands_out).then_some(index)
}

fn is_the_same_code(a: &Unpaired<'_>, b: &Unpaired<'_>) -> bool {
    let [a, b] = [a, b].map(|it| {
        let code = it
            .document
            .source()
            .map(|source| canonical(source, it.definition.node));
        code.unwrap_or_default().replace(it.definition.name, "")
    });
    a == b
}

/// Whether the author has put the new name, or the same from its new place, in at least one use.
fn is_followed(change: &ChangeSet, old: &str, new: &str) -> bool {
    let edits_in = |file: &FileChange| {
        let has = |side: Option<Text>, lines: &Range<usize>, name: &str| {
            let text = side.map(|it| it.content).unwrap_or_default();
            let mut edited = text.lines().skip(lines.start).take(lines.len());
            edited.any(|line| uses_of(name, line).next().is_some())
        };
        let replaces_it = |hunk: &&Hunk| {
            has(file.old_text(), &hunk.old, old) && has(file.new_text(), &hunk.new, new)
        };
        file.hunks.iter().filter(replaces_it).count()
    };
    // A rename's own definition is one of them.
    change.files.iter().map(edits_in).sum::<usize>() > usize::from(old != new)
}

/// Dice's coefficient of their words, their own names left out.
fn likeness(a: &Unpaired<'_>, b: &Unpaired<'_>) -> f32 {
    let [a, b] = [a, b].map(|it| {
        let code = it.document.text_of(it.definition.node);
        HashSet::<&str>::from_iter(words(code).filter(|word| *word != it.definition.name))
    });
    2.0 * a.intersection(&b).count() as f32 / (a.len() + b.len()).max(1) as f32
}
