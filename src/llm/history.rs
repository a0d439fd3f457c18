//! A conversation's turns. They only grow, since providers sign their reasoning against all that came before.

use serde_json::{Value, json};

use super::render;
use crate::text::clip;

#[derive(Debug, Clone)]
pub(super) enum Turn {
    User(String),
    /// Exactly what the provider sent.
    Assistant(Value),
    Results(Vec<CallResult>),
}

#[derive(Debug, Clone)]
pub(super) struct Call {
    /// Empty where the provider gives none.
    pub id: String,
    pub name: String,
    /// The text as sent, when it is not a JSON object.
    pub arguments: Result<Value, String>,
}

#[derive(Debug, Clone)]
pub(super) struct CallResult {
    pub call: Call,
    /// Plain text, since code inside JSON would reach the model with its quotes and backslashes escaped.
    pub output: String,
    pub is_error: bool,
}

impl CallResult {
    /// For the formats that have no flag for an error.
    pub fn text(&self) -> String {
        let label = if self.is_error { "Error: " } else { "" };
        format!("{label}{}", self.output)
    }
}

#[derive(Default)]
pub(super) struct History {
    turns: Vec<Turn>,
    /// The same steps in plain words, for a new conversation to start from.
    recap: Vec<String>,
    task: Option<String>,
    model: usize,
}

impl History {
    pub fn turns(&self) -> &[Turn] {
        &self.turns
    }

    /// Two user turns in a row are joined: some chat templates insist on alternation.
    pub fn say(&mut self, text: String) {
        match &self.task {
            None => self.task = Some(text.clone()),
            Some(_) => self.recap.push(format!("You were told: {text}")),
        }
        match self.turns.last_mut() {
            Some(Turn::User(last)) => *last = format!("{last}\n\n{text}"),
            _ => self.turns.push(Turn::User(text)),
        }
    }

    pub fn record(&mut self, raw: Value, results: Vec<CallResult>) {
        for result in &results {
            let Call {
                name, arguments, ..
            } = &result.call;
            let arguments = arguments.as_ref().unwrap_or(&Value::Null);
            self.recap.push(format!(
                "You called {name} {arguments} and got: {}",
                result.text()
            ));
        }
        self.turns.push(Turn::Assistant(raw));
        if !results.is_empty() {
            self.turns.push(Turn::Results(results));
        }
    }

    /// One model's raw turns mean nothing to another.
    pub fn hand_to(&mut self, model: usize) {
        if std::mem::replace(&mut self.model, model) != model && self.turns.len() > 1 {
            self.turns = vec![Turn::User(self.summary(4_000, 40))];
        }
    }

    /// Starts again from the task and the latest steps, cut short. False if it already has.
    pub fn shrink(&mut self) -> bool {
        let grown = self.turns.len() > 1;
        if grown {
            self.turns = vec![Turn::User(self.summary(400, 12))];
        }
        grown
    }

    fn summary(&self, bytes_each: usize, latest: usize) -> String {
        let steps = &self.recap[self.recap.len().saturating_sub(latest)..];
        let steps: Vec<_> = steps.iter().map(|step| clip(step, bytes_each)).collect();
        render(
            include_str!("prompts/recap.md"),
            &json!({ "task": self.task, "steps": steps.join("\n") }),
        )
    }
}
