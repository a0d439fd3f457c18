//! The places inside a site where something else could stand.

use super::precedence::{ATOM, precedence};
use super::site::ends_site;
use super::{Editor, Site};
use crate::lang::spec::edits::{EditGrammar, Slot, Usage};
use crate::lang::{Node, Source, line_of};
use crate::weights::place;

/// A long table gets no more than this many, chosen by their lines' weight.
const MAX_SLOTS: usize = 400;

pub(super) fn slots<'a>(
    editor: &Editor<'a>,
    site: &Site<'a>,
    line_weight: &dyn Fn(usize) -> f32,
) -> Vec<Slot<'a>> {
    let grammar = editor.grammar;
    let mut slots = Vec::new();
    let mut pending = vec![Slot {
        node: site.node,
        parent: site.node,
        usage: Usage::Other,
        weight: 1.0,
        binding: 0,
    }];
    while let Some(slot) = pending.pop() {
        if grammar.opaque.contains(&slot.node.kind()) {
            continue;
        }
        slots.push(Slot {
            weight: slot.weight * line_weight(line_of(slot.node)),
            ..slot
        });
        let mut cursor = slot.node.walk();
        let mut more = cursor.goto_first_child();
        let first = pending.len();
        while more {
            let child = cursor.node();
            if child.is_named() && !child.is_extra() && !ends_site(grammar, child) {
                pending.extend(place(
                    editor,
                    &slot,
                    child,
                    cursor.field_name().unwrap_or_default(),
                ));
            }
            more = cursor.goto_next_sibling();
        }
        pending[first..].reverse();
    }
    if slots.len() > MAX_SLOTS {
        slots.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        slots.truncate(MAX_SLOTS);
    }
    // A longer statement is likelier to hold the fault, though not in proportion.
    let crowding = (slots.iter().map(|slot| slot.weight).sum::<f32>()
        / place::SLOTS_OF_SHORT_STATEMENT)
        .max(1.0)
        .sqrt();
    slots
        .iter()
        .map(|slot| Slot {
            weight: slot.weight / crowding,
            ..*slot
        })
        .collect()
}

/// `None` for a name that is being declared, or is part of a longer one.
fn place<'a>(
    editor: &Editor<'a>,
    outer: &Slot<'a>,
    node: Node<'a>,
    field: &str,
) -> Option<Slot<'a>> {
    let (grammar, parent) = (editor.grammar, outer.node);
    let (kind, special) = (parent.kind(), &grammar.special);
    let is_declared = [
        "name",
        "pattern",
        "alias",
        "label",
        "parameter",
        "type",
        "path",
    ]
    .contains(&field)
        || (field == "left"
            && !grammar.binary.contains(&kind)
            && !grammar.assignments.contains(&kind))
        || (node.kind() == "identifier"
            && (kind.ends_with("parameters")
                || kind.ends_with("_pattern") && !special.value_patterns.contains(&kind)))
        || special.declarations.contains(&kind)
        || (kind == grammar.member.kind && field == grammar.member.name);
    if is_declared {
        return None;
    }
    let operator = operator_of(editor.source, grammar, parent).map(|(_, text)| text);
    let is_logical = operator
        .as_deref()
        .is_some_and(|text| grammar.logic.iter().any(|word| word.trim() == text));
    let is_tested = field == "condition"
        || is_logical
        || special.filters.contains(&kind)
        || (special.inline_ifs.contains(&kind) && parent.named_child(1) == Some(node))
        || (kind == "parenthesized_expression" && outer.usage == Usage::Condition);
    let is_first = parent.named_child(0) == Some(node);
    let (usage, binding) = match field {
        "left" if grammar.assignments.contains(&kind) => (Usage::Target, 0),
        _ if outer.usage == Usage::Target && kind.ends_with("_list") => (Usage::Target, 0),
        _ if !grammar.is_value(node.kind()) => (Usage::Other, 0),
        "function" if kind == grammar.call => (Usage::Callee, ATOM),
        _ if is_first && (kind == grammar.member.kind || kind == grammar.index) => {
            (Usage::Receiver, ATOM)
        }
        _ => {
            let binding = match operator {
                Some(text) if grammar.binary.contains(&kind) => {
                    precedence(&text) + u8::from(!is_first)
                }
                Some(text) if grammar.unary.contains(&kind) => {
                    if text == "not" {
                        precedence("not")
                    } else {
                        ATOM
                    }
                }
                _ if special.bracket_operators.contains(&kind) => ATOM,
                _ => u8::from(special.bracket_loosest.contains(&kind)),
            };
            (
                if is_tested {
                    Usage::Condition
                } else {
                    Usage::Value
                },
                binding,
            )
        }
    };
    // A list is likelier to lack an element than to hold any one wrong element.
    let is_listed = grammar.collections.contains(&kind)
        && !kind.ends_with("_list")
        && parent.named_child_count() > 2;
    Some(Slot {
        node,
        parent,
        usage,
        weight: if is_listed {
            outer.weight.min(place::LIST_ELEMENT)
        } else {
            outer.weight
        },
        binding,
    })
}

/// The first operator of an expression or assignment, with single spaces inside it (`is not`).
pub(super) fn operator_of<'a>(
    source: &Source,
    grammar: &EditGrammar,
    node: Node<'a>,
) -> Option<(Node<'a>, String)> {
    operators_of(source, grammar, node).into_iter().next()
}

pub(super) fn operators_of<'a>(
    source: &Source,
    grammar: &EditGrammar,
    node: Node<'a>,
) -> Vec<(Node<'a>, String)> {
    if ![grammar.binary, grammar.unary, grammar.assignments]
        .iter()
        .any(|kinds| kinds.contains(&node.kind()))
    {
        return Vec::new();
    }
    let spelled = |token: Node<'a>| {
        (
            token,
            source
                .text_of(token)
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" "),
        )
    };
    node.children(&mut node.walk())
        .filter(|child| !child.is_named() && child.kind() != ":")
        .map(spelled)
        .collect()
}

/// How tightly the expression itself binds.
pub(super) fn tightness(source: &Source, grammar: &EditGrammar, node: Node) -> u8 {
    match operator_of(source, grammar, node) {
        Some((_, text)) if grammar.binary.contains(&node.kind()) || text == "not" => {
            precedence(&text)
        }
        Some(_) => precedence("!"),
        None if node.kind().starts_with("await")
            || grammar.special.casts.contains(&node.kind()) =>
        {
            precedence("!")
        }
        None if grammar.special.loosest.contains(&node.kind()) => 0,
        None => ATOM,
    }
}
