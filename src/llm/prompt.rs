//! Fills in prompt templates.

use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::Value;

/// `template` is one of our own files. In it, `{{ text|fence }}` quotes text that someone else wrote.
pub(crate) fn render(template: &str, fields: &Value) -> String {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder()
        .trim_blocks(true)
        .lstrip_blocks(true)
        .build();
    environment.set_syntax(syntax.expect("the default delimiters are valid"));
    environment.set_undefined_behavior(UndefinedBehavior::SemiStrict);
    environment.add_filter("fence", |text: String| fence(&text));
    let rendered = environment.render_str(template, convert(fields));
    rendered
        .expect("prompt templates are valid")
        .trim()
        .to_owned()
}

/// Each line after its number, counted from `first`.
pub(crate) fn numbered<'a>(lines: impl IntoIterator<Item = &'a str>, first: usize) -> String {
    lines
        .into_iter()
        .zip(first..)
        .map(|(line, number)| format!("{number}|{line}\n"))
        .collect()
}

/// A code block that nothing in `text` can close.
fn fence(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let ticks = "`".repeat(longest.max(2) + 1);
    format!("{ticks}\n{}\n{ticks}", text.trim_end_matches(['\r', '\n']))
}

fn convert(value: &Value) -> minijinja::Value {
    match value {
        Value::Null => ().into(),
        Value::Bool(truth) => (*truth).into(),
        Value::Number(number) => number
            .as_i64()
            .map_or_else(|| number.as_f64().into(), Into::into),
        Value::String(text) => text.as_str().into(),
        Value::Array(items) => items.iter().map(convert).collect::<Vec<_>>().into(),
        Value::Object(fields) => {
            let fields = fields
                .iter()
                .map(|(name, field)| (name.clone(), convert(field)));
            fields.collect::<std::collections::BTreeMap<_, _>>().into()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_can_neither_close_its_fence_nor_run_as_a_template() {
        let fields = serde_json::json!({ "code": "```\n{{ 1 + 1 }} <b>\n" });
        assert_eq!(
            render("{{ code|fence }}", &fields),
            "````\n```\n{{ 1 + 1 }} <b>\n````"
        );
    }
}
