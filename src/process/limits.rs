//! What a supervised process may use, and which limit stopped it.

use std::fmt;
use std::time::Duration;

use crate::config::units::show_size;

/// A limit with its value. Its text names both, and how to raise it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Limit {
    Time(Duration),
    Memory(u64),
    BuildMemory(u64),
    Processes(usize),
    Output(u64),
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, value, setting) = match *self {
            Self::Time(time) => (
                "time",
                format!("{}s", time.as_millis() as f64 / 1000.0),
                "--timeout",
            ),
            Self::Memory(bytes) => ("memory", show_size(bytes), "--memory"),
            Self::BuildMemory(bytes) => ("build memory", show_size(bytes), "build_memory"),
            Self::Processes(count) => ("process", count.to_string(), "--pids"),
            Self::Output(bytes) => ("output", show_size(bytes), "max_output"),
        };
        write!(f, "the {name} limit of {value} ({setting})")
    }
}

/// What a process and its descendants have used.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Used {
    pub time: Duration,
    pub memory: u64,
    pub processes: usize,
    pub output: u64,
}

impl Limit {
    pub(super) fn is_exceeded_by(self, used: &Used) -> bool {
        match self {
            Self::Time(time) => used.time > time,
            Self::Memory(bytes) | Self::BuildMemory(bytes) => used.memory > bytes,
            Self::Processes(count) => used.processes > count,
            Self::Output(bytes) => used.output > bytes,
        }
    }

    pub fn is_memory(self) -> bool {
        matches!(self, Self::Memory(_) | Self::BuildMemory(_))
    }
}
