//! Whole statements added, guarded, removed and moved.

use super::conditions::questions;
use super::{absence, fill};
use crate::edits::collector::{Collector, likeliest};
use crate::edits::site::is_documentation;
use crate::edits::{Form, Site};
use crate::lang::spec::edits::{Choice, EditGrammar, Slot, Usage, choice};
use crate::lang::{Node, ancestors, indentation, next_statement, previous_statement, whole_lines};
use crate::weights::{nearness, rate, weight};

const BORROWED_STATEMENTS: usize = 30;
const GUARD_QUESTIONS: usize = 60;
const MAX_GUARDED_BYTES: usize = 300;

pub(super) fn offer<'a>(collector: &mut Collector<'_, 'a>, slot: &Slot<'a>, slots: &[Slot<'a>]) {
    let in_block = slot
        .node
        .parent()
        .is_some_and(|parent| collector.grammar.blocks.contains(&parent.kind()));
    let Some(indent) = indentation(&collector.source.text, slot.node)
        .filter(|_| in_block && collector.site.is_in_function())
    else {
        return;
    };
    let exits = exits(collector, slot.node);
    change_keyword(collector, slot);
    remove_or_move(collector, slot);
    use_value(collector, slot, slots);
    add_before(collector, slot, slots, indent);
    add_after(collector, slot, &exits, indent);
    add_guard(collector, slot, slots, &exits, indent);
}

fn change_keyword(collector: &mut Collector, slot: &Slot) {
    let (node, start) = (slot.node, slot.node.start_byte());
    if node.child_by_field_name("alternative").is_some() {
        return;
    }
    for (from, to) in [
        ("break", "continue"),
        ("continue", "break"),
        ("if ", "while "),
        ("while ", "if "),
    ] {
        if collector.text(node).starts_with(from) {
            collector.offer(
                slot,
                start..start + from.len(),
                Form::Keyword,
                rate::OTHER_KEYWORD,
                [choice(to, 1.0)],
            );
        }
    }
}

fn remove_or_move(collector: &mut Collector, slot: &Slot) {
    let (node, next) = (slot.node, next_statement(slot.node));
    let is_alone = next.is_none() && previous_statement(node).is_none();
    match collector.grammar.empty_statement.filter(|_| is_alone) {
        Some(empty) => {
            collector.replace(slot, Form::Remove, rate::EMPTY_BLOCK, [choice(empty, 1.0)])
        }
        None => collector.offer(
            slot,
            whole_lines(&collector.source.text, node),
            Form::Remove,
            rate::REMOVE_STATEMENT,
            [choice("", 1.0)],
        ),
    }
    if let Some(next) = next {
        let between = &collector.source.text[node.end_byte()..next.start_byte()];
        let swapped = [collector.text(next), between, collector.text(node)].concat();
        collector.offer(
            slot,
            node.start_byte()..next.end_byte(),
            Form::Move,
            rate::SWAP_STATEMENTS,
            [choice(swapped, 1.0)],
        );
    }
}

/// A value that is thrown away was meant to be returned, or to replace its own receiver or argument.
fn use_value(collector: &mut Collector, slot: &Slot, slots: &[Slot]) {
    let (node, start) = (slot.node, slot.node.start_byte());
    let is_bare_value = node.kind() == "expression_statement"
        && node
            .named_child(0)
            .is_some_and(|it| collector.grammar.is_value(it.kind()));
    if !is_bare_value {
        return;
    }
    let rate = if next_statement(node).is_none() {
        rate::RETURN_LAST_VALUE
    } else {
        rate::RETURN_EARLIER_VALUE
    };
    collector.offer(
        slot,
        start..start,
        Form::Keyword,
        rate,
        [choice("return ", 1.0)],
    );
    let used = slots
        .iter()
        .filter(|inner| inner.is_value())
        .map(|inner| collector.text(inner.node));
    let locals = used.filter(|name| collector.scope.locals.contains(name));
    let targets: Vec<Choice> = locals
        .map(|name| choice(format!("{name} = "), 1.0))
        .collect();
    collector.offer(
        slot,
        start..start,
        Form::AddOperand,
        rate::ASSIGN_DISCARDED_VALUE,
        targets,
    );
}

fn is_loop(node: Node) -> bool {
    ["for_", "while_", "loop_"]
        .iter()
        .any(|kind| node.kind().starts_with(kind))
}

/// Statements that leave the function, or the loop around `node`.
fn exits(collector: &Collector, node: Node) -> Vec<Choice> {
    let end = collector.grammar.end;
    let returning = |value: &str, weight| choice(format!("return {value}{end}"), weight);
    let mut exits = vec![choice(format!("return{end}"), weight::BARE_RETURN)];
    if ancestors(node).any(is_loop) {
        exits.extend(
            ["continue", "break"].map(|word| choice(format!("{word}{end}"), weight::LOOP_EXIT)),
        );
    }
    exits.extend(
        collector
            .grammar
            .literals
            .iter()
            .map(|literal| returning(literal, weight::RETURN_OF_LITERAL)),
    );
    exits.extend(
        collector
            .scope
            .values
            .iter()
            .take(4)
            .map(|value| returning(value.text, value.weight)),
    );
    exits
}

