//! The read-only tools. They see one snapshot of the repository, less its secrets and ignored files.

use std::cell::OnceCell;

use globset::GlobBuilder;
use regex::RegexBuilder;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{MaskedRepo, Reaction, Tool, numbered, parse_arguments};

use crate::git::{Mode, Snapshot, path};
use crate::lang::{Role, role_of};
use crate::text::{Text, clip};

const MAX_ANSWER_BYTES: usize = 24_000;
const MAX_LINE_BYTES: usize = 2_000;
const MAX_PATHS: usize = 200;
const MAX_MATCHES: usize = 60;

/// Errors here are answers for the model.
type ToolResult<T> = Result<T, String>;

pub(crate) struct Reader<'a> {
    source: &'a MaskedRepo,
    snapshot: &'a Snapshot,
    files: OnceCell<ToolResult<Vec<String>>>,
}

#[derive(Deserialize)]
struct Open {
    path: String,
    start_line: Option<usize>,
    end_line: Option<usize>,
}

#[derive(Deserialize)]
struct Search {
    pattern: String,
    glob: Option<String>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(source: &'a MaskedRepo, snapshot: &'a Snapshot) -> Self {
        Self {
            source,
            snapshot,
            files: OnceCell::new(),
        }
    }

    pub fn tools() -> Vec<Tool> {
        let lines = [
            ("path", "string"),
            ("start_line?", "integer"),
            ("end_line?", "integer"),
        ];
        vec![
            Tool::flat(
                "open_file",
                "Read a file, or a range of it. Each line starts with its number and `|`.",
                &lines,
            ),
            Tool::flat(
                "grep",
                "Find lines that match a regular expression (Perl-like, without look-around).",
                &[("pattern", "string"), ("glob?", "string")],
            ),
            Tool::flat(
                "glob",
                "List the files that match, such as `src/**/*.py`.",
                &[("pattern", "string")],
            ),
            Tool::flat(
                "git_log",
                "The latest commits that changed a file, with their diffs.",
                &[("path", "string")],
            ),
        ]
    }

    pub fn call<T>(&self, name: &str, arguments: &Value) -> Reaction<T> {
        let answer = match name {
            "open_file" => parse_arguments(arguments).and_then(|open| self.open_file(&open)),
            "grep" => parse_arguments(arguments).and_then(|search| self.grep(&search)),
            "glob" => {
                parse_arguments(arguments).and_then(|search: Search| self.glob(&search.pattern))
            }
            _ => parse_arguments(arguments).and_then(|open: Open| self.git_log(&open.path)),
        };
        answer.map_or_else(Reaction::Refuse, Reaction::Answer)
    }

    /// The repository path that a model means by `written`, which need not exist.
    pub fn locate(&self, written: &str) -> ToolResult<String> {
        let written = written.trim().replace('\\', "/");
        let relative =
            path::relative_to(&self.source.repo.root, written.as_ref()).unwrap_or(written);
        let found = path::normalize(&relative)
            .ok_or("That path is outside the repository. Give one relative to its root.")?;
        let in_project = path::join(&self.source.project, &found);
        let found = if !self.exists(&found)? && self.exists(&in_project)? {
            in_project
        } else {
            found
        };
        if self.is_behind_link(&found) {
            return Err(format!(
                "{found} lies behind a symbolic link. Use its real path."
            ));
        }
        Ok(found)
    }

    pub fn exists(&self, file: &str) -> ToolResult<bool> {
        Ok(self
            .files()?
            .binary_search_by(|known| known.as_str().cmp(file))
            .is_ok())
    }

    /// `file` comes from [`Self::locate`].
    pub fn text(&self, file: &str) -> ToolResult<Text> {
        refuse_secret(file)?;
        let blob = if self.exists(file)? {
            self.source.repo.read(self.snapshot, file)
        } else {
            Ok(None)
        };
        let Some(blob) = blob.map_err(|error| error.to_string())? else {
            let name = path::file_name(file);
            let near =
                |known: &&String| path::is_under(known, file) || path::file_name(known) == name;
            let near: Vec<&str> = self
                .files()?
                .iter()
                .filter(near)
                .take(20)
                .map(String::as_str)
                .collect();
            let hint = if near.is_empty() {
                "Use glob to find it.".into()
            } else {
                format!("There are: {}", near.join(", "))
            };
            return Err(format!(
                "{file} is not a file of the repository, or git ignores it. {hint}"
            ));
        };
        if blob.mode == Mode::Symlink {
            return Err(format!(
                "{file} is a symbolic link to {}.",
                String::from_utf8_lossy(&blob.bytes)
            ));
        }
        blob.text()
            .ok_or_else(|| format!("{file} is not a text file, or is too large."))
    }

    fn files(&self) -> ToolResult<&[String]> {
        let list = || {
            self.source
                .repo
                .files(self.snapshot)
                .map_err(|error| error.to_string())
        };
        self.files
            .get_or_init(list)
            .as_deref()
            .map_err(Clone::clone)
    }

