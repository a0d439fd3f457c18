//! What each provider demands of a request beyond its shape, and a local server lets pass.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::{Asked, Format, KEY, ORGANISATION_KEY};

type Checked = Result<(), String>;

fn demand(holds: bool, rule: &str) -> Checked {
    if holds { Ok(()) } else { Err(rule.into()) }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn history(format: Format, body: &Value) -> &[Value] {
    list(
        &body[match format {
            Format::Responses => "input",
            Format::Gemini => "contents",
            _ => "messages",
        }],
    )
}

/// Binds reasoning to the model, the system prompt, the tools and the first `turns` entries of the history.
pub fn signature(format: Format, body: &Value, turns: usize) -> String {
    let earlier: Vec<_> = history(format, body).iter().take(turns).collect();
    let fixed = [
        "model",
        "system",
        "instructions",
        "systemInstruction",
        "tools",
    ]
    .map(|field| &body[field]);
    let mut hasher = DefaultHasher::new();
    json!([fixed, earlier]).to_string().hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

fn has_organisation_key(asked: &Asked) -> bool {
    asked
        .headers
        .get("x-api-key")
        .is_some_and(|key| key == ORGANISATION_KEY)
}

/// The user's to mend, so it is refused without failing the test.
pub fn lacks_workspace(asked: &Asked) -> bool {
    has_organisation_key(asked) && !asked.headers.contains_key("anthropic-workspace-id")
}

pub fn check(format: Format, asked: &Asked) -> Checked {
    let body = &asked.body;
    let (header, key) = match format {
        _ if asked.path.starts_with("/openai/") => ("api-key", Some(KEY.to_owned())),
        Format::Chat | Format::Responses => ("authorization", Some(format!("Bearer {KEY}"))),
        Format::Messages => ("x-api-key", Some(KEY.into())),
        Format::Gemini => ("x-goog-api-key", Some(KEY.into())),
        Format::Ollama => ("authorization", None),
    };
    demand(
        asked.headers.get(header) == key.as_ref() || has_organisation_key(asked),
        "the key goes in the provider's own header",
    )?;
    for field in [
        "n",
        "top_p",
        "top_k",
        "thinking",
        "tool_choice",
        "previous_response_id",
    ] {
        demand(
            body.get(field).is_none(),
            &format!("current models refuse `{field}`"),
        )?;
    }
    let turns = history(format, body);
    let speaks_last = turns
        .last()
        .is_some_and(|last| last["role"] == "assistant" || last["role"] == "model");
    demand(
        !turns.is_empty() && !speaks_last,
        "the history may not end with the model's turn",
    )?;
    let signed = |index: usize, carried: &Value| {
        demand(
            *carried == signature(format, body, index),
            "reasoning is missing, or bound to a different conversation",
        )
    };
    if let Some(token) = body.get("continuationToken") {
        signed(usize::MAX, token)?;
    }
    match format {
        Format::Chat => chat(body, turns),
        Format::Responses => responses(body, turns, signed),
        Format::Messages => messages(asked, turns, signed),
        Format::Gemini => gemini(turns, signed),
        Format::Ollama => ollama(body, turns, signed),
    }
}

/// The ids of calls that still wait for their results.
#[derive(Default)]
struct Open<'a>(Vec<&'a Value>);

impl Open<'_> {
    fn answer(&mut self, id: &Value) -> Checked {
        let index = self
            .0
            .iter()
            .position(|open| *open == id)
            .ok_or("a result has no call")?;
        self.0.remove(index);
        Ok(())
    }

    fn none(&self) -> Checked {
        demand(
            self.0.is_empty(),
            "every call is answered in the very next turn, before any text",
        )
    }
}

fn json_text(arguments: &Value) -> Checked {
    let parsed = arguments
        .as_str()
        .and_then(|text| serde_json::from_str::<Value>(text).ok());
    demand(
        parsed.is_some_and(|value| value.is_object()),
        "arguments are a string that holds a JSON object",
    )
}

fn chat(body: &Value, turns: &[Value]) -> Checked {
    demand(body.get("max_tokens").is_none(), "`max_tokens` is refused")?;
    demand(
        body.get("stream_options").is_none() || body["stream"] == true,
        "`stream_options` needs `stream`",
    )?;
    let mut open = Open::default();
    for turn in turns {
        if turn["role"] == "tool" {
            open.answer(&turn["tool_call_id"])?;
            continue;
        }
        open.none()?;
        demand(
            turn["tool_calls"] != json!([]),
            "`tool_calls` may not be empty",
        )?;
        demand(
            turn["content"].is_string() || turn["tool_calls"].is_array(),
            "a message may not be empty",
        )?;
        for call in list(&turn["tool_calls"]) {
            json_text(&call["function"]["arguments"])?;
            open.0.push(&call["id"]);
        }
    }
    open.none()
}

