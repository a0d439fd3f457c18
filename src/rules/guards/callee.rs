//! Finds uses of listed functions: called, passed on as a value, or inside a Rust macro.

use std::collections::HashMap;

use crate::lang::spec::hazards::Hazards;
use crate::lang::spec::kinds::KINDS;
use crate::lang::{
    Node, ancestors, enclosing_function, is_function, matches_any, parameter_names, words,
};
use crate::rules::Document;

/// The kinds of node that [`used_at`] looks at. A macro is no function.
pub(in crate::rules) fn mention_kinds() -> impl Iterator<Item = &'static str> {
    KINDS
        .calls
        .iter()
        .chain(KINDS.references)
        .copied()
        .filter(|kind| *kind != "macro_invocation")
}

/// What each node calls or hands on, by the node's id. Every guard asks, so it is resolved once.
pub(crate) struct Mentions(HashMap<usize, Vec<String>>);

impl Mentions {
    pub(in crate::rules) fn of(document: &Document) -> Self {
        let kinds: Vec<_> = mention_kinds().collect();
        let nodes = document.nodes().filter(|node| kinds.contains(&node.kind()));
        Self(
            nodes
                .filter_map(|node| Some((node.id(), names_at(document, node)?)))
                .collect(),
        )
    }
}

/// The name that `node` calls or hands on, if it is in this list of its language's hazards.
pub(super) fn used_at(
    document: &Document,
    node: Node<'_>,
    list: fn(&Hazards) -> &[&str],
) -> Option<String> {
    let list = list(document.spec()?.hazards);
    let names = document.mentions().0.get(&node.id())?;
    let name = names
        .iter()
        .find(|name| !name.starts_with("<own>") && includes(list, name))?;
    (!is_a_variable(document, node, name)).then(|| name.clone())
}

fn includes(list: &[&str], name: &str) -> bool {
    let (owner, member) = name.rsplit_once('.').unwrap_or(("", name));
    // Every guard asks this of every call, and the first byte rules most entries out.
    let may_fit = |entry: &&&str| {
        (entry.starts_with('*') || entry.bytes().next() == name.bytes().next())
            && entry.contains(member)
    };
    list.iter()
        .filter(may_fit)
        .any(|entry| match entry.split_once(".{") {
            Some((module, members)) => {
                matches_any(&[module], owner)
                    && members
                        .trim_end_matches('}')
                        .split(',')
                        .any(|it| it == member)
            }
            None => matches_any(&[entry], name),
        })
}

fn names_at(document: &Document, node: Node<'_>) -> Option<Vec<String>> {
    if let Some(call) = document.call(node) {
        return Some(call.names);
    }
    let source = document.source()?;
    let parent = source.parent(node)?;
    if parent.kind() == "token_tree" {
        return path_in_macro(document, node);
    }
    let is_label = || {
        ["name", "key"]
            .iter()
            .any(|field| parent.child_by_field_name(field) == Some(node))
    };
    let is_value = parent.kind().starts_with("assignment")
        && parent.child_by_field_name("right") == Some(node)
        && parent
            .child_by_field_name("left")
            .is_some_and(|left| left.kind() != "identifier");
    ((KINDS.value_holders.contains(&parent.kind()) || is_value) && !is_label())
        .then(|| document.names().resolve(source, node))
}

/// A macro's arguments are bare tokens, so a call there is a path and then a parenthesis.
fn path_in_macro(document: &Document, first: Node<'_>) -> Option<Vec<String>> {
    let (before, rest) = document.text.split_at(first.end_byte());
    let length = rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != ':')?;
    if !rest[length..].starts_with('(') || before[..first.start_byte()].ends_with([':', '.']) {
        return None;
    }
    let roots = document.names().resolve(document.source()?, first);
    Some(
        roots
            .into_iter()
            .map(|root| root + &rest[..length].replace("::", "."))
            .collect(),
    )
}

/// Whether the name only looks like the listed one: a list called `requests`, a parameter called `exec`.
fn is_a_variable(document: &Document, node: Node<'_>, name: &str) -> bool {
    let Some(source) = document.source() else {
        return false;
    };
    let root = name.split('.').next().unwrap_or(name);
    let written = words(document.text_of(node)).find(|word| *word != "new");
    if written != Some(root)
        || document
            .names()
            .imports
            .iter()
            .any(|import| import.local == root)
    {
        return false;
    }
    if source.language.spec().hazards.modules_need_import && name.contains('.') {
        return !["'", "\""]
            .iter()
            .any(|quote| document.text.contains(&format!("({quote}{root}{quote})")))
            && !document
                .names()
                .imports
                .iter()
                .any(|import| import.local == "*");
    }
    let is_parameter = ancestors(node)
        .filter(|above| is_function(*above))
        .any(|function| parameter_names(source, function).contains(&root));
    let rebinds = |it: Node<'_>| {
        let bound = match it.kind() {
            "assignment" | "for_statement" | "for_in_statement" => document.field(it, "left"),
            "variable_declarator" | "function_definition" | "function_declaration" => {
                document.field(it, "name")
            }
            _ => None,
        };
        let value = document
            .field(it, "right")
            .or_else(|| document.field(it, "value"))
            .unwrap_or_default();
        let scope = it
            .parent()
            .and_then(|parent| ancestors(parent).find(|a| a.kind().contains("class")));
        bound == Some(root)
            && !words(value).any(|word| word == root)
            && enclosing_function(it).map_or(scope.is_none(), |f| {
                f.byte_range().contains(&node.start_byte())
            })
    };
    is_parameter || document.nodes().any(rebinds)
}
