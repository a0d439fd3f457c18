//! Ollama's own chat route, the only one on which the context size can be set.

use serde_json::{Value, json};

use super::stream::append;
use super::{
    Ending, Query, Reply, Tokens, Turn, Wire, call, count, function, items, string, without_nulls,
};

pub(in crate::llm) struct Ollama;

impl Wire for Ollama {
    fn path(&self, _: &Query<'_>) -> String {
        "/api/chat".into()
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
                    without_nulls(json!({
                        "role": "tool",
                        "tool_name": result.call.name,
                        "tool_call_id": Some(&result.call.id).filter(|id| !id.is_empty()),
                        "content": result.text(),
                    }))
                })),
            }
        }
        // Left to itself, Ollama drops the start of a long conversation and answers as if it had read it.
        without_nulls(json!({
            "model": query.model,
            "messages": messages,
            "tools": query.tools.iter().map(function).collect::<Vec<_>>(),
            "stream": query.extras.stream,
            "truncate": false,
            "shift": false,
            "think": query.effort.map(think),
            "options": without_nulls(json!({
                "num_ctx": query.context_size,
                "num_predict": query.max_output,
                "temperature": query.temperature,
            })),
        }))
    }

    /// Text comes in pieces, each call whole, and the counts in the last event.
    fn assemble(&self, events: &[Value]) -> Option<Value> {
        let mut body = events.iter().rfind(|event| event["done"] == true)?.clone();
        let (mut content, mut thinking, mut calls) = (json!(""), Value::Null, Vec::new());
        for piece in events.iter().map(|event| &event["message"]) {
            append(&mut content, &piece["content"]);
            append(&mut thinking, &piece["thinking"]);
            calls.extend(items(&piece["tool_calls"]));
        }
        body["message"] = without_nulls(json!({
            "role": "assistant",
            "content": content,
            "thinking": thinking,
            "tool_calls": Some(calls).filter(|calls| !calls.is_empty()),
        }));
        Some(body)
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let message = body
            .get("message")
            .filter(|it| it.is_object() && body["done"] != false)?;
        let calls = items(&message["tool_calls"]);
        Some(Reply {
            raw: message.clone(),
            text: string(&message["content"]),
            calls: calls
                .map(|sent| {
                    call(
                        &sent["id"],
                        &sent["function"]["name"],
                        &sent["function"]["arguments"],
                    )
                })
                .collect(),
            ending: if body["done_reason"] == "length" {
                Ending::CutOff
            } else {
                Ending::Complete
            },
            tokens: body["eval_count"].is_number().then(|| Tokens {
                input: count(&body["prompt_eval_count"]),
                output: count(&body["eval_count"]),
                ..Tokens::default()
            }),
        })
    }
}

/// Ollama takes a level as a string, but on and off only as truth values.
fn think(effort: &str) -> Value {
    match effort.to_lowercase().as_str() {
        "none" | "off" | "false" => false.into(),
        "on" | "true" => true.into(),
        level => level.into(),
    }
}
