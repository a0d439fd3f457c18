//! Puts what the code now gives in place of the value that a failing test expects.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::error::Result;
use crate::fix::RepairCase;
use crate::fix::files::Files;
use crate::git::Overlay;
use crate::lang::spec::kinds::KINDS;
use crate::lang::{Node, line_of, string_value};
use crate::rules::Document;
use crate::rules::testing::{assertions, cases};
use crate::testing::{Baseline, Splice, TestResult};

/// A test stops at its first wrong value, so each further one takes a run.
const MAX_ROUNDS: usize = 8;

/// `overlay` with new values in the files whose tests then pass. `state` is that of the tests with `overlay`.
pub(super) fn updated(case: &RepairCase, overlay: &Overlay, state: &Baseline) -> Result<Overlay> {
    let mut files = Files::new(case.repo, overlay);
    let mut failing: Vec<TestResult> = state
        .target_results()
        .filter(|it| it.is_test())
        .cloned()
        .collect();
    let mut kept = overlay.clone();
    for _ in 0..MAX_ROUNDS {
        if !edit_each(&mut files, &failing)? {
            break;
        }
        let suite = case.bed.run(&files.overlay, &state.request_for(&failing))?;
        for file in suite
            .mended(&failing)
            .iter()
            .filter_map(|it| it.file.as_ref())
        {
            kept.extend(
                files
                    .overlay
                    .get(file)
                    .map(|blob| (file.clone(), blob.clone())),
            );
        }
        // The row of a table is often named after its values.
        let is_gone =
            |test: &&TestResult| suite.complete && suite.tests.iter().all(|it| it.id != test.id);
        for file in failing
            .iter()
            .filter(is_gone)
            .filter_map(|it| it.file.as_ref())
        {
            kept.extend(
                files
                    .overlay
                    .get(file)
                    .map(|blob| (file.clone(), blob.clone())),
            );
        }
        failing = suite.failing().filter(|it| it.is_test()).cloned().collect();
    }
    Ok(kept)
}

/// Returns whether any file changed.
fn edit_each(files: &mut Files<'_>, failing: &[TestResult]) -> Result<bool> {
    let mut by_file = BTreeMap::<&str, Vec<&TestResult>>::new();
    for test in failing {
        by_file
            .entry(test.file.as_deref().unwrap_or_default())
            .or_default()
            .push(test);
    }
    let mut has_changed = false;
    for (path, tests) in by_file {
        let Some(document) = files.document(path)? else {
            continue;
        };
        let splices = Vec::from_iter(tests.iter().flat_map(|test| new_values(&document, test)));
        has_changed |= files.splice(path, &splices)?;
    }
    Ok(has_changed)
}

/// A string without its quotes, a number or a truth value, as it is written.
#[derive(Debug, Clone, Copy, PartialEq)]
struct Value<'a> {
    text: &'a str,
    is_string: bool,
}

/// In the order in which a failure's message shows them.
fn values_in(message: &str) -> Vec<Value<'_>> {
    static VALUE: LazyLock<Regex> = LazyLock::new(|| {
        let string = r#"\B'((?:[^'\\\n]|\\.)*)'|"((?:[^"\\\n]|\\.)*)""#;
        Regex::new(&format!(
            r"{string}|(-?\b\d+(?:\.\d+)?\b|\b(?:[tT]rue|[fF]alse)\b)"
        ))
        .expect("valid")
    });
    let value = |found: regex::Captures<'_>| {
        let text = found
            .get(1)
            .or(found.get(2))
            .or(found.get(3))
            .map_or(0..0, |it| it.range());
        Value {
            text: &message[text],
            is_string: found.get(3).is_none(),
        }
    };
    VALUE.captures_iter(message).map(value).collect()
}

/// A message that shortens two long strings still shows each whole, as a line of a diff.
fn lines_of_diff(message: &str) -> Vec<Value<'_>> {
    let lines = message.lines().map(str::trim_start);
    lines
        .filter_map(|line| line.strip_prefix("- ").or(line.strip_prefix("+ ")))
        .map(|text| Value {
            text,
            is_string: true,
        })
        .collect()
}

/// A literal's value, and the bytes that hold it.
fn literal<'a>(document: &'a Document, node: Node<'_>) -> Option<(Value<'a>, Range<usize>)> {
    let code = document.text_of(node);
    if let Some(text) = string_value(document.source()?, node) {
        let start = node.start_byte() + code.rfind(text).filter(|_| !text.is_empty())?;
        let range = start..start + text.len();
        return Some((
            Value {
                text: &document.text[range.clone()],
                is_string: true,
            },
            range,
        ));
    }
    let is_plain =
        KINDS.numbers.contains(&node.kind()) || ["true", "false"].contains(&&*code.to_lowercase());
    let value = Value {
        text: code,
        is_string: false,
    };
    (is_plain && node.named_child_count() == 0).then(|| (value, node.byte_range()))
}

