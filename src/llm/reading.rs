//! The read-only tools. They see one snapshot of the repository, less its secrets and ignored files, and
//! for some roles the installed dependencies.

use std::cell::OnceCell;
use std::path::Path;

use globset::GlobBuilder;
use regex::RegexBuilder;
use serde::Deserialize;
use serde_json::Value;

use super::{MaskedRepo, Reaction, Tool, numbered, parse_arguments};
use crate::git::{FileChange, Mode, Snapshot, path};
use crate::secrets::Masker;
use crate::text::{Text, clip};
use crate::tools::Libraries;

const MAX_ANSWER_BYTES: usize = 24_000;
const MAX_LINE_BYTES: usize = 2_000;
const MAX_PATHS: usize = 200;
const NO_FILE: &str = "No file matches the glob.";
const MAX_MATCHES: usize = 60;
const MAX_INSTALLED_BYTES: u64 = 4 << 20;

/// Errors here are answers for the model.
type ToolResult<T> = Result<T, String>;

pub(crate) struct Reader<'a> {
    source: &'a MaskedRepo,
    snapshot: &'a Snapshot,
    libraries: Option<&'a Libraries>,
    files: OnceCell<ToolResult<Vec<String>>>,
}

/// The files that a glob matches.
enum Matching {
    Own(Vec<String>),
    Installed(Vec<String>),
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
            libraries: None,
            files: OnceCell::new(),
        }
    }

    pub fn with_libraries(self, libraries: &'a Libraries) -> Self {
        Self {
            libraries: Some(libraries),
            ..self
        }
    }

    pub(super) fn masker(&self) -> &Masker {
        &self.source.masker
    }

    pub fn tools() -> Vec<Tool> {
        let lines = [
            ("path", "string"),
            ("start_line?", "integer"),
            ("end_line?", "integer"),
        ];
        vec![
            Tool::flat("open_file", "Read a file, or a range of its lines.", &lines),
            Tool::flat(
                "grep",
                "Find lines by a regular expression (no look-around).",
                &[("pattern", "string"), ("glob?", "string")],
            ),
            Tool::flat(
                "glob",
                "List files, as with `src/**/*.py`.",
                &[("pattern", "string")],
            ),
            Tool::flat(
                "git_log",
                "A file's latest commits, with diffs.",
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
        self.refuse_secret(file)?;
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

    fn refuse_secret(&self, file: &str) -> ToolResult<()> {
        match self.masker().withholds(file) {
            true => Err(format!("{file} may hold secrets and cannot be read.")),
            false => Ok(()),
        }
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

    /// `None` if no dependency has such a file.
    fn installed_text(&self, written: &str) -> Option<ToolResult<String>> {
        let real = self
            .libraries?
            .find(written.trim())
            .filter(|real| real.is_file())?;
        let read = |real: &Path| {
            let fits = real.metadata().ok()?.len() <= MAX_INSTALLED_BYTES;
            crate::text::decode(&fits.then(|| std::fs::read(real))?.ok()?)
        };
        let name = real.file_name()?.to_string_lossy();
        Some(
            self.refuse_secret(written)
                .and(self.refuse_secret(&name))
                .and_then(|()| {
                    read(&real)
                        .ok_or_else(|| format!("{written} is not a text file, or is too large."))
                }),
        )
    }

    fn open_file(&self, open: &Open) -> ToolResult<String> {
        let own = self
            .locate(&open.path)
            .and_then(|file| Ok((self.text(&file)?.content, file)));
        let (content, file) = match own {
            Ok(found) => found,
            Err(why) => (
                self.installed_text(&open.path).ok_or(why)??,
                open.path.clone(),
            ),
        };
        // Masked whole, so that a range cannot start inside a key that spans lines.
        let content = self.source.masker.mask(&content);
        let (first, total) = (open.start_line.unwrap_or(1).max(1), content.lines().count());
        let wanted = content
            .lines()
            .take(open.end_line.unwrap_or(total))
            .skip(first - 1);
        let (mut lines, mut bytes) = (Vec::new(), 0);
        for line in wanted.map(|line| clip(line, MAX_LINE_BYTES)) {
            bytes += line.len() + 6;
            if bytes > MAX_ANSWER_BYTES {
                break;
            }
            lines.push(line);
        }
        if lines.is_empty() {
            return Ok(format!(
                "{file} has {total} lines, none of them in that range."
            ));
        }
        let last = first + lines.len() - 1;
        let lines = numbered(lines.iter().map(AsRef::as_ref), first);
        Ok(format!(
            "{file}, lines {first} to {last} of {total}:\n{lines}"
        ))
    }

    /// Where the repository has none, those of the dependency that the pattern starts with.
    fn matching(&self, pattern: &str) -> ToolResult<Matching> {
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        let glob = GlobBuilder::new(pattern).literal_separator(true).build();
        let glob = glob.map_err(|error| error.to_string())?.compile_matcher();
        let matches = |file: &String| {
            glob.is_match(file)
                || glob.is_match(path::file_name(file))
                || path::is_under(file, pattern.trim_end_matches('.'))
        };
        let own: Vec<String> = self
            .files()?
            .iter()
            .filter(|file| matches(file))
            .cloned()
            .collect();
        let start = pattern
            .find(['*', '?', '[', '{'])
            .map_or(pattern, |at| path::parent(&pattern[..at]));
        Ok(
            match self
                .libraries
                .filter(|_| own.is_empty())
                .and_then(|it| it.find(start))
            {
                None => Matching::Own(own),
                Some(file) if file.is_file() => Matching::Installed(vec![start.into()]),
                Some(folder) => {
                    let files = Libraries::files_under(&folder)
                        .into_iter()
                        .map(|file| path::join(start, &file));
                    Matching::Installed(files.filter(matches).collect())
                }
            },
        )
    }

    fn glob(&self, pattern: &str) -> ToolResult<String> {
        let (Matching::Own(files) | Matching::Installed(files)) = self.matching(pattern)?;
        Ok(match files.len() {
            0 => NO_FILE.into(),
            1..=MAX_PATHS => files.join("\n"),
            all => format!(
                "{}\nand {} more",
                files[..MAX_PATHS].join("\n"),
                all - MAX_PATHS
            ),
        })
    }

    /// `None` for each that is not text, or may not be read.
    fn texts(&self, matching: &Matching, files: &[String]) -> ToolResult<Vec<Option<String>>> {
        self.source
            .cancel
            .check()
            .map_err(|error| error.to_string())?;
        if let Matching::Installed(_) = matching {
            return Ok(files
                .iter()
                .map(|file| self.installed_text(file)?.ok())
                .collect());
        }
        let blobs = self
            .source
            .repo
            .read_all(self.snapshot, files)
            .map_err(|error| error.to_string())?;
        Ok(blobs
            .into_iter()
            .map(|blob| Some(blob?.text()?.content))
            .collect())
    }

    fn grep(&self, search: &Search) -> ToolResult<String> {
        // What is no regular expression, such as `total(`, was meant as plain text.
        let build = |pattern: &str| {
            RegexBuilder::new(pattern)
                .multi_line(true)
                .crlf(true)
                .build()
        };
        let regex = build(&search.pattern).or_else(|_| build(&regex::escape(&search.pattern)));
        let regex = regex.map_err(|error| error.to_string())?;
        let mut matching = self.matching(search.glob.as_deref().unwrap_or("**"))?;
        if let Matching::Own(files) = &mut matching {
            files.retain(|file| self.refuse_secret(file).is_ok() && !self.is_behind_link(file));
        }
        let (Matching::Own(files) | Matching::Installed(files)) = &matching;
        let mut matches = Vec::new();
        for batch in files.chunks(500) {
            for (file, text) in batch.iter().zip(self.texts(&matching, batch)?) {
                let Some(text) = text.filter(|text| regex.is_match(text)) else {
                    continue;
                };
                // Matched again once masked, or a pattern could spell a secret out.
                let content = self.source.masker.mask(&text);
                for (line, number) in content
                    .lines()
                    .zip(1..)
                    .filter(|(line, _)| regex.is_match(line))
                {
                    if matches.len() == MAX_MATCHES {
                        return Ok(matches.join("\n")
                            + "\nThere are more. Narrow the pattern or the glob.");
                    }
                    matches.push(format!("{file}:{number}: {}", clip(line.trim_end(), 240)));
                }
            }
        }
        Ok(match (files.len(), matches.len()) {
            (0, _) => NO_FILE.into(),
            (_, 0) => "No line matches.".into(),
            _ => matches.join("\n"),
        })
    }

    fn git_log(&self, written: &str) -> ToolResult<String> {
        let file = self.locate(written)?;
        // One readable file only: a folder's history could show a secret.
        self.text(&file)?;
        let tip = match self.snapshot {
            Snapshot::Commit(id) => id,
            _ => "HEAD",
        };
        let MaskedRepo { repo, masker, .. } = &self.source;
        let edits = repo
            .edits_of(&file, tip)
            .map_err(|error| error.to_string())?;
        if edits.is_empty() {
            return Ok(format!("No commit has changed {file}."));
        }
        let show = |(about, edit): &(String, FileChange)| {
            format!("{}\n{}\n", masker.mask(about), masker.patch_of([edit]))
        };
        let log: String = edits.iter().map(show).collect();
        Ok(clip(&log, MAX_ANSWER_BYTES / 2).into_owned())
    }
}
