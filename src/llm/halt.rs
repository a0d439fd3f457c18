//! Why a conversation ended without its result.

use std::fmt;

use crate::error::{Error, ErrorKind};

#[derive(Debug, Clone)]
pub(crate) enum Halt {
    /// A limit on steps, time, tokens or money; the text names it and its setting.
    Limit(String),
    /// The first message alone is too large for the model.
    Overflow,
    /// The model or its provider declined.
    Refused(String),
    /// The model went round in circles, or gave nothing that could be read.
    Unusable(String),
    /// The provider failed or the job was interrupted: other requests would fare no better.
    Failed(Error),
}

impl fmt::Display for Halt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Limit(what) | Self::Unusable(what) => f.write_str(what),
            Self::Overflow => f.write_str("the request is too large for the model's context"),
            Self::Refused(why) => write!(f, "the model refused to answer ({why})"),
            Self::Failed(error) => f.write_str(error.cause()),
        }
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        let remedy = match halt {
            Halt::Failed(error) => return error,
            Halt::Limit(_) => "Raise that limit and run the command again.",
            Halt::Overflow => {
                "Choose a model with a larger context; for Ollama, raise `context_size`."
            }
            Halt::Refused(_) | Halt::Unusable(_) => {
                "Run the command again, or choose another --model."
            }
        };
        Self::new(ErrorKind::Model, halt.to_string(), remedy)
    }
}
