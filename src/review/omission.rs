//! The reasons for not reviewing a file that the summary and the merging of shards tell apart.
//!
//! A shard's report comes back as JSON, which has only the reason's text. So this is the one place that writes
//! the start of that text, and the one that reads it.

use std::fmt::Display;

use crate::report::ReviewedFile;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Omission {
    NotAsked,
    OtherShard,
    TooLarge,
    TooManyFiles,
    /// A limit on the model's cost, tokens or time.
    OverBudget,
    ModelFailed,
}

impl Omission {
    const ALL: [Self; 6] = [
        Self::NotAsked,
        Self::OtherShard,
        Self::TooLarge,
        Self::TooManyFiles,
        Self::OverBudget,
        Self::ModelFailed,
    ];

    pub fn of(file: &ReviewedFile) -> Option<Self> {
        let reason = file.reason.as_deref().filter(|_| !file.reviewed)?;
        Self::ALL
            .into_iter()
            .find(|omission| reason.starts_with(omission.prefix()))
    }

    pub fn reason(self) -> String {
        self.prefix().into()
    }

    pub fn reason_with(self, detail: impl Display) -> String {
        format!("{}{detail}", self.prefix())
    }

    fn prefix(self) -> &'static str {
        match self {
            Self::NotAsked => "not among --files",
            Self::OtherShard => "in another shard",
            Self::TooLarge => "too large: ",
            Self::TooManyFiles => "beyond the limit of ",
            Self::OverBudget => "left out: ",
            Self::ModelFailed => "the model's review failed: ",
        }
    }
}

#[test]
fn a_reason_is_read_as_it_was_written_whatever_its_detail() {
    for omission in Omission::ALL {
        let reason = Some(omission.reason_with(Omission::TooManyFiles.reason()));
        assert_eq!(
            Omission::of(&ReviewedFile {
                reason,
                ..ReviewedFile::default()
            }),
            Some(omission)
        );
    }
}