fn new_values(document: &Document, test: &TestResult) -> Vec<Splice> {
    let (all_cases, line) = (cases(document), test.line.unwrap_or_default());
    let Some(case) = all_cases.iter().rfind(|it| it.lines().contains(&line)) else {
        return Vec::new();
    };
    let shown = [values_in(&test.message), lines_of_diff(&test.message)].concat();
    let literals_in = |bytes: Range<usize>| -> Vec<(Value<'_>, Range<usize>)> {
        let inside = document
            .nodes()
            .filter(|it| bytes.start <= it.start_byte() && it.end_byte() <= bytes.end);
        inside.filter_map(|it| literal(document, it)).collect()
    };
    let failed = assertions(case)
        .into_iter()
        .find(|it| (line_of(it.node)..=it.node.end_position().row + 1).contains(&line));
    let mut expected = failed
        .and_then(|it| it.expected)
        .map(literals_in)
        .unwrap_or_default();
    if expected.is_empty() {
        // It comes from a table or a variable. Of what the message quotes, the last in its row is the result.
        let in_case = literals_in(case.bytes());
        let is_lone = |value: &Value<'_>| in_case.iter().filter(|it| it.0 == *value).count() == 1;
        let quoted = in_case
            .iter()
            .filter(|(value, _)| shown.contains(value) && is_lone(value));
        expected.extend(
            quoted
                .max_by_key(|(value, range)| (value.is_string, range.start))
                .cloned(),
        );
    }
    let wanted: Vec<Value<'_>> = expected.iter().map(|it| it.0).collect();
    let Some(actual) = counterpart(&shown, &wanted) else {
        return Vec::new();
    };
    let differing = expected
        .iter()
        .zip(actual)
        .filter(|((old, _), new)| old != *new);
    let splice = |((old, range), new): (&(Value<'_>, Range<usize>), &Value<'_>)| {
        let quote = document.text[range.end..]
            .chars()
            .next()
            .filter(|_| old.is_string);
        let text = quote.map_or(new.text.into(), |quote| quoted_with(new.text, quote));
        Splice {
            range: range.clone(),
            text,
        }
    };
    differing.map(splice).collect()
}

/// A message shows the two sides of a comparison side by side, in either order.
fn counterpart<'s, 'a>(shown: &'s [Value<'a>], expected: &[Value<'_>]) -> Option<&'s [Value<'a>]> {
    let length = Some(expected.len()).filter(|it| *it > 0)?;
    let is_comparable = |other: &&[Value<'_>]| {
        *other != expected
            && other
                .iter()
                .zip(expected)
                .all(|(a, b)| a.is_string == b.is_string)
    };
    let starts = (0..shown.len()).filter(|at| shown[*at..].starts_with(expected));
    let neighbours = starts.flat_map(|at| {
        let before = at.checked_sub(length).map(|start| &shown[start..at]);
        [before, shown.get(at + length..at + 2 * length)]
    });
    let likeness = |other: &[Value<'_>]| -> f64 {
        other
            .iter()
            .zip(expected)
            .map(|(a, b)| strsim::normalized_levenshtein(a.text, b.text))
            .sum()
    };
    let is_whole = |other: &&[Value<'_>]| {
        other
            .iter()
            .all(|it| !it.text.contains("...") && !it.text.contains('…'))
    };
    let candidates = neighbours.flatten().filter(is_comparable).filter(is_whole);
    candidates.reduce(|best, other| {
        if expected[0].is_string && likeness(other) > likeness(best) {
            other
        } else {
            best
        }
    })
}

/// The body of a string, made fit to stand between these quotes.
fn quoted_with(text: &str, quote: char) -> String {
    let plain = text.replace("\\'", "'").replace("\\\"", "\"");
    plain.replace(quote, &format!("\\{quote}"))
}

#[test]
fn the_actual_value_is_found_in_each_framework_s_words() {
    let expected = values_in("'Quantity: 3'");
    for message in [
        "AssertionError: assert 'Items: 3' == 'Quantity: 3'",
        "Expected: \"Quantity: 3\"\nReceived: \"Items: 3\"",
        "assertion `left == right` failed\n  left: \"Items: 3\"\n right: \"Quantity: 3\"",
        "label_test.go:9: Label(\"box\") doesn't fit: got \"Items: 3\", want \"Quantity: 3\"",
    ] {
        let shown = values_in(message);
        assert_eq!(
            counterpart(&shown, &expected).unwrap()[0].text,
            "Items: 3",
            "{message}"
        );
    }
    let shown = values_in("assert [6, 0] == [5, 0]");
    assert_eq!(
        counterpart(&shown, &values_in("5, 0")).unwrap(),
        values_in("6, 0")
    );
}
