//! Conditions negated, asked another way, tightened and loosened.

use super::{absence, fill};
use crate::edits::collector::Collector;
use crate::edits::ingredients::MAX_EXPRESSION_BYTES;
use crate::edits::precedence::{bracketed, precedence};
use crate::edits::slot::tightness;
use crate::edits::{Form, words};
use crate::lang::spec::edits::{Choice, Slot, Usage, choice};
use crate::lang::{descendants, named_children};
use crate::weights::{place, rate, weight};

const SUBJECTS: usize = 8;
const BORROWED_CONDITIONS: usize = 30;

pub(super) fn offer<'a>(collector: &mut Collector<'_, 'a>, slot: &Slot<'a>, slots: &[Slot<'a>]) {
    let (grammar, node, text) = (collector.grammar, slot.node, collector.text(slot.node));
    let [not, and, or] = grammar.logic;
    let level = tightness(collector.source, grammar, node);
    let is_returned = slot.parent.kind().starts_with("return") && slot.is_value();
    let is_truth = slot.is_value() && (precedence(or)..=precedence("==")).contains(&level);
    if (slot.usage != Usage::Condition && !is_truth && !is_returned)
        || node.kind() == "parenthesized_expression"
    {
        return;
    }
    if !grammar.unary.contains(&node.kind()) {
        let operand = if level == precedence("==") {
            collector.atom(node)
        } else {
            collector.operand(node, precedence(not.trim()))
        };
        // A comparison is better negated by its operator.
        let rate = if slot.usage == Usage::Condition && level != precedence("==") {
            rate::NEGATE_CONDITION
        } else {
            rate::NEGATE_COMPARISON_OR_RESULT
        };
        collector.replace(
            slot,
            Form::Negate,
            rate,
            [choice(format!("{not}{operand}"), 1.0)],
        );
    }
    if slot.usage != Usage::Condition && !is_truth {
        return;
    }
    for ways in grammar.retests {
        // The longest match first, since `$` alone matches anything.
        let subject = (ways.iter().rev())
            .find_map(|way| {
                way.split_once('$')
                    .and_then(|(before, after)| text.strip_prefix(before)?.strip_suffix(after))
            })
            .filter(|subject| {
                !subject.contains(' ') && !subject.starts_with('!') && !is_flag(collector, subject)
            });
        if let Some(subject) = subject {
            let others = ways.iter().enumerate().map(|(index, way)| {
                let asked = way.replace('$', subject);
                let level = if *way == "$" {
                    level.max(precedence("=="))
                } else {
                    precedence("not")
                };
                choice(
                    bracketed(&asked, level, slot.binding),
                    if index < 2 {
                        weight::COMMON_RETEST
                    } else {
                        1.0
                    },
                )
            });
            collector.replace(slot, Form::Retest, rate::RETEST, others);
        }
    }
    // A part of a longer condition gets a share too, but the whole is the usual place.
    let share = if slot.binding > 1 {
        place::PART_OF_CONDITION
    } else {
        1.0
    };
    let (is_comparison, range) = (level == precedence("=="), node.byte_range());
    let inside: Vec<Slot> = slots
        .iter()
        .filter(|it| range.contains(&it.node.start_byte()))
        .copied()
        .collect();
    for (word, rate) in [(and, rate::ADD_AND), (or, rate::ADD_OR)] {
        let level = precedence(word);
        let present = collector.operand(node, level);
        let joined = |first: &str, second: &str| {
            bracketed(&format!("{first} {word} {second}"), level, slot.binding).into_owned()
        };
        let after: Vec<Choice> = questions(collector, slots)
            .into_iter()
            .map(|asked| asked.map(|q| joined(&present, &q)))
            .collect();
        let before = questions(collector, slots).into_iter().map(|asked| {
            asked
                .map(|q| joined(&q, &present))
                .times(weight::LEADING_CONDITION)
        });
        let both: Vec<Choice> = after.into_iter().chain(before).collect();
        collector.replace(slot, Form::AddCondition, rate * share, both);
        // `a != 1 and a != 2`, or `a == 1 or a == 2`: the other pairings are constant.
        if is_comparison && text.contains(if word == and { " !=" } else { " ==" }) {
            let cases = with_other_literals(collector, &inside).into_iter();
            let extended: Vec<Choice> = cases
                .map(|case| case.map(|q| joined(&present, &q)))
                .collect();
            collector.replace(slot, Form::AddCondition, rate::ADD_COMPARED_CASE, extended);
        }
        if word == and {
            let checks = absence::is_there(collector, &inside).into_iter();
            let checked: Vec<Choice> = checks
                .map(|check| check.map(|q| joined(&q, &present)))
                .collect();
            collector.replace(
                slot,
                Form::AddCondition,
                rate::ADD_NULL_CHECK * share,
                checked,
            );
        }
    }
    let others = questions(collector, slots);
    collector.replace(slot, Form::Operand, rate::OTHER_CONDITION * share, others);
}

