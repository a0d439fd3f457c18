//! The inputs and expected values that tests spell out.

use std::ops::Range;

use serde_json::Value;

use super::{Case, assertions, cases, embedded_tests};
use crate::lang::spec::kinds::KINDS;
use crate::lang::{
    Literal, Node, Role, ancestors, bare_expression, descendants, is_docstring, is_function,
    matches_any, named_children, words,
};
use crate::rules::Document;

/// One assertion, or one row of a table. A row does not say which of its columns are which.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Example {
    pub inputs: Vec<Literal>,
    /// Empty when a truth value or an error is expected.
    pub expected: Vec<Literal>,
    /// The case that holds it, by its place among the file's cases.
    pub case: Option<usize>,
}

impl Example {
    fn of_row(mut cells: Vec<Vec<Literal>>, case: Option<usize>) -> Option<Self> {
        let last = cells.pop()?;
        let inputs = cells.concat();
        (!inputs.is_empty()).then_some(Self {
            inputs,
            expected: last,
            case,
        })
    }
}

pub(crate) fn examples(document: &Document) -> Vec<Example> {
    let cases = cases(document);
    let mut found: Vec<Example> = cases
        .iter()
        .enumerate()
        .flat_map(|(index, case)| of_assertions(case, index))
        .collect();
    let checked: Vec<Range<usize>> = cases
        .iter()
        .flat_map(assertions)
        .map(|it| it.node.byte_range())
        .collect();
    let Some(source) = document.source() else {
        return found;
    };
    found.extend(of_test_macros(document));
    for table in document.nodes() {
        let at = table.start_byte();
        let is_checked = || {
            checked
                .get(checked.partition_point(|it| it.end <= at))
                .is_some_and(|it| it.contains(&at))
        };
        for cells in table_rows(document, table)
            .into_iter()
            .filter(|_| !is_checked())
        {
            let case = cases.iter().position(|case| case.bytes().contains(&at));
            found.extend(Example::of_row(
                cells
                    .into_iter()
                    .map(|cell| Literal::all_in(source, cell))
                    .collect(),
                case,
            ));
        }
    }
    found
}

/// A macro that stands among test items makes a test of its values, as in `case!(empty: "" => 0)`.
fn of_test_macros(document: &Document) -> Vec<Example> {
    let Some(source) = document.source() else {
        return Vec::new();
    };
    let embedded = embedded_tests(document);
    let makes_a_test = |node: &Node<'_>| {
        let is_among_tests = document.role == Role::Test
            || embedded
                .iter()
                .any(|it| it.byte_range().contains(&node.start_byte()));
        is_among_tests && !ancestors(*node).any(is_function)
    };
    let macros = source.nodes().filter(|it| it.kind() == "macro_invocation");
    let row = |node| {
        let cells = Literal::all_in(source, node).into_iter().map(|it| vec![it]);
        Example::of_row(cells.collect(), None)
    };
    macros.filter(makes_a_test).filter_map(row).collect()
}

/// The cells of each row of a map, or of a list of tuples or records. Labels are left out.
pub(crate) fn table_rows<'a>(document: &'a Document, table: Node<'a>) -> Vec<Vec<Node<'a>>> {
    if table.named_child_count() == 0 || !KINDS.tables.contains(&table.kind()) {
        return Vec::new();
    }
    let is_field = |cell: &Node<'_>| KINDS.keyed_cells.contains(&cell.kind());
    let is_label = |cell: &Node<'_>| {
        is_field(cell)
            && words(document.text_of(*cell))
                .next()
                .is_some_and(|key| matches_any(&["id", "marks", "name", "desc*"], key))
    };
    let cells = |row: Node<'a>| {
        let row = bare_expression(
            row.child_by_field_name("arguments")
                .or(row.child_by_field_name("body"))
                .unwrap_or(row),
        );
        let cells = named_children(row)
            .into_iter()
            .filter(|cell| !is_label(cell));
        cells
            .filter_map(|cell| {
                if is_field(&cell) {
                    named_children(cell).pop()
                } else {
                    Some(cell)
                }
            })
            .collect()
    };
    named_children(table)
        .into_iter()
        .filter(|row| KINDS.rows.contains(&row.kind()))
        .map(cells)
        .collect()
}

