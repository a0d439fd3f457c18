//! A coding agent's command line in a model's place, for people who have a subscription and no key.
//!
//! It works in a throwaway copy of the repository, and what it says or writes is checked like any model's.

use serde_json::{Value, json};

use super::checkout::{self, AgentCheckout};
use super::wire::Tokens;
use super::{Halt, Llm};
use crate::config::{AGENT_PREFIX, ModelConfig};
use crate::environment::Env;
use crate::error::{Error, ErrorKind, Result};
use crate::git::Snapshot;
use crate::process::Delegate;

/// Each agent's command, which reads its prompt from standard input, and the flags for reading and for editing.
const KNOWN: [(&str, &str, [&str; 2]); 3] = [
    (
        "claude",
        "claude -p --output-format json --no-session-persistence",
        [
            "--tools Read,Grep,Glob",
            "--tools Read,Grep,Glob,Edit,Write --permission-mode acceptEdits",
        ],
    ),
    (
        "codex",
        "codex exec --ephemeral --skip-git-repo-check",
        ["--sandbox read-only -", "--sandbox workspace-write -"],
    ),
    (
        "gemini",
        "gemini --skip-trust -o json -p 'Do as the text above says.'",
        ["--approval-mode default", "--approval-mode auto_edit"],
    ),
];

pub(super) struct Program {
    pub name: String,
    /// For reading, and for editing.
    commands: [String; 2],
}

/// What a coding agent did in its copy.
pub(crate) struct Work {
    pub said: String,
    /// Each changed file's content, masked as it was shown; `None` if it was deleted.
    pub files: Vec<(String, Option<String>)>,
}

impl Program {
    /// `None` unless the model is `agent/NAME`.
    pub fn configured(config: &ModelConfig, env: &Env) -> Result<Option<Self>> {
        let Some(name) = config
            .name
            .as_deref()
            .and_then(|model| model.trim().strip_prefix(AGENT_PREFIX))
        else {
            return Ok(None);
        };
        let invalid =
            |cause: String, remedy: &str| Err(Error::new(ErrorKind::Config, cause, remedy));
        let commands = match (
            KNOWN.iter().find(|(known, ..)| *known == name),
            &config.agent_command,
        ) {
            (Some(_), _) if env.which(name).is_none() => {
                return invalid(
                    format!("`{name}` is not on PATH"),
                    "Install it and sign in, or choose another --model.",
                );
            }
            (Some((_, command, flags)), _) => flags.map(|flags| format!("{command} {flags}")),
            (None, Some(command)) if name == "custom" => [command.clone(), command.clone()],
            _ => {
                let remedy = "Write agent/claude, agent/codex or agent/gemini, or agent/custom with `agent_command` set.";
                return invalid(
                    format!("there is no command for {AGENT_PREFIX}{name}"),
                    remedy,
                );
            }
        };
        Ok(Some(Self {
            name: format!("{AGENT_PREFIX}{name}"),
            commands,
        }))
    }
}

impl Llm {
    /// Whether the model is a coding agent, which brings its own tools: see [`Self::delegate`].
    pub fn is_program(&self) -> bool {
        self.program.is_some()
    }

    /// Runs the coding agent once, on a copy of `snapshot`.
    pub fn delegate(
        &self,
        role: &str,
        prompt: &str,
        snapshot: &Snapshot,
        edits: bool,
    ) -> Result<Work, Halt> {
        let program = self
            .program
            .as_ref()
            .expect("the caller has asked `is_program`");
        self.announce();
        let prompt = self.source.masker.mask(prompt);
        let copy = AgentCheckout::of(&self.source, &self.env, &self.cache_dir, snapshot, edits)?;
        let mut transcript = self.transcripts.start(role, &prompt);
        let env = checkout::environment(&self.env, copy.root());
        let permit = self
            .budget
            .permit(prompt.len() as u64 / 4, None)
            .map_err(Halt::Limit)?;
        let delegate = Delegate {
            command: &program.commands[usize::from(edits)],
            arguments: &[],
            dir: copy.root(),
            env: &env,
            input: &prompt,
            timeout: self.config.agent_timeout.min(permit.time_left),
            cancel: &self.source.cancel,
        };
        let printed = delegate.run()?;
        // Claude Code and Gemini CLI wrap their last message in JSON.
        let envelope: Value = printed
            .as_deref()
            .ok()
            .and_then(|text| serde_json::from_str(text).ok())
            .unwrap_or_default();
        // Set to be verbose, Claude Code prints all its messages, with the result near the end.
        let envelope = envelope
            .as_array()
            .and_then(|all| all.iter().rfind(|message| message["type"] == "result"))
            .unwrap_or(&envelope);
        self.budget.settle_as_billed(
            &permit,
            Tokens::from_anthropic(&envelope["usage"]),
            envelope["total_cost_usd"].as_f64(),
        );
        let wrapped = envelope["result"]
            .as_str()
            .or(envelope["response"].as_str())
            .map(str::to_owned);
        let said = match printed.map(|text| wrapped.unwrap_or(text)) {
            Ok(said) if envelope["is_error"] == true => Err(format!(
                "reported an error: {}",
                crate::text::clip(&said, 600)
            )),
            other => other,
        };
        transcript.write("assistant", json!({ "model": program.name, "reply": said }));
        let said = said.map_err(|how| {
            let remedy =
                "Run it by hand to see that it is signed in and works; `agent_timeout` sets its time.";
            Error::new(ErrorKind::Model, format!("{} {}", program.name, self.source.masker.mask(&how)), remedy)
        })?;
        Ok(Work {
            said,
            files: if edits {
                copy.changes(&self.source.cancel)?
            } else {
                Vec::new()
            },
        })
    }
}

/// The JSON object that `text` ends with, in a code block or not.
pub(super) fn closing_object(text: &str) -> Option<Value> {
    let text = text.trim_end_matches(|c: char| c.is_whitespace() || c == '`');
    let starts = text.match_indices('{').map(|(at, _)| at);
    starts
        .filter(|at| text[..*at].ends_with(['\n', '`', ' ']) || *at == 0)
        .find_map(|at| serde_json::from_str(&text[at..]).ok())
}