    fn is_behind_link(&self, file: &str) -> bool {
        matches!(self.snapshot, Snapshot::WorkTree | Snapshot::Patched(_))
            && path::ancestors(path::parent(file))
                .any(|folder| self.source.repo.absolute(folder).is_symlink())
    }

    fn open_file(&self, open: &Open) -> ToolResult<Value> {
        let file = self.locate(&open.path)?;
        let text = self.text(&file)?;
        // Masked whole, so that a range cannot start inside a key that spans lines.
        let content = self.source.masker.mask(&text.content);
        let (first, total) = (open.start_line.unwrap_or(1).max(1), content.lines().count());
        let mut room = MAX_ANSWER_BYTES;
        let lines: Vec<_> = (content
            .lines()
            .take(open.end_line.unwrap_or(total))
            .skip(first - 1))
        .map(|line| clip(line, MAX_LINE_BYTES))
        .take_while(|line| {
            room.checked_sub(line.len() + 6)
                .inspect(|left| room = *left)
                .is_some()
        })
        .collect();
        let content = numbered(lines.iter().map(AsRef::as_ref), first);
        let mut answer = json!({ "path": file, "total_lines": total, "content": content });
        if first + lines.len() <= total {
            answer["next_line"] = (first + lines.len()).into();
        }
        Ok(answer)
    }

    fn matching(&self, pattern: &str) -> ToolResult<Vec<&String>> {
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        let glob = GlobBuilder::new(pattern).literal_separator(true).build();
        let glob = glob.map_err(|error| error.to_string())?.compile_matcher();
        let matches = |file: &&String| {
            glob.is_match(file)
                || glob.is_match(path::file_name(file))
                || path::is_under(file, pattern.trim_end_matches('.'))
        };
        Ok(self.files()?.iter().filter(matches).collect())
    }

    fn glob(&self, pattern: &str) -> ToolResult<Value> {
        let files = self.matching(pattern)?;
        Ok(json!({ "total": files.len(), "files": files[..files.len().min(MAX_PATHS)] }))
    }

    fn grep(&self, search: &Search) -> ToolResult<Value> {
        // What is no regular expression, such as `total(`, was meant as plain text.
        let build = |pattern: &str| {
            RegexBuilder::new(pattern)
                .multi_line(true)
                .crlf(true)
                .build()
        };
        let regex = build(&search.pattern).or_else(|_| build(&regex::escape(&search.pattern)));
        let regex = regex.map_err(|error| error.to_string())?;
        let mut files = self.matching(search.glob.as_deref().unwrap_or("**"))?;
        files.retain(|file| refuse_secret(file).is_ok() && !self.is_behind_link(file));
        let mut matches = Vec::new();
        for batch in files.chunks(500) {
            let blobs = self
                .source
                .cancel
                .check()
                .and_then(|()| self.source.repo.read_all(self.snapshot, batch));
            for (file, blob) in batch.iter().zip(blobs.map_err(|error| error.to_string())?) {
                let Some(text) = blob
                    .and_then(|blob| blob.text())
                    .filter(|text| regex.is_match(&text.content))
                else {
                    continue;
                };
                // Matched again once masked, or a pattern could spell a secret out.
                let content = self.source.masker.mask(&text.content);
                for (line, number) in content
                    .lines()
                    .zip(1..)
                    .filter(|(line, _)| regex.is_match(line))
                {
                    if matches.len() == MAX_MATCHES {
                        return Ok(json!({ "matches": matches, "truncated": true }));
                    }
                    matches.push(format!("{file}:{number}: {}", clip(line.trim(), 240)));
                }
            }
        }
        Ok(json!({ "matches": matches }))
    }

    fn git_log(&self, written: &str) -> ToolResult<Value> {
        let file = self.locate(written)?;
        // One readable file only: a folder's history could show a secret.
        self.text(&file)?;
        let tip = match self.snapshot {
            Snapshot::Commit(id) => id,
            _ => "HEAD",
        };
        let options = [
            "log",
            "-5",
            "-p",
            "--no-ext-diff",
            "--no-textconv",
            "--no-show-signature",
            "--no-renames",
        ];
        let only_this_file = ["--format=commit %h %as %s", tip, "--", &file];
        let log = self
            .source
            .repo
            .git(&[&options[..], &only_this_file].concat())
            .map_err(|error| error.to_string())?;
        Ok(
            json!({ "log": clip(&self.source.masker.mask(&String::from_utf8_lossy(&log)), MAX_ANSWER_BYTES / 2) }),
        )
    }
}

fn refuse_secret(file: &str) -> ToolResult<()> {
    if role_of(file) == Role::Secret {
        Err(format!("{file} may hold secrets and cannot be read."))
    } else {
        Ok(())
    }
}
