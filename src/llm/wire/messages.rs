//! Anthropic's Messages.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::stream::{append, update};
use super::{
    Ending, Query, Reply, Tokens, Turn, Wire, call, push_user_parts, string, without_nulls,
};

const MALFORMED: &str = "schema_enforcement_failed";

pub(in crate::llm) struct Messages;

impl Wire for Messages {
    fn path(&self, _: &Query<'_>) -> String {
        "/messages".into()
    }

    /// Much more is refused where the reply is not streamed.
    fn default_max_output(&self) -> Option<u64> {
        Some(20_000)
    }

    fn body(&self, query: &Query<'_>) -> Value {
        let mut messages = Vec::new();
        for turn in query.turns {
            match turn {
                Turn::User(text) => push_user_parts(
                    &mut messages,
                    "content",
                    vec![json!({ "type": "text", "text": text })],
                ),
                Turn::Assistant(raw) => {
                    messages.push(json!({ "role": "assistant", "content": raw }))
                }
                Turn::Results(results) => {
                    let blocks = results.iter().map(|result| {
                        json!({ "type": "tool_result", "tool_use_id": result.call.id, "content": result.output, "is_error": result.is_error })
                    });
                    push_user_parts(&mut messages, "content", blocks.collect());
                }
            }
        }
        let tools = (query.tools.iter())
            .map(|tool| json!({ "name": tool.name, "description": tool.description, "input_schema": tool.parameters }));
        let cached = json!({ "type": "ephemeral" });
        // One cache mark for what a role's conversations share, and one that moves with the history.
        without_nulls(json!({
            "model": query.model,
            "max_tokens": query.max_output,
            "system": [{ "type": "text", "text": query.system, "cache_control": cached }],
            "messages": messages,
            "tools": tools.collect::<Vec<_>>(),
            "cache_control": cached,
            "stream": query.extras.stream.then_some(true),
            "temperature": query.temperature,
            "output_config": query.effort.map(|effort| json!({ "effort": effort })),
        }))
    }

    fn assemble(&self, events: &[Value]) -> Option<Value> {
        let (mut body, mut usage) = (json!({}), json!({}));
        // Each block, and the text of its input so far.
        let mut blocks = BTreeMap::<Option<u64>, (Value, String)>::new();
        for event in events {
            let (index, delta) = (event["index"].as_u64(), &event["delta"]);
            match event["type"].as_str() {
                Some("message_start") => update(&mut usage, &event["message"]["usage"]),
                Some("content_block_start") if event["content_block"].is_object() => {
                    blocks.insert(index, (event["content_block"].clone(), String::new()));
                }
                Some("content_block_delta") => {
                    let (block, input) = blocks.get_mut(&index)?;
                    *input += delta["partial_json"].as_str().unwrap_or_default();
                    for field in ["text", "thinking", "signature"] {
                        if delta[field].is_string() {
                            append(&mut block[field], &delta[field]);
                        }
                    }
                }
                Some("message_delta") => {
                    update(&mut body, delta);
                    update(&mut usage, &event["usage"]);
                }
                _ => {}
            }
        }
        for (block, input) in blocks.values_mut().filter(|(_, input)| !input.is_empty()) {
            match serde_json::from_str(input) {
                Ok(input) => block["input"] = input,
                Err(_) if body["stop_reason"] == "tool_use" => {
                    body["stop_reason"] = MALFORMED.into()
                }
                Err(_) => {}
            }
        }
        // A block of text may stay empty, and is then refused when it is sent back.
        let blocks = blocks.into_values().map(|(block, _)| block);
        body["content"] = blocks.filter(|block| block["text"] != "").collect();
        if usage != json!({}) {
            body["usage"] = usage;
        }
        events
            .iter()
            .any(|event| event["type"] == "message_stop")
            .then_some(body)
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let blocks = body["content"].as_array()?;
        let of_type = |kind: &'static str| blocks.iter().filter(move |block| block["type"] == kind);
        let ending = match body["stop_reason"].as_str() {
            Some("max_tokens" | "model_context_window_exceeded") => Ending::CutOff,
            Some(MALFORMED) => Ending::Malformed,
            Some("pause_turn") => Ending::Paused,
            Some("refusal") => Ending::Refused(
                body["stop_details"]["category"]
                    .as_str()
                    .unwrap_or("no reason given")
                    .into(),
            ),
            _ => Ending::Complete,
        };
        Some(Reply {
            raw: body["content"].clone(),
            text: of_type("text")
                .map(|block| string(&block["text"]))
                .collect(),
            calls: of_type("tool_use")
                .map(|block| call(&block["id"], &block["name"], &block["input"]))
                .collect(),
            ending,
            tokens: Tokens::from_anthropic(&body["usage"]),
        })
    }
}
