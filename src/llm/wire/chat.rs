//! Chat Completions, which most servers and gateways speak.

use serde_json::{Value, json};

use super::{
    Ending, Query, Reply, Tokens, Turn, Wire, call, function, items, replayable_arguments, string,
    without_nulls,
};

pub(in crate::llm) struct Chat;

impl Wire for Chat {
    fn path(&self, _: &str) -> String {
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
                    json!({ "role": "tool", "tool_call_id": result.call.id, "content": result.output.to_string() })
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
        }))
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
