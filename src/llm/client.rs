//! A job's model: one request at a time, within the budget, falling back when the first choice fails.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Once, OnceLock};

use serde_json::json;

use super::budget::{Budget, Permit};
use super::catalog::CATALOG;
use super::endpoint::{self, Endpoint};
use super::failure::{Cause, Failure};
use super::history::History;
use super::program::Program;
use super::transcript::Transcripts;
use super::wire::{Ending, Query, Reply, whole_body};
use super::{Halt, MaskedRepo, Reader, Tool};
use crate::config::ModelConfig;
use crate::environment::Env;
use crate::error::{Error, ErrorKind, Result};
use crate::events::Events;
use crate::git::Snapshot;
use crate::http::{Client, Request, Response, Unanswered};
use crate::report::Usage;

/// A fair estimate for code inside JSON.
const BYTES_PER_TOKEN: u64 = 4;
const OLLAMA_CONTEXT: u64 = 32_768;
/// A smaller cap leaves no room for an answer.
const LEAST_OUTPUT: u64 = 256;
/// Requests for one reply that comes in parts.
const MAX_PARTS: usize = 8;

/// Open one for each job and share it, since it holds the budget.
pub(crate) struct Llm {
    /// The model, then its fallback.
    endpoints: Vec<Endpoint>,
    active: AtomicUsize,
    http: Client,
    announced: Once,
    /// Set once the provider has failed for good, so that parallel conversations do not each find out.
    broken: OnceLock<Error>,
    /// Stands in for the endpoints, which are then empty.
    pub(super) program: Option<Program>,
    pub(super) budget: Budget,
    pub(super) config: ModelConfig,
    pub(super) source: MaskedRepo,
    pub(super) env: Env,
    /// Where a coding agent's copies are made.
    pub(super) cache_dir: PathBuf,
    pub(super) events: Events,
    pub(super) transcripts: Transcripts,
}

impl Llm {
    /// `None` when no model is configured. Sends nothing.
    pub fn open(
        config: &ModelConfig,
        source: MaskedRepo,
        env: &Env,
        events: &Events,
        cache_dir: &Path,
        transcripts: PathBuf,
    ) -> Result<Option<Self>> {
        let program = Program::configured(config, env)?;
        let endpoints = if program.is_some() {
            Vec::new()
        } else {
            endpoint::configured(config, env)?
        };
        if program.is_none() && endpoints.is_empty() {
            return Ok(None);
        }
        check_amounts(config)?;
        Ok(Some(Self {
            endpoints,
            program,
            active: AtomicUsize::new(0),
            budget: Budget::new(config),
            http: Client::new(env, events, &source.cancel),
            announced: Once::new(),
            broken: OnceLock::new(),
            config: config.clone(),
            env: env.clone(),
            cache_dir: cache_dir.to_owned(),
            events: events.clone(),
            transcripts: Transcripts::new(transcripts, events, &source.masker),
            source,
        }))
    }

    /// `PROVIDER/NAME` of the model that answers now.
    pub fn name(&self) -> String {
        match &self.program {
            Some(program) => program.name.clone(),
            None => self.endpoints[self.active.load(Ordering::SeqCst)].label(),
        }
    }

    /// The model, where it runs and what it may spend, in a line.
    pub fn describe(&self) -> String {
        let Some(first) = self.endpoints.first() else {
            return format!("{}, in a copy of the repository", self.name());
        };
        let fallback = self
            .endpoints
            .get(1)
            .map(|next| format!(", falling back to {}", next.label()));
        let limit = self.budget.describe(first.price.as_ref());
        format!(
            "{} at {}{}, up to {limit}",
            first.label(),
            first.host(),
            fallback.unwrap_or_default()
        )
    }

    /// The read-only tools, on `snapshot`.
    pub fn reader<'a>(&'a self, snapshot: &'a Snapshot) -> Reader<'a> {
        Reader::new(&self.source, snapshot)
    }

    /// Whether nothing of this file may be sent.
    pub fn withholds(&self, file: &str) -> bool {
        self.source.masker.withholds(file)
    }

    /// The settings besides the model's name that shape its answers.
    pub fn sampling(&self) -> String {
        format!("{:?} {:?}", self.config.effort, self.config.temperature)
    }

