//! Tells providers' errors apart by their body as well as their status.

use std::time::Duration;

use serde_json::Value;

use super::Halt;
use super::endpoint::Endpoint;
use crate::error::{Error, ErrorKind};
use crate::http::{Response, Retry};
use crate::text::clip;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    RateLimit,
    Unavailable,
    Quota,
    BadKey,
    UnknownModel,
    Overflow,
    Refusal,
    /// The request or the reply is not what the other side expects.
    Protocol,
}

#[derive(Debug, Clone)]
pub(super) struct Failure {
    pub cause: Cause,
    /// In the provider's words.
    pub detail: String,
    wait: Option<Duration>,
}

const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "maximum context length",
    "prompt is too long",
    "exceeds the maximum number of tokens",
    "exceeds the available context size",
    "exceed_context_size",
    "exceeds the context",
    "longer than the context length",
    "longer than the model's context length",
    "exceed context limit",
    "input tokens exceed the configured limit",
    "maximum context limit",
    "maximum input length is",
    "input too long",
    "tokens + `max_new_tokens` must be",
    "while limit is",
    "string too long. expected a string with maximum length",
    "request_too_large",
    "request too large",
];
const QUOTA: &[&str] = &[
    "insufficient_quota",
    "credit_balance",
    "credit balance",
    "spend_limit",
    "usage_limit",
    "api usage limits",
    "billing_error",
    "perday",
];
const UNKNOWN_MODEL: &[&str] = &["model_not_found", "deploymentnotfound"];
const BAD_KEY: &[&str] = &["api_key_invalid", "invalid_api_key", "api key not valid"];
const REFUSAL: &[&str] = &[
    "content_filter",
    "content_policy_violation",
    "invalid_prompt",
    "cyber_policy",
];

impl Failure {
    pub fn new(cause: Cause, detail: impl Into<String>) -> Self {
        Self {
            cause,
            detail: detail.into(),
            wait: None,
        }
    }

    /// `None` for a reply. Gateways, and any stream that fails late, put an error in a 200.
    pub fn of(response: &Response, body: &Value) -> Option<Self> {
        let body = body.get(0).unwrap_or(body);
        // OpenRouter puts a provider's failure inside the choice.
        let choice = &body["choices"][0];
        let body = if choice["error"].is_null() {
            body
        } else {
            choice
        };
        if !response.is_success() || !body["error"].is_null() {
            return Some(Self::classify(response.status, body, &response.body));
        }
        (choice["finish_reason"] == "error")
            .then(|| Self::new(Cause::Unavailable, "the reply ended in an error"))
    }

    fn classify(status: u16, body: &Value, text: &str) -> Self {
        let error = &body["error"];
        let evidence = if error.is_null() {
            text.to_lowercase()
        } else {
            error.to_string().to_lowercase()
        };
        let says = |signs: &[&str]| signs.iter().any(|sign| evidence.contains(sign));
        let inner_status = error["code"]
            .as_u64()
            .filter(|_| status == 200)
            .unwrap_or(status.into());
        let cause = match inner_status {
            _ if says(QUOTA) => Cause::Quota,
            _ if says(OVERFLOW) => Cause::Overflow,
            _ if says(UNKNOWN_MODEL) => Cause::UnknownModel,
            _ if says(BAD_KEY) => Cause::BadKey,
            _ if says(REFUSAL) => Cause::Refusal,
            401 | 403 => Cause::BadKey,
            402 => Cause::Quota,
            404 => Cause::UnknownModel,
            413 => Cause::Overflow,
            429 => Cause::RateLimit,
            200 if says(&["rate_limit"]) => Cause::RateLimit,
            200 | 408 | 409 | 500.. => Cause::Unavailable,
            _ => Cause::Protocol,
        };
        let message = [&error["message"], error, &body["message"]]
            .into_iter()
            .find_map(Value::as_str);
        let words = message
            .unwrap_or(text)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        let mut details = error["details"].as_array().into_iter().flatten();
        let delay = details.find_map(|detail| {
            detail["retryDelay"]
                .as_str()?
                .strip_suffix('s')?
                .parse()
                .ok()
        });
        Self {
            cause,
            detail: format!("HTTP {status}: {}", clip(words.trim_end_matches('.'), 400)),
            wait: delay.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
        }
    }

    pub fn retry(response: &Response, body: &Value) -> Retry {
        let Some(failure) = Self::of(response, body) else {
            return Retry::No;
        };
        match (response.header("x-should-retry"), failure.cause) {
            (Some("false"), _) | (_, Cause::Quota) => Retry::No,
            (Some("true"), _) | (_, Cause::RateLimit | Cause::Unavailable) => {
                failure.wait.map_or(Retry::Yes, Retry::After)
            }
            _ => Retry::No,
        }
    }

