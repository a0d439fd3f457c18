//! Runs a command's job and writes its result in the format that was asked for.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Value, json};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::console::Console;
use super::flags::{Format, Global};
use crate::cancel::Cancel;
use crate::config::Options;
use crate::error::{Error, ErrorKind, Result};
use crate::events::Observer;
use crate::render::terminal::{RED, inert, paint};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Good = 0,
    Negative = 1,
    Failed = 2,
    NoVerdict = 3,
    Interrupted = 130,
}

/// A command's result. JSON comes from `Serialize`.
pub(super) trait Report: Serialize {
    /// The formats that [`Self::render`] takes.
    const FORMATS: &[Format] = &[Format::Text];

    /// Text may carry colours.
    fn render(&self, format: Format) -> String;

    fn exit(&self) -> Exit {
        Exit::Good
    }

    /// What went wrong in a job that still has a result. These go to standard error.
    fn errors(&self) -> &[String] {
        &[]
    }

    /// What a coding agent reads first, where the command is one of its tools.
    fn lead(&self) -> Option<Lead> {
        None
    }

    /// The JSON document for a job that could not be done. It must match the command's schema.
    fn failure(error: &Error) -> Value {
        json!({ "errors": [error.to_string()] })
    }
}

#[derive(Serialize)]
pub(super) struct Lead {
    /// The verdict, in a line.
    pub outcome: String,
    /// The one thing to do now.
    pub next: String,
}

/// One run of the program.
pub(super) struct Invoked {
    global: Global,
    console: Arc<Console>,
    caller: Option<Caller>,
}

/// Takes the place of the terminal, signals and standard streams when a command runs as a tool.
pub(super) struct Caller {
    pub cancel: Cancel,
    pub observer: Observer,
    pub input: Vec<u8>,
    /// See [`Options::narrowing`].
    pub narrowing: Option<String>,
    /// The report, with the fields of its [`Lead`] first.
    pub reply: OnceLock<Value>,
}

impl Invoked {
    pub fn new(global: Global) -> Self {
        Self {
            console: Arc::new(Console::new(global.quiet)),
            global,
            caller: None,
        }
    }

    pub fn on_behalf_of(&self, caller: Caller) -> Self {
        Self {
            caller: Some(caller),
            ..Self::new(Global {
                format: Format::Json,
                ..self.global.clone()
            })
        }
    }

    /// What [`Self::report`] left for the caller.
    pub fn into_reply(self) -> Value {
        self.caller
            .and_then(|caller| caller.reply.into_inner())
            .unwrap_or_default()
    }

    pub fn has_dir(&self) -> bool {
        self.global.dir.is_some()
    }

    pub fn format(&self) -> Format {
        self.global.format
    }

    /// Prints workflow commands beside the report. The runner reads both streams, and only text can share one.
    pub fn annotate(&self, commands: String) {
        match self.global.format {
            Format::Github => {}
            Format::Text => drop(write_result(&commands, Format::Github)),
            _ => self.console.line(commands.trim_end()),
        }
    }

