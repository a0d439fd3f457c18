//! Wire formats: each turns a conversation into a request body, and a response body into a reply.

mod chat;
mod gemini;
mod messages;
mod ollama;
mod responses;
mod stream;

use serde::Serialize;
use serde_json::{Value, json};

use super::Tool;
use super::history::Call;
use super::history::Turn;
pub(super) use chat::Chat;
pub(super) use gemini::Gemini;
pub(super) use messages::Messages;
pub(super) use ollama::Ollama;
pub(super) use responses::Responses;
pub(super) use stream::whole_body;

pub(super) trait Wire: Sync {
    /// What follows the provider's base address. It may end in a query.
    fn path(&self, query: &Query<'_>) -> String;

    /// `None` leaves the cap to the server, which knows its own context.
    fn default_max_output(&self) -> Option<u64>;

    fn body(&self, query: &Query<'_>) -> Value;

    /// The body that would have come in place of a stream's events. `None` if they stop short of its end.
    fn assemble(&self, events: &[Value]) -> Option<Value>;

    /// `None` if `body` is not of this format.
    fn reply(&self, body: &Value) -> Option<Reply>;
}

#[derive(Clone, Copy, Default)]
pub(super) struct Query<'a> {
    pub model: &'a str,
    pub system: &'a str,
    pub tools: &'a [Tool],
    pub turns: &'a [Turn],
    pub max_output: Option<u64>,
    pub temperature: Option<f64>,
    pub effort: Option<&'a str>,
    pub context_size: Option<u64>,
    pub extras: Extras,
    /// From an [`Ending::Unfinished`] reply to the same query.
    pub continuation: Option<&'a str>,
}

/// What a request can do without, where a server refuses it.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Extras {
    pub stream: bool,
    pub encrypted_reasoning: bool,
}

impl Extras {
    /// Less those that a server's complaint names.
    pub fn without_refused(self, complaint: &str) -> Self {
        let complaint = complaint.to_lowercase();
        let names = |name: &str| {
            complaint
                .split(|c: char| !c.is_alphabetic())
                .any(|word| word == name)
        };
        Self {
            stream: self.stream && !names("stream") && !names("streaming"),
            encrypted_reasoning: self.encrypted_reasoning
                && !(names("encrypted") && names("supported")),
        }
    }
}

pub(super) struct Reply {
    /// What to send back as this turn, reasoning and signatures included.
    pub raw: Value,
    pub text: String,
    pub calls: Vec<Call>,
    pub ending: Ending,
    /// `None` if the server does not count.
    pub tokens: Option<Tokens>,
}

impl Reply {
    /// This reply as the rest of `start`, which was [`Ending::Unfinished`].
    pub fn after(self, start: Self) -> Self {
        Self {
            raw: items(&start.raw).chain(items(&self.raw)).cloned().collect(),
            text: start.text + &self.text,
            calls: start.calls.into_iter().chain(self.calls).collect(),
            ending: self.ending,
            tokens: start.tokens.zip(self.tokens).map(|(a, b)| a + b),
        }
    }
}

pub(super) enum Ending {
    Complete,
    CutOff,
    Malformed,
    /// The turn is to be sent back, for the model to go on.
    Paused,
    /// The same request, with this token, gets the rest.
    Unfinished(String),
    Refused(String),
}

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub(super) struct Tokens {
    /// Cached tokens included.
    pub input: u64,
    pub cache_read: u64,
    pub cache_write: u64,
    /// Reasoning included.
    pub output: u64,
}

impl std::ops::Add for Tokens {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            input: self.input + other.input,
            cache_read: self.cache_read + other.cache_read,
            cache_write: self.cache_write + other.cache_write,
            output: self.output + other.output,
        }
    }
}

impl Tokens {
    pub fn total(&self) -> u64 {
        self.input + self.output
    }

    /// Anthropic leaves cached tokens out of its input.
    pub fn from_anthropic(usage: &Value) -> Option<Self> {
        let [cache_read, cache_write] = ["cache_read_input_tokens", "cache_creation_input_tokens"]
            .map(|name| count(&usage[name]));
        let (fresh, output) = (
            count(&usage["input_tokens"]),
            count(&usage["output_tokens"]),
        );
        usage.is_object().then_some(Self {
            input: fresh + cache_read + cache_write,
            cache_read,
            cache_write,
            output,
        })
    }

