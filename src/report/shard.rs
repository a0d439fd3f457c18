//! One machine's part of a job.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::Error;

const MAX_SHARDS: usize = 1024;

/// Part `index` of `count`, written `K/N`. Every machine splits a job the same way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Shard {
    /// Counted from 1.
    pub index: usize,
    /// How many parts there are.
    pub count: usize,
}

impl Shard {
    /// Whether the job's item at this position, counted from 0, is this shard's.
    pub(crate) fn owns(self, position: usize) -> bool {
        position.checked_rem(self.count).map(|rest| rest + 1) == Some(self.index)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parsed = text
            .split_once('/')
            .and_then(|(k, n)| Some((k.trim().parse().ok()?, n.trim().parse().ok()?)));
        match parsed {
            Some((index, count)) if (1..=count).contains(&index) && count <= MAX_SHARDS => {
                Ok(Self { index, count })
            }
            _ => Err(Error::input(
                format!("`{text}` is not a shard"),
                format!("Write K/N, such as 2/4, with K from 1 to N and N at most {MAX_SHARDS}."),
            )),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
