//! A model on loopback that replies from a script. It speaks every provider's format, by the route that is
//! asked for, and refuses what that provider would refuse.

mod replies;
mod rules;
mod streams;

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::harness::Project;

pub const KEY: &str = "scripted-key-7d1f";
/// An Anthropic key that spans several workspaces.
pub const ORGANISATION_KEY: &str = "scripted-key-for-all";

const GEMINI_STREAM: &str = ":streamGenerateContent?alt=sse";

/// Who is asking, as the tools on offer tell.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Fix,
    Verdict,
    Review,
    Spec,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Format {
    Chat,
    Responses,
    Messages,
    Gemini,
    Ollama,
}

#[derive(Debug, Clone)]
pub enum Reply {
    Text(String),
    /// Each call's tool and arguments, as text so that they may be broken.
    Calls(Vec<(String, String)>),
    /// A call of this tool that the output limit cut short.
    CutOff(String),
    Refusal,
    /// A stream of this reply that stops halfway, with the provider's error event or with nothing.
    BrokenOff {
        reply: Box<Reply>,
        says_so: bool,
    },
    /// Gemini's first part of a reply, with the token that gets the rest.
    Unfinished(String),
    Http {
        status: u16,
        body: String,
        headers: Vec<(&'static str, &'static str)>,
    },
    /// No answer for a minute.
    Silence,
}

pub fn text(words: &str) -> Reply {
    Reply::Text(words.into())
}

pub fn call(tool: &str, arguments: Value) -> Reply {
    Reply::Calls(vec![(tool.into(), arguments.to_string())])
}

/// An error in OpenAI's shape. It asks for no wait before a retry.
pub fn failure(status: u16, code: &str) -> Reply {
    let body = json!({ "error": { "message": code, "type": code, "code": code } }).to_string();
    Reply::Http {
        status,
        body,
        headers: vec![("retry-after-ms", "0")],
    }
}

#[derive(Debug, Clone)]
pub struct Asked {
    pub role: Role,
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
}

impl Asked {
    pub fn is_streamed(&self) -> bool {
        // Ollama streams unless it is told not to.
        self.body["stream"]
            .as_bool()
            .unwrap_or(self.path == "/api/chat" || self.path.ends_with(GEMINI_STREAM))
    }
}

#[derive(Default)]
struct State {
    script: HashMap<Role, VecDeque<Reply>>,
    default: HashMap<Role, Reply>,
    asked: Vec<Asked>,
    violations: Vec<String>,
}

pub struct Scripted {
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

impl Scripted {
    /// Unless scripted otherwise, the fixer says "Done.", the critic approves and the reviewer finds nothing.
    pub fn start() -> Self {
        let model = Self {
            server: Arc::new(Server::http("127.0.0.1:0").unwrap()),
            state: Arc::default(),
        };
        model.always(Role::Fix, text("Done."));
        model.always(
            Role::Verdict,
            call(
                "submit_verdict",
                json!({ "approved": true, "reason": "It holds up." }),
            ),
        );
        model.always(
            Role::Review,
            call("submit_findings", json!({ "findings": [] })),
        );
        model.always(Role::Spec, text("No answer was scripted."));
        let (server, state) = (Arc::clone(&model.server), Arc::clone(&model.state));
        std::thread::spawn(move || {
            server
                .incoming_requests()
                .for_each(|request| serve(request, &state))
        });
        model
    }

    /// Starts a model and makes it the project's, as `openai/scripted`.
    pub fn for_project(project: &mut Project) -> Self {
        let model = Self::start();
        for (name, value) in model.env() {
            project.set_env(name, value);
        }
        model
    }

    /// Variables that point every provider here, and choose `openai/scripted`.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        let address = format!("http://{}", self.server.server_addr());
        let keys = [
            "OPENAI_API_KEY",
            "ANTHROPIC_API_KEY",
            "GEMINI_API_KEY",
            "AZURE_OPENAI_API_KEY",
        ];
        let bases = [
            "ANTHROPIC_BASE_URL",
            "GOOGLE_GEMINI_BASE_URL",
            "AZURE_OPENAI_ENDPOINT",
            "OLLAMA_HOST",
        ];
        let mut env = vec![
            ("REGREEN_MODEL", "openai/scripted".into()),
            ("OPENAI_BASE_URL", format!("{address}/v1")),
        ];
        env.extend(keys.map(|name| (name, KEY.into())));
        env.extend(bases.map(|name| (name, address.clone())));
        env
    }

    /// The role's next replies.
    pub fn script(&self, role: Role, replies: impl IntoIterator<Item = Reply>) -> &Self {
        self.state().script.entry(role).or_default().extend(replies);
        self
    }

