//! GitHub's `${{ }}` expressions, as far as they only read the matrix and literal variables.

use serde_json::Value;

use super::scalar;

/// Stands in a script for an expression with no known value. A command that has it is never taken.
const UNKNOWN: &str = "${UNKNOWN_EXPRESSION}";

/// The text with its expressions filled in from `contexts`. `None` if one has no known value.
pub(super) fn fill_in(value: &Value, contexts: &Value) -> Option<String> {
    Some(fill_in_script(&scalar(value)?, contexts)).filter(|text| !text.contains(UNKNOWN))
}

/// Like [`fill_in`], but what is unknown spoils only the command that it stands in.
pub(super) fn fill_in_script(mut text: &str, contexts: &Value) -> String {
    let mut filled = String::new();
    while let Some((before, rest)) = text.split_once("${{") {
        let (expression, after) = rest.split_once("}}").unwrap_or((rest, ""));
        filled += before;
        filled += evaluate(expression, contexts).as_deref().unwrap_or(UNKNOWN);
        text = after;
    }
    filled + text
}

/// The value of an `if` or a `continue-on-error`, if it can be known.
pub(super) fn holds(condition: &Value, contexts: &Value) -> Option<bool> {
    let text = scalar(condition)?;
    let expression = text.trim().trim_start_matches("${{").trim_end_matches("}}");
    evaluate(expression, contexts).map(|value| is_true(&value))
}

fn is_true(value: &str) -> bool {
    !["", "false", "0"].contains(&value)
}

/// Reads `||`, `&&`, `==`, `!=` and `!`, without parentheses or functions.
fn evaluate(expression: &str, contexts: &Value) -> Option<String> {
    let mut value = String::new();
    for alternative in expression.split("||") {
        for condition in alternative.split("&&") {
            value = compare(condition.trim(), contexts)?;
            if !is_true(&value) {
                break;
            }
        }
        if is_true(&value) {
            break;
        }
    }
    Some(value)
}

fn compare(text: &str, contexts: &Value) -> Option<String> {
    let are_equal = |(left, right): (&str, &str)| {
        Some(operand(left, contexts)?.eq_ignore_ascii_case(&operand(right, contexts)?))
    };
    if let Some(sides) = text.split_once("==") {
        are_equal(sides).map(|equal| equal.to_string())
    } else if let Some(sides) = text.split_once("!=") {
        are_equal(sides).map(|equal| (!equal).to_string())
    } else if let Some(negated) = text.strip_prefix('!') {
        operand(negated, contexts).map(|value| (!is_true(&value)).to_string())
    } else {
        operand(text, contexts)
    }
}

fn operand(text: &str, contexts: &Value) -> Option<String> {
    let text = text.trim();
    if let Some(string) = text
        .strip_prefix('\'')
        .and_then(|rest| rest.strip_suffix('\''))
    {
        return Some(string.into());
    }
    if ["true", "false"].contains(&text) || text.parse::<f64>().is_ok() {
        return Some(text.into());
    }
    let (context, path) = text
        .split_once('.')
        .filter(|_| !text.contains(['(', ')', '[', ' ']))?;
    let table = Some(&contexts[context]).filter(|table| table.is_object())?;
    match path.split('.').fold(table, |value, key| &value[key]) {
        // A row of the matrix need not have every key, while an earlier step may set any variable.
        Value::Null if context == "matrix" => Some(String::new()),
        value => scalar(value).filter(|text| !text.contains("${{")),
    }
}
