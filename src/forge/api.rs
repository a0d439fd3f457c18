//! Calls a forge's API: authentication, paging, rate limits and errors.

use std::time::Duration;

use serde_json::Value;

use super::site::{ForgeSite, Kind};
use super::{Refusal, Reply};
use crate::error::{Error, ErrorKind};
use crate::http::{Client, Request, Response, Retry, Unanswered, host_of};
use crate::text::clip;

const MAX_PAGES: usize = 200;

pub(super) struct Api {
    pub root: String,
    client: Client,
    headers: Vec<(&'static str, String)>,
    token_advice: &'static str,
}

impl Api {
    pub fn new(client: Client, site: &ForgeSite, token: &str) -> Self {
        let headers = match site.kind {
            Kind::GitHub => vec![
                ("authorization", format!("Bearer {token}")),
                ("accept", "application/vnd.github+json".into()),
                ("x-github-api-version", "2022-11-28".into()),
            ],
            Kind::GitLab => vec![("private-token", token.into())],
        };
        Self {
            root: site.api.clone(),
            client,
            headers,
            token_advice: site.token_advice(),
        }
    }

    pub fn get(&self, url: &str) -> Reply<Value> {
        self.send("GET", url, None).map(|response| response.json())
    }

    pub fn write(&self, method: &'static str, url: &str, body: &Value) -> Reply<Value> {
        self.send(method, url, Some(body.to_string()))
            .map(|response| response.json())
    }

    /// Every page of a list.
    pub fn list(&self, url: &str) -> Reply<Vec<Value>> {
        self.list_by(100, url)
    }

    pub fn list_by(&self, page_size: usize, url: &str) -> Reply<Vec<Value>> {
        let first = format!(
            "{url}{}per_page={page_size}",
            if url.contains('?') { '&' } else { '?' }
        );
        let (mut items, mut next) = (Vec::new(), first.clone());
        for _ in 0..MAX_PAGES {
            let response = self.send("GET", &next, None)?;
            let Value::Array(page) = response.json() else {
                return Err(Refusal::Failed(failure(
                    format!("{url} did not answer with a list"),
                    "Check the API's address.",
                )));
            };
            items.extend(page);
            let linked = response
                .header("link")
                .and_then(|links| links.split(',').find(|link| link.contains("rel=\"next\"")));
            let linked = linked.and_then(|link| link.split(['<', '>']).nth(1));
            next = match (
                response
                    .header("x-next-page")
                    .filter(|page| !page.is_empty()),
                linked,
            ) {
                (Some(page), _) => format!("{first}&page={page}"),
                // The token goes along, so a link is followed only within the API.
                (None, Some(link)) if link.starts_with(&format!("{}/", self.root)) => link.into(),
                (None, Some(link)) => {
                    format!(
                        "{url}?{}",
                        link.split_once('?').map_or("", |(_, query)| query)
                    )
                }
                (None, None) => return Ok(items),
            };
        }
        Err(Refusal::Failed(failure(
            format!("{url} has more than {MAX_PAGES} pages"),
            "Use --format markdown instead.",
        )))
    }

    fn send(&self, method: &'static str, url: &str, body: Option<String>) -> Reply<Response> {
        // A POST that failed half-way may have been carried out, and a second would repeat the comment.
        let repeatable = method != "POST";
        let request = Request {
            method,
            url: url.into(),
            headers: self.headers.clone(),
            body,
            timeout: Duration::from_secs(60),
            repeatable,
        };
        let triage = |response: &Response| match rate_limit(response) {
            Some(wait) => Retry::After(wait),
            None if response.status >= 500 && repeatable => Retry::Yes,
            None => Retry::No,
        };
        let host = host_of(url).unwrap_or_else(|| url.into());
        let response = self.client.send(&request, triage).map_err(|why| {
            Refusal::Failed(match why {
                Unanswered::Interrupted => Error::interrupted(),
                Unanswered::TimedOut => failure(format!("{host} did not answer in time"), RERUN),
                Unanswered::Unreachable(how) => {
                    failure(format!("could not reach {host}: {how}"), RERUN)
                }
            })
        })?;
        let path = url.strip_prefix(&self.root).unwrap_or(url);
        let error = |remedy| {
            failure(
                format!(
                    "{host} answered {method} {path} with {}: {}",
                    response.status,
                    clip(response.body.trim(), 400)
                ),
                remedy,
            )
        };
        match response.status {
            200..300 => Ok(response),
            _ if rate_limit(&response).is_some() => Err(Refusal::Failed(error(
                "Run the command again when the rate limit has passed.",
            ))),
            403 => Err(Refusal::ReadOnly(error(self.token_advice))),
            401 => Err(Refusal::Failed(error(self.token_advice))),
            404 => Err(Refusal::Missing(error(self.token_advice))),
            400 | 409 | 422 => Err(Refusal::Invalid(error(
                "Check that the request is open and that its branches exist.",
            ))),
            _ => Err(Refusal::Failed(error(RERUN))),
        }
    }
}

const RERUN: &str = "Run the command again; nothing is posted twice.";

pub(super) fn failure(cause: String, remedy: &str) -> Error {
    Error::new(ErrorKind::Forge, cause, remedy)
}

/// How long to wait, if this is a rate limit. GitHub also sends those as 403.
fn rate_limit(response: &Response) -> Option<Duration> {
    let exhausted = response.header("x-ratelimit-remaining") == Some("0");
    let says_so = || {
        exhausted
            || response.header("retry-after").is_some()
            || response.body.contains("rate limit")
    };
    let reset = response
        .header("x-ratelimit-reset")
        .filter(|_| exhausted)
        .and_then(|time| time.parse::<i64>().ok());
    let seconds = reset.map_or(60, |time| {
        time.saturating_sub(jiff::Timestamp::now().as_second())
            .max(0)
            + 1
    });
    (response.status == 429 || response.status == 403 && says_so())
        .then(|| Duration::from_secs(seconds.unsigned_abs()))
}

/// One part of an address, with `/` escaped too.
pub(super) fn component(text: &str) -> String {
    crate::render::sarif::uri(text).replace('/', "%2F")
}

/// A string, or a number as its digits.
pub(super) fn text(value: &Value) -> String {
    value
        .as_str()
        .map(String::from)
        .or_else(|| value.as_u64().map(|number| number.to_string()))
        .unwrap_or_default()
}

pub(super) fn time(value: &Value) -> Option<jiff::Timestamp> {
    value.as_str()?.parse().ok()
}