    /// `None` before the first request.
    pub fn usage(&self) -> Option<Usage> {
        self.budget.usage()
    }

    /// How many bytes a first message may have, leaving half of the context for tools and the answer.
    pub fn context_bytes(&self) -> usize {
        let tokens = self
            .endpoints
            .first()
            .and_then(|first| self.context_size(first))
            .unwrap_or(128_000);
        (tokens.saturating_mul(BYTES_PER_TOKEN) / 2) as usize
    }

    fn context_size(&self, endpoint: &Endpoint) -> Option<u64> {
        self.config
            .context_size
            .or((endpoint.provider == "ollama").then_some(OLLAMA_CONTEXT))
    }

    /// The model's next turn. Rewrites `history` only if it no longer fits, or another model takes over.
    pub(super) fn next_turn(
        &self,
        system: &str,
        tools: &[Tool],
        history: &mut History,
    ) -> Result<Reply, Halt> {
        self.announce();
        loop {
            if let Some(error) = self.broken.get() {
                return Err(error.clone().into());
            }
            let index = self.active.load(Ordering::SeqCst);
            let endpoint = &self.endpoints[index];
            history.hand_to(index);
            let query = self.query(endpoint, system, tools, history);
            let failure = match self.whole_reply(endpoint, query)? {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            if failure.cause == Cause::Protocol
                && endpoint.drop_refused(query.extras, &failure.detail)
            {
                continue;
            }
            if failure.cause == Cause::Overflow && history.shrink() {
                self.events.note(
                    "The conversation outgrew the model's context; continuing from a summary",
                );
                continue;
            }
            let fallback = self
                .endpoints
                .get(index + 1)
                .filter(|next| failure.is_worth(endpoint, next));
            let lasting = failure.cause != Cause::Protocol;
            let halt = failure.into_halt(endpoint);
            let Some(fallback) = fallback else {
                if let (Halt::Failed(error), true) = (&halt, lasting) {
                    self.broken.get_or_init(|| error.clone());
                }
                return Err(halt);
            };
            if self.active.fetch_max(index + 1, Ordering::SeqCst) == index {
                let (from, to) = (endpoint.label(), fallback.label());
                self.events.warn(format!("{halt}; falling back to {to}"));
                self.events.emit(
                    "model_fallback",
                    json!({ "from": from, "to": to, "reason": halt.to_string() }),
                );
            }
        }
    }

    /// Says, once, where the user's code is about to go.
    pub(super) fn announce(&self) {
        self.announced.call_once(|| {
            self.events.note(format!("Using {}", self.describe()));
            self.events.emit(
                "model",
                json!({ "model": self.name(), "prices_as_of": CATALOG.as_of }),
            );
            if self.config.temperature.is_some()
                && self.endpoints.iter().any(|it| !it.takes_temperature)
            {
                self.events
                    .warn("Anthropic's current API has no temperature, so none is sent to it");
            }
        });
    }

    fn query<'a>(
        &'a self,
        endpoint: &'a Endpoint,
        system: &'a str,
        tools: &'a [Tool],
        history: &'a History,
    ) -> Query<'a> {
        Query {
            model: &endpoint.name,
            system,
            tools,
            turns: history.turns(),
            max_output: self
                .config
                .max_output_tokens
                .or(endpoint.wire.default_max_output()),
            temperature: self
                .config
                .temperature
                .filter(|_| endpoint.takes_temperature),
            effort: self.config.effort.as_deref(),
            context_size: self.context_size(endpoint),
            extras: endpoint.extras(),
            continuation: None,
        }
    }

    /// Asks for the rest of an unfinished reply. Each request is paid for.
    fn whole_reply(
        &self,
        endpoint: &Endpoint,
        query: Query<'_>,
    ) -> Result<Result<Reply, Failure>, Halt> {
        let mut outcome = self.request(endpoint, query)?;
        for _ in 1..MAX_PARTS {
            let Ok(Reply {
                ending: Ending::Unfinished(token),
                ..
            }) = &outcome
            else {
                break;
            };
            let rest = self.request(
                endpoint,
                Query {
                    continuation: Some(token),
                    ..query
                },
            )?;
            outcome = outcome.and_then(|start| Ok(rest?.after(start)));
        }
        Ok(outcome)
    }

    fn request(
        &self,
        endpoint: &Endpoint,
        mut query: Query<'_>,
    ) -> Result<Result<Reply, Failure>, Halt> {
        let mut body = endpoint.wire.body(&query).to_string();
        let input = body.len() as u64 / BYTES_PER_TOKEN;
        // Ollama before `truncate` existed would drop the start of the prompt without a word.
        if query.context_size.is_some_and(|size| input > size) {
            return Ok(Err(Failure::new(Cause::Overflow, "")));
        }
        let permit = self
            .budget
            .permit(input, endpoint.price.as_ref())
            .map_err(Halt::Limit)?;
        if permit.affordable_output < query.max_output.unwrap_or(16_000) {
            query.max_output = Some(permit.affordable_output.max(LEAST_OUTPUT));
            body = endpoint.wire.body(&query).to_string();
        }
        let mut outcome = self.exchange(endpoint, endpoint.url(&query), body, &permit);
        match &mut outcome {
            Ok(Ok(reply)) => {
                // llama.cpp's Responses route calls a reply complete even when it ran into the cap.
                let at_cap = reply
                    .tokens
                    .zip(query.max_output)
                    .is_some_and(|(tokens, cap)| tokens.output == cap);
                if at_cap && matches!(reply.ending, Ending::Complete) {
                    reply.ending = Ending::CutOff;
                }
                self.budget.settle(
                    &permit,
                    reply.tokens,
                    reply.raw.to_string().len() as u64 / BYTES_PER_TOKEN,
                );
            }
            _ => self.budget.release(&permit),
        }
        outcome
    }

    fn exchange(
        &self,
        endpoint: &Endpoint,
        url: String,
        body: String,
        permit: &Permit,
    ) -> Result<Result<Reply, Failure>, Halt> {
        let timeout = self.config.request_timeout;
        let request = Request {
            method: "POST",
            url,
            headers: endpoint.headers.clone(),
            body: Some(body),
            timeout: timeout.min(permit.time_left),
            repeatable: true,
        };
        let retry = |response: &Response| {
            Failure::retry(response, &whole_body(endpoint.wire, &response.body))
        };
        let mut failure = match self.http.send(&request, retry) {
            Ok(response) => match read(endpoint, &response) {
                Ok(reply) => return Ok(Ok(reply)),
                Err(failure) => failure,
            },
            Err(Unanswered::Interrupted) => return Err(Error::interrupted().into()),
            Err(Unanswered::Unreachable(how)) => Failure::new(Cause::Unavailable, how),
            Err(Unanswered::TimedOut) => {
                self.budget.time_left().map_err(Halt::Limit)?;
                let waited = format!(
                    "no answer in {}s, the `request_timeout`",
                    timeout.as_secs_f64()
                );
                Failure::new(Cause::Unavailable, waited)
            }
        };
        // Providers quote the key that they refuse.
        failure.detail = self.source.masker.mask(&failure.detail).into_owned();
        Ok(Err(failure))
    }
}

fn read(endpoint: &Endpoint, response: &Response) -> Result<Reply, Failure> {
    let body = whole_body(endpoint.wire, &response.body);
    if let Some(failure) = Failure::of(response, &body) {
        return Err(failure);
    }
    endpoint.wire.reply(&body).ok_or_else(|| {
        let start: String = response.body.trim().chars().take(120).collect();
        Failure::new(
            Cause::Protocol,
            format!("the answer is not a model's reply: {start:?}"),
        )
    })
}

fn check_amounts(config: &ModelConfig) -> Result<()> {
    let prices = config.prices.values().flat_map(|price| {
        [
            ("prices", Some(price.input)),
            ("prices", Some(price.output)),
        ]
    });
    let mut amounts = [
        ("max_cost", Some(config.max_cost)),
        ("temperature", config.temperature),
    ]
    .into_iter()
    .chain(prices);
    match amounts.find(|(_, amount)| amount.is_some_and(|amount| amount < 0.0)) {
        Some((key, _)) => Err(Error::new(
            ErrorKind::Config,
            format!("`{key}` is negative"),
            "Give 0 or more.",
        )),
        None => Ok(()),
    }
}
