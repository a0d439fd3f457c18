//! Chat Completions, which most servers and gateways speak.

use serde_json::{Value, json};

use super::stream::{DONE, append};
use super::{
    Ending, Query, Reply, Tokens, Turn, Wire, call, function, items, replayable_arguments, string,
    without_nulls,
};

/// The fields whose text comes in pieces. Any other is sent whole, by some servers in every chunk.
#[rustfmt::skip]
const IN_PIECES: &[&str] = &[
    "content", "refusal", "arguments", "reasoning", "reasoning_content", "text", "summary",
];

pub(in crate::llm) struct Chat;

impl Wire for Chat {
    fn path(&self, _: &Query<'_>) -> String {
        "/chat/completions".into()
    }

    fn default_max_output(&self) -> Option<u64> {
        None
    }

    fn body(&self, query: &Query<'_>) -> Value {
        let mut messages = vec![json!({ "role": "system", "content": query.system })];
        for turn in query.turns {
            match turn {
                Turn::User(text) => messages.push(json!({ "role": "user", "content": text })),
                Turn::Assistant(raw) => messages.push(raw.clone()),
                Turn::Results(results) => messages.extend(results.iter().map(|result| {
                    json!({ "role": "tool", "tool_call_id": result.call.id, "content": result.text() })
                })),
            }
        }
        without_nulls(json!({
            "model": query.model,
            "messages": messages,
            "tools": query.tools.iter().map(function).collect::<Vec<_>>(),
            "max_completion_tokens": query.max_output,
            "temperature": query.temperature,
            "reasoning_effort": query.effort,
            "stream": query.extras.stream.then_some(true),
            "stream_options": query.extras.stream.then(|| json!({ "include_usage": true })),
        }))
    }

    fn assemble(&self, events: &[Value]) -> Option<Value> {
        let mut message = json!({ "content": null });
        let choices = || events.iter().map(|event| &event["choices"][0]);
        for choice in choices().filter(|choice| choice["delta"].is_object()) {
            merge(&mut message, &choice["delta"]);
        }
        let calls = message.get_mut("tool_calls").and_then(Value::as_array_mut);
        for call in calls.into_iter().flatten().filter_map(Value::as_object_mut) {
            call.shift_remove("index");
        }
        let reason = choices()
            .filter_map(|it| it["finish_reason"].as_str())
            .rfind(|it| !it.is_empty());
        let usage = events
            .iter()
            .map(|event| &event["usage"])
            .rfind(|usage| usage.is_object());
        let has_ended = reason.is_some() || events.iter().any(|event| event == DONE);
        has_ended.then(|| json!({ "choices": [{ "message": message, "finish_reason": reason }], "usage": usage }))
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let choice = &body["choices"][0];
        let mut message = choice["message"].as_object()?.clone();
        message
            .retain(|name, field| name == "content" || !(field.is_null() || *field == json!([])));
        message.insert("role".into(), "assistant".into());
        let mut calls = Vec::new();
        for entry in message
            .get_mut("tool_calls")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
        {
            let sent = entry["function"]
                .is_object()
                .then(|| entry["function"]["arguments"].clone())?;
            if string(&entry["id"]).is_empty() {
                entry["id"] = uuid::Uuid::new_v4().simple().to_string()[..9].into();
            }
            let call = call(&entry["id"], &entry["function"]["name"], &sent);
            entry["function"]["arguments"] = replayable_arguments(&call, &sent);
            calls.push(call);
        }
        let raw = Value::Object(message);
        let ending = match (choice["finish_reason"].as_str(), string(&raw["refusal"])) {
            (_, refusal) if !refusal.is_empty() => Ending::Refused(refusal),
            (Some("content_filter"), _) => Ending::Refused("content filter".into()),
            (Some("length"), _) => Ending::CutOff,
            _ => Ending::Complete,
        };
        let text = string(&raw["content"])
            + &items(&raw["content"])
                .map(|part| string(&part["text"]))
                .collect::<String>();
        let tokens = Tokens::from_openai(&body["usage"], "prompt_tokens", "completion_tokens");
        Some(Reply {
            raw,
            text,
            calls,
            ending,
            tokens,
        })
    }
}

fn merge(whole: &mut Value, delta: &Value) {
    match (whole, delta) {
        (Value::Object(fields), Value::Object(delta)) => {
            for (name, piece) in delta.iter().filter(|(_, piece)| !piece.is_null()) {
                let field = fields.entry(name).or_insert(Value::Null);
                if piece.is_string() && IN_PIECES.contains(&name.as_str()) {
                    append(field, piece);
                } else if piece != "" || field.is_null() {
                    merge(field, piece);
                }
            }
        }
        (Value::Array(entries), Value::Array(pieces)) => {
            for piece in pieces {
                match entries.iter_mut().rfind(|entry| continues(entry, piece)) {
                    Some(entry) => merge(entry, piece),
                    None => entries.push(piece.clone()),
                }
            }
        }
        (whole, Value::Array(_)) => {
            *whole = json!([]);
            merge(whole, delta);
        }
        (whole, _) => *whole = delta.clone(),
    }
}

/// Some servers give calls no index, or all the same one.
fn continues(entry: &Value, piece: &Value) -> bool {
    let agree = |name: &str| {
        let is_unset = |value: &Value| value.is_null() || value == "";
        is_unset(&piece[name]) || is_unset(&entry[name]) || entry[name] == piece[name]
    };
    piece.is_object() && ["index", "id", "type", "data"].into_iter().all(agree)
}
