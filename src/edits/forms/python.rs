//! Forms that only Python has: indentation, keywords, tuples of types, and imports.

use super::calls::more_elements;
use super::statements::{indentation, neighbour, whole_lines};
use crate::edits::Form;
use crate::edits::grammar::has;
use crate::edits::pantry::callee_name;
use crate::edits::scope::likeness;
use crate::edits::sink::{Choice, Sink, choice};
use crate::edits::slot::Slot;
use crate::lang::{Node, ancestors, named_children};

/// Standard modules that get used without being imported, each with its names that do.
const STANDARD_MODULES: [(&str, &str); 14] = [
    ("collections", "Counter OrderedDict defaultdict deque namedtuple"),
    ("copy", "deepcopy"),
    ("dataclasses", "dataclass field"),
    ("datetime", "date datetime timedelta timezone"),
    ("decimal", "Decimal"),
    ("enum", "Enum"),
    ("fractions", "Fraction"),
    ("functools", "cache lru_cache partial reduce wraps"),
    ("itertools", "chain combinations groupby islice permutations product"),
    ("math", "ceil floor gcd inf pi sqrt"),
    ("operator", "attrgetter itemgetter"),
    ("pathlib", "Path"),
    ("typing", "Any Callable Dict Iterable List Optional Tuple Union"),
    (
        "base64 bisect csv hashlib heapq io json logging os random re statistics string sys textwrap time uuid warnings",
        "",
    ),
];

pub(super) fn offer<'a>(sink: &mut Sink<'_, 'a>, slot: &Slot<'a>) {
    let (node, text) = (slot.node, sink.text(slot.node));
    let (start, parts) = (node.start_byte(), named_children(node));
    match (node.kind(), &parts[..]) {
        ("identifier", _) => add_import(sink, slot, text),
        ("elif_clause", _) => sink.offer(slot, start..start + 4, Form::Keyword, 0.008, [choice("if", 1.0)]),
        ("if_statement", _)
            if neighbour(node, false).is_some_and(|before| before.kind() == "if_statement") =>
        {
            sink.offer(slot, start..start + 2, Form::Keyword, 0.015, [choice("elif", 1.0)]);
        }
        ("yield", [value]) => {
            let ways = ["yield ", "yield from ", "return "].map(|way| choice(way, 1.0));
            sink.offer(slot, start..value.start_byte(), Form::Keyword, 0.02, ways);
        }
        ("return_statement", []) => {
            let values = sink
                .scope
                .values
                .iter()
                .take(12)
                .map(|value| choice(format!("return {}", value.text), value.weight));
            sink.replace(slot, Form::AddOperand, 0.04, values);
        }
        ("keyword_argument", [name, _]) => rename_keyword(sink, slot, *name),
        ("conditional_expression", [then, question, otherwise]) => {
            let [then, question, otherwise] = [then, question, otherwise].map(|part| sink.text(*part));
            sink.replace(
                slot,
                Form::Swap,
                0.015,
                [choice(format!("{otherwise} if {question} else {then}"), 1.0)],
            );
            sink.replace(slot, Form::Remove, 0.006, [choice(then, 1.0), choice(otherwise, 1.0)]);
        }
        ("subscript", [object, key]) if slot.is_value() && key.kind() != "slice" => {
            let (object, key) = (sink.text(*object), sink.text(*key));
            let defaults = ["", ", 0", ", \"\"", ", []"].iter().zip([4.0, 1.0, 1.0, 0.5]);
            let lookups =
                defaults.map(|(default, weight)| choice(format!("{object}.get({key}{default})"), weight));
            sink.replace(slot, Form::Function, 0.015, lookups);
        }
        ("slice", _) => reslice(sink, slot, text),
        ("list_comprehension" | "generator_expression", _) if slot.parent.kind() != "call" => {
            let inner = &text[1..text.len() - 1];
            sink.replace(
                slot,
                Form::Wrap,
                0.01,
                [choice(format!("[{inner}]"), 1.0), choice(format!("({inner})"), 1.0)],
            );
        }
        ("string", _) if text.contains('{') && text.starts_with(['"', '\'']) => {
            sink.offer(slot, start..start, Form::Text, 0.02, [choice("f", 1.0)]);
        }
        _ => {}
    }
    if names_types(sink, slot) {
        let widened =
            more_elements(sink, &[node]).into_iter().map(|more| more.map(|more| format!("({text}, {more})")));
        sink.replace(slot, Form::AddElement, 0.08, widened.collect::<Vec<_>>());
    }
    if slot.parent.kind() == "argument_list" && slot.is_value() {
        sink.offer(slot, start..start, Form::Operator, 0.002, [choice("*", 1.0), choice("**", 0.5)]);
    }
    if node.kind() == "call" && ancestors(node).any(|outer| sink.text(outer).starts_with("async def")) {
        sink.offer(slot, start..start, Form::Keyword, 0.03, [choice("await ", 1.0)]);
    }
    if node == sink.site.node && sink.site.is_in_function() {
        reindent(sink, slot);
    }
}

