//! regreen takes a change from red or unreviewed to proven.

mod cancel;
mod checks;
mod cli;
mod config;
mod edit;
mod environment;
mod error;
mod events;
mod git;
mod http;
mod job;
mod llm;
mod patch;
mod process;
mod render;
mod report;
mod runners;
mod sandbox;
mod secrets;
mod syntax;
mod text;

pub use cancel::Cancel;
#[doc(hidden)]
pub use cli::run_command_line;
pub use config::{Api, JudgeSettings, Options, Price, SandboxKind, Settings};
pub use error::{Error, ErrorKind};
pub use events::Event;
pub use report::*;
