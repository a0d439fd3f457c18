//! Shows a job's events on standard error: a live line on a terminal, plain lines elsewhere.

use std::io::{IsTerminal, Write};
use std::sync::OnceLock;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::events::Event;
use crate::render::terminal::{DIM, YELLOW, inert, paint};

pub(super) struct Console {
    quiet: bool,
    live: bool,
    /// Started by the first stage, so that quick commands draw nothing.
    spinner: OnceLock<ProgressBar>,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        let dumb = std::env::var_os("TERM").is_none_or(|term| term == "dumb");
        Self {
            quiet,
            live: !quiet && !dumb && std::io::stderr().is_terminal(),
            spinner: OnceLock::new(),
        }
    }

    pub fn show(&self, event: &Event) {
        let Some(message) = event.message() else {
            return;
        };
        match event.name() {
            "warning" => self.line(&format!(
                "{} {}",
                paint(YELLOW.bold(), "warning:"),
                inert(message)
            )),
            "stage" if self.live => {
                let spinner = self.spinner.get_or_init(start_spinner);
                spinner.set_prefix(inert(message));
                spinner.set_message("");
            }
            "progress" => {
                if let Some(spinner) = self.spinner.get() {
                    spinner.set_message(inert(message).replace('\n', " "));
                }
            }
            "stage" | "note" if !self.quiet => self.line(&paint(DIM, message)),
            _ => {}
        }
    }

    pub fn line(&self, text: &str) {
        // A closed standard error is no reason to stop the job.
        let write = || drop(writeln!(anstream::stderr(), "{text}"));
        match self.spinner.get() {
            Some(spinner) => spinner.suspend(write),
            None => write(),
        }
    }

    pub fn clear(&self) {
        if let Some(spinner) = self.spinner.get() {
            spinner.finish_and_clear();
        }
    }
}

fn start_spinner() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{spinner:.green} {elapsed:>3.dim} {prefix} {wide_msg:.dim}");
    let spinner = ProgressBar::new_spinner().with_style(style.expect("the template is valid"));
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}