/// A parameter that is declared as true or false. Asking whether it is set would make the condition constant.
fn is_flag(collector: &Collector, name: &str) -> bool {
    let parameters = collector
        .site
        .function
        .and_then(|function| function.child_by_field_name("parameters"));
    parameters
        .map(named_children)
        .unwrap_or_default()
        .into_iter()
        .any(|parameter| {
            let declared: Vec<&str> = words(collector.text(parameter)).collect();
            declared.first() == Some(&name)
                && collector.grammar.literals[..2].contains(declared.last().unwrap_or(&name))
        })
}

/// Conditions that could be asked at this site: about its own values first, and those the file asks elsewhere.
pub(super) fn questions<'a>(collector: &Collector<'_, 'a>, slots: &[Slot<'a>]) -> Vec<Choice> {
    let is_used_here = |text: &str| slots.iter().any(|slot| collector.text(slot.node) == text);
    let mut subjects: Vec<(&str, f32)> = (collector.scope.values.iter())
        .map(|value| {
            (
                value.text,
                value.weight
                    * if is_used_here(value.text) {
                        weight::SUBJECT_USED_HERE
                    } else {
                        1.0
                    },
            )
        })
        .collect();
    // What the statement takes a member from may be missing, however long its name.
    let receivers = slots
        .iter()
        .filter(|slot| slot.usage == Usage::Receiver && slot.node.kind() != "identifier");
    let receivers = receivers
        .map(|slot| collector.text(slot.node))
        .filter(|text| text.len() <= MAX_EXPRESSION_BYTES);
    for receiver in receivers.take(SUBJECTS / 2) {
        if subjects.iter().all(|(known, _)| *known != receiver) {
            subjects.push((receiver, weight::RECEIVER_AS_SUBJECT));
        }
    }
    subjects.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut choices = Vec::new();
    for (rank, (subject, weight)) in subjects.into_iter().take(2 * SUBJECTS).enumerate() {
        // Further values are only asked the commonest questions.
        let templates = &collector.grammar.questions[..if rank < SUBJECTS / 2 {
            collector.grammar.questions.len()
        } else {
            4
        }];
        choices.extend(
            fill(collector, templates, subject)
                .into_iter()
                .map(|asked| asked.times(weight)),
        );
    }
    choices.extend(with_other_literals(collector, slots));
    let line = *collector.site.lines.start();
    let mut conditions: Vec<_> = collector.editor.ingredients.conditions.iter().collect();
    conditions.sort_by_key(|condition| condition.start_position().row.abs_diff(line));
    let parts = conditions
        .into_iter()
        .take(4 * BORROWED_CONDITIONS)
        .flat_map(|condition| {
            descendants(*condition).filter(|part| {
                let level = tightness(collector.source, collector.grammar, *part);
                level == precedence("==")
                    || (part.kind() == collector.grammar.call
                        && part.parent().is_some_and(|p| !p.kind().starts_with("arg")))
            })
        });
    let usable = parts.filter(|part| {
        part.byte_range().len() <= MAX_EXPRESSION_BYTES
            && collector.scope.can_use(collector.editor, *part)
    });
    for part in usable.take(BORROWED_CONDITIONS) {
        choices.push(choice(collector.text(part), weight::CONDITION_OF_FILE));
        choices.push(choice(
            format!("{}{}", collector.grammar.logic[0], collector.atom(part)),
            weight::NEGATED_CONDITION_OF_FILE,
        ));
    }
    choices
}

/// The statement's own comparisons, each with another of the function's literals: the case that was forgotten.
fn with_other_literals<'a>(collector: &Collector<'_, 'a>, slots: &[Slot<'a>]) -> Vec<Choice> {
    let compared = slots.iter().filter(|slot| {
        collector.grammar.is_literal(slot.node.kind())
            && slot.node.end_byte() == slot.parent.end_byte()
            && tightness(collector.source, collector.grammar, slot.parent) == precedence("==")
    });
    let is_string = |literal: &str| literal.ends_with(['"', '\'']);
    let mut choices = Vec::new();
    for slot in compared.take(2) {
        let (head, present) = (
            &collector.source.text[slot.parent.start_byte()..slot.node.start_byte()],
            collector.text(slot.node),
        );
        let others = collector
            .scope
            .literals
            .iter()
            .filter(|it| it.text != present && is_string(it.text) == is_string(present));
        choices.extend(others.take(SUBJECTS).map(|other| {
            choice(
                format!("{head}{}", other.text),
                weight::COMPARISON_WITH_OTHER_LITERAL * other.weight,
            )
        }));
    }
    choices
}
