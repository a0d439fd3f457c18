//! The one error type: what went wrong, and what to do about it.

use std::{fmt, io};

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job could not be done. Its text names the cause and then the remedy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    cause: String,
    remedy: String,
}

/// What an [`Error`] is about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument, a patch or a task file is wrong.
    Input,
    /// A setting is wrong.
    Config,
    /// The repository is missing, or in a state that the job cannot start from.
    Repository,
    /// The project's tests cannot run: no runner, no tests, a missing dependency.
    Environment,
    /// The sandbox is unavailable or failed.
    Sandbox,
    /// A model provider failed.
    Model,
    /// GitHub or GitLab failed.
    Forge,
    /// Reading or writing failed.
    Io,
    /// The job was cancelled.
    Interrupted,
}

impl Error {
    /// `cause` starts in lower case and has no full stop; `remedy` is a sentence.
    pub(crate) fn new(
        kind: ErrorKind,
        cause: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self {
            kind,
            cause: cause.into(),
            remedy: remedy.into(),
        }
    }

    pub(crate) fn input(cause: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, cause, remedy)
    }

    pub(crate) fn interrupted() -> Self {
        Self::new(
            ErrorKind::Interrupted,
            "interrupted",
            "Run the command again when you are ready.",
        )
    }

    /// `action` completes "could not ...".
    pub(crate) fn io(action: impl fmt::Display, error: &io::Error) -> Self {
        let remedy = match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                "The disk is full: free some space, or point XDG_CACHE_HOME and REGREEN_STATE at another disk."
            }
            io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem => {
                "Check its permissions. REGREEN_STATE and XDG_CACHE_HOME move regreen's own files elsewhere."
            }
            io::ErrorKind::NotFound => "Check that the path exists.",
            _ => "Check the path and the disk, then run the command again.",
        };
        Self::new(
            ErrorKind::Io,
            format!("could not {action}: {error}"),
            remedy,
        )
    }

    /// What the error is about.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What went wrong.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// What to do next.
    pub fn remedy(&self) -> &str {
        &self.remedy
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. {}", self.cause, self.remedy)
    }
}

impl std::error::Error for Error {}

pub(crate) trait IoContext<T> {
    /// Names the action that failed, completing "could not ...".
    fn when<S: fmt::Display>(self, action: impl FnOnce() -> S) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn when<S: fmt::Display>(self, action: impl FnOnce() -> S) -> Result<T> {
        self.map_err(|error| Error::io(action(), &error))
    }
}
