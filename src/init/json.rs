//! Writes JSON as Prettier does, since many projects' tests fail on a file that it would change.

use serde_json::Value;

const WIDTH: usize = 80;

pub(super) fn laid_out(value: &Value) -> String {
    format!("{}\n", nested(value, "", 0))
}

/// `taken` is how much of its line is used by what stands around the value.
fn nested(value: &Value, margin: &str, taken: usize) -> String {
    let inner = format!("{margin}  ");
    let entry = |label: String, value: &Value| {
        let taken = inner.len() + label.len() + ",".len();
        format!("{inner}{label}{}", nested(value, &inner, taken))
    };
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let field =
                |(name, value): (&String, _)| entry(format!("{}: ", Value::from(&**name)), value);
            let lines = Vec::from_iter(fields.iter().map(field));
            format!("{{\n{}\n{margin}}}", lines.join(",\n"))
        }
        Value::Array(items) => {
            let is_flat = !items.iter().any(|it| it.is_object() || it.is_array());
            let on_one_line = format!(
                "[{}]",
                Vec::from_iter(items.iter().map(Value::to_string)).join(", ")
            );
            if items.is_empty() || is_flat && taken + on_one_line.len() <= WIDTH {
                return on_one_line;
            }
            let lines = Vec::from_iter(items.iter().map(|item| entry(String::new(), item)));
            format!("[\n{}\n{margin}]", lines.join(",\n"))
        }
        _ => value.to_string(),
    }
}

#[test]
fn a_short_list_of_plain_values_stays_on_its_line() {
    let long = "x".repeat(WIDTH);
    let text = format!(
        "{{\n  \"args\": [\"mcp\", 1],\n  \"hooks\": [\n    {{\n      \"none\": {{}}\n    }}\n  ],\n  \"long\": [\n    \"{long}\"\n  ]\n}}\n"
    );
    assert_eq!(laid_out(&serde_json::from_str(&text).unwrap()), text);
}