fn of_assertions(case: &Case<'_>, index: usize) -> Vec<Example> {
    let Some(source) = case.document.source() else {
        return Vec::new();
    };
    let text = &source.text;
    let bindings: Vec<(&str, Node<'_>)> = descendants(case.body)
        .filter(|it| {
            matches_any(
                &[
                    "assignment",
                    "variable_declarator",
                    "let_declaration",
                    "short_var_declaration",
                ],
                it.kind(),
            )
        })
        .filter_map(|it| {
            Some((
                ["left", "name", "pattern"]
                    .iter()
                    .find_map(|field| source.field(it, field))?,
                it,
            ))
        })
        .collect();
    // Follows the variables in a piece of an assertion back to the literals that they were made from.
    let behind = |bytes: Range<usize>, before: usize| {
        let (mut names, mut literals): (Vec<&str>, Vec<Literal>) =
            (words(&text[bytes]).collect(), Vec::new());
        for (bound, binding) in bindings
            .iter()
            .rev()
            .filter(|(_, it)| it.end_byte() <= before)
        {
            if words(bound).any(|name| names.contains(&name)) {
                names.retain(|name| name != bound);
                names.extend(
                    words(source.text_of(*binding))
                        .skip(1)
                        .filter(|name| name != bound),
                );
                literals.splice(0..0, Literal::all_in(source, *binding));
            }
        }
        literals
    };
    let example = |assertion: super::Assertion<'_>| {
        let (node, checked) = (assertion.node, assertion.checked);
        let expected = assertion.expected.unwrap_or(checked.end..checked.end);
        let side = |bytes: Range<usize>| {
            [
                behind(bytes.clone(), node.start_byte()),
                Literal::all_within(source, node, &bytes),
            ]
            .concat()
        };
        let mut inputs = [
            side(checked.start..expected.start),
            side(expected.end..checked.end),
        ]
        .concat();
        // `with raises(..):` checks the block below it.
        let block = ancestors(node)
            .take(4)
            .find(|it| it.kind() == "with_clause")
            .and_then(|it| it.parent()?.child_by_field_name("body"));
        if let Some(block) = block {
            inputs = descendants(block)
                .filter(|it| !is_docstring(*it))
                .filter_map(|it| Literal::at(source, it))
                .collect();
        }
        Example {
            inputs,
            expected: side(expected),
            case: Some(index),
        }
    };
    assertions(case).into_iter().map(example).collect()
}

/// The rows of a file of data: JSON, or lines of cells.
pub(crate) fn data_rows(text: &str) -> Vec<Example> {
    if let Ok(json) = serde_json::from_str::<Value>(text) {
        return json_rows(&json);
    }
    let cell = |text: &str| {
        let text = text.trim().trim_matches(['"', '\'']);
        vec![text.parse::<f64>().map_or_else(
            |_| Literal::Text(text.into()),
            |number| Literal::Number(number.abs()),
        )]
    };
    let row = |line: &str| {
        let separator = ["\t", " => ", " -> ", "|", "\",", ";", " = ", ": ", ","]
            .into_iter()
            .find(|it| line.contains(it))?;
        Example::of_row(line.split(separator).map(cell).collect(), None)
    };
    text.lines().filter_map(row).collect()
}

fn json_rows(json: &Value) -> Vec<Example> {
    fn scalars(value: &Value) -> Vec<Literal> {
        match value {
            Value::String(text) => vec![Literal::Text(text.clone())],
            Value::Number(number) => number
                .as_f64()
                .map(|it| Literal::Number(it.abs()))
                .into_iter()
                .collect(),
            Value::Array(items) => items.iter().flat_map(scalars).collect(),
            Value::Object(fields) => fields.values().flat_map(scalars).collect(),
            _ => Vec::new(),
        }
    }
    let row = |value: &Value| match value {
        Value::Array(cells) => Example::of_row(cells.iter().map(scalars).collect(), None),
        Value::Object(cells) => Example::of_row(cells.values().map(scalars).collect(), None),
        _ => None,
    };
    let entry = |(key, value): (&String, &Value)| match value {
        Value::Array(items) if items.iter().all(|item| item.is_array() || item.is_object()) => {
            json_rows(value)
        }
        _ => {
            let key = key.parse::<f64>().map_or_else(
                |_| Literal::Text(key.clone()),
                |it| Literal::Number(it.abs()),
            );
            vec![Example {
                inputs: vec![key],
                expected: scalars(value),
                case: None,
            }]
        }
    };
    match json {
        Value::Array(rows) => rows.iter().filter_map(row).collect(),
        Value::Object(fields) => fields.iter().flat_map(entry).collect(),
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds_the_example(found: &[Example]) -> bool {
        found.iter().any(|it| {
            it.inputs == [Literal::Text("a b".into())] && it.expected == [Literal::Number(47.0)]
        })
    }

    #[test]
    fn an_example_is_found_however_the_test_is_laid_out() {
        for (path, code) in [
            ("a.py", "def test_a():\n    assert f('a b') == 47"),
            (
                "a.py",
                "def test_a():\n    text = 'a b'\n    got = f(text)\n    want = 47\n    assert got == want",
            ),
            (
                "a.py",
                "@mark.parametrize('a, b', [pytest.param('a b', 47, id='x')])\ndef test_a(a, b): pass",
            ),
            ("a.py", "ROWS = {'a b': 47}"),
            (
                "a.js",
                "test.each([{ name: 'x', text: 'a b', want: 47 }])('a', () => {})",
            ),
            (
                "a.rs",
                "#[test]\nfn a() { for (a, b) in vec![(\"a b\", 47)] {} }",
            ),
            (
                "a_test.go",
                "package a\nvar rows = []row{{name: \"x\", in: \"a b\", want: 47}}",
            ),
            (
                "a_test.go",
                "package a\nvar rows = map[string]int{\"a b\": 47}",
            ),
        ] {
            assert!(
                holds_the_example(&examples(&Document::new(path, code))),
                "{code}"
            );
        }
        for data in [
            "{\"a b\": 47}",
            "{\"rows\": [{\"in\": \"a b\", \"out\": 47}]}",
            "in,out\n\"a b\",47\n",
        ] {
            assert!(holds_the_example(&data_rows(data)), "{data}");
        }
    }
}
