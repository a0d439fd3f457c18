//! Where each coding agent keeps a project's hooks and MCP servers, and how it writes them.

use clap::ValueEnum;
use serde_json::{Value, json};

use super::files::Files;
use crate::error::Result;
use crate::formats;

const START: &str = "regreen hook start";
const STOP: &str = "regreen hook stop";
const START_SECONDS: u32 = 30;
/// More than the hook's own deadline, so that it can still say what is left.
const STOP_SECONDS: u32 = 300;
const CODEX_CONFIG: &str = ".codex/config.toml";

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Agent {
    Claude,
    Codex,
    Cursor,
    Gemini,
}

impl Agent {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Claude => "Claude Code",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::Gemini => "Gemini CLI",
        }
    }

    pub(super) fn seen_in(files: &Files<'_>) -> Vec<Self> {
        let signs = |agent: &Self| match agent {
            Self::Claude => [".claude", "CLAUDE.md"],
            Self::Codex => [".codex", "AGENTS.md"],
            Self::Cursor => [".cursor", ".cursorrules"],
            Self::Gemini => [".gemini", "GEMINI.md"],
        };
        let all = Self::value_variants().iter().copied();
        all.filter(|it| signs(it).iter().any(|name| files.exists(name)))
            .collect()
    }

    /// The file, and its events for a conversation's start, a turn's start and a turn's end.
    fn hooks(self) -> (&'static str, [&'static str; 3]) {
        match self {
            Self::Claude => (
                ".claude/settings.json",
                ["SessionStart", "UserPromptSubmit", "Stop"],
            ),
            Self::Codex => (
                ".codex/hooks.json",
                ["SessionStart", "UserPromptSubmit", "Stop"],
            ),
            Self::Cursor => (
                ".cursor/hooks.json",
                ["sessionStart", "beforeSubmitPrompt", "stop"],
            ),
            Self::Gemini => (
                ".gemini/settings.json",
                ["SessionStart", "BeforeAgent", "AfterAgent"],
            ),
        }
    }

    fn hook(self, command: &str, seconds: u32) -> Value {
        let grouped = |timeout: u32| json!({ "hooks": [{ "type": "command", "command": command, "timeout": timeout }] });
        match self {
            Self::Claude | Self::Codex => grouped(seconds),
            Self::Gemini => grouped(seconds * 1000),
            Self::Cursor => json!({ "command": command, "timeout": seconds }),
        }
    }

    pub(super) fn add_hooks(self, files: &mut Files<'_>, project: &str) -> Result<()> {
        // The agent may stop in any folder, and a project below the root has a config of its own.
        let flag = match shlex::try_quote(project) {
            Ok(folder) if !project.is_empty() => {
                format!(" -C \"$(git rev-parse --show-toplevel)\"/{folder}")
            }
            _ => String::new(),
        };
        let (file, events) = self.hooks();
        let commands = [
            (START, START_SECONDS),
            (START, START_SECONDS),
            (STOP, STOP_SECONDS),
        ];
        let is_new = files.edit_json(file, |settings| {
            if self == Self::Cursor {
                entry(settings, "version", json!(1))?;
            }
            let hooks = entry(settings, "hooks", json!({}))?;
            for (event, (command, seconds)) in events.into_iter().zip(commands) {
                let listed = entry(hooks, event, json!([]))?.as_array_mut()?;
                if !listed.iter().any(|it| it.to_string().contains(command)) {
                    listed.push(self.hook(&format!("{command}{flag}"), seconds));
                }
            }
            Some(())
        })?;
        if is_new && self == Self::Codex {
            let step = "In Codex, trust this project and then its hooks, with /hooks. Until then it skips them.";
            files.next_steps.push(step.into());
        }
        Ok(())
    }

    pub(super) fn add_server(self, files: &mut Files<'_>, project: &str) -> Result<()> {
        let args = match project {
            "" => json!(["mcp"]),
            _ => json!(["mcp", "-C", project]),
        };
        let file = match self {
            Self::Claude => ".mcp.json",
            Self::Cursor => ".cursor/mcp.json",
            Self::Gemini => ".gemini/settings.json",
            Self::Codex => {
                return files
                    .edit(CODEX_CONFIG, |text| with_codex_server(text, &args))
                    .map(drop);
            }
        };
        let server = json!({ "command": "regreen", "args": args });
        let add = |settings: &mut Value| {
            entry(entry(settings, "mcpServers", json!({}))?, "regreen", server).map(drop)
        };
        files.edit_json(file, add).map(drop)
    }
}

fn entry<'v>(object: &'v mut Value, key: &str, default: Value) -> Option<&'v mut Value> {
    Some(object.as_object_mut()?.entry(key).or_insert(default))
}

fn with_codex_server(text: &str, args: &Value) -> Result<Option<String>, String> {
    if !formats::parse(CODEX_CONFIG, text)?["mcp_servers"]["regreen"].is_null() {
        return Ok(None);
    }
    // Its default of a minute for a call is less than many suites take.
    let table = format!(
        "[mcp_servers.regreen]\ncommand = \"regreen\"\nargs = {args}\ntool_timeout_sec = 1800\n"
    );
    let edited = match text.trim_end() {
        "" => table,
        own => format!("{own}\n\n{table}"),
    };
    formats::parse(CODEX_CONFIG, &edited).map(|_| Some(edited))
}
