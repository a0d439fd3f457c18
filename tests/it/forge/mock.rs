//! A forge on loopback, with a bare repository behind it and one open request, number 7, from `change` to `main`.
//! It refuses what the real service refuses, and pages every list two items at a time.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::process::Command;
use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use super::{github, gitlab};
use crate::harness::Project;

pub const TOKEN: &str = "forge-token-3c9e";
pub const OWN_LOGIN: &str = "github-actions[bot]";
pub const PAGE: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    GitHub,
    GitLab,
}

#[derive(Debug, Clone, Default)]
pub struct Comment {
    pub author: String,
    pub body: String,
    /// The file and the last line of an inline comment.
    pub place: Option<(String, u64)>,
    pub resolved: bool,
}

/// The accounts, whose ids on GitLab count from 2. The first opened the request, and the first two may merge.
pub const PEOPLE: [&str; 3] = ["author", "maintainer", "visitor"];
pub const PUSH_TIME: &str = "2026-03-01T12:00:00Z";

pub struct Label {
    pub name: String,
    pub by: &'static str,
    pub time: &'static str,
}

pub struct Call {
    pub method: String,
    pub path: String,
    pub query: HashMap<String, String>,
    pub body: Value,
}

pub type Answer = (u16, Value);

#[derive(Default)]
pub struct State {
    origin: PathBuf,
    /// A comment's id is its position, from 1.
    pub comments: Vec<Comment>,
    pub opened: Vec<Value>,
    pub labels: Vec<Label>,
    pub read_only: bool,
    pub is_from_a_fork: bool,
    /// The `Authorization` header of each request that git made.
    pub git_credentials: Vec<String>,
    /// Answers that the next calls get instead of their own, each with `retry-after: 0`.
    pub mishaps: Vec<Answer>,
    /// Each call with its answer.
    pub log: Vec<Value>,
}

impl State {
    pub fn git(&self, args: &[&str]) -> String {
        let done = Command::new("git")
            .arg("--git-dir")
            .arg(&self.origin)
            .args(args)
            .output()
            .unwrap();
        String::from_utf8(done.stdout).unwrap().trim_end().into()
    }

    /// Each changed file's hunks.
    pub fn patches(&self) -> BTreeMap<String, String> {
        let hunks = |name: &str| {
            let patch = self.git(&["diff", "main...change", "--", name]);
            (
                name.to_owned(),
                patch
                    .find("\n@@")
                    .map_or("", |at| &patch[at + 1..])
                    .to_owned(),
            )
        };
        self.git(&["diff", "--name-only", "main...change"])
            .lines()
            .map(hunks)
            .collect()
    }

    /// The hunk that shows this line of the new file, and the line's old number if it has one.
    pub fn anchor(&self, path: &str, line: u64) -> Option<(usize, Option<u64>)> {
        let (mut hunk, mut old, mut new) = (0, 0, 0);
        for row in self.patches().get(path)?.lines() {
            let start = |field: usize| {
                row.split(' ').nth(field)?[1..]
                    .split(',')
                    .next()?
                    .parse()
                    .ok()
            };
            match row.chars().next() {
                Some('@') => (hunk, old, new) = (hunk + 1, start(1)?, start(2)?),
                Some('-') => old += 1,
                Some('\\') => {}
                sign if new == line => return Some((hunk, (sign != Some('+')).then_some(old))),
                sign => (old, new) = (old + u64::from(sign != Some('+')), new + 1),
            }
        }
        None
    }

    pub fn add(&mut self, body: &Value, place: Option<(String, u64)>) -> usize {
        let body = body.as_str().unwrap().to_owned();
        self.comments.push(Comment {
            author: OWN_LOGIN.into(),
            body,
            place,
            resolved: false,
        });
        self.comments.len()
    }

    pub fn numbered(&self, inline: bool) -> impl Iterator<Item = (usize, &Comment)> {
        (1..)
            .zip(&self.comments)
            .filter(move |(_, it)| it.place.is_some() == inline)
    }
}

pub struct Forge {
    kind: Kind,
    server: Arc<Server>,
    state: Arc<Mutex<State>>,
}

impl Forge {
    /// Pushes the project's two branches to a new `origin`, and makes the project a CI job for the request.
    pub fn host(kind: Kind, project: &mut Project) -> Self {
        let origin = project.root.with_file_name("origin.git");
        project.git(&[
            "init",
            "-q",
            "--bare",
            "-b",
            "main",
            origin.to_str().unwrap(),
        ]);
        project.git(&["remote", "add", "origin", origin.to_str().unwrap()]);
        let state = Arc::new(Mutex::new(State {
            origin,
            ..State::default()
        }));
        let forge = Self {
            kind,
            server: Arc::new(Server::http("127.0.0.1:0").unwrap()),
            state,
        };
        let (server, state, root) = (
            Arc::clone(&forge.server),
            Arc::clone(&forge.state),
            forge.root(),
        );
        std::thread::spawn(move || {
            server
                .incoming_requests()
                .for_each(|it| serve(kind, &root, it, &state))
        });
        forge.push(project);
        forge
    }

    /// The addresses are those of a self-hosted server.
    pub fn root(&self) -> String {
        format!(
            "http://{}/api/v{}",
            self.server.server_addr(),
            if self.kind == Kind::GitHub { 3 } else { 4 }
        )
    }

