//! Puts to use what the code defines and then leaves alone: a function that nothing calls, a parameter that is not kept.

use crate::edits::collector::Collector;
use crate::edits::ingredients::{Function, arguments, parameters};
use crate::edits::{Form, words};
use crate::lang::spec::edits::{Slot, choice};
use crate::lang::{Node, descendants, indentation, line_of, whole_lines};
use crate::weights::{nearness, place, rate, weight};

const MAX_FUNCTIONS: usize = 8;
const MAX_REPLACED_BYTES: usize = 200;

pub(super) fn offer<'a>(collector: &mut Collector<'_, 'a>, slot: &Slot<'a>) {
    call_in_place_of(collector, slot);
    if slot.node == collector.site.node {
        keep_a_parameter(collector, slot);
    }
}

/// `os.environ.get(key)` becomes `self._lookup(key)`.
fn call_in_place_of<'a>(collector: &mut Collector<'_, 'a>, slot: &Slot<'a>) {
    let (grammar, node) = (collector.grammar, slot.node);
    let is_computed = [grammar.call, grammar.index].contains(&node.kind());
    if !slot.is_value() || !is_computed || node.byte_range().len() > MAX_REPLACED_BYTES {
        return;
    }
    let own_name = collector.site.owner(collector.source).map(|it| it.0);
    let mut functions: Vec<(&Function, f32)> = (collector.editor.ingredients.uncalled.iter())
        .filter(|function| Some(function.name) != own_name)
        .map(|function| (function, weight_at(function, node)))
        .collect();
    functions.sort_by(|a, b| b.1.total_cmp(&a.1));
    functions.truncate(MAX_FUNCTIONS);

    let mut choices = Vec::new();
    for (function, weight) in &functions {
        let receiver = match function.is_method {
            true if collector.scope.locals.contains("self") => "self.",
            true => continue,
            false => "",
        };
        for given in argument_lists(collector, node, function) {
            let call = format!("{receiver}{}({})", function.name, given.join(", "));
            choices.push(choice(call, *weight));
        }
    }
    // Other files may well call a public function.
    let rate = if functions.iter().any(|(function, _)| function.is_private) {
        rate::CALL_UNUSED_FUNCTION
    } else {
        rate::CALL_UNUSED_FUNCTION / weight::UNUSED_PRIVATE_FUNCTION
    };
    collector.replace(slot, Form::Function, rate, choices);
}

fn weight_at(function: &Function, node: Node) -> f32 {
    let distance = function.line.abs_diff(line_of(node)) as f32;
    let near = nearness::DISTANT_CALL + 1.0 / (1.0 + distance / nearness::CALL_HALVING_LINES);
    if function.is_private {
        near * weight::UNUSED_PRIVATE_FUNCTION
    } else {
        near
    }
}

/// The arguments that `node` has, the variables that are named as the parameters, or one variable that `node` uses.
fn argument_lists<'a>(
    collector: &Collector<'_, 'a>,
    node: Node<'a>,
    function: &Function<'a>,
) -> Vec<Vec<&'a str>> {
    let is_local = |name: &&str| collector.scope.locals.contains(name) && *name != "self";
    let mut lists = Vec::new();
    if let Some((_, given)) = arguments(node)
        && (1..=function.parameters.len()).contains(&given.len())
    {
        lists.push(given.iter().map(|it| collector.text(*it)).collect());
    }
    if function.parameters.iter().all(is_local) {
        lists.push(function.parameters.clone());
    }
    if function.parameters.len() == 1 {
        let names = descendants(node).filter(|it| it.kind() == "identifier");
        let variables = names.map(|it| collector.text(it)).filter(is_local);
        lists.extend(variables.map(|name| vec![name]));
    }
    lists.sort();
    lists.dedup();
    lists
}

/// After `self.width = width` comes `self.height = height`.
fn keep_a_parameter(collector: &mut Collector, slot: &Slot) -> Option<()> {
    let (source, site) = (collector.source, collector.site);
    let (receiver, _) = site.target(source)?.split_once('.')?;
    if !["self", "this"].contains(&receiver) {
        return None;
    }
    let indent = indentation(&source.text, slot.node)?;
    let line_end = source.text[..whole_lines(&source.text, slot.node).end]
        .trim_end_matches(['\r', '\n'])
        .len();
    let declared = parameters(source, site.function?);
    for name in site.unused_parameters(source) {
        let previous = declared.iter().take_while(|it| **it != name).last();
        let is_in_order = words(collector.text(slot.node)).any(|word| Some(&word) == previous);
        let share = if is_in_order {
            1.0
        } else {
            place::OUT_OF_ORDER
        };
        let end = collector.grammar.end;
        let line = choice(format!("\n{indent}{receiver}.{name} = {name}{end}"), 1.0);
        let rate = rate::KEEP_PARAMETER * share;
        collector.offer(slot, line_end..line_end, Form::AddStatement, rate, [line]);
    }
    Some(())
}
