//! The ingredients within reach of one site, weighted by how near they are.

use std::collections::{BTreeMap, HashSet};

use super::ingredients::MAX_EXPRESSION_BYTES;
use super::precedence::ATOM;
use super::{Editor, Site, slot, words};
use crate::lang::spec::edits::EditGrammar;
use crate::lang::{Node, Source, ancestors, descendants, line_of};
use crate::weights::{nearness, weight};

const MAX_VALUES: usize = 40;
const MAX_EXPRESSIONS: usize = 30;

/// A piece of code that could be put in.
#[derive(Debug, Clone, Copy)]
pub(super) struct Fragment<'a> {
    pub text: &'a str,
    pub weight: f32,
    pub tightness: u8,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    /// Variables, members of `self` and the file's constants, the likeliest first.
    pub values: Vec<Fragment<'a>>,
    /// Longer expressions of the same function.
    pub expressions: Vec<Fragment<'a>>,
    /// Numbers and strings of the same function.
    pub literals: Vec<Fragment<'a>>,
    pub locals: HashSet<&'a str>,
}

impl<'a> Scope<'a> {
    pub fn around(editor: &Editor<'a>, site: &Site<'a>) -> Self {
        let (source, grammar) = (editor.source, editor.grammar);
        let outermost = ancestors(site.node)
            .filter(|node| grammar.functions.contains(&node.kind()))
            .last();
        let region = outermost.unwrap_or(site.node);
        let mut scope = Self {
            locals: locals(source, grammar, region),
            ..Self::default()
        };
        let [mut values, mut expressions, mut literals]: [BTreeMap<&str, (f32, u8)>; 3] =
            Default::default();
        for node in
            descendants(region).filter(|node| node.is_named() && grammar.is_value(node.kind()))
        {
            let text = source.text_of(node);
            let of_self = grammar
                .member_parts(node)
                .is_some_and(|(object, _)| is_self(source.text_of(object)));
            let list = match node.kind() {
                _ if text.len() > MAX_EXPRESSION_BYTES || text.contains('\n') => continue,
                "identifier"
                    if scope.locals.contains(text)
                        || editor.ingredients.globals.contains(&text) =>
                {
                    &mut values
                }
                "identifier" => continue,
                _ if of_self => &mut values,
                kind if grammar.is_literal(kind) => &mut literals,
                _ => &mut expressions,
            };
            let distance = line_of(node) as f32 - *site.lines.start() as f32;
            // What only appears further down may not have a value yet.
            let nearness = if distance > 0.0 {
                nearness::FURTHER_DOWN
            } else {
                1.0
            } * (nearness::DISTANT_VALUE
                + 1.0 / (1.0 + distance.abs() / nearness::VALUE_HALVING_LINES));
            let entry = list
                .entry(text)
                .or_insert((0.0, slot::tightness(source, grammar, node)));
            entry.0 = entry.0.max(if is_self(text) {
                weight::SELF
            } else {
                nearness
            });
        }
        // A parameter that nothing uses is often the one that was meant.
        for name in site.unused_parameters(source) {
            values.insert(name, (weight::UNUSED_PARAMETER, ATOM));
        }
        for name in &editor.ingredients.globals {
            values
                .entry(name)
                .or_insert((weight::GLOBAL_UNUSED_HERE, ATOM));
        }
        if scope.locals.contains("self") {
            for text in editor
                .ingredients
                .expressions
                .keys()
                .filter(|text| is_member_of_self(text))
            {
                values
                    .entry(text)
                    .or_insert((weight::FIELD_UNUSED_HERE, ATOM));
            }
        }
        let [values, expressions, literals] =
            [values, expressions, literals].map(|fragments| ranked(editor, fragments));
        scope.values = values.into_iter().take(MAX_VALUES).collect();
        scope.expressions = expressions.into_iter().take(MAX_EXPRESSIONS).collect();
        scope.literals = literals.into_iter().take(MAX_EXPRESSIONS).collect();
        scope
    }

