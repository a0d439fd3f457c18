//! The elements that a list may lack.

use crate::edits::collector::Collector;
use crate::lang::spec::edits::{Choice, choice};
use crate::lang::{Node, named_children};
use crate::weights::weight;

const MAX_COMPARED: usize = 30;

/// More of the same kind as `present`.
pub(super) fn more_elements(collector: &Collector, present: &[Node]) -> Vec<Choice> {
    let (grammar, ingredients, hints) = (
        collector.grammar,
        &collector.editor.ingredients,
        collector.editor.hints,
    );
    let texts: Vec<&str> = present
        .iter()
        .map(|element| collector.text(*element))
        .collect();
    let mut pool: Vec<(&str, f32)> = collector
        .scope
        .values
        .iter()
        .map(|value| (value.text, weight::VARIABLE_ELEMENT * value.weight))
        .collect();
    pool.extend(
        grammar
            .literals
            .iter()
            .map(|literal| (*literal, weight::COMMON_LITERAL_ELEMENT)),
    );
    let (mut made, mut from_tests) = (Vec::new(), Vec::new());
    if let Some(string) = present
        .iter()
        .find(|element| grammar.strings.contains(&element.kind()))
    {
        pool.extend(
            ingredients
                .strings
                .keys()
                .take(60)
                .map(|other| (*other, weight::STRING_ELEMENT)),
        );
        pool.extend(
            collector
                .scope
                .literals
                .iter()
                .map(|other| (other.text, other.weight)),
        );
        let quote = &collector.text(*string)[collector.text(*string).len() - 1..];
        // A list of words may lack one that the failure shows, in whatever case.
        if texts
            .iter()
            .all(|text| text.matches(|c: char| !c.is_alphabetic()).count() == 2)
        {
            let is_upper = texts.iter().all(|text| !text.contains(char::is_lowercase));
            let cased = hints.names.iter().take(60).map(|word| {
                if is_upper {
                    word.to_uppercase()
                } else {
                    word.clone()
                }
            });
            from_tests.extend(cased.map(|word| format!("{quote}{word}{quote}")));
        }
        from_tests.extend(
            hints
                .strings
                .iter()
                .map(|other| format!("{quote}{other}{quote}")),
        );
    } else if present
        .iter()
        .any(|element| grammar.numbers.contains(&element.kind()))
    {
        pool.extend(
            ingredients
                .numbers
                .keys()
                .take(30)
                .map(|other| (*other, weight::NUMBER_ELEMENT)),
        );
        from_tests.extend(hints.numbers.iter().cloned());
    } else if present
        .iter()
        .all(|element| element.kind() == "identifier" || element.kind() == grammar.member.kind)
    {
        pool.extend(
            texts
                .iter()
                .flat_map(|text| grammar.relatives(text))
                .map(|other| (other, weight::RELATED_ELEMENT)),
        );
        if let Some((owner, _)) = present.last().and_then(|last| grammar.member_parts(*last)) {
            let siblings = ingredients.members_of(collector.text(owner)).take(60);
            made.extend(siblings.map(|name| {
                (
                    format!("{}.{name}", collector.text(owner)),
                    collector.editor.mention(name),
                )
            }));
        }
        pool.extend(
            hints
                .errors
                .iter()
                .map(|error| (error.as_str(), weight::RAISED_ERROR_ELEMENT)),
        );
        // One handler may lack several errors, each raised in another test.
        let uncaught: Vec<&str> = (hints.errors.iter().map(String::as_str))
            .filter(|error| !texts.contains(error))
            .collect();
        if uncaught.len() > 1 {
            made.push((uncaught.join(", "), weight::RAISED_ERROR_ELEMENT));
        }
        let types = ingredients
            .names
            .keys()
            .filter(|name| name.starts_with(char::is_uppercase))
            .copied();
        let builtin = grammar.built_in_types.iter().copied();
        pool.extend(
            types
                .take(40)
                .chain(builtin)
                .map(|name| (name, weight::TYPE_ELEMENT * collector.editor.mention(name))),
        );
    }
    pool.extend(companions(collector, &texts));
    pool.extend(made.iter().map(|(text, weight)| (text.as_str(), *weight)));
    let own = pool
        .into_iter()
        .filter(|(text, _)| !texts.contains(text))
        .map(|(text, weight)| choice(text, weight));
    own.chain(
        from_tests
            .into_iter()
            .map(|text| choice(text, 1.0).seen_only_in_tests()),
    )
    .collect()
}

/// What the file's other lists hold beside these elements. Lists that should agree drift apart.
fn companions<'a>(collector: &Collector<'_, 'a>, present: &[&str]) -> Vec<(&'a str, f32)> {
    let mut found = Vec::new();
    for list in collector
        .editor
        .ingredients
        .collections
        .iter()
        .filter(|it| it.named_child_count() <= MAX_COMPARED)
    {
        let (shared, others): (Vec<Node>, Vec<Node>) = named_children(*list)
            .into_iter()
            .partition(|element| present.contains(&collector.text(*element)));
        let overlap = shared.len() as f32 / (present.len() + others.len()) as f32;
        if shared.len() >= 2 {
            let usable = others
                .into_iter()
                .filter(|other| collector.scope.can_use(collector.editor, *other));
            found.extend(usable.map(|other| {
                (
                    collector.text(other),
                    weight::ELEMENT_OF_SIMILAR_LIST * overlap,
                )
            }));
        }
    }
    found
}
