//! OpenAI's Responses, also on Azure. Nothing is stored there, so every request carries the whole history.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::{
    Ending, Query, Reply, Tokens, Turn, Wire, call, items, replayable_arguments, string,
    without_nulls,
};

pub(in crate::llm) struct Responses;

impl Wire for Responses {
    fn path(&self, _: &Query<'_>) -> String {
        "/responses".into()
    }

    fn default_max_output(&self) -> Option<u64> {
        Some(32_000)
    }

    fn body(&self, query: &Query<'_>) -> Value {
        let mut input = Vec::new();
        for turn in query.turns {
            match turn {
                Turn::User(text) => input.push(json!({ "role": "user", "content": text })),
                Turn::Assistant(raw) => input.extend(items(raw).cloned()),
                Turn::Results(results) => input.extend(results.iter().map(|result| {
                    json!({ "type": "function_call_output", "call_id": result.call.id, "output": result.text() })
                })),
            }
        }
        // Strict mode, the default here, would make every optional argument required.
        let tools = query.tools.iter().map(|tool| {
            json!({ "type": "function", "name": tool.name, "description": tool.description, "parameters": tool.parameters, "strict": false })
        });
        let mut prefix = DefaultHasher::new();
        query.system.hash(&mut prefix);
        without_nulls(json!({
            "model": query.model,
            "instructions": query.system,
            "input": input,
            "tools": tools.collect::<Vec<_>>(),
            "store": false,
            // OpenAI sends it unasked. Azure does not, and then cannot find the reasoning that is sent back.
            "include": query.extras.encrypted_reasoning.then_some(["reasoning.encrypted_content"]),
            "stream": query.extras.stream.then_some(true),
            "prompt_cache_key": format!("regreen-{:x}", prefix.finish()),
            "max_output_tokens": query.max_output,
            "temperature": query.temperature,
            "reasoning": query.effort.map(|effort| json!({ "effort": effort })),
        }))
    }

    /// The last event holds the whole response, though some gateways leave out the items that they have sent.
    fn assemble(&self, events: &[Value]) -> Option<Value> {
        let endings = [
            "response.completed",
            "response.incomplete",
            "response.failed",
        ];
        let last = events
            .iter()
            .rfind(|event| endings.iter().any(|ending| event["type"] == *ending))?;
        let mut body = Value::Object(last["response"].as_object()?.clone());
        if items(&body["output"]).next().is_none() {
            let done = events
                .iter()
                .filter(|event| event["type"] == "response.output_item.done");
            body["output"] = done.map(|event| event["item"].clone()).collect();
        }
        Some(body)
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let mut output = body["output"].as_array()?.clone();
        let mut calls = Vec::new();
        for item in output
            .iter_mut()
            .filter(|item| item["type"] == "function_call")
        {
            let call = call(&item["call_id"], &item["name"], &item["arguments"]);
            item["arguments"] = replayable_arguments(&call, &item["arguments"]);
            calls.push(call);
        }
        let parts = || {
            output
                .iter()
                .filter(|item| item["type"] == "message")
                .flat_map(|item| items(&item["content"]))
        };
        let refusal = parts().find(|part| part["type"] == "refusal");
        let ending = match (refusal, body["incomplete_details"]["reason"].as_str()) {
            (Some(part), _) => Ending::Refused(string(&part["refusal"])),
            (_, Some("content_filter")) => Ending::Refused("content filter".into()),
            _ if body["status"] == "incomplete" => Ending::CutOff,
            _ => Ending::Complete,
        };
        let text = parts().map(|part| string(&part["text"])).collect();
        let tokens = Tokens::from_openai(&body["usage"], "input_tokens", "output_tokens");
        Some(Reply {
            raw: output.into(),
            text,
            calls,
            ending,
            tokens,
        })
    }
}
