//! `regreen mcp`: the four jobs as tools of a Model Context Protocol server, on standard input and output.

mod narrowing;
mod progress;
mod tools;

use std::collections::HashMap;
use std::io::{self, BufRead, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::thread::Scope;

use serde_json::{Value, json};

use self::progress::Progress;
use super::output::{Exit, Invoked};
use crate::cancel::Cancel;

/// The newest first. A client of a later version falls back to these when `server/discover` is unknown.
const VERSIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const INSTRUCTIONS: &str = "Checks a change by running it. Call `verify` before you say that tests pass, `fix` \
    when they fail, `review` before you hand a branch over, and `gate` to hold a task against its spec. A result \
    that is an error is never a pass.";

const PARSE_ERROR: i64 = -32700;
const INVALID_REQUEST: i64 = -32600;
const NO_SUCH_METHOD: i64 = -32601;
const INVALID_PARAMS: i64 = -32602;

struct Server<'a> {
    invoked: &'a Invoked,
    /// By the request's id, as JSON.
    running: Mutex<HashMap<String, Cancel>>,
}

pub(super) fn run(invoked: &Invoked) -> Exit {
    let server = Server {
        invoked,
        running: Mutex::default(),
    };
    std::thread::scope(|scope| {
        for line in io::stdin().lock().split(b'\n').map_while(Result::ok) {
            match serde_json::from_slice::<Value>(&line) {
                _ if line.trim_ascii().is_empty() => {}
                Ok(message) => server.receive(message, scope),
                Err(error) => refuse(&Value::Null, PARSE_ERROR, &error.to_string()),
            }
        }
        // The client has gone, and nothing may land behind its back.
        server
            .running
            .lock()
            .expect("no holder panics")
            .values()
            .for_each(Cancel::cancel);
    });
    Exit::Good
}

impl Server<'_> {
    fn receive<'scope>(&'scope self, message: Value, scope: &'scope Scope<'scope, '_>) {
        let (id, params) = (&message["id"], &message["params"]);
        match message["method"].as_str() {
            None if message.get("result").or(message.get("error")).is_some() => {}
            None => refuse(
                id,
                INVALID_REQUEST,
                "a message must be one object with a `method`",
            ),
            Some("notifications/cancelled") => {
                let cancelled = self
                    .running
                    .lock()
                    .expect("no holder panics")
                    .remove(&params["requestId"].to_string());
                cancelled.iter().for_each(Cancel::cancel);
            }
            Some(_) if id.is_null() => {}
            Some("initialize") => answer(
                id,
                json!({
                    "protocolVersion": VERSIONS.iter().find(|it| params["protocolVersion"] == **it).unwrap_or(&VERSIONS[0]),
                    "capabilities": { "tools": {} },
                    "serverInfo": { "name": "regreen", "version": env!("CARGO_PKG_VERSION") },
                    "instructions": INSTRUCTIONS,
                }),
            ),
            Some("ping") => answer(id, json!({})),
            Some("tools/list") => answer(id, json!({ "tools": tools::list() })),
            Some("tools/call") if !tools::exists(&params["name"]) => {
                refuse(
                    id,
                    INVALID_PARAMS,
                    &format!("there is no tool named {}", params["name"]),
                );
            }
            Some("tools/call") => {
                let cancel = Cancel::default();
                self.running
                    .lock()
                    .expect("no holder panics")
                    .insert(id.to_string(), cancel.clone());
                scope.spawn(move || self.call(&message["id"], &message["params"], cancel));
            }
            Some(other) => refuse(id, NO_SUCH_METHOD, &format!("there is no method `{other}`")),
        }
    }

    fn call(&self, id: &Value, params: &Value, cancel: Cancel) {
        let progress = Arc::new(Progress::new(params["_meta"]["progressToken"].clone()));
        let run = || tools::call(self.invoked, params, cancel, progress.observer());
        let result = progress
            .keep_alive(|| catch_unwind(AssertUnwindSafe(run)))
            .unwrap_or_else(|_| tools::failure("regreen crashed. Please report this."));
        // A request that was cancelled gets no answer.
        if self
            .running
            .lock()
            .expect("no holder panics")
            .remove(&id.to_string())
            .is_some()
        {
            answer(id, result);
        }
    }
}

fn answer(id: &Value, result: Value) {
    send(json!({ "id": id, "result": result }));
}

fn refuse(id: &Value, code: i64, message: &str) {
    send(json!({ "id": id, "error": { "code": code, "message": message } }));
}

fn send(mut message: Value) {
    message["jsonrpc"] = "2.0".into();
    // A client that stops reading also closes our input, which ends the server.
    let _ = io::stdout()
        .lock()
        .write_all(format!("{message}\n").as_bytes());
}