    /// A path from the command line, as seen from `-C`.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.global
            .dir
            .as_ref()
            .map_or_else(|| path.as_ref().to_owned(), |dir| dir.join(&path))
    }

    /// A file from the command line, or standard input for `-`. Stops one byte past `limit`.
    pub fn read(&self, file: &Path, limit: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut take =
            |source: &mut dyn Read| source.take(limit as u64 + 1).read_to_end(&mut bytes);
        let read = match &self.caller {
            _ if file != "-" => File::open(self.path(file)).and_then(|mut file| take(&mut file)),
            Some(caller) => take(&mut &caller.input[..]),
            None => take(&mut io::stdin()),
        };
        read.map(|_| bytes)
            .map_err(|error| Error::io(format!("read {}", file.display()), &error))
    }

    /// Options with live progress, and with signals wired to cancel the job. Call it once.
    pub fn options(&self) -> Options {
        let console = Arc::clone(&self.console);
        let dir = self.global.dir.clone().unwrap_or_else(|| ".".into());
        let mut options = Options::new(dir).on_event(move |event| console.show(event));
        options.events = self.global.events.as_ref().map(|file| self.path(file));
        if let Some(caller) = &self.caller {
            (options.cancel, options.observer) =
                (caller.cancel.clone(), Some(Arc::clone(&caller.observer)));
            options.narrowing.clone_from(&caller.narrowing);
            return options;
        }
        for signal in [SIGINT, SIGTERM, SIGHUP] {
            // A second signal ends the program at once. Without handlers the first one does, which is safe too.
            let flag = options.cancel.flag();
            let _ = signal_hook::flag::register_conditional_shutdown(
                signal,
                Exit::Interrupted as i32,
                flag,
            );
            let _ = signal_hook::flag::register(signal, options.cancel.flag());
        }
        options
    }

    /// Checks the format, runs the job, writes its report or its error, and gives the exit code.
    pub fn report<R: Report>(&self, job: impl FnOnce() -> Result<R>) -> Exit {
        let format = self.global.format;
        let outcome = require_format(format, R::FORMATS).and_then(|()| job());
        self.console.clear();
        let exit = match &outcome {
            Ok(report) => {
                report.errors().iter().for_each(|it| self.complain(it));
                report.exit()
            }
            Err(error) => {
                self.complain(&format!("{}\n  {}", error.cause(), error.remedy()));
                match error.kind() {
                    ErrorKind::Interrupted => Exit::Interrupted,
                    _ => Exit::Failed,
                }
            }
        };
        if let Some(caller) = &self.caller {
            caller.reply.get_or_init(|| reply(&outcome));
            return exit;
        }
        let document = match (&outcome, format) {
            (Ok(report), Format::Json) => to_json(report),
            (Ok(report), _) => report.render(format),
            (Err(error), Format::Json) => to_json(&R::failure(error)),
            (Err(_), _) => String::new(),
        };
        match write_result(&document, format) {
            // The reader has seen all that it wanted; the verdict stands.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                self.complain(&Error::io("write the result", &error).to_string());
                Exit::Failed
            }
            _ => exit,
        }
    }

    /// A line on standard error, also with `--quiet`.
    pub fn say(&self, text: &str) {
        self.console.line(&inert(text));
    }

    /// Shows `text`, and asks. `None` if there is no person at a terminal to ask.
    pub fn confirm(&self, text: &str, question: &str) -> Option<bool> {
        let is_attended = io::stdin().is_terminal() && io::stderr().is_terminal();
        if !is_attended || self.global.format != Format::Text {
            return None;
        }
        self.console.clear();
        let _ = write!(anstream::stderr(), "{text}{question} [y/N] ");
        let answer = io::stdin().lines().next()?.ok()?;
        Some(answer.trim().to_lowercase().starts_with('y'))
    }

    fn complain(&self, error: &str) {
        self.console
            .line(&format!("{} {}", paint(RED.bold(), "error:"), inert(error)));
    }
}

fn reply<R: Report>(outcome: &Result<R>) -> Value {
    #[derive(Serialize)]
    struct Reply {
        #[serde(flatten)]
        lead: Option<Lead>,
        #[serde(flatten)]
        report: Value,
    }
    json!(match outcome {
        Ok(report) => Reply {
            lead: report.lead(),
            report: json!(report),
        },
        Err(error) => Reply {
            lead: Some(Lead {
                outcome: format!("No verdict: {}", error.cause()),
                next: error.remedy().into(),
            }),
            report: R::failure(error),
        },
    })
}

fn require_format(format: Format, offered: &[Format]) -> Result<()> {
    if format == Format::Json || offered.contains(&format) {
        return Ok(());
    }
    let name = |format: &Format| {
        format
            .to_possible_value()
            .map(|value| value.get_name().to_owned())
    };
    let names: Vec<String> = offered
        .iter()
        .chain([&Format::Json])
        .filter_map(name)
        .collect();
    Err(Error::input(
        format!(
            "this command has no `{}` format",
            name(&format).unwrap_or_default()
        ),
        format!("Choose one of: {}.", names.join(", ")),
    ))
}

pub(super) fn to_json(document: &impl Serialize) -> String {
    serde_json::to_string_pretty(document).expect("reports are plain data") + "\n"
}

fn write_result(document: &str, format: Format) -> io::Result<()> {
    let mut out: Box<dyn Write> = if format == Format::Text {
        Box::new(anstream::stdout())
    } else {
        Box::new(io::stdout())
    };
    out.write_all(document.as_bytes())?;
    out.flush()
}

/// Prints help, the version or a mistake in the arguments.
pub(super) fn usage_error(error: &clap::Error) -> Exit {
    let _ = error.print();
    if !error.use_stderr() {
        return Exit::Good;
    }
    let args: Vec<_> = std::env::args_os().collect();
    // To a coding agent, exit 2 from its hook means "keep working", and it would never be let go.
    if args
        .windows(2)
        .any(|pair| pair[0] == "hook" && pair[1] == "stop")
    {
        return Exit::Negative;
    }
    if args
        .windows(2)
        .any(|pair| (pair[0] == "--format" && pair[1] == "json") || pair[1] == "--format=json")
    {
        let _ = write_result(
            &to_json(&json!({ "errors": [error.to_string().trim()] })),
            Format::Json,
        );
    }
    Exit::Failed
}
