//! Anthropic's Messages.

use serde_json::{Value, json};

use super::{
    Ending, Query, Reply, Tokens, Turn, Wire, call, push_user_parts, string, without_nulls,
};

pub(in crate::llm) struct Messages;

impl Wire for Messages {
    fn path(&self, _: &str) -> String {
        "/messages".into()
    }

    /// Much more would need streaming.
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
                        json!({ "type": "tool_result", "tool_use_id": result.call.id, "content": result.output.to_string(), "is_error": result.is_error })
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
            "temperature": query.temperature,
            "output_config": query.effort.map(|effort| json!({ "effort": effort })),
        }))
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let blocks = body["content"].as_array()?;
        let of_type = |kind: &'static str| blocks.iter().filter(move |block| block["type"] == kind);
        let ending = match body["stop_reason"].as_str() {
            Some("max_tokens" | "model_context_window_exceeded") => Ending::CutOff,
            Some("schema_enforcement_failed") => Ending::Malformed,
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