    /// Whether `fallback` could succeed where `failed` did not.
    pub fn is_worth(&self, failed: &Endpoint, fallback: &Endpoint) -> bool {
        match self.cause {
            Cause::RateLimit | Cause::Unavailable | Cause::UnknownModel => true,
            // Gemini's daily quotas are for each model.
            Cause::Quota => failed.provider != fallback.provider || failed.provider == "gemini",
            Cause::BadKey => failed.provider != fallback.provider,
            Cause::Overflow | Cause::Refusal | Cause::Protocol => false,
        }
    }

    pub fn into_halt(self, endpoint: &Endpoint) -> Halt {
        let (model, host) = (endpoint.label(), endpoint.host());
        let (cause, remedy) = match self.cause {
            Cause::Overflow => return Halt::Overflow,
            Cause::Refusal => return Halt::Refused(self.detail),
            Cause::RateLimit => (
                format!("{model} is over its rate limit"),
                "Try again later, lower --jobs, or name a --fallback-model.".into(),
            ),
            Cause::Unavailable => (
                format!("{model} is unavailable at {host}"),
                "Check the address and the network, try again later, or name a --fallback-model.".into(),
            ),
            Cause::Quota => (
                format!("the quota for {model} is spent"),
                "Add credit or raise the limit with the provider, or choose another --model.".into(),
            ),
            Cause::BadKey => (
                format!("{host} refused the key for {model}"),
                format!("Check {}.", endpoint.key_variable.unwrap_or("who may use that server")),
            ),
            Cause::UnknownModel if endpoint.provider == "ollama" => {
                (format!("{host} does not have {model}"), format!("Run `ollama pull {}`.", endpoint.name))
            }
            Cause::UnknownModel => (
                format!("{host} does not know the model {model}"),
                "Check the name (on Azure, the deployment's) and the address. The model may be retired.".into(),
            ),
            Cause::Protocol if self.detail.contains("anthropic-workspace-id") => (
                format!("the key for {model} needs a workspace"),
                "Set ANTHROPIC_WORKSPACE_ID to the id of one.".into(),
            ),
            Cause::Protocol => (
                format!("the request to {model} at {host} failed"),
                "Check the address, and that the model takes tools and your `api`, `temperature` and `effort`."
                    .into(),
            ),
        };
        Halt::Failed(Error::new(
            ErrorKind::Model,
            format!("{cause} ({})", self.detail),
            remedy,
        ))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_body_decides_between_errors_of_one_status() {
        let per_day = json!([{"violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}]);
        let cases = [
            (
                429,
                json!({"code": "rate_limit_exceeded"}),
                Cause::RateLimit,
            ),
            (
                429,
                json!({"type": "insufficient_quota", "code": null}),
                Cause::Quota,
            ),
            (
                429,
                json!({"type": "rate_limit_error", "details": {"error_code": "org_spend_limit_reached"}}),
                Cause::Quota,
            ),
            (
                429,
                json!({"status": "RESOURCE_EXHAUSTED", "details": per_day}),
                Cause::Quota,
            ),
            (
                400,
                json!({"message": "You have reached your specified API usage limits."}),
                Cause::Quota,
            ),
            (
                400,
                json!({"message": "prompt is too long: 210000 tokens"}),
                Cause::Overflow,
            ),
            (
                400,
                json!({"details": [{"reason": "API_KEY_INVALID"}]}),
                Cause::BadKey,
            ),
            (
                400,
                json!({"message": "Current length is 9000 while limit is 8192"}),
                Cause::Overflow,
            ),
            (400, json!({"code": "content_filter"}), Cause::Refusal),
            (
                400,
                json!({"message": "Unknown parameter"}),
                Cause::Protocol,
            ),
            (403, json!({"code": "model_not_found"}), Cause::UnknownModel),
            (404, json!("model 'x' not found"), Cause::UnknownModel),
            (529, json!({"type": "overloaded_error"}), Cause::Unavailable),
            (
                200,
                json!({"code": 401, "message": "No credentials"}),
                Cause::BadKey,
            ),
        ];
        for (status, error, cause) in cases {
            assert_eq!(
                Failure::classify(status, &json!({ "error": error }), "").cause,
                cause,
                "{error}"
            );
        }
    }

    #[test]
    fn gemini_s_wait_is_read_from_the_body() {
        let body = json!({"error": {"details": [{}, {"retryDelay": "38s"}]}});
        assert_eq!(
            Failure::classify(429, &body, "").wait,
            Some(Duration::from_secs(38))
        );
    }
}
