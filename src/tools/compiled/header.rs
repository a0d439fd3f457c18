//! How a build tool was started, as `write_header` in a shim puts it at the top of a session.

use std::path::Path;

use crate::git::path;
use crate::sandbox::Workspace;
use crate::testing::listening::Launch;
use crate::tools::Framework;

#[derive(Default)]
pub(in crate::tools) struct Header {
    folder: String,
    words: Vec<String>,
    is_whole: bool,
}

impl Header {
    /// Whether the line was part of the header.
    pub fn takes(&mut self, line: &str) -> bool {
        if self.is_whole {
            return false;
        }
        match line.split_once(' ') {
            Some(("folder", folder)) => self.folder = folder.into(),
            Some(("word", word)) => self
                .words
                .push(shlex::try_quote(word).unwrap_or_default().into()),
            _ => self.is_whole = line == "output",
        }
        true
    }

    /// `None` if it was started outside the repository, as on a project that a script has made.
    pub fn launch(&self, framework: Framework, workspace: &Workspace) -> Option<Launch> {
        let folder = path::relative_to(workspace.root(), Path::new(&self.folder))?;
        Some(Launch {
            framework,
            folder,
            words: self.words.clone(),
        })
    }
}

/// The exit code in the line that a shim ends a session with.
pub(in crate::tools) fn exit_code_in(line: &str) -> Option<i32> {
    line.strip_prefix("regreen: exit ")?.parse().ok()
}
