//! regreen takes a change from red or unreviewed to proven.

mod cancel;
mod config;
mod environment;
mod error;
mod events;
mod git;
mod job;
mod patch;
mod process;
mod report;
mod secrets;
mod syntax;
mod text;

pub use cancel::Cancel;
pub use config::{Options, SandboxKind, Settings};
pub use error::{Error, ErrorKind};
pub use events::Event;
pub use report::*;
