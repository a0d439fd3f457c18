//! The one HTTP client: cancellable, with bounded retries, for model providers and forges.

mod proxy;
mod retry;

use std::io::Read;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use serde_json::Value;
use ureq::http::{HeaderMap, Uri};
use ureq::tls::{RootCerts, TlsConfig};

use crate::cancel::Cancel;
use crate::environment::Env;
use crate::events::Events;
pub(crate) use retry::Retry;

const MAX_BODY_BYTES: u64 = 64 << 20;
/// How soon a cancellation is noticed.
const TICK: Duration = Duration::from_millis(25);
const PROGRESS: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(crate) struct Request {
    pub method: &'static str,
    pub url: String,
    pub headers: Vec<(&'static str, String)>,
    /// Sent as JSON.
    pub body: Option<String>,
    /// For each attempt.
    pub timeout: Duration,
    /// Whether it may be sent again after a broken connection, when the server may already have acted on it.
    pub repeatable: bool,
}

pub(crate) struct Response {
    pub status: u16,
    pub body: String,
    headers: HeaderMap,
}

impl Response {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// Null when the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }
}

/// Why there is no response.
#[derive(Debug)]
pub(crate) enum Unanswered {
    Interrupted,
    TimedOut,
    /// The connection failed; the text says how.
    Unreachable(String),
}

pub(crate) struct Client {
    agent: ureq::Agent,
    env: Env,
    cancel: Cancel,
    events: Events,
}

impl Client {
    pub fn new(env: &Env, events: &Events, cancel: &Cancel) -> Self {
        #[expect(
            deprecated,
            reason = "ring builds wherever a C compiler does; it only lacks post-quantum keys"
        )]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .build();
        let config = ureq::Agent::config_builder()
            .tls_config(tls)
            .http_status_as_error(false)
            // A redirect would carry a key in a custom header to wherever it points.
            .max_redirects(0)
            .timeout_connect(Some(Duration::from_secs(20)))
            .user_agent(concat!("regreen/", env!("CARGO_PKG_VERSION")))
            .build();
        Self {
            agent: config.new_agent(),
            env: env.clone(),
            cancel: cancel.clone(),
            events: events.clone(),
        }
    }

    /// Sends `request` until `triage` is content with a response or the retries run out, and returns the
    /// last response whatever its status.
    pub fn send(
        &self,
        request: &Request,
        triage: impl Fn(&Response) -> Retry,
    ) -> Result<Response, Unanswered> {
        for attempt in 0.. {
            let outcome = self.attempt(request);
            let (wait, trouble) = match &outcome {
                Ok(response) => (
                    retry::wait(triage(response), Some(response), attempt),
                    format!("HTTP {}", response.status),
                ),
                Err(Unanswered::Unreachable(how))
                    if request.repeatable && !how.contains("certificate") =>
                {
                    (retry::wait(Retry::Yes, None, attempt), how.clone())
                }
                Err(_) => return outcome,
            };
            let Some(wait) = wait else { return outcome };
            let (host, seconds) = (
                host_of(&request.url).unwrap_or_default(),
                wait.as_secs_f64(),
            );
            self.events
                .note(format!("{host}: {trouble}; trying again in {seconds:.1}s"));
            let until = Instant::now() + wait;
            while Instant::now() < until && !self.cancel.is_cancelled() {
                std::thread::sleep(TICK);
            }
        }
        unreachable!("the retries are bounded")
    }

    /// A blocking read cannot be cancelled, so it gets a thread that can be left behind.
    fn attempt(&self, request: &Request) -> Result<Response, Unanswered> {
        if self.cancel.is_cancelled() {
            return Err(Unanswered::Interrupted);
        }
        let proxy = proxy::for_url(&request.url, &self.env).map_err(Unanswered::Unreachable)?;
        let host = host_of(&request.url).unwrap_or_default();
        let (agent, request) = (self.agent.clone(), request.clone());
        let (sender, receiver) = mpsc::channel();
        let received = Arc::new(AtomicUsize::new(0));
        let counter = Arc::clone(&received);
        std::thread::spawn(move || sender.send(exchange(&agent, request, proxy, &counter)));
        let mut last_progress = Instant::now();
        loop {
            let bytes = received.load(Ordering::Relaxed);
            if bytes > 0 && last_progress.elapsed() > PROGRESS {
                last_progress = Instant::now();
                let kilobytes = bytes.div_ceil(1000);
                self.events
                    .progress(format!("{host} is answering ({kilobytes} kB)"));
            }
            return match receiver.recv_timeout(TICK) {
                Ok(Ok(response)) => Ok(response),
                Ok(Err(ureq::Error::Timeout(ureq::Timeout::Global))) => Err(Unanswered::TimedOut),
                Ok(Err(error)) => Err(Unanswered::Unreachable(error.to_string())),
                Err(_) if self.cancel.is_cancelled() => Err(Unanswered::Interrupted),
                Err(mpsc::RecvTimeoutError::Timeout) => continue,
                Err(error) => Err(Unanswered::Unreachable(error.to_string())),
            };
        }
    }
}

fn exchange(
    agent: &ureq::Agent,
    request: Request,
    proxy: Option<ureq::Proxy>,
    received: &AtomicUsize,
) -> Result<Response, ureq::Error> {
    let mut builder = ureq::http::Request::builder()
        .method(request.method)
        .uri(&request.url);
    for (name, value) in request.headers {
        builder = builder.header(name, value);
    }
    fn run(
        agent: &ureq::Agent,
        request: ureq::http::Request<impl ureq::AsSendBody>,
        (timeout, proxy): (Duration, Option<ureq::Proxy>),
    ) -> Result<ureq::http::Response<ureq::Body>, ureq::Error> {
        agent.run(
            agent
                .configure_request(request)
                .timeout_global(Some(timeout))
                .proxy(proxy)
                .build(),
        )
    }
    let route = (request.timeout, proxy);
    let response = match request.body {
        Some(body) => run(
            agent,
            builder
                .header("content-type", "application/json")
                .body(body)?,
            route,
        )?,
        None => run(agent, builder.body(())?, route)?,
    };
    let (head, body) = response.into_parts();
    let mut reader = body.into_with_config().limit(MAX_BODY_BYTES).reader();
    let (mut bytes, mut piece) = (Vec::new(), [0; 16 << 10]);
    loop {
        match reader.read(&mut piece) {
            Ok(0) => break,
            Ok(length) => bytes.extend_from_slice(&piece[..length]),
            Err(error) if error.kind() == std::io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error.into()),
        }
        received.store(bytes.len(), Ordering::Relaxed);
    }
    Ok(Response {
        status: head.status.as_u16(),
        body: String::from_utf8_lossy(&bytes).into(),
        headers: head.headers,
    })
}

/// The host of an `http` or `https` address; `None` for anything else.
pub(crate) fn host_of(url: &str) -> Option<String> {
    let uri: Uri = url.parse().ok()?;
    let host = uri.host().filter(|host| !host.is_empty())?;
    matches!(uri.scheme_str()?, "http" | "https").then(|| host.to_lowercase())
}
