//! Tells the client what a call is doing, often enough that it does not give up on a long test run.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use crate::events::{Event, Observer};

const INTERVAL: Duration = Duration::from_secs(10);

pub(super) struct Progress {
    /// Null if the client wants no progress.
    token: Value,
    /// How many notifications have gone out, and the last one's message.
    sent: Mutex<(u64, String)>,
}

impl Progress {
    pub fn new(token: Value) -> Self {
        Self {
            token,
            sent: Mutex::default(),
        }
    }

    pub fn observer(self: &Arc<Self>) -> Observer {
        let progress = Arc::clone(self);
        Arc::new(move |event: &Event| {
            if let Some(message) = event.message() {
                progress.notify(Some(message));
            }
        })
    }

    /// Repeats the last message until `work` is done.
    pub fn keep_alive<T>(&self, work: impl FnOnce() -> T) -> T {
        std::thread::scope(|scope| {
            let (_working, waiting) = mpsc::channel::<()>();
            scope.spawn(move || {
                while waiting.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    self.notify(None);
                }
            });
            work()
        })
    }

    fn notify(&self, news: Option<&str>) {
        if self.token.is_null() {
            return;
        }
        let (count, message) = &mut *self.sent.lock().expect("no holder panics");
        *count += 1;
        if let Some(news) = news {
            *message = news.into();
        }
        let params = json!({ "progressToken": self.token, "progress": count, "message": message });
        super::send(json!({ "method": "notifications/progress", "params": params }));
    }
}