fn responses(body: &Value, items: &[Value], signed: impl Fn(usize, &Value) -> Checked) -> Checked {
    demand(body["store"] == false, "source code must not be stored")?;
    demand(
        list(&body["tools"])
            .iter()
            .all(|tool| tool["strict"] == false),
        "these schemas are not strict",
    )?;
    let is_output = |item: &Value| item["type"] == "function_call" || item["type"] == "message";
    let mut open = Open::default();
    for (index, item) in items.iter().enumerate() {
        if is_output(item) {
            let before = &items[index - 1];
            demand(
                is_output(before) || before["type"] == "reasoning",
                "an output item lacks its reasoning",
            )?;
        }
        match item["type"].as_str() {
            Some("reasoning") => {
                signed(index, &item["encrypted_content"])?;
                demand(
                    items.get(index + 1).is_some_and(is_output),
                    "reasoning lacks the item that followed it",
                )?;
            }
            Some("function_call") => {
                json_text(&item["arguments"])?;
                open.0.push(&item["call_id"]);
            }
            Some("function_call_output") => open.answer(&item["call_id"])?,
            Some("message") => demand(item["phase"].is_string(), "a message keeps its phase")?,
            _ => open.none()?,
        }
    }
    open.none()
}

fn messages(asked: &Asked, turns: &[Value], signed: impl Fn(usize, &Value) -> Checked) -> Checked {
    let version = asked
        .headers
        .get("anthropic-version")
        .ok_or("`anthropic-version` is required")?;
    demand(
        version == "2023-06-01" || asked.body.get("temperature").is_none(),
        "`temperature` was removed",
    )?;
    demand(
        asked.body["max_tokens"]
            .as_u64()
            .is_some_and(|cap| cap <= 21_000),
        "`max_tokens` is required, and bounded",
    )?;
    let mut open = Open::default();
    for (index, turn) in turns.iter().enumerate() {
        demand(
            turn["role"] == ["user", "assistant"][index % 2],
            "roles alternate",
        )?;
        if turn["role"] == "assistant" {
            open.none()?;
            signed(index, &turn["content"][0]["signature"])?;
        }
        for block in list(&turn["content"]) {
            match block["type"].as_str() {
                Some("tool_use") => open.0.push(&block["id"]),
                Some("tool_result") => open.answer(&block["tool_use_id"])?,
                Some("text") => open
                    .none()
                    .and(demand(block["text"] != "", "text may not be empty"))?,
                _ => {}
            }
        }
    }
    open.none()
}

fn gemini(turns: &[Value], signed: impl Fn(usize, &Value) -> Checked) -> Checked {
    let mut open = Open::default();
    for (index, turn) in turns.iter().enumerate() {
        demand(
            turn["role"] == ["user", "model"][index % 2],
            "roles alternate",
        )?;
        if turn["role"] == "model" {
            open.none()?;
            signed(index, &turn["parts"][0]["thoughtSignature"])?;
        }
        for part in list(&turn["parts"]) {
            match (part.get("functionCall"), part.get("functionResponse")) {
                (Some(call), _) => open.0.push(&call["id"]),
                (_, Some(result)) => {
                    demand(
                        result["response"].is_object() && result["name"].is_string(),
                        "a response is a named object",
                    )?;
                    open.answer(&result["id"])?;
                }
                _ => open.none()?,
            }
        }
    }
    open.none()
}

fn ollama(body: &Value, turns: &[Value], signed: impl Fn(usize, &Value) -> Checked) -> Checked {
    demand(
        ["truncate", "shift"]
            .iter()
            .all(|field| body[field] == false),
        "it would cut the prompt",
    )?;
    let levels = ["low", "medium", "high", "max"];
    demand(
        body["think"]
            .as_str()
            .is_none_or(|level| levels.contains(&level)),
        "invalid think value",
    )?;
    demand(
        body["options"]["num_ctx"].is_u64(),
        "the default context is too small",
    )?;
    let mut open = Open::default();
    for (index, turn) in turns.iter().enumerate() {
        match turn["role"].as_str() {
            Some("tool") => open.answer(&turn["tool_name"])?,
            Some("assistant") => signed(index, &turn["thinking"]).and(open.none())?,
            _ => open.none()?,
        }
        open.0.extend(
            list(&turn["tool_calls"])
                .iter()
                .map(|call| &call["function"]["name"]),
        );
    }
    open.none()
}