    /// OpenAI's two formats count alike under different names.
    fn from_openai(usage: &Value, input: &str, output: &str) -> Option<Self> {
        let details = &usage[format!("{input}_details")];
        usage[input].is_number().then(|| Self {
            input: count(&usage[input]),
            cache_read: count(&details["cached_tokens"]),
            cache_write: count(&details["cache_write_tokens"]),
            output: count(&usage[output]),
        })
    }
}

/// Capped, so that no sum of a server's counts can overflow.
fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0).min(u32::MAX.into())
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Arguments come as an object or as a string of JSON, and either may stand for none.
fn call(id: &Value, name: &Value, arguments: &Value) -> Call {
    let parsed = match arguments {
        Value::Null => Some(json!({})),
        Value::String(text) if text.trim().is_empty() => Some(json!({})),
        Value::String(text) => serde_json::from_str(text).ok(),
        other => Some(other.clone()),
    };
    let arguments = parsed
        .filter(Value::is_object)
        .ok_or_else(|| arguments.to_string());
    Call {
        id: string(id),
        name: string(name),
        arguments,
    }
}

/// Servers parse a turn's arguments again when it is sent back, and fail on broken ones.
fn replayable_arguments(call: &Call, sent: &Value) -> Value {
    match (&call.arguments, sent.as_str()) {
        (Ok(_), Some(text)) if !text.trim().is_empty() => text.into(),
        (Ok(arguments), _) => arguments.to_string().into(),
        (Err(_), _) => "{}".into(),
    }
}

/// The tool as Chat Completions and Ollama take it.
fn function(tool: &Tool) -> Value {
    json!({ "type": "function", "function": { "name": tool.name, "description": tool.description, "parameters": tool.parameters } })
}

/// Leaves out the fields of a JSON object that are not set.
fn without_nulls(mut object: Value) -> Value {
    if let Value::Object(fields) = &mut object {
        fields.retain(|_, field| !field.is_null());
    }
    object
}

/// Adds to the last message if that is the user's too: results and a note must share one message.
fn push_user_parts(messages: &mut Vec<Value>, field: &str, parts: Vec<Value>) {
    match messages
        .last_mut()
        .filter(|last| last["role"] == "user")
        .and_then(|last| last[field].as_array_mut())
    {
        Some(earlier) => earlier.extend(parts),
        None => messages.push(json!({ "role": "user", field: parts })),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn replies() -> impl Strategy<Value = (usize, Value)> {
        let call = json!({ "id": "1", "function": { "name": "grep", "arguments": "{\"a\":1}" } });
        let sound = [
            json!({ "choices": [{ "message": { "content": "Hi", "tool_calls": [call] } }], "usage": { "prompt_tokens": 1 } }),
            json!({ "output": [{ "type": "function_call", "call_id": "1", "name": "grep", "arguments": "{}" },
                { "type": "message", "content": [{ "type": "output_text", "text": "Hi" }] }], "usage": { "input_tokens": 1 } }),
            json!({ "content": [{ "type": "tool_use", "id": "1", "name": "grep", "input": {} }], "usage": { "input_tokens": 1 } }),
            json!({ "candidates": [{ "content": { "parts": [{ "functionCall": { "name": "grep", "args": {} } }] } }],
                "usageMetadata": { "promptTokenCount": 1, "thoughtsTokenCount": 1 } }),
            json!({ "message": { "content": "Hi", "tool_calls": [call] }, "prompt_eval_count": 1, "eval_count": 1 }),
        ];
        (0..sound.len())
            .prop_flat_map(move |format| (Just(format), crate::fuzz::json(sound[format].clone())))
    }

    proptest! {
        #![proptest_config(crate::fuzz::seeded())]

        #[test]
        fn a_damaged_reply_is_refused_or_can_be_sent_back((format, body) in replies()) {
            let wire = [&Chat as &dyn Wire, &Responses, &Messages, &Gemini, &Ollama][format];
            let Some(reply) = wire.reply(&body) else { return Ok(()) };
            prop_assert!(reply.calls.iter().all(|call| call.arguments.as_ref().map_or(true, Value::is_object)));
            prop_assert!(reply.tokens.is_none_or(|tokens| tokens.total() < 1 << 40));
            let turns = &[Turn::Assistant(reply.raw), Turn::User("Go on.".into())];
            let query = Query { turns, ..Query::default() };
            prop_assert!(wire.body(&query).to_string().contains("Go on."));
        }
    }
}
