//! Parameters and variables that nothing reads, and values that are replaced before anything has.

use std::collections::HashSet;

use crate::edits::code::Code;
use crate::edits::scope::locals;
use crate::lang::{Node, bare_expression, descendants, named_children, next_statement, words};

pub(super) fn count<'a>(code: Code<'a>, node: Node<'a>) -> usize {
    if code.grammar.functions.contains(&node.kind()) {
        let read = reads(code, node);
        let bound = locals(code.source, code.grammar, node);
        let is_receiver = |name: &str| ["self", "cls"].contains(&name);
        return bound
            .difference(&read)
            .filter(|name| !is_receiver(name))
            .count();
    }
    let is_statement = || {
        code.source
            .parent(node)
            .is_some_and(|it| code.grammar.blocks.contains(&it.kind()))
    };
    let name = assigned_name(code, node).filter(|_| is_statement());
    usize::from(name.is_some_and(|name| is_overwritten(code, node, name)))
}

/// The variable of `name = value`.
fn assigned_name<'a>(code: Code<'a>, statement: Node<'a>) -> Option<&'a str> {
    let assignment = bare_expression(statement);
    let target = bare_expression(assignment.child_by_field_name("left")?);
    let is_plain = code.grammar.assignments.contains(&assignment.kind())
        && target.kind() == "identifier"
        && assignment
            .children(&mut assignment.walk())
            .any(|it| it.kind() == "=");
    is_plain.then(|| code.text(target))
}

fn is_overwritten<'a>(code: Code<'a>, assignment: Node<'a>, name: &str) -> bool {
    let mut later = std::iter::successors(next_statement(assignment), |it| next_statement(*it));
    later
        .find(|statement| words(code.text(*statement)).any(|word| word == name))
        .is_some_and(|next| {
            assigned_name(code, next) == Some(name) && !reads(code, next).contains(name)
        })
}

/// The names that the code uses, other than to declare or assign them, or as a member or a keyword.
fn reads<'a>(code: Code<'a>, region: Node<'a>) -> HashSet<&'a str> {
    let grammar = code.grammar;
    let (mut read, mut not_read) = (HashSet::new(), HashSet::new());
    for node in descendants(region) {
        let kind = node.kind();
        if ["identifier", "shorthand_property_identifier"].contains(&kind) {
            read.extend((!not_read.contains(&node.id())).then(|| code.text(node)));
        } else if grammar.strings.contains(&kind) {
            // A format string may name a variable.
            let placeholders = code.text(node).split('{').skip(1);
            read.extend(placeholders.filter_map(|rest| words(rest).next()));
        } else if node.child_count() > 0 {
            not_read.extend(names_given(code, node).iter().map(Node::id));
        }
    }
    read
}

/// The identifiers that `node` gives a meaning to.
fn names_given<'a>(code: Code<'a>, node: Node<'a>) -> Vec<Node<'a>> {
    let (grammar, kind) = (code.grammar, node.kind());
    if let Some((_, member)) = grammar.member_parts(node) {
        return vec![member];
    }
    if grammar.binary.contains(&kind) || grammar.special.paths.contains(&kind) {
        return Vec::new();
    }
    if kind.ends_with("parameters") || grammar.special.declarations.contains(&kind) {
        return named_children(node);
    }
    let fields = ["left", "pattern", "name", "parameter"];
    let Some(target) = fields
        .iter()
        .find_map(|field| node.child_by_field_name(field))
    else {
        return Vec::new();
    };
    if target.kind().ends_with("_list") || target.kind().ends_with("_pattern") {
        named_children(target)
    } else {
        vec![target]
    }
}
