//! Gemini's generateContent.

use serde_json::{Value, json};

use super::{
    Ending, Query, Reply, Tokens, Turn, Wire, call, count, items, push_user_parts, string,
    without_nulls,
};

pub(in crate::llm) struct Gemini;

impl Wire for Gemini {
    /// The name may come from a repository's config, so it must not be able to change the route.
    fn path(&self, model: &str) -> String {
        let name = model.trim_start_matches("models/");
        let name = name.replace(
            |c: char| !c.is_ascii_alphanumeric() && !"._".contains(c),
            "-",
        );
        format!("/models/{name}:generateContent")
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
                        let response = if result.is_error { result.output.clone() } else { json!({ "output": result.output }) };
                        json!({ "functionResponse": without_nulls(json!({ "id": id, "name": result.call.name, "response": response })) })
                    });
                    push_user_parts(&mut contents, "parts", parts.collect());
                }
            }
        }
        let declarations = query.tools.iter().map(|tool| {
            json!({ "name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters })
        });
        json!({
            "systemInstruction": { "parts": [{ "text": query.system }] },
            "contents": contents,
            "tools": [{ "functionDeclarations": declarations.collect::<Vec<_>>() }],
            "generationConfig": without_nulls(json!({
                "maxOutputTokens": query.max_output,
                "temperature": query.temperature,
                "thinkingConfig": query.effort.map(|effort| json!({ "thinkingLevel": effort.to_uppercase() })),
            })),
        })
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
            (_, Some("MAX_TOKENS")) => Ending::CutOff,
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
