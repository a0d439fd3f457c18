//! Edits that only Python has: indentation, keywords, slices, tuples of types, and imports.

use super::edits::GRAMMAR;
use crate::lang::import_edits::{self, Group};
use crate::lang::spec::edits::{Choice, EditContext, Form, Slot, Usage, choice};
use crate::lang::{
    Node, Source, ancestors, indentation, named_children, next_statement, previous_statement,
    whole_lines,
};
use crate::weights::{rate, weight};

/// Standard modules that get used without being imported, each with its names that do.
#[rustfmt::skip]
const STANDARD_NAMES: &[(&str, &[&str])] = &[
    ("collections", &["Counter", "OrderedDict", "defaultdict", "deque", "namedtuple"]),
    ("copy", &["deepcopy"]),
    ("dataclasses", &["dataclass", "field"]),
    ("datetime", &["date", "datetime", "timedelta", "timezone"]),
    ("decimal", &["Decimal"]),
    ("enum", &["Enum"]),
    ("fractions", &["Fraction"]),
    ("functools", &["cache", "lru_cache", "partial", "reduce", "wraps"]),
    ("itertools", &["chain", "combinations", "groupby", "islice", "permutations", "product"]),
    ("math", &["ceil", "floor", "gcd", "inf", "pi", "sqrt"]),
    ("operator", &["attrgetter", "itemgetter"]),
    ("pathlib", &["Path"]),
    ("typing", &["Any", "Callable", "Dict", "Iterable", "List", "Optional", "Tuple", "Union"]),
];
/// Those that are only used under their own name.
#[rustfmt::skip]
const STANDARD_MODULES: &[&str] = &[
    "base64", "bisect", "csv", "hashlib", "heapq", "io", "json", "logging", "os", "random", "re",
    "statistics", "string", "sys", "textwrap", "time", "uuid", "warnings",
];

pub(super) fn offer<'a>(context: &mut dyn EditContext<'a>, slot: &Slot<'a>) {
    let (source, node) = (context.source(), slot.node);
    let (whole, front) = (node.byte_range(), node.start_byte()..node.start_byte());
    offer_by_kind(context, slot);
    if is_one_of_several_allowed(source, slot) {
        let in_tuple =
            |more: Choice| more.map(|more| format!("({}, {more})", source.text_of(node)));
        let tuples = context.more_like(node).into_iter().map(in_tuple).collect();
        context.offer(slot, whole, Form::AddElement, rate::WIDEN_TO_TUPLE, tuples);
    }
    if slot.parent.kind() == "argument_list" && slot.is_value() {
        context.offer(
            slot,
            front.clone(),
            Form::Operator,
            rate::SPREAD_ARGUMENT,
            vec![choice("*", 1.0), choice("**", weight::KEYWORD_SPREAD)],
        );
    }
    if node.kind() == "call"
        && ancestors(node).any(|outer| source.text_of(outer).starts_with("async def"))
    {
        context.offer(
            slot,
            front,
            Form::Keyword,
            rate::ADD_AWAIT,
            equally(&["await "]),
        );
    }
    if context.is_statement_of_function(node) {
        reindent(context, slot);
    }
}

fn offer_by_kind<'a>(context: &mut dyn EditContext<'a>, slot: &Slot<'a>) {
    let (source, node) = (context.source(), slot.node);
    let (text, start, whole) = (source.text_of(node), node.start_byte(), node.byte_range());
    match (node.kind(), &named_children(node)[..]) {
        ("identifier", _) => add_import(context, slot, text),
        ("elif_clause", _) => context.offer(
            slot,
            start..start + 4,
            Form::Keyword,
            rate::ELIF_TO_IF,
            equally(&["if"]),
        ),
        ("if_statement", _)
            if previous_statement(node).is_some_and(|it| it.kind() == "if_statement") =>
        {
            context.offer(
                slot,
                start..start + 2,
                Form::Keyword,
                rate::IF_TO_ELIF,
                equally(&["elif"]),
            );
        }
        ("yield", [value]) => {
            let ways = equally(&["yield ", "yield from ", "return "]);
            context.offer(
                slot,
                start..value.start_byte(),
                Form::Keyword,
                rate::OTHER_YIELD,
                ways,
            );
        }
        ("return_statement", []) => {
            let returned = |value: Choice| value.map(|value| format!("return {value}"));
            let statements = context.values(12).into_iter().map(returned).collect();
            context.offer(
                slot,
                whole,
                Form::AddOperand,
                rate::RETURN_A_VALUE,
                statements,
            );
        }
        ("keyword_argument", [name, _]) => {
            let others = context.other_keywords(callee(source, slot), source.text_of(*name));
            context.offer(
                slot,
                name.byte_range(),
                Form::Name,
                rate::OTHER_ARGUMENT_KEYWORD,
                others,
            );
        }
        ("conditional_expression", [then, question, otherwise]) => {
            let [then, question, otherwise] =
                [then, question, otherwise].map(|part| source.text_of(*part));
            let swapped = format!("{otherwise} if {question} else {then}");
            context.offer(
                slot,
                whole.clone(),
                Form::Swap,
                rate::SWAP_ALTERNATIVES,
                equally(&[&swapped]),
            );
            context.offer(
                slot,
                whole,
                Form::Remove,
                rate::DROP_ALTERNATIVE,
                equally(&[then, otherwise]),
            );
        }
        ("subscript", [object, key]) if slot.is_value() && key.kind() != "slice" => {
            let (object, key) = (source.text_of(*object), source.text_of(*key));
            let defaults = [
                ("", weight::GET_WITHOUT_DEFAULT),
                (", 0", 1.0),
                (", \"\"", 1.0),
                (", []", weight::GET_WITH_EMPTY_LIST),
            ];
            let lookups = defaults
                .map(|(default, weight)| choice(format!("{object}.get({key}{default})"), weight));
            context.offer(
                slot,
                whole,
                Form::Function,
                rate::INDEX_TO_GET,
                lookups.into(),
            );
        }
        ("slice", _) => reslice(context, slot, text),
        ("list_comprehension" | "generator_expression", _) if slot.parent.kind() != "call" => {
            let inner = &text[1..text.len() - 1];
            let ways = equally(&[&format!("[{inner}]"), &format!("({inner})")]);
            context.offer(slot, whole, Form::Wrap, rate::LIST_OR_GENERATOR, ways);
        }
        ("string", _) if text.contains('{') && text.starts_with(['"', '\'']) => {
            context.offer(
                slot,
                start..start,
                Form::Text,
                rate::INTERPOLATE_STRING,
                equally(&["f"]),
            );
        }
        _ => {}
    }
}

