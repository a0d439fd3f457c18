//! A reply as each provider streams it, with every text and all arguments in two pieces.

use serde_json::{Value, json};

use super::Format;
use super::rules::list;

fn halves(text: &str) -> [&str; 2] {
    text.split_at(text.floor_char_boundary(text.len() / 2))
        .into()
}

fn pieces(text: &Value) -> impl Iterator<Item = &str> {
    text.as_str().into_iter().flat_map(halves)
}

pub fn events(format: Format, request: &Value, body: &Value) -> Vec<Value> {
    match format {
        Format::Chat => chat(request, body),
        Format::Responses => responses(body),
        Format::Messages => messages(body),
        Format::Gemini => gemini(body),
        Format::Ollama => ollama(body),
    }
}

pub fn error(format: Format) -> Value {
    let message = "The model is overloaded.";
    match format {
        Format::Chat => {
            json!({ "error": { "code": 502, "message": message }, "choices": [{ "delta": {}, "finish_reason": "error" }] })
        }
        Format::Responses => json!({ "type": "error", "code": "server_error", "message": message }),
        Format::Messages => {
            json!({ "type": "error", "error": { "type": "overloaded_error", "message": message } })
        }
        Format::Gemini => {
            json!({ "error": { "code": 503, "status": "UNAVAILABLE", "message": message } })
        }
        Format::Ollama => json!({ "error": message }),
    }
}

pub fn frame(format: Format, events: &[Value]) -> String {
    let frame = |event: &Value| match (format, event.as_str()) {
        (_, Some(word)) => format!("data: {word}\n\n"),
        (Format::Chat, _) => format!(": processing\n\ndata: {event}\n\n"),
        (Format::Responses | Format::Messages, _) => format!(
            "event: {}\ndata: {event}\n\n",
            event["type"].as_str().unwrap()
        ),
        (Format::Gemini, _) => format!("data: {event}\r\n\r\n"),
        (Format::Ollama, _) => format!("{event}\n"),
    };
    events.iter().map(frame).collect()
}

fn chat(request: &Value, body: &Value) -> Vec<Value> {
    let choice = &body["choices"][0];
    let mut deltas = vec![json!({ "role": "assistant", "content": null })];
    for field in ["content", "refusal"] {
        deltas.extend(pieces(&choice["message"][field]).map(|piece| json!({ field: piece })));
    }
    for (index, call) in list(&choice["message"]["tool_calls"]).iter().enumerate() {
        let function = json!({ "name": call["function"]["name"], "arguments": "" });
        deltas.push(json!({ "tool_calls": [{ "index": index, "id": call["id"], "type": "function", "function": function }] }));
        let arguments = pieces(&call["function"]["arguments"]);
        deltas.extend(arguments.map(|piece| json!({ "tool_calls": [{ "index": index, "function": { "arguments": piece } }] })));
    }
    let chunk = |delta: &Value, reason: &Value| json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }], "usage": null });
    let mut events: Vec<_> = deltas
        .iter()
        .map(|delta| chunk(delta, &Value::Null))
        .collect();
    events.push(chunk(&json!({}), &choice["finish_reason"]));
    if request["stream_options"]["include_usage"] == true {
        events.push(json!({ "choices": [], "usage": body["usage"] }));
    }
    events.push("[DONE]".into());
    events
}

fn responses(body: &Value) -> Vec<Value> {
    let mut events = vec![
        json!({ "type": "response.created", "response": { "status": "in_progress", "output": [], "error": null } }),
    ];
    for item in list(&body["output"]) {
        let mut item = item.clone();
        // Azure has it only in the last event.
        item.as_object_mut().unwrap().remove("encrypted_content");
        events.push(json!({ "type": "response.output_item.done", "item": item }));
    }
    events.push(json!({ "type": format!("response.{}", body["status"].as_str().unwrap()), "response": body }));
    events
}

fn messages(body: &Value) -> Vec<Value> {
    let mut usage = body["usage"].clone();
    usage["output_tokens"] = 1.into();
    let start = json!({ "type": "message", "role": "assistant", "content": [], "stop_reason": null, "usage": usage });
    let mut events = vec![
        json!({ "type": "message_start", "message": start }),
        json!({ "type": "ping" }),
    ];
    for (index, block) in list(&body["content"]).iter().enumerate() {
        let (mut empty, input) = (block.clone(), block["input"].to_string());
        let deltas: Vec<Value> = match block["type"].as_str() {
            Some("thinking") => {
                empty["signature"] = "".into();
                vec![json!({ "type": "signature_delta", "signature": block["signature"] })]
            }
            Some("text") => {
                empty["text"] = "".into();
                pieces(&block["text"])
                    .map(|text| json!({ "type": "text_delta", "text": text }))
                    .collect()
            }
            _ => {
                empty["input"] = json!({});
                halves(&input)
                    .map(|piece| json!({ "type": "input_json_delta", "partial_json": piece }))
                    .into()
            }
        };
        events
            .push(json!({ "type": "content_block_start", "index": index, "content_block": empty }));
        events.extend(
            deltas.iter().map(
                |delta| json!({ "type": "content_block_delta", "index": index, "delta": delta }),
            ),
        );
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    let ending =
        json!({ "stop_reason": body["stop_reason"], "stop_details": body["stop_details"] });
    let usage = json!({ "input_tokens": null, "output_tokens": body["usage"]["output_tokens"] });
    events.extend([
        json!({ "type": "message_delta", "delta": ending, "usage": usage }),
        json!({ "type": "message_stop" }),
    ]);
    events
}

fn gemini(body: &Value) -> Vec<Value> {
    let chunk = |part: &Value| json!({ "candidates": [{ "content": { "role": "model", "parts": [part] } }], "usageMetadata": { "promptTokenCount": 100 } });
    let mut events: Vec<_> = list(&body["candidates"][0]["content"]["parts"])
        .iter()
        .map(chunk)
        .collect();
    let mut last = body.clone();
    last["candidates"][0]["content"]["parts"] = json!([{ "text": "" }]);
    events.push(last);
    events
}

fn ollama(body: &Value) -> Vec<Value> {
    let message = &body["message"];
    let thoughts = pieces(&message["thinking"])
        .map(|piece| json!({ "role": "assistant", "content": "", "thinking": piece }));
    let words =
        pieces(&message["content"]).map(|piece| json!({ "role": "assistant", "content": piece }));
    let calls = list(&message["tool_calls"])
        .iter()
        .map(|call| json!({ "role": "assistant", "content": "", "tool_calls": [call] }));
    let mut events: Vec<_> = thoughts
        .chain(words)
        .chain(calls)
        .map(|piece| json!({ "message": piece, "done": false }))
        .collect();
    let mut last = body.clone();
    last["message"] = json!({ "role": "assistant", "content": "" });
    events.push(last);
    events
}
