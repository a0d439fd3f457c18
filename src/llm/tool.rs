//! What a model is told about a tool, and the reading of its arguments.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub(crate) struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema of an object, in the subset that every provider takes: no references, bounds or patterns.
    pub parameters: Value,
}

impl Tool {
    pub fn new(name: &'static str, description: &'static str, parameters: Value) -> Self {
        Self {
            name,
            description,
            parameters,
        }
    }

    /// A tool whose arguments are given as name and type. A name that ends in `?` is optional, and an
    /// `array` holds strings.
    pub fn flat(name: &'static str, description: &'static str, arguments: &[(&str, &str)]) -> Self {
        let schema = |kind: &str| match kind {
            "array" => json!({ "type": kind, "items": { "type": "string" } }),
            _ => json!({ "type": kind }),
        };
        let properties: serde_json::Map<_, _> = arguments
            .iter()
            .map(|(name, kind)| (name.trim_end_matches('?').into(), schema(kind)))
            .collect();
        let required: Vec<_> = arguments
            .iter()
            .map(|(name, _)| *name)
            .filter(|name| !name.ends_with('?'))
            .collect();
        Self::new(
            name,
            description,
            json!({ "type": "object", "properties": properties, "required": required }),
        )
    }
}

/// The error is the answer for the model.
pub(crate) fn parse_arguments<T: DeserializeOwned>(arguments: &Value) -> Result<T, String> {
    T::deserialize(arguments)
        .map_err(|error| format!("The arguments do not fit the tool's schema: {error}."))
}

/// Models often send a number, a truth value or a whole list as a string of JSON.
pub(super) fn unquote(value: &mut Value, schema: &Value) {
    let allows = |kind: &str| {
        schema["type"] == kind
            || schema["type"]
                .as_array()
                .is_some_and(|kinds| kinds.contains(&kind.into()))
    };
    if !allows("string")
        && !schema["type"].is_null()
        && let Some(parsed) = value
            .as_str()
            .and_then(|text| serde_json::from_str(text).ok())
    {
        *value = parsed;
    }
    match value {
        Value::Object(fields) => fields
            .iter_mut()
            .for_each(|(name, field)| unquote(field, &schema["properties"][name])),
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| unquote(item, &schema["items"])),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_values_are_read_as_their_type_and_strings_are_left_alone() {
        let tool = Tool::flat(
            "t",
            "",
            &[("line", "integer"), ("ok?", "boolean"), ("text", "string")],
        );
        let mut arguments = json!({ "line": "12", "ok": "false", "text": "12", "other": "12" });
        unquote(&mut arguments, &tool.parameters);
        assert_eq!(
            arguments,
            json!({ "line": 12, "ok": false, "text": "12", "other": "12" })
        );
    }
}
