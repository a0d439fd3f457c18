//! Whole statements added, guarded, removed and moved.

use std::ops::Range;

use super::conditions::questions;
use super::{absence, fill};
use crate::edits::Form;
use crate::edits::grammar::has;
use crate::edits::sink::{Choice, Sink, choice, likeliest};
use crate::edits::site::is_documentation;
use crate::edits::slot::{Slot, Usage};
use crate::lang::{Language, Node, ancestors};

const BORROWED_STATEMENTS: usize = 30;
const GUARD_QUESTIONS: usize = 60;

pub(super) fn offer<'a>(sink: &mut Sink<'_, 'a>, slot: &Slot<'a>, slots: &[Slot<'a>]) {
    let (grammar, node) = (sink.grammar, slot.node);
    let in_block = node.parent().is_some_and(|parent| has(grammar.blocks, parent.kind()));
    let Some(indent) =
        indentation(&sink.source.text, node).filter(|_| in_block && sink.site.is_in_function())
    else {
        return;
    };
    let (text, end, is_python) = (sink.text(node), grammar.end, sink.source.language == Language::Python);
    let (start, finish) = (node.start_byte(), node.end_byte());

    for (from, to) in [("break", "continue"), ("continue", "break"), ("if ", "while "), ("while ", "if ")] {
        if text.starts_with(from)
            && (from.len() > 6 || from == "break" || node.child_by_field_name("alternative").is_none())
        {
            sink.offer(slot, start..start + from.len(), Form::Keyword, 0.01, [choice(to, 1.0)]);
        }
    }
    let is_alone = neighbour(node, true).is_none() && neighbour(node, false).is_none();
    if is_alone && is_python {
        sink.replace(slot, Form::Remove, 0.003, [choice("pass", 1.0)]);
    } else {
        sink.offer(slot, whole_lines(&sink.source.text, node), Form::Remove, 0.008, [choice("", 1.0)]);
    }
    if let Some(next) = neighbour(node, true) {
        let between = &sink.source.text[finish..next.start_byte()];
        sink.offer(
            slot,
            start..next.end_byte(),
            Form::Move,
            0.006,
            [choice([sink.text(next), between, text].concat(), 1.0)],
        );
    }
    let is_bare_value = node.kind() == "expression_statement"
        && node.named_child(0).is_some_and(|v| grammar.is_value(v.kind()));
    if is_bare_value {
        let rate = if neighbour(node, true).is_none() { 0.05 } else { 0.004 };
        sink.offer(slot, start..start, Form::Keyword, rate, [choice("return ", 1.0)]);
        // A call whose result was meant to replace its own receiver or argument.
        let assigned = slots
            .iter()
            .filter(|inner| sink.scope.locals.contains(sink.text(inner.node)) && inner.is_value());
        let targets: Vec<Choice> =
            assigned.map(|inner| choice(format!("{} = ", sink.text(inner.node)), 1.0)).collect();
        sink.offer(slot, start..start, Form::AddOperand, 0.01, targets);
    }

    let is_loop = |outer: Node| ["for_", "while_", "loop_"].iter().any(|kind| outer.kind().starts_with(kind));
    let in_loop = ancestors(node).any(is_loop);
    let mut exits = vec![(format!("return{end}"), 2.0)];
    exits.extend(["continue", "break"].iter().filter(|_| in_loop).map(|word| (format!("{word}{end}"), 3.0)));
    let returned = grammar
        .literals
        .iter()
        .map(|literal| (*literal, 0.5))
        .chain(sink.scope.values.iter().take(4).map(|v| (v.text, v.weight)));
    exits.extend(returned.map(|(value, weight)| (format!("return {value}{end}"), weight)));

    let mut added: Vec<Choice> = borrowed_statements(sink);
    let used = slots
        .iter()
        .filter(|inner| inner.usage != Usage::Target && sink.scope.locals.contains(sink.text(inner.node)));
    for name in used.map(|inner| sink.text(inner.node)).filter(|name| *name != "self").take(4) {
        let converted = fill(sink, grammar.wrappers, name)
            .into_iter()
            .take(12)
            .chain(fill(sink, grammar.methods, name).into_iter().take(4));
        added.extend(converted.map(|value| value.map(|value| format!("{name} = {value}{end}")).times(0.1)));
    }
    sink.offer(
        slot,
        start..start,
        Form::AddStatement,
        0.02,
        added.into_iter().map(|one| one.map(|new| format!("{new}\n{indent}"))),
    );
    let mut following = borrowed_statements(sink);
    following.extend(exits.iter().map(|(exit, weight)| {
        choice(exit, weight * if neighbour(node, true).is_none() { 1.0 } else { 0.1 })
    }));
    let line_end = whole_lines(&sink.source.text, node).end;
    let line_end = start + sink.source.text[start..line_end].trim_end_matches(['\r', '\n']).len();
    sink.offer(
        slot,
        line_end..line_end,
        Form::AddStatement,
        0.015,
        following.into_iter().map(|one| one.map(|new| format!("\n{indent}{new}"))),
    );

    let step = if indent.contains('\t') {
        "\t"
    } else if is_python || indent.len() % 4 == 0 {
        "    "
    } else {
        "  "
    };
    let guarded = |question: &str, body: &str| {
        let body = body.replace('\n', &format!("\n{step}"));
        let layout = grammar.guard.replace('\t', step).replace('\n', &format!("\n{indent}"));
        let (before, after) = layout.split_once('@').unwrap_or_default();
        [&before.replacen('$', question, 1), &body, after].concat()
    };
    let likely = likeliest(questions(sink, slots), GUARD_QUESTIONS);
    let early_exits = |asked: &[Choice]| -> Vec<Choice> {
        let leaving = |(exit, weight): &(String, f32), one: &Choice| {
            one.clone().map(|q| format!("{}\n{indent}", guarded(&q, exit))).times(*weight)
        };
        exits.iter().flat_map(|exit| asked.iter().map(move |one| leaving(exit, one))).collect()
    };
    let conditional = |asked: Vec<Choice>| -> Vec<Choice> {
        asked.into_iter().filter(|_| text.len() < 300).map(|one| one.map(|q| guarded(&q, text))).collect()
    };
    // Guards mostly stand at the top of a function or a loop.
    let opens_a_body = neighbour(node, false).is_none_or(is_documentation)
        && node
            .parent()
            .and_then(|block| block.parent())
            .is_some_and(|owner| Some(owner) == sink.site.function || is_loop(owner));
    let rate = if opens_a_body { 0.09 } else { 0.02 };
    sink.offer(slot, start..start, Form::AddCondition, rate, early_exits(&likely));
    sink.replace(slot, Form::AddCondition, 0.01, conditional(likely));
    sink.offer(slot, start..start, Form::AddCondition, 0.15, early_exits(&absence::is_missing(sink, slots)));
    sink.replace(slot, Form::AddCondition, 0.03, conditional(absence::is_there(sink, slots)));
}