fn equally(texts: &[&str]) -> Vec<Choice> {
    texts.iter().map(|text| choice(*text, 1.0)).collect()
}

/// The name of the function that the slot is an argument of, or nothing.
fn callee<'a>(source: &'a Source, slot: &Slot<'a>) -> &'a str {
    let name = slot
        .parent
        .parent()
        .and_then(|call| GRAMMAR.callee_name(call));
    name.map_or("", |name| source.text_of(name))
}

/// One value where a tuple of them may stand: in `except`, `isinstance`, `startswith` and the like.
fn is_one_of_several_allowed(source: &Source, slot: &Slot<'_>) -> bool {
    let is_caught = || {
        [Some(slot.parent), slot.parent.parent()]
            .iter()
            .flatten()
            .any(|it| it.kind() == "except_clause")
    };
    let takes_several = || {
        slot.parent.kind() == "argument_list"
            && slot.node.next_named_sibling().is_none()
            && matches!(
                callee(source, slot),
                "isinstance" | "issubclass" | "startswith" | "endswith"
            )
    };
    matches!(slot.node.kind(), "identifier" | "attribute" | "string")
        && slot.usage != Usage::Receiver
        && slot.parent.kind() != "tuple"
        && (is_caught() || takes_several())
}

/// A bound added, dropped or moved to the other side.
fn reslice<'a>(context: &mut dyn EditContext<'a>, slot: &Slot<'a>, text: &str) {
    let Some((low, high)) = text.split_once(':').filter(|(_, high)| !high.contains(':')) else {
        return;
    };
    let mut others = vec![
        choice(format!("{high}:{low}"), weight::SWAPPED_BOUNDS),
        choice(format!("{low}:"), 1.0),
        choice(format!(":{high}"), 1.0),
    ];
    let ends = ["1", "-1"].map(|bound| choice(bound, weight::BOUND_OF_ONE));
    for Choice {
        text: bound,
        weight,
        ..
    } in ends.into_iter().chain(context.values(8))
    {
        others.extend(
            low.is_empty()
                .then(|| choice(format!("{bound}:{high}"), weight)),
        );
        others.extend(
            high.is_empty()
                .then(|| choice(format!("{low}:{bound}"), weight)),
        );
    }
    context.offer(
        slot,
        slot.node.byte_range(),
        Form::Operand,
        rate::OTHER_SLICE,
        others,
    );
}

/// The last statement of a block moves out of it, or a statement moves into the block before it.
fn reindent<'a>(context: &mut dyn EditContext<'a>, slot: &Slot<'a>) -> Option<()> {
    let (node, text) = (slot.node, &context.source().text);
    let block = node.parent().filter(|it| it.kind() == "block")?;
    let (indent, before) = (indentation(text, node)?, previous_statement(node)?);
    let outer = block
        .parent()
        .filter(|it| it.kind() != "function_definition" && next_statement(node).is_none());
    let lines = whole_lines(text, node);
    let mut choices = Vec::new();
    for new_indent in [outer, last_block(before)]
        .into_iter()
        .flatten()
        .filter_map(|it| indentation(text, it))
    {
        let shift = |line: &str| {
            line.strip_prefix(indent)
                .map_or_else(|| line.to_owned(), |rest| format!("{new_indent}{rest}"))
        };
        choices.push(choice(
            text[lines.clone()]
                .split_inclusive('\n')
                .map(shift)
                .collect::<String>(),
            1.0,
        ));
    }
    context.offer(slot, lines, Form::Move, rate::REINDENT, choices);
    Some(())
}

/// The block that a statement ends with: its own, or that of its last clause.
fn last_block(statement: Node<'_>) -> Option<Node<'_>> {
    let last = named_children(statement).pop()?;
    [named_children(last).pop(), Some(last)]
        .into_iter()
        .flatten()
        .find(|it| it.kind() == "block")
}

fn add_import<'a>(context: &mut dyn EditContext<'a>, slot: &Slot<'a>, name: &str) {
    if !context.lacks_import(name, "NameError") {
        return;
    }
    let mut lines = Vec::new();
    for (module, names) in STANDARD_NAMES {
        lines.extend((*module == name).then(|| format!("import {name}")));
        lines.extend(
            names
                .contains(&name)
                .then(|| format!("from {module} import {name}")),
        );
    }
    lines.extend(
        STANDARD_MODULES
            .contains(&name)
            .then(|| format!("import {name}")),
    );
    for line in lines {
        let (at, text) = import_edits::addition(context.source(), &line, Group::First);
        let import = vec![choice(text, 1.0)];
        context.offer(slot, at..at, Form::AddImport, rate::ADD_IMPORT, import);
    }
}