    /// The role's reply once its script has run out.
    pub fn always(&self, role: Role, reply: Reply) -> &Self {
        self.state().default.insert(role, reply);
        self
    }

    pub fn requests(&self) -> Vec<Asked> {
        self.state().asked.clone()
    }

    pub fn roles(&self) -> Vec<Role> {
        self.requests().iter().map(|asked| asked.role).collect()
    }

    /// Every string in the role's requests, a line each.
    pub fn seen(&self, role: Role) -> String {
        fn strings(value: &Value) -> String {
            match value {
                Value::String(text) => format!("{text}\n"),
                Value::Array(items) => items.iter().map(strings).collect(),
                Value::Object(fields) => fields.values().map(strings).collect(),
                _ => String::new(),
            }
        }
        self.requests()
            .iter()
            .filter(|asked| asked.role == role)
            .map(|asked| strings(&asked.body))
            .collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

impl Drop for Scripted {
    fn drop(&mut self) {
        self.server.unblock();
        let violations = std::mem::take(&mut self.state().violations);
        assert!(
            violations.is_empty() || std::thread::panicking(),
            "a provider would refuse: {violations:#?}"
        );
    }
}

fn serve(mut request: tiny_http::Request, state: &Mutex<State>) {
    let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
    let offers = |tool: &str| {
        body["tools"]
            .to_string()
            .contains(&format!("\"name\":\"{tool}\""))
    };
    let roles = [
        ("submit_verdict", Role::Verdict),
        ("submit_compliance", Role::Spec),
        ("submit_findings", Role::Review),
    ];
    let role = roles
        .into_iter()
        .find(|(tool, _)| offers(tool))
        .map_or(Role::Fix, |(_, role)| role);
    let headers = request.headers().iter().map(|header| {
        (
            header.field.to_string().to_lowercase(),
            header.value.to_string(),
        )
    });
    let asked = Asked {
        role,
        path: request.url().into(),
        headers: headers.collect(),
        body,
    };
    let format = match asked.path.as_str() {
        "/v1/chat/completions" | "/openai/v1/chat/completions" => Format::Chat,
        "/v1/responses" | "/openai/v1/responses" => Format::Responses,
        "/v1/messages" => Format::Messages,
        "/api/chat" => Format::Ollama,
        path if path.starts_with("/v1beta/models/")
            && (path.ends_with(":generateContent") || path.ends_with(GEMINI_STREAM)) =>
        {
            Format::Gemini
        }
        _ => return request.respond(Response::empty(404)).unwrap(),
    };
    let mut state = state.lock().unwrap();
    state.asked.push(asked.clone());
    let reply = match rules::check(format, &asked) {
        Err(violation) => {
            state.violations.push(format!("{format:?}: {violation}"));
            failure(400, &violation)
        }
        Ok(()) if rules::lacks_workspace(&asked) => failure(
            400,
            "this request must include the anthropic-workspace-id header",
        ),
        Ok(()) => state
            .script
            .entry(role)
            .or_default()
            .pop_front()
            .unwrap_or_else(|| state.default[&role].clone()),
    };
    let (status, body, headers) = match reply {
        Reply::Http {
            status,
            body,
            headers,
        } => (status, body, headers),
        Reply::Silence => {
            std::thread::spawn(move || (std::thread::sleep(Duration::from_secs(60)), request));
            return;
        }
        reply => (
            200,
            answer(format, &asked, &reply, state.asked.len()),
            Vec::new(),
        ),
    };
    let mut response = Response::from_string(body).with_status_code(status);
    headers
        .into_iter()
        .for_each(|(name, value)| response.add_header(Header::from_bytes(name, value).unwrap()));
    // A client that was interrupted has gone.
    let _ = request.respond(response);
}

fn answer(format: Format, asked: &Asked, reply: &Reply, serial: usize) -> String {
    let signature = rules::signature(format, &asked.body, usize::MAX);
    let whole = if let Reply::BrokenOff { reply, .. } = reply {
        reply
    } else {
        reply
    };
    let mut body = replies::body(format, whole, serial, &signature);
    let is_azure = asked.path.starts_with("/openai/");
    if format == Format::Responses
        && is_azure
        && asked.body["include"] != json!(["reasoning.encrypted_content"])
    {
        body["output"][0]["encrypted_content"] = Value::Null;
    }
    if !asked.is_streamed() {
        return body.to_string();
    }
    let mut events = streams::events(format, &asked.body, &body);
    if let Reply::BrokenOff { says_so, .. } = reply {
        events.truncate(events.len() / 2);
        events.extend(says_so.then(|| streams::error(format)));
    }
    streams::frame(format, &events)
}