    /// Whether every variable that `text` names has a meaning here.
    pub fn can_use(&self, editor: &Editor<'a>, node: Node<'a>) -> bool {
        let ingredients = &editor.ingredients;
        let text = editor.source.text_of(node);
        let is_known = |name: &str| {
            self.locals.contains(name)
                || [&ingredients.globals, &ingredients.imported]
                    .iter()
                    .any(|names| names.contains(&name))
                || ingredients.calls.contains_key(name)
                || text.contains(&format!(".{name}"))
                || text.contains(&format!("{name}="))
                || editor.grammar.relatives(name).next().is_some()
                || name.starts_with(char::is_uppercase)
        };
        descendants(node)
            .filter(|part| part.kind() == "identifier")
            .all(|part| is_known(editor.source.text_of(part)))
    }
}

fn is_self(name: &str) -> bool {
    ["self", "cls", "this"].contains(&name)
}

fn is_member_of_self(text: &str) -> bool {
    text.strip_prefix("self.")
        .is_some_and(|name| words(name).next() == Some(name))
}

fn ranked<'a>(editor: &Editor, fragments: BTreeMap<&'a str, (f32, u8)>) -> Vec<Fragment<'a>> {
    let fragment = |(text, (weight, tightness))| Fragment {
        text,
        weight: weight * editor.mention(text),
        tightness,
    };
    let mut fragments: Vec<Fragment> = fragments.into_iter().map(fragment).collect();
    fragments.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    fragments
}

/// Parameters, and every name that the region binds.
pub(super) fn locals<'a>(
    source: &'a Source,
    grammar: &EditGrammar,
    region: Node<'a>,
) -> HashSet<&'a str> {
    let special = &grammar.special;
    let mut names = HashSet::new();
    for node in descendants(region).filter(|node| node.child_count() > 0) {
        let kind = node.kind();
        let binder = match kind {
            _ if grammar.binary.contains(&kind)
                || special.keyword_arguments.contains(&kind)
                || special.paths.contains(&kind) =>
            {
                None
            }
            _ if special.binders.contains(&kind) => Some(node),
            _ if kind.ends_with("parameters") || special.parameter_lists.contains(&kind) => {
                let declared = node.named_children(&mut node.walk()).collect::<Vec<_>>();
                names.extend(
                    declared
                        .into_iter()
                        .filter_map(|one| words(source.text_of(one)).find(|w| *w != "mut")),
                );
                None
            }
            _ if node == region => None,
            _ => ["left", "pattern", "name", "parameter"]
                .iter()
                .find_map(|field| node.child_by_field_name(field)),
        };
        if let Some(binder) =
            binder.filter(|binder| ![grammar.member.kind, grammar.index].contains(&binder.kind()))
        {
            names.extend(
                descendants(binder)
                    .filter(|n| n.kind() == "identifier")
                    .map(|n| source.text_of(n)),
            );
        }
    }
    names
}

impl Editor<'_> {
    /// How much likelier a name is for being mentioned by the failures.
    pub(super) fn mention(&self, text: &str) -> f32 {
        let name = text.rsplit('.').next().unwrap_or(text);
        match (
            self.hints.names.contains(name),
            self.hints.nearby_names.contains(name),
        ) {
            _ if name.len() < 2 => 1.0,
            (true, _) => weight::NAMED_BY_FAILURE,
            (_, true) => weight::NAMED_BY_TEST,
            _ => 1.0,
        }
    }
}

/// How much likelier one name is to be mistaken for another for looking like it.
pub(super) fn likeness(a: &str, b: &str) -> f32 {
    let shares_a_word = a
        .split(['_', '.'])
        .any(|part| part.len() > 2 && part != "self" && b.split(['_', '.']).any(|p| p == part));
    let similarity = strsim::normalized_damerau_levenshtein(a, b) as f32;
    1.0 + nearness::SAME_SPELLING * similarity.powi(4)
        + if shares_a_word {
            nearness::SHARED_WORD
        } else {
            0.0
        }
}