/// A statement from elsewhere in the file, or a conversion of a variable that this one uses.
fn add_before(collector: &mut Collector, slot: &Slot, slots: &[Slot], indent: &str) {
    let (grammar, start) = (collector.grammar, slot.node.start_byte());
    let mut added = borrowed_statements(collector);
    let used = slots
        .iter()
        .filter(|inner| inner.usage != Usage::Target)
        .map(|inner| collector.text(inner.node));
    for name in used
        .filter(|name| collector.scope.locals.contains(name) && *name != "self")
        .take(4)
    {
        let wrapped = fill(collector, grammar.wrappers, name).into_iter().take(12);
        let called = fill(collector, grammar.methods, name).into_iter().take(4);
        for converted in wrapped.chain(called) {
            added.push(
                converted
                    .map(|value| format!("{name} = {value}{}", grammar.end))
                    .times(weight::CONVERSION_STATEMENT),
            );
        }
    }
    let lines = added
        .into_iter()
        .map(|one| one.map(|new| format!("{new}\n{indent}")));
    collector.offer(
        slot,
        start..start,
        Form::AddStatement,
        rate::STATEMENT_BEFORE,
        lines,
    );
}

fn add_after(collector: &mut Collector, slot: &Slot, exits: &[Choice], indent: &str) {
    let (node, text) = (slot.node, &collector.source.text);
    let factor = if next_statement(node).is_none() {
        1.0
    } else {
        weight::EXIT_IN_MID_BLOCK
    };
    let mut added = borrowed_statements(collector);
    added.extend(exits.iter().map(|exit| exit.clone().times(factor)));
    let line_end = text[..whole_lines(text, node).end]
        .trim_end_matches(['\r', '\n'])
        .len();
    let lines = added
        .into_iter()
        .map(|one| one.map(|new| format!("\n{indent}{new}")));
    collector.offer(
        slot,
        line_end..line_end,
        Form::AddStatement,
        rate::STATEMENT_AFTER,
        lines,
    );
}

/// An early exit before the statement, or a condition around it.
fn add_guard<'a>(
    collector: &mut Collector<'_, 'a>,
    slot: &Slot<'a>,
    slots: &[Slot<'a>],
    exits: &[Choice],
    indent: &str,
) {
    let (grammar, node, text) = (collector.grammar, slot.node, collector.text(slot.node));
    let start = node.start_byte();
    let early_exits = |questions: &[Choice]| {
        let mut choices = Vec::new();
        for exit in exits {
            let line = |question: String| {
                format!(
                    "{}\n{indent}",
                    guarded(grammar, indent, &question, &exit.text)
                )
            };
            choices.extend(
                questions
                    .iter()
                    .map(|question| question.clone().map(line).times(exit.weight)),
            );
        }
        choices
    };
    let conditional = |questions: Vec<Choice>| -> Vec<Choice> {
        let around = |question: String| guarded(grammar, indent, &question, text);
        questions
            .into_iter()
            .filter(|_| text.len() < MAX_GUARDED_BYTES)
            .map(|one| one.map(around))
            .collect()
    };
    // Guards mostly stand at the top of a function or a loop.
    let owner = node.parent().and_then(|block| block.parent());
    let opens_a_body = previous_statement(node)
        .is_none_or(|it| is_documentation(collector.grammar, it))
        && owner.is_some_and(|owner| Some(owner) == collector.site.function || is_loop(owner));
    let rate = if opens_a_body {
        rate::EARLY_EXIT_AT_TOP
    } else {
        rate::EARLY_EXIT
    };
    let likely = likeliest(questions(collector, slots), GUARD_QUESTIONS);
    collector.offer(
        slot,
        start..start,
        Form::AddCondition,
        rate,
        early_exits(&likely),
    );
    collector.replace(
        slot,
        Form::AddCondition,
        rate::MAKE_CONDITIONAL,
        conditional(likely),
    );
    collector.offer(
        slot,
        start..start,
        Form::AddCondition,
        rate::EARLY_EXIT_ON_NULL,
        early_exits(&absence::is_missing(collector, slots)),
    );
    collector.replace(
        slot,
        Form::AddCondition,
        rate::SKIP_ON_NULL,
        conditional(absence::is_there(collector, slots)),
    );
}

/// `body` under `question`, for a line that starts with `indent`.
fn guarded(grammar: &EditGrammar, indent: &str, question: &str, body: &str) -> String {
    let step = match grammar.indent {
        _ if indent.contains('\t') => "\t",
        Some(step) => step,
        None if indent.len().is_multiple_of(4) => "    ",
        None => "  ",
    };
    let body = body.replace('\n', &format!("\n{step}"));
    let layout = grammar
        .guard
        .replace('\t', step)
        .replace('\n', &format!("\n{indent}"));
    let (before, after) = layout.split_once('@').unwrap_or_default();
    [&before.replacen('$', question, 1), &body, after].concat()
}

/// One-line statements of this file that would make sense here, the nearest first.
fn borrowed_statements(collector: &Collector) -> Vec<Choice> {
    let line = *collector.site.lines.start();
    let simple = |site: &&Site| {
        site.head == site.node.byte_range() && site.lines.start() == site.lines.end()
    };
    let mut sites: Vec<_> = collector
        .editor
        .ingredients
        .sites
        .iter()
        .filter(|site| site.is_in_function())
        .filter(simple)
        .collect();
    sites.sort_by_key(|site| site.lines.start().abs_diff(line));
    let usable = sites
        .into_iter()
        .skip(1)
        .take(10 * BORROWED_STATEMENTS)
        .filter(|site| collector.scope.can_use(collector.editor, site.node));
    let weight = |site: &Site| {
        nearness::DISTANT_STATEMENT
            + 1.0
                / (1.0
                    + site.lines.start().abs_diff(line) as f32 / nearness::STATEMENT_HALVING_LINES)
    };
    usable
        .take(BORROWED_STATEMENTS)
        .map(|site| choice(collector.text(site.node), weight(site)))
        .collect()
}
