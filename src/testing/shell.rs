//! Text for `/bin/sh`.

use std::ffi::{OsStr, OsString};

pub(crate) fn quote(word: impl AsRef<OsStr>) -> String {
    format!(
        "'{}'",
        word.as_ref().to_string_lossy().replace('\'', r"'\''")
    )
}

/// Arguments that have a shell run `script`.
pub(crate) fn through_shell(script: &str) -> Vec<OsString> {
    ["/bin/sh", "-c", script].map(Into::into).into()
}
