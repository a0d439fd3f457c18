//! Streamed replies. Each is put together into the body that it stands for, and then read like any other.

use serde_json::{Value, json};

use super::Wire;

/// Ends a stream of Chat Completions.
pub(super) const DONE: &str = "[DONE]";

/// What a server sent, as one JSON value; null if it is none. A server may ignore the wish for a stream.
pub(in crate::llm) fn whole_body(wire: &dyn Wire, text: &str) -> Value {
    if let Ok(body) = serde_json::from_str(text) {
        return body;
    }
    let events = events(text);
    if events.is_empty() && !text.starts_with(':') {
        return Value::Null;
    }
    if let Some(error) = events.iter().find_map(error_in) {
        return json!({ "error": error });
    }
    wire.assemble(&events)
        .unwrap_or_else(|| json!({ "error": { "message": "the reply broke off before its end" } }))
}

/// The data of each server-sent event, or each line of JSON.
fn events(text: &str) -> Vec<Value> {
    let (mut events, mut data) = (Vec::new(), String::new());
    for line in text.trim_start_matches('\u{feff}').lines() {
        match line.strip_prefix("data:") {
            Some(more) => data += more,
            None if line.starts_with('{') => data = line.into(),
            None if line.is_empty() => data.clear(),
            None => continue,
        }
        // An event's data may take several lines, and not every server leaves a blank one after it.
        let event = match data.trim() {
            DONE => Some(DONE.into()),
            data => serde_json::from_str(data).ok().filter(Value::is_object),
        };
        if let Some(event) = event {
            events.push(event);
            data.clear();
        }
    }
    events
}

fn error_in(event: &Value) -> Option<&Value> {
    [&event["error"], &event["choices"][0]["error"]]
        .into_iter()
        .find(|error| !error.is_null())
        .or((event["type"] == "error").then_some(event))
}

/// Adds the text in `piece` to that in `whole`.
pub(super) fn append(whole: &mut Value, piece: &Value) {
    match (whole, piece) {
        (Value::String(text), Value::String(more)) => text.push_str(more),
        (whole, Value::String(_)) => *whole = piece.clone(),
        _ => {}
    }
}

/// Sets each field that `newer` has a value for.
pub(super) fn update(object: &mut Value, newer: &Value) {
    if let (Value::Object(fields), Value::Object(newer)) = (object, newer) {
        let set = newer.iter().filter(|(_, value)| !value.is_null());
        fields.extend(set.map(|(name, value)| (name.clone(), value.clone())));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::super::{Chat, Gemini, Messages, Ollama, Responses};
    use super::*;

    fn chat(deltas: &[Value]) -> Value {
        let chunk = |delta: &Value| {
            format!(
                "data: {}\r\n\r\n",
                json!({ "choices": [{ "delta": delta }] })
            )
        };
        let text = ": still working\n\n".to_owned()
            + &deltas.iter().map(chunk).collect::<String>()
            + "data: [DONE]";
        whole_body(&Chat, &text)["choices"][0]["message"].take()
    }

    #[test]
    fn calls_are_told_apart_by_their_index_or_else_their_id() {
        let piece = |index: Option<u8>, id: &str, arguments: &str| json!({ "tool_calls": [{ "index": index, "id": id, "function": { "name": "grep", "arguments": arguments } }] });
        let streams = [
            [
                piece(Some(0), "a", "{"),
                piece(Some(1), "b", "[]"),
                piece(Some(0), "", "}"),
            ],
            [
                piece(Some(0), "a", "{"),
                piece(Some(0), "a", "}"),
                piece(Some(0), "b", "[]"),
            ],
            [
                piece(None, "a", "{"),
                piece(None, "", "}"),
                piece(None, "b", "[]"),
            ],
        ];
        let call = |id, arguments| json!({ "id": id, "function": { "name": "grep", "arguments": arguments } });
        for stream in streams {
            assert_eq!(
                chat(&stream)["tool_calls"],
                json!([call("a", "{}"), call("b", "[]")])
            );
        }
    }

    #[test]
    fn a_gateway_s_reasoning_keeps_its_signature() {
        let piece = |kind: &str, field: &str, text: &str| json!({ "reasoning_details": [{ "type": kind, "index": 0, "format": "v1", field: text }] });
        let stream = [
            piece("reasoning.text", "text", "So"),
            piece("reasoning.text", "text", " far"),
            piece("reasoning.text", "signature", "signed"),
            piece("reasoning.encrypted", "data", "sealed"),
        ];
        let details = &chat(&stream)["reasoning_details"];
        let kept = [
            &details[0]["text"],
            &details[0]["signature"],
            &details[0]["format"],
            &details[1]["data"],
        ];
        assert_eq!(kept, ["So far", "signed", "v1", "sealed"]);
    }

    fn damaged_streams() -> impl Strategy<Value = Value> {
        crate::fuzz::json(json!([
            { "type": "message_start", "message": { "usage": {} }, "choices": [{ "delta": { "tool_calls": [{ "index": 0 }] } }] },
            { "type": "content_block_start", "index": 0, "content_block": { "text": "" }, "message": { "content": "a" } },
            { "type": "content_block_delta", "index": 0, "delta": { "text": "a", "partial_json": "{}" } },
            { "type": "message_stop", "done": true, "candidates": [{ "content": { "parts": [{ "text": "a" }] }, "finishReason": "STOP" }] },
            { "type": "response.completed", "response": { "output": [] }, "choices": [{ "finish_reason": "stop" }] },
        ]))
    }

    proptest! {
        #![proptest_config(crate::fuzz::seeded())]

        #[test]
        fn a_damaged_stream_is_unfinished_or_makes_a_body(events in damaged_streams()) {
            let events = events.as_array().cloned().unwrap_or_default();
            for wire in [&Chat as &dyn Wire, &Responses, &Messages, &Gemini, &Ollama] {
                prop_assert!(wire.assemble(&events).is_none_or(|body| body.is_object()));
            }
        }
    }
}
