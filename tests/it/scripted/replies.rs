//! A scripted reply in each provider's shape: signed reasoning first, and always 100 tokens in (40 of them
//! cached) and 10 out.

use serde_json::{Value, json};

use super::{Format, Reply};

struct Parts<'a> {
    text: Option<&'a str>,
    /// Id, tool and arguments.
    calls: Vec<(String, &'a str, &'a str)>,
    cut_off: bool,
    refused: bool,
    signature: &'a str,
}

impl Parts<'_> {
    fn ending(&self, [plain, calling, cut_off, refused]: [&'static str; 4]) -> &'static str {
        match (self.refused, self.cut_off, self.calls.is_empty()) {
            (true, ..) => refused,
            (_, true, _) => cut_off,
            (.., true) => plain,
            _ => calling,
        }
    }
}

pub fn body(format: Format, reply: &Reply, serial: usize, signature: &str) -> Value {
    let calls = match reply {
        Reply::Calls(calls) => calls
            .iter()
            .map(|(tool, arguments)| (tool.as_str(), arguments.as_str()))
            .collect(),
        Reply::CutOff(tool) => vec![(tool.as_str(), "{\"pa")],
        _ => Vec::new(),
    };
    let parts = Parts {
        text: if let Reply::Text(text) | Reply::Unfinished(text) = reply {
            Some(text)
        } else {
            None
        },
        calls: (calls.into_iter().enumerate())
            .map(|(index, (tool, arguments))| (format!("call_{serial}_{index}"), tool, arguments))
            .collect(),
        cut_off: matches!(reply, Reply::CutOff(_)),
        refused: matches!(reply, Reply::Refusal),
        signature,
    };
    match format {
        Format::Chat => chat(&parts),
        Format::Responses => responses(&parts, serial),
        Format::Messages => messages(&parts),
        Format::Gemini if matches!(reply, Reply::Unfinished(_)) => {
            let mut body = gemini(&parts);
            body["candidates"][0]["finishReason"] = "CONTINUATION".into();
            body["candidates"][0]["continuationToken"] = signature.into();
            body
        }
        Format::Gemini => gemini(&parts),
        Format::Ollama => ollama(&parts),
    }
}

fn object(arguments: &str) -> Value {
    serde_json::from_str(arguments).unwrap_or(json!({}))
}

fn chat(parts: &Parts<'_>) -> Value {
    let calls = parts.calls.iter().map(|(id, name, arguments)| {
        json!({ "id": id, "type": "function", "function": { "name": name, "arguments": arguments } })
    });
    json!({
        "choices": [{
            "index": 0,
            "finish_reason": parts.ending(["stop", "tool_calls", "length", "stop"]),
            "message": {
                "role": "assistant",
                "content": parts.text,
                "refusal": parts.refused.then_some("I cannot help with that"),
                "tool_calls": calls.collect::<Vec<_>>(),
            },
        }],
        "usage": { "prompt_tokens": 100, "completion_tokens": 10, "prompt_tokens_details": { "cached_tokens": 40 } },
    })
}

fn responses(parts: &Parts<'_>, serial: usize) -> Value {
    let mut output = vec![
        json!({ "type": "reasoning", "id": format!("rs_{serial}"), "summary": [], "encrypted_content": parts.signature }),
    ];
    let said = parts
        .text
        .map(|text| json!({ "type": "output_text", "text": text, "annotations": [] }));
    let said = said.or(parts
        .refused
        .then(|| json!({ "type": "refusal", "refusal": "I cannot help with that" })));
    output.extend(said.map(|part| {
        json!({ "type": "message", "id": format!("msg_{serial}"), "role": "assistant", "status": "completed", "phase": "final_answer", "content": [part] })
    }));
    output.extend(parts.calls.iter().map(|(id, name, arguments)| {
        json!({ "type": "function_call", "id": format!("fc_{id}"), "call_id": id, "name": name, "arguments": arguments })
    }));
    json!({
        "status": parts.ending(["completed", "completed", "incomplete", "completed"]),
        "incomplete_details": parts.cut_off.then(|| json!({ "reason": "max_output_tokens" })),
        "error": null,
        "output": output,
        "usage": { "input_tokens": 100, "output_tokens": 10, "input_tokens_details": { "cached_tokens": 40 } },
    })
}

fn messages(parts: &Parts<'_>) -> Value {
    let mut content =
        vec![json!({ "type": "thinking", "thinking": "", "signature": parts.signature })];
    content.extend(
        parts
            .text
            .map(|text| json!({ "type": "text", "text": text })),
    );
    content.extend(parts.calls.iter().map(|(id, name, arguments)| {
        json!({ "type": "tool_use", "id": id, "name": name, "input": object(arguments) })
    }));
    json!({
        "type": "message",
        "role": "assistant",
        "content": content,
        "stop_reason": parts.ending(["end_turn", "tool_use", "max_tokens", "refusal"]),
        "stop_details": parts.refused.then(|| json!({ "category": "cyber" })),
        "usage": { "input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 10 },
    })
}

fn gemini(parts: &Parts<'_>) -> Value {
    let mut said: Vec<_> = parts
        .text
        .iter()
        .map(|text| json!({ "text": text }))
        .collect();
    said.extend(parts.calls.iter().map(|(id, name, arguments)| {
        json!({ "functionCall": { "id": id, "name": name, "args": object(arguments) } })
    }));
    if let Some(first) = said.first_mut() {
        first["thoughtSignature"] = parts.signature.into();
    }
    json!({
        "candidates": [{
            "content": { "role": "model", "parts": said },
            "finishReason": parts.ending(["STOP", "STOP", "MAX_TOKENS", "SAFETY"]),
        }],
        "usageMetadata": { "promptTokenCount": 100, "cachedContentTokenCount": 40, "candidatesTokenCount": 4, "thoughtsTokenCount": 6 },
    })
}

fn ollama(parts: &Parts<'_>) -> Value {
    let calls = (parts.calls.iter())
        .map(|(_, name, arguments)| json!({ "function": { "name": name, "arguments": object(arguments) } }));
    json!({
        "message": {
            "role": "assistant",
            "content": parts.text.unwrap_or_default(),
            "thinking": parts.signature,
            "tool_calls": calls.collect::<Vec<_>>(),
        },
        "done": true,
        "done_reason": parts.ending(["stop", "stop", "length", "stop"]),
        "prompt_eval_count": 100,
        "eval_count": 10,
    })
}