    pub fn push(&self, project: &mut Project) {
        project.git(&["push", "-q", "origin", "main", "change"]);
        let [base, head] = ["main", "change"].map(|name| self.state().git(&["rev-parse", name]));
        let request = json!({ "number": 7, "head": { "sha": head, "ref": "change" }, "base": { "sha": base, "ref": "main" } });
        project
            .write(
                "../event.json",
                json!({ "pull_request": request }).to_string(),
            )
            .write("../summary.md", "");
        let beside = |name: &str| project.root.with_file_name(name).display().to_string();
        let variables = match self.kind {
            Kind::GitHub => vec![
                ("GITHUB_ACTIONS", "true".into()),
                ("GITHUB_API_URL", self.root()),
                ("GITHUB_REPOSITORY", "town/library".into()),
                ("GITHUB_EVENT_PATH", beside("event.json")),
                ("GITHUB_STEP_SUMMARY", beside("summary.md")),
                ("GITHUB_TOKEN", TOKEN.into()),
            ],
            Kind::GitLab => vec![
                ("GITLAB_CI", "true".into()),
                ("CI_API_V4_URL", self.root()),
                ("CI_MERGE_REQUEST_PROJECT_ID", "12".into()),
                ("CI_MERGE_REQUEST_IID", "7".into()),
                ("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "change".into()),
                ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main".into()),
                ("CI_COMMIT_SHA", head),
                ("GITLAB_TOKEN", TOKEN.into()),
            ],
        };
        for (name, value) in variables {
            project.set_env(name, value);
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn comments(&self, inline: bool) -> Vec<Comment> {
        self.state()
            .numbered(inline)
            .map(|(_, comment)| comment.clone())
            .collect()
    }

    /// How many calls have tried to change something.
    pub fn writes(&self) -> usize {
        let reads = |it: &&Value| {
            it["method"] == "GET" || it["body"]["query"].to_string().starts_with("\"query")
        };
        self.state().log.iter().filter(|it| !reads(it)).count()
    }
}

impl Drop for Forge {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn serve(kind: Kind, root: &str, mut request: tiny_http::Request, state: &Mutex<State>) {
    let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
    let (path, query) = request.url().split_once('?').unwrap_or((request.url(), ""));
    let query = query.split('&').filter_map(|pair| pair.split_once('='));
    let call = Call {
        method: request.method().to_string(),
        path: path
            .trim_start_matches("/api/v3")
            .trim_start_matches("/api/v4")
            .into(),
        query: query
            .map(|(name, value)| (name.into(), value.replace("%2F", "/").replace("%3A", ":")))
            .collect(),
        body,
    };
    let header = |name: &'static str| {
        request
            .headers()
            .iter()
            .find(|it| it.field.equiv(name))
            .map(|it| it.value.to_string())
    };
    let token = match kind {
        Kind::GitHub => header("user-agent")
            .and(header("authorization"))
            .and_then(|it| it.strip_prefix("Bearer ").map(String::from)),
        Kind::GitLab => header("private-token"),
    };
    let may_only_read = token.as_deref() == Some("read-only");
    let is_known = may_only_read || token.as_deref() == Some(TOKEN);
    let (mut state, mut headers) = (state.lock().unwrap(), Vec::new());
    if call.path.contains(".git/") {
        state.git_credentials.extend(header("authorization"));
        headers.push(("www-authenticate", "Basic".to_owned()));
    }
    let is_too_long = |body: &Value| {
        body.as_str()
            .is_some_and(|text| text.chars().count() > 65_536)
    };
    let (status, mut answer) = match kind {
        _ if !state.mishaps.is_empty() => {
            headers.push(("retry-after", "0".to_owned()));
            state.mishaps.remove(0)
        }
        _ if !is_known => (401, json!({ "message": "Bad credentials" })),
        _ if (state.read_only || may_only_read) && call.method != "GET" => (
            403,
            json!({ "message": "Resource not accessible by integration" }),
        ),
        _ if is_too_long(&call.body["body"]) => (422, json!({ "message": "Body is too long" })),
        Kind::GitHub => github::answer(&mut state, &call),
        Kind::GitLab => gitlab::answer(&mut state, &call),
    };
    if let Value::Array(items) = &mut answer {
        let page: usize = call
            .query
            .get("page")
            .map_or(1, |page| page.parse().unwrap());
        if items.len() > page * PAGE {
            headers.push(match kind {
                Kind::GitHub => (
                    "link",
                    format!("<{root}{}?page={}>; rel=\"next\"", call.path, page + 1),
                ),
                Kind::GitLab => ("x-next-page", (page + 1).to_string()),
            });
        }
        *items = items.drain(..).skip((page - 1) * PAGE).take(PAGE).collect();
    }
    let Call {
        method,
        path,
        query,
        body,
    } = call;
    state.log.push(json!({ "method": method, "path": path, "query": query, "body": body, "status": status, "answer": answer }));
    let mut response = Response::from_string(answer.to_string()).with_status_code(status);
    headers
        .into_iter()
        .for_each(|(name, value)| response.add_header(Header::from_bytes(name, value).unwrap()));
    let _ = request.respond(response);
}
