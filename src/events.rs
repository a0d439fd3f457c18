//! The one event stream, which feeds progress, the event log and stored runs.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};

use serde_json::{Map, Value, json};

use crate::error::{IoContext, Result};
use crate::secrets::Masker;

/// Something that happened during a job. Secrets in it are masked.
#[derive(Debug, Clone)]
pub struct Event(Map<String, Value>);

impl Event {
    /// The event's name, such as `stage`, `progress`, `note`, `warning` or `deep_agent_start`.
    pub fn name(&self) -> &str {
        self.0["event"].as_str().unwrap_or_default()
    }

    /// A line for a person, if the event has one.
    pub fn message(&self) -> Option<&str> {
        self.0.get("message")?.as_str()
    }

    /// The event as one line of JSON: `{"event": NAME, "time": ..., ...}`.
    pub fn to_json(&self) -> String {
        Value::Object(self.0.clone()).to_string()
    }
}

pub(crate) type Observer = Arc<dyn Fn(&Event) + Send + Sync>;

#[derive(Clone, Default)]
pub(crate) struct Events {
    observer: Option<Observer>,
    logs: Arc<Mutex<Vec<File>>>,
    masker: Masker,
}

impl Events {
    pub fn new(observer: Option<Observer>, masker: Masker) -> Self {
        Self {
            observer,
            logs: Arc::default(),
            masker,
        }
    }

    /// Appends every later event to `path` as JSON Lines.
    pub fn log_to(&self, path: &Path) -> Result<()> {
        let opened = File::options().create(true).append(true).open(path);
        let file = opened.when(|| format!("open the event log {}", path.display()))?;
        self.logs.lock().expect("no log writer panics").push(file);
        Ok(())
    }

    /// `fields` is a JSON object.
    pub fn emit(&self, name: &str, fields: Value) {
        let event = self.event(name, fields);
        for log in self.logs.lock().expect("no log writer panics").iter_mut() {
            // Losing a line of telemetry must not lose the job.
            let _ = log.write_all((event.to_json() + "\n").as_bytes());
        }
        self.show(&event);
    }

    /// The job moved on to its next step.
    pub fn stage(&self, message: impl AsRef<str>) {
        self.emit("stage", json!({ "message": message.as_ref() }));
    }

    /// A passing detail of the present step. Shown live, not logged.
    pub fn progress(&self, message: impl AsRef<str>) {
        self.show(&self.event("progress", json!({ "message": message.as_ref() })));
    }

    /// A fact that should stay on screen.
    pub fn note(&self, message: impl AsRef<str>) {
        self.emit("note", json!({ "message": message.as_ref() }));
    }

    pub fn warn(&self, message: impl AsRef<str>) {
        self.emit("warning", json!({ "message": message.as_ref() }));
    }

    fn event(&self, name: &str, mut fields: Value) -> Event {
        self.masker.mask_json(&mut fields);
        let mut event = Map::new();
        event.insert("event".into(), name.into());
        event.insert("time".into(), now().into());
        if let Value::Object(fields) = fields {
            event.extend(fields);
        }
        Event(event)
    }

    fn show(&self, event: &Event) {
        if let Some(observer) = &self.observer {
            observer(event);
        }
    }
}

/// The present time in RFC 3339, UTC, to the millisecond.
pub(crate) fn now() -> String {
    format!("{:.3}", jiff::Timestamp::now())
}
