//! Gemini's generateContent.

use serde_json::{Value, json};

use super::stream::{append, update};
use super::{
    Ending, Query, Reply, Tokens, Turn, Wire, call, count, items, push_user_parts, string,
    without_nulls,
};

pub(in crate::llm) struct Gemini;

impl Wire for Gemini {
    /// The name may come from a repository's config, so it must not be able to change the route.
    fn path(&self, query: &Query<'_>) -> String {
        let name = query.model.trim_start_matches("models/");
        let name = name.replace(
            |c: char| !c.is_ascii_alphanumeric() && !"._".contains(c),
            "-",
        );
        match query.extras.stream {
            true => format!("/models/{name}:streamGenerateContent?alt=sse"),
            false => format!("/models/{name}:generateContent"),
        }
    }

    fn default_max_output(&self) -> Option<u64> {
        Some(32_000)
    }

    fn body(&self, query: &Query<'_>) -> Value {
        let mut contents = Vec::new();
        for turn in query.turns {
            match turn {
                Turn::User(text) => {
                    push_user_parts(&mut contents, "parts", vec![json!({ "text": text })])
                }
                Turn::Assistant(raw) => contents.push(json!({ "role": "model", "parts": raw })),
                Turn::Results(results) => {
                    let parts = results.iter().map(|result| {
                        let id = Some(&result.call.id).filter(|id| !id.is_empty());
                        let field = if result.is_error { "error" } else { "output" };
                        let response = json!({ field: result.output });
                        json!({ "functionResponse": without_nulls(json!({ "id": id, "name": result.call.name, "response": response })) })
                    });
                    push_user_parts(&mut contents, "parts", parts.collect());
                }
            }
        }
        let declarations = query.tools.iter().map(|tool| {
            json!({ "name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters })
        });
        without_nulls(json!({
            "continuationToken": query.continuation,
            "systemInstruction": { "parts": [{ "text": query.system }] },
            "contents": contents,
            "tools": [{ "functionDeclarations": declarations.collect::<Vec<_>>() }],
            "generationConfig": without_nulls(json!({
                "maxOutputTokens": query.max_output,
                "temperature": query.temperature,
                "thinkingConfig": query.effort.map(|effort| json!({ "thinkingLevel": effort.to_uppercase() })),
            })),
        }))
    }

    /// Each event is a response with the next parts, and the usage so far.
    fn assemble(&self, events: &[Value]) -> Option<Value> {
        let (mut body, mut candidate, mut parts) = (json!({}), json!({}), Vec::new());
        let is_bare_text = |part: &Value| {
            part["text"].is_string() && part.as_object().is_some_and(|it| it.len() == 1)
        };
        for event in events {
            update(&mut body, event);
            update(&mut candidate, &event["candidates"][0]);
            for part in items(&event["candidates"][0]["content"]["parts"]) {
                match parts.last_mut() {
                    _ if *part == json!({ "text": "" }) => {}
                    Some(last) if is_bare_text(last) && is_bare_text(part) => {
                        append(&mut last["text"], &part["text"])
                    }
                    _ => parts.push(part.clone()),
                }
            }
        }
        let has_ended = candidate["finishReason"].is_string()
            || body["promptFeedback"]["blockReason"].is_string();
        candidate["content"] = json!({ "parts": parts });
        body["candidates"] = json!([candidate]);
        has_ended.then_some(body)
    }

    fn reply(&self, body: &Value) -> Option<Reply> {
        let candidate = &body["candidates"][0];
        let ending = match (
            body["promptFeedback"]["blockReason"].as_str(),
            candidate["finishReason"].as_str(),
        ) {
            (Some(reason), _) => Ending::Refused(reason.into()),
            _ if candidate.is_null() => return None,
            (_, None | Some("STOP" | "FINISH_REASON_UNSPECIFIED")) => Ending::Complete,
            (_, Some("CONTINUATION")) if candidate["continuationToken"].is_string() => {
                Ending::Unfinished(string(&candidate["continuationToken"]))
            }
            (_, Some("MAX_TOKENS" | "CONTINUATION")) => Ending::CutOff,
            (_, Some(reason))
                if ["MALFORMED", "_CALL", "SIGNATURE"]
                    .iter()
                    .any(|sign| reason.contains(sign)) =>
            {
                Ending::Malformed
            }
            (_, Some(reason)) => Ending::Refused(reason.into()),
        };
        let (parts, usage) = (&candidate["content"]["parts"], &body["usageMetadata"]);
        let calls = items(parts).filter_map(|part| part.get("functionCall"));
        Some(Reply {
            raw: parts.clone(),
            text: items(parts)
                .filter(|part| part["thought"] != true)
                .map(|part| string(&part["text"]))
                .collect(),
            calls: calls
                .map(|sent| call(&sent["id"], &sent["name"], &sent["args"]))
                .collect(),
            ending,
            tokens: usage.is_object().then(|| Tokens {
                input: count(&usage["promptTokenCount"]),
                cache_read: count(&usage["cachedContentTokenCount"]),
                cache_write: 0,
                output: count(&usage["candidatesTokenCount"]) + count(&usage["thoughtsTokenCount"]),
            }),
        })
    }
}