/// One-line statements of this file that would make sense here, the nearest first.
fn borrowed_statements(sink: &Sink) -> Vec<Choice> {
    let line = *sink.site.lines.start();
    let simple = |site: &&crate::edits::Site| {
        site.head == site.node.byte_range() && site.lines.start() == site.lines.end()
    };
    let mut sites: Vec<_> =
        sink.editor.pantry.sites.iter().filter(|site| site.is_in_function()).filter(simple).collect();
    sites.sort_by_key(|site| site.lines.start().abs_diff(line));
    let usable = sites
        .into_iter()
        .skip(1)
        .take(10 * BORROWED_STATEMENTS)
        .filter(|site| sink.scope.can_use(sink.editor, site.node));
    let weight =
        |site: &crate::edits::Site| 0.3 + 1.0 / (1.0 + site.lines.start().abs_diff(line) as f32 / 10.0);
    usable.take(BORROWED_STATEMENTS).map(|site| choice(sink.text(site.node), weight(site))).collect()
}

/// The statement after or before this one in its block.
pub(super) fn neighbour<'a>(node: Node<'a>, after: bool) -> Option<Node<'a>> {
    let step = |node: &Node<'a>| if after { node.next_named_sibling() } else { node.prev_named_sibling() };
    std::iter::successors(step(&node), step).find(|other| !other.is_extra())
}

/// `None` if other code stands before the node on its line.
pub(super) fn indentation<'t>(text: &'t str, node: Node) -> Option<&'t str> {
    Some(&text[whole_lines(text, node).start..node.start_byte()]).filter(|before| before.trim().is_empty())
}

pub(super) fn whole_lines(text: &str, node: Node) -> Range<usize> {
    let start = text[..node.start_byte()].rfind('\n').map_or(0, |at| at + 1);
    start..text[node.end_byte()..].find('\n').map_or(text.len(), |at| node.end_byte() + at + 1)
}
