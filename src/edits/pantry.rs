//! The ingredients that a whole file offers. Most fixes are made of what is already written nearby.

use std::collections::{BTreeMap, HashMap};

use super::grammar::{Grammar, has};
use super::{Site, words};
use crate::lang::{Node, Source, descendants, named_children};

pub(super) const MAX_EXPRESSION_BYTES: usize = 70;

/// Texts, each with how often it stands in the file.
pub(super) type Tally<'a> = BTreeMap<&'a str, f32>;

#[derive(Default)]
pub(super) struct Pantry<'a> {
    pub sites: Vec<Site<'a>>,
    pub expressions: HashMap<&'a str, f32>,
    pub names: Tally<'a>,
    /// Names that are given a value outside any function.
    pub globals: Vec<&'a str>,
    pub imported: Vec<&'a str>,
    pub numbers: Tally<'a>,
    pub strings: Tally<'a>,
    /// For each receiver's text, its members; under "", those of all receivers.
    pub members: HashMap<&'a str, Tally<'a>>,
    /// The calls of each function or method, by its last name.
    pub calls: BTreeMap<&'a str, Vec<Node<'a>>>,
    /// The parameters of each function that the file defines; those of `__init__` under its class's name.
    pub signatures: BTreeMap<&'a str, Vec<&'a str>>,
    /// Each parameter of those functions that has a default, with it; empty where namesakes disagree.
    pub defaults: HashMap<(&'a str, &'a str), &'a str>,
    pub conditions: Vec<Node<'a>>,
    pub collections: Vec<Node<'a>>,
}

impl<'a> Pantry<'a> {
    pub fn stock(source: &'a Source, grammar: &Grammar) -> Self {
        let mut pantry = Self { sites: Site::all(source), ..Self::default() };
        let mut class = "";
        for node in descendants(source.root()).filter(Node::is_named) {
            let (kind, text) = (node.kind(), source.text_of(node));
            if text.len() <= MAX_EXPRESSION_BYTES && (node.child_count() > 0 || kind == "identifier") {
                *pantry.expressions.entry(text).or_default() += 1.0;
            }
            if kind == "identifier" {
                *pantry.names.entry(text).or_default() += 1.0;
            } else if has(grammar.numbers, kind) {
                *pantry.numbers.entry(text).or_default() += 1.0;
            } else if has(grammar.strings, kind) && text.len() <= MAX_EXPRESSION_BYTES && !text.contains('\n')
            {
                *pantry.strings.entry(text).or_default() += 1.0;
            } else if let Some((object, name)) = member_parts(grammar, node) {
                for receiver in [source.text_of(object), ""] {
                    *pantry.members.entry(receiver).or_default().entry(source.text_of(name)).or_default() +=
                        1.0;
                }
            } else if let Some(name) = callee_name(grammar, node) {
                pantry.calls.entry(source.text_of(name)).or_default().push(node);
            } else if kind.starts_with("import_") && kind.ends_with("statement") {
                pantry.imported.extend(words(text).filter(|word| !["import", "from", "as"].contains(word)));
            } else if kind.starts_with("class_") {
                class = source.field(node, "name").unwrap_or(class);
            } else if has(grammar.functions, kind)
                && let Some(name) = source.field(node, "name")
            {
                let name = if name == "__init__" { class } else { name };
                pantry.signatures.insert(name, parameters(source, node));
                let declared = node.child_by_field_name("parameters").map(named_children).unwrap_or_default();
                let with_default = |it: Node| source.field(it, "name").zip(source.field(it, "value"));
                for (parameter, default) in declared.into_iter().filter_map(with_default) {
                    let known = pantry.defaults.entry((name, parameter)).or_insert(default);
                    *known = if *known == default { default } else { "" };
                }
            } else if has(grammar.collections, kind) {
                pantry.collections.push(node);
            }
            if kind.starts_with("if_") || kind.starts_with("elif_") || kind.starts_with("while_") {
                pantry.conditions.extend(node.child_by_field_name("condition"));
            }
        }
        pantry.globals = pantry.sites.iter().filter_map(|site| site.defined_name(source)).collect();
        pantry
    }
}

/// The object and the name of `object.name`.
pub(super) fn member_parts<'a>(grammar: &Grammar, node: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
    let [kind, object, name] = grammar.member;
    (node.kind() == kind).then(|| node.child_by_field_name(object).zip(node.child_by_field_name(name)))?
}

/// The last name of what a call calls.
pub(super) fn callee_name<'a>(grammar: &Grammar, call: Node<'a>) -> Option<Node<'a>> {
    let callee = (call.kind() == grammar.call).then(|| call.child_by_field_name("function"))??;
    Some(member_parts(grammar, callee).map_or(callee, |(_, name)| name))
}

/// `None` for Python's `f(x for x in xs)`, whose brackets are the generator's.
pub(super) fn arguments(call: Node<'_>) -> Option<(Node<'_>, Vec<Node<'_>>)> {
    let list = call.child_by_field_name("arguments").filter(|list| list.kind().starts_with("argument"))?;
    Some((list, named_children(list)))
}

pub(super) fn parameters<'a>(source: &'a Source, function: Node<'_>) -> Vec<&'a str> {
    let declared = function.child_by_field_name("parameters").map(named_children).unwrap_or_default();
    let name = |parameter| {
        descendants(parameter).find(|node| node.kind() == "identifier").map(|node| source.text_of(node))
    };
    declared.into_iter().filter_map(name).filter(|name| !["self", "cls"].contains(name)).collect()
}