/// One type where a tuple of them may stand: in `except`, `isinstance`, `startswith` and the like.
fn names_types(sink: &Sink, slot: &Slot) -> bool {
    let call = slot.parent.parent().filter(|_| slot.parent.kind() == "argument_list");
    let callee = call.and_then(|call| callee_name(sink.grammar, call)).map_or("", |name| sink.text(name));
    let is_last = slot.node.next_named_sibling().is_none();
    let is_caught = slot.parent.kind() == "except_clause"
        || slot.parent.parent().is_some_and(|outer| outer.kind() == "except_clause");
    let takes_many = is_last && has("isinstance issubclass startswith endswith", callee);
    has("identifier attribute string", slot.node.kind())
        && slot.usage != crate::edits::slot::Usage::Receiver
        && slot.parent.kind() != "tuple"
        && (is_caught || takes_many)
}

fn rename_keyword(sink: &mut Sink, slot: &Slot, name: Node) {
    let present = sink.text(name);
    let callee = slot
        .parent
        .parent()
        .and_then(|call| callee_name(sink.grammar, call))
        .map_or("", |name| sink.text(name));
    let declared = sink.editor.pantry.signatures.get(callee).into_iter().flatten().map(|other| (*other, 1.0));
    let alike = sink
        .editor
        .pantry
        .names
        .keys()
        .filter(|other| likeness(present, other) > 2.0)
        .map(|other| (*other, 0.2));
    let others: Vec<Choice> = declared
        .chain(alike)
        .map(|(other, weight)| choice(other, weight * likeness(present, other)))
        .collect();
    sink.offer(slot, name.byte_range(), Form::Name, 0.02, others);
}

/// A bound added, dropped or moved to the other side.
fn reslice(sink: &mut Sink, slot: &Slot, text: &str) {
    let Some((low, high)) = text.split_once(':').filter(|(_, high)| !high.contains(':')) else { return };
    let mut others = vec![
        choice(format!("{high}:{low}"), 3.0),
        choice(format!("{low}:"), 1.0),
        choice(format!(":{high}"), 1.0),
    ];
    let bounds = [("1", 2.0), ("-1", 2.0)]
        .into_iter()
        .chain(sink.scope.values.iter().take(8).map(|v| (v.text, v.weight)));
    for (bound, weight) in bounds {
        others.extend(low.is_empty().then(|| choice(format!("{bound}:{high}"), weight)));
        others.extend(high.is_empty().then(|| choice(format!("{low}:{bound}"), weight)));
    }
    sink.replace(slot, Form::Operand, 0.03, others);
}

/// The last statement of a block moves out of it, or a statement moves into the block before it.
fn reindent(sink: &mut Sink, slot: &Slot) {
    let (node, whole) = (slot.node, &sink.source.text);
    let Some(indent) =
        indentation(whole, node).filter(|_| node.parent().is_some_and(|p| p.kind() == "block"))
    else {
        return;
    };
    let mut targets = Vec::new();
    if let Some(before) = neighbour(node, false) {
        let outer = node
            .parent()
            .and_then(|block| block.parent())
            .filter(|outer| outer.kind() != "function_definition");
        targets.extend(
            outer.filter(|_| neighbour(node, true).is_none()).and_then(|outer| indentation(whole, outer)),
        );
        let last_block = named_children(before)
            .pop()
            .map(|last| named_children(last).pop().filter(|b| b.kind() == "block").unwrap_or(last));
        targets.extend(
            last_block.filter(|block| block.kind() == "block").and_then(|block| indentation(whole, block)),
        );
    }
    let lines = whole_lines(whole, node);
    let moved = |to: &str| -> String {
        let shift = |line: &str| {
            line.strip_prefix(indent).map_or_else(|| line.to_owned(), |rest| format!("{to}{rest}"))
        };
        whole[lines.clone()].split_inclusive('\n').map(shift).collect()
    };
    let choices: Vec<Choice> = targets.into_iter().map(|to| choice(moved(to), 1.0)).collect();
    sink.offer(slot, lines, Form::Move, 0.012, choices);
}

fn add_import(sink: &mut Sink, slot: &Slot, name: &str) {
    let (hints, pantry) = (sink.editor.hints, &sink.editor.pantry);
    if !hints.names.contains(name)
        || !hints.errors.iter().any(|error| error == "NameError")
        || pantry.imported.contains(&name)
    {
        return;
    }
    let mut lines = Vec::new();
    for (modules, names) in STANDARD_MODULES {
        lines.extend(has(modules, name).then(|| format!("import {name}")));
        lines.extend(has(names, name).then(|| format!("from {modules} import {name}")));
    }
    let top = named_children(sink.source.root());
    let is_docstring =
        |node: &Node| node.kind() == "expression_statement" && sink.text(*node).starts_with(['"', '\'']);
    let Some(first) = top.iter().find(|node| !is_docstring(node) && node.kind() != "future_import_statement")
    else {
        return;
    };
    let gap = if first.kind().starts_with("import") {
        "\n"
    } else if first.kind().ends_with("definition") {
        "\n\n\n"
    } else {
        "\n\n"
    };
    let at = first.start_byte();
    sink.offer(slot, at..at, Form::AddImport, 0.25, lines.into_iter().map(|line| choice(line + gap, 1.0)));
}
