//! The arguments that a call may lack.

use crate::edits::collector::Collector;
use crate::edits::ingredients::arguments;
use crate::lang::Node;
use crate::lang::spec::edits::{Choice, choice};
use crate::weights::weight;

const MAX_SIBLING_CALLS: usize = 12;

pub(super) fn missing_arguments(
    collector: &Collector,
    callee: &str,
    given: &[Node],
) -> Vec<Choice> {
    let (ingredients, scope) = (&collector.editor.ingredients, collector.scope);
    let is_given = |text: &str| {
        given
            .iter()
            .any(|argument| collector.text(*argument) == text)
    };
    let mut choices = Vec::new();
    if given.last().is_none_or(|last| {
        !collector.grammar.is_keyword_argument(*last)
            && !collector
                .grammar
                .special
                .keyword_splats
                .contains(&last.kind())
    }) {
        let unused = scope.values.iter().filter(|value| !is_given(value.text));
        choices.extend(
            unused.map(|value| choice(value.text, weight::VARIABLE_ARGUMENT * value.weight)),
        );
        choices.extend(
            collector
                .grammar
                .literals
                .iter()
                .map(|literal| choice(*literal, weight::COMMON_LITERAL_ARGUMENT)),
        );
        choices.extend(scope.literals.iter().map(|literal| {
            choice(
                literal.text,
                weight::NEARBY_LITERAL_ARGUMENT * literal.weight,
            )
        }));
    }
    let usual = collector
        .grammar
        .arguments
        .iter()
        .filter(|(callees, _)| callees.contains(&callee));
    choices.extend(
        usual
            .flat_map(|(_, arguments)| arguments.iter())
            .map(|argument| choice(*argument, weight::WELL_KNOWN_ARGUMENT)),
    );
    // What other calls of the same function pass.
    for call in ingredients
        .calls
        .get(callee)
        .into_iter()
        .flatten()
        .take(MAX_SIBLING_CALLS)
    {
        for (index, argument) in arguments(*call)
            .map(|(_, all)| all)
            .unwrap_or_default()
            .into_iter()
            .enumerate()
        {
            let fits = index == given.len()
                || collector.grammar.is_keyword_argument(argument)
                || collector.grammar.special.splats.contains(&argument.kind());
            if fits
                && !is_given(collector.text(argument))
                && scope.can_use(collector.editor, argument)
            {
                choices.push(choice(
                    collector.text(argument),
                    weight::ARGUMENT_OF_OTHER_CALL,
                ));
            }
        }
    }
    if collector.grammar.has_keyword_arguments {
        choices.extend(keyword_arguments(collector, callee, given));
    }
    choices
}

/// A setting that the caller has and does not hand on is the usual missing argument.
fn keyword_arguments(collector: &Collector, callee: &str, given: &[Node]) -> Vec<Choice> {
    let positional = given
        .iter()
        .filter(|argument| !collector.grammar.is_keyword_argument(**argument))
        .count();
    let is_taken = |name: &str| {
        given
            .iter()
            .any(|argument| collector.source.field(*argument, "name") == Some(name))
    };
    let declared = collector.editor.ingredients.signatures.get(callee);
    let open: Vec<&str> = declared
        .into_iter()
        .flatten()
        .skip(positional)
        .copied()
        .filter(|name| !is_taken(name))
        .collect();
    let mut choices = Vec::new();
    for value in &collector.scope.values {
        let name = value
            .text
            .rsplit('.')
            .next()
            .unwrap_or_default()
            .trim_start_matches('_');
        let is_passed = is_taken(name)
            || given
                .iter()
                .any(|argument| collector.text(*argument) == value.text);
        if !is_passed {
            let weight = if open.contains(&name) {
                weight::VARIABLE_NAMED_AS_PARAMETER
            } else {
                weight::VARIABLE_AS_KEYWORD * value.weight
            };
            choices.push(choice(format!("{name}={}", value.text), weight));
        }
        if ["args", "kwargs", "kw"].contains(&name) {
            choices.push(choice(
                format!("{}{name}", if name == "args" { "*" } else { "**" }),
                weight::SPREAD_ARGUMENTS,
            ));
        }
    }
    for name in open.iter().take(10) {
        let values = collector
            .scope
            .values
            .iter()
            .take(6)
            .map(|value| (value.text, weight::VARIABLE_FOR_PARAMETER));
        let (default, truths) = (
            collector.editor.ingredients.defaults.get(&(callee, *name)),
            &collector.grammar.literals[..2],
        );
        // A switch has one other position, and passing the default changes nothing.
        let is_switch = default.is_some_and(|default| truths.contains(default));
        let literals = (collector.grammar.literals[..5]
            .iter()
            .filter(|literal| Some(*literal) != default))
        .map(|literal| {
            (
                *literal,
                if is_switch && truths.contains(literal) {
                    weight::FLIPPED_FLAG
                } else {
                    weight::LITERAL_FOR_PARAMETER
                },
            )
        });
        choices.extend(
            literals
                .chain(values)
                .map(|(value, weight)| choice(format!("{name}={value}"), weight)),
        );
    }
    choices
}
