//! The ingredients that a whole file offers. Most fixes are made of what is already written nearby.

use std::collections::{BTreeMap, HashMap};

use super::{Site, words};
use crate::lang::spec::edits::EditGrammar;
use crate::lang::{Node, Source, ancestors, descendants, line_of, named_children};

pub(super) const MAX_EXPRESSION_BYTES: usize = 70;

/// Texts, each with how often it stands in the file.
pub(super) type Counts<'a> = BTreeMap<&'a str, f32>;

pub(super) struct Function<'a> {
    pub name: &'a str,
    pub parameters: Vec<&'a str>,
    pub line: usize,
    pub is_method: bool,
    /// Its name or its place keeps other files from calling it.
    pub is_private: bool,
}

#[derive(Default)]
pub(super) struct Ingredients<'a> {
    pub sites: Vec<Site<'a>>,
    pub expressions: HashMap<&'a str, f32>,
    pub names: Counts<'a>,
    /// Names that are given a value outside any function.
    pub globals: Vec<&'a str>,
    pub imported: Vec<&'a str>,
    pub numbers: Counts<'a>,
    pub strings: Counts<'a>,
    /// For each receiver's text, its members; under "", those of all receivers.
    pub members: HashMap<&'a str, Counts<'a>>,
    /// The calls of each function or method, by its last name.
    pub calls: BTreeMap<&'a str, Vec<Node<'a>>>,
    /// The parameters of each function that the file defines; those of `__init__` under its class's name.
    pub signatures: BTreeMap<&'a str, Vec<&'a str>>,
    /// Each parameter of those functions that has a default, with it; empty where namesakes disagree.
    pub defaults: HashMap<(&'a str, &'a str), &'a str>,
    /// The functions that the file defines and names nowhere else.
    pub uncalled: Vec<Function<'a>>,
    pub conditions: Vec<Node<'a>>,
    pub collections: Vec<Node<'a>>,
}

impl<'a> Ingredients<'a> {
    pub fn of(source: &'a Source, grammar: &EditGrammar) -> Self {
        let mut found = Self {
            sites: Site::all(source),
            ..Self::default()
        };
        let (mut class, mut functions) = ("", Vec::new());
        for node in source.nodes() {
            let (kind, text) = (node.kind(), source.text_of(node));
            let is_short = text.len() <= MAX_EXPRESSION_BYTES;
            if is_short && (node.child_count() > 0 || kind == "identifier") {
                *found.expressions.entry(text).or_default() += 1.0;
            }
            if kind == "identifier" {
                count(&mut found.names, text);
            } else if grammar.numbers.contains(&kind) {
                count(&mut found.numbers, text);
            } else if grammar.strings.contains(&kind) && is_short && !text.contains('\n') {
                count(&mut found.strings, text);
            } else if let Some((object, name)) = grammar.member_parts(node) {
                for receiver in [source.text_of(object), ""] {
                    count(
                        found.members.entry(receiver).or_default(),
                        source.text_of(name),
                    );
                }
            } else if let Some(name) = grammar.callee_name(node) {
                found
                    .calls
                    .entry(source.text_of(name))
                    .or_default()
                    .push(node);
            } else if kind.starts_with("import_") && kind.ends_with("statement") {
                found
                    .imported
                    .extend(words(text).filter(|word| !["import", "from", "as"].contains(word)));
            } else if kind.starts_with("class_") {
                class = source.field(node, "name").unwrap_or(class);
            } else if grammar.functions.contains(&kind)
                && let Some(name) = source.field(node, "name")
            {
                found.add_function(source, if name == "__init__" { class } else { name }, node);
                functions.push(Function::new(source, grammar, name, node));
            } else if grammar.collections.contains(&kind) {
                found.collections.push(node);
            }
            if kind.starts_with("if_") || kind.starts_with("elif_") || kind.starts_with("while_") {
                found
                    .conditions
                    .extend(node.child_by_field_name("condition"));
            }
        }
        found.globals = found
            .sites
            .iter()
            .filter_map(|site| site.defined_name(source))
            .collect();
        functions.retain(|function| {
            let is_named = |counts: &Counts| counts.get(function.name).is_some_and(|it| *it > 1.0);
            !function.name.ends_with("__")
                && !is_named(&found.names)
                && found.members_of("").all(|name| name != function.name)
        });
        found.uncalled = functions;
        found
    }

    fn add_function(&mut self, source: &'a Source, name: &'a str, function: Node<'a>) {
        self.signatures.insert(name, parameters(source, function));
        let declared = function
            .child_by_field_name("parameters")
            .map(named_children)
            .unwrap_or_default();
        for entry in declared {
            if let Some((parameter, default)) = source
                .field(entry, "name")
                .zip(source.field(entry, "value"))
            {
                let known = self.defaults.entry((name, parameter)).or_insert(default);
                *known = if *known == default { default } else { "" };
            }
        }
    }

    pub fn is_unused_and_private(&self, function: &str) -> bool {
        self.uncalled
            .iter()
            .any(|it| it.is_private && it.name == function)
    }

    /// The members that the file takes from a receiver with this text.
    pub fn members_of(&self, receiver: &str) -> impl Iterator<Item = &'a str> + use<'a, '_> {
        self.members
            .get(receiver)
            .into_iter()
            .flat_map(|counts| counts.keys().copied())
    }
}

impl<'a> Function<'a> {
    fn new(source: &'a Source, grammar: &EditGrammar, name: &'a str, node: Node<'a>) -> Self {
        let declared = source.field(node, "parameters").unwrap_or_default();
        let is_nested = ancestors(node).any(|outer| grammar.functions.contains(&outer.kind()));
        Self {
            name,
            parameters: parameters(source, node),
            line: line_of(node),
            is_method: words(declared).take(2).any(|word| word == "self"),
            is_private: name.starts_with('_') || is_nested,
        }
    }
}

fn count<'a>(counts: &mut Counts<'a>, text: &'a str) {
    *counts.entry(text).or_default() += 1.0;
}

/// `None` for Python's `f(x for x in xs)`, whose brackets are the generator's.
pub(super) fn arguments(call: Node<'_>) -> Option<(Node<'_>, Vec<Node<'_>>)> {
    let list = call
        .child_by_field_name("arguments")
        .filter(|list| list.kind().starts_with("argument"))?;
    Some((list, named_children(list)))
}

pub(super) fn parameters<'a>(source: &'a Source, function: Node<'_>) -> Vec<&'a str> {
    let declared = function
        .child_by_field_name("parameters")
        .map(named_children)
        .unwrap_or_default();
    let name = |parameter| {
        descendants(parameter)
            .find(|node| node.kind() == "identifier")
            .map(|node| source.text_of(node))
    };
    declared
        .into_iter()
        .filter_map(name)
        .filter(|name| !["self", "cls"].contains(name))
        .collect()
}
