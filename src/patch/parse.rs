//! Turns the bytes of a patch into what it does to each file.

use std::borrow::Cow;

use super::names;
use crate::error::{Error, Result};
use crate::git::Mode;
use crate::text::Text;

pub(crate) const MAX_PATCH_BYTES: usize = 16 << 20;

/// What a patch does to one file. Paths are as the patch wrote them, and not yet confined.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct FilePatch {
    /// `None` when the file is created.
    pub old_path: Option<String>,
    /// `None` when the file is deleted.
    pub new_path: Option<String>,
    /// The old file stays although the paths differ.
    pub copy: bool,
    pub old_mode: Option<Mode>,
    pub new_mode: Option<Mode>,
    pub hunks: Vec<PatchHunk>,
    /// The `index` line and the data of a git binary patch.
    pub binary: Option<Vec<u8>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PatchHunk {
    /// Where the hunk claims to start in the old file, counted from 0.
    pub at: usize,
    /// Each line's sign (` `, `-` or `+`) and its bytes, ending included.
    pub lines: Vec<(u8, Vec<u8>)>,
}

/// Text around the diffs, such as a mail's header and signature, is skipped.
pub(crate) fn parse(bytes: &[u8]) -> Result<Vec<FilePatch>> {
    if bytes.len() > MAX_PATCH_BYTES {
        return Err(too_large());
    }
    let bytes = match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => Cow::Borrowed(rest),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Text::decode(bytes)
            .map_or(Cow::Borrowed(bytes), |text| {
                text.content.into_bytes().into()
            }),
        _ => Cow::Borrowed(bytes),
    };
    let remedy = "Make one with `git diff --binary --no-color > change.patch`.";
    if bytes.trim_ascii().is_empty() {
        return Err(Error::input("the patch is empty", remedy));
    }
    let mut lines: Vec<&[u8]> = bytes.split(|&byte| byte == b'\n').collect();
    lines.pop_if(|last| last.is_empty());
    let mut reader = PatchReader { lines, at: 0 };
    let mut files = Vec::new();
    while let Some(line) = reader.peek() {
        if let Some(header) = line.strip_prefix(b"diff --git ") {
            files.push(reader.git_file(header)?);
        } else if reader.at_names() {
            files.push(reader.plain_file()?);
        } else if line.starts_with(b"@@ -") {
            return Err(reader.malformed("a hunk follows no `---` and `+++` lines"));
        } else if line.starts_with(b"diff --cc ") || line.starts_with(b"diff --combined ") {
            return Err(reader.malformed("a merge's combined diff cannot be applied"));
        } else if is_binary_notice(line) {
            return Err(reader.malformed("a binary file differs, and its data is missing"));
        } else {
            reader.at += 1;
        }
    }
    if files.is_empty() {
        Err(Error::input("the patch holds no unified diff", remedy))
    } else {
        Ok(files)
    }
}

pub(crate) fn too_large() -> Error {
    let cause = format!("the patch is larger than {} MiB", MAX_PATCH_BYTES >> 20);
    Error::input(cause, "Split it, or apply it on a branch and use --base.")
}

fn is_binary_notice(line: &[u8]) -> bool {
    line.starts_with(b"Binary files ") && line.ends_with(b" differ")
}

fn without_return(line: &[u8]) -> &[u8] {
    line.strip_suffix(b"\r").unwrap_or(line)
}

struct PatchReader<'a> {
    lines: Vec<&'a [u8]>,
    at: usize,
}

impl<'a> PatchReader<'a> {
    fn peek(&self) -> Option<&'a [u8]> {
        self.lines.get(self.at).copied().map(without_return)
    }

    fn at_names(&self) -> bool {
        matches!(self.lines[self.at..], [old, new, ..] if old.starts_with(b"--- ") && new.starts_with(b"+++ "))
    }

    fn malformed(&self, problem: &str) -> Error {
        Error::input(
            format!(
                "the patch is malformed at line {}: {problem}",
                (self.at + 1).min(self.lines.len())
            ),
            "Make it again with `git diff --binary`.",
        )
    }

    fn names(&mut self) -> [Option<String>; 2] {
        self.at += 2;
        [2, 1].map(|back| names::on_line(&without_return(self.lines[self.at - back])[4..]))
    }

    fn plain_file(&mut self) -> Result<FilePatch> {
        let [old, new] = self.names();
        let path = names::of_plain_patch(old.as_deref(), new.as_deref());
        let path = path.ok_or_else(|| self.malformed("the header names no file"))?;
        let (old_path, new_path) = (old.map(|_| path.clone()), new.map(|_| path));
        Ok(FilePatch {
            old_path,
            new_path,
            hunks: self.hunks()?,
            ..FilePatch::default()
        })
    }

    fn git_file(&mut self, header: &[u8]) -> Result<FilePatch> {
        let path = names::on_git_line(header);
        let bare = FilePatch {
            old_path: path.clone(),
            new_path: path,
            ..FilePatch::default()
        };
        let (mut file, mut index) = (bare.clone(), &b""[..]);
        self.at += 1;
        while let Some(line) = self.peek() {
            let after = |key: &str| line.strip_prefix(key.as_bytes());
            let mode = |octal: &[u8]| Some(Mode::from_octal(String::from_utf8_lossy(octal).trim()));
            if let Some(octal) = after("new file mode ") {
                (file.old_path, file.new_mode) = (None, mode(octal));
            } else if let Some(octal) = after("deleted file mode ") {
                (file.new_path, file.old_mode) = (None, mode(octal));
            } else if let Some(octal) = after("old mode ") {
                file.old_mode = mode(octal);
            } else if let Some(octal) = after("new mode ") {
                file.new_mode = mode(octal);
            } else if let Some(name) = after("rename from ").or_else(|| after("copy from ")) {
                (file.old_path, file.copy) = (names::on_line(name), line.starts_with(b"copy"));
            } else if let Some(name) = after("rename to ").or_else(|| after("copy to ")) {
                file.new_path = names::on_line(name);
            } else if let Some(ids) = after("index ") {
                index = line;
                file.old_mode = ids
                    .split(|&byte| byte == b' ')
                    .nth(1)
                    .and_then(mode)
                    .or(file.old_mode);
            } else if after("similarity index ")
                .or_else(|| after("dissimilarity index "))
                .is_none()
            {
                break;
            }
            self.at += 1;
        }
        if self.at_names() {
            let [old, new] = self.names();
            // Tools differ on which header wins, so a patch whose headers disagree has no one meaning.
            let agrees = |stated: &Option<String>, named: &Option<String>| match (stated, named) {
                (Some(stated), Some(named)) => {
                    named == stated
                        || named
                            .split_once('/')
                            .is_some_and(|(_, rest)| rest == stated)
                }
                (stated, named) => stated.is_some() || named.is_none(),
            };
            if !agrees(&file.old_path, &old) || !agrees(&file.new_path, &new) {
                self.at -= 2;
                return Err(self.malformed("the headers disagree about the file's name"));
            }
            (file.old_path, file.new_path) = (old.and(file.old_path), new.and(file.new_path));
            file.hunks = self.hunks()?;
        } else if self.peek() == Some(b"GIT binary patch") {
            file.binary = Some(self.binary(index));
        }
        if file.old_path.is_none() && file.new_path.is_none() {
            return Err(self.malformed("the header names no file"));
        }
        if self.peek().is_some_and(is_binary_notice) {
            return Err(self.malformed("a binary file differs, and its data is missing"));
        }
        if (FilePatch {
            old_mode: None,
            ..file.clone()
        }) == bare
        {
            return Err(self.malformed("a file's header is followed by no change"));
        }
        Ok(file)
    }

    /// The forward half only: it ends at the first empty line.
    fn binary(&mut self, index: &[u8]) -> Vec<u8> {
        let mut data = vec![index];
        while let Some(line) = self.peek().filter(|line| !line.is_empty()) {
            data.push(line);
            self.at += 1;
        }
        data.extend([&b""[..], b""]);
        data.join(&b'\n')
    }

    fn hunks(&mut self) -> Result<Vec<PatchHunk>> {
        // An editor that saved the patch with CRLF did so to the headers too, which no diff program does.
        let resaved = self.lines[self.at - 1].ends_with(b"\r");
        let mut hunks = Vec::new();
        while let Some(header) = self.peek().filter(|line| line.starts_with(b"@@")) {
            let ranges =
                ranges(header).ok_or_else(|| self.malformed("the `@@` line cannot be read"))?;
            self.at += 1;
            hunks.push(self.hunk(ranges, resaved)?);
        }
        if hunks.is_empty() {
            Err(self.malformed("a file's header is followed by no hunk"))
        } else {
            Ok(hunks)
        }
    }

    fn hunk(
        &mut self,
        [(start, mut old), (_, mut new)]: [(usize, usize); 2],
        resaved: bool,
    ) -> Result<PatchHunk> {
        let mut hunk = PatchHunk {
            at: start.saturating_sub(usize::from(old > 0)),
            lines: Vec::new(),
        };
        while old > 0 || new > 0 {
            let line = *self
                .lines
                .get(self.at)
                .ok_or_else(|| self.malformed("it ends inside a hunk"))?;
            let line = if resaved { without_return(line) } else { line };
            // Mailers and editors trim the space that marks an empty line of context.
            let (sign, text) = if without_return(line).is_empty() {
                (b' ', line)
            } else {
                (line[0], &line[1..])
            };
            match sign {
                b' ' if old > 0 && new > 0 => (old, new) = (old - 1, new - 1),
                b'-' if old > 0 => old -= 1,
                b'+' if new > 0 => new -= 1,
                _ => {
                    return Err(self
                        .malformed("the hunk does not have the lines that its `@@` line counts"));
                }
            }
            self.at += 1;
            let unended = self.peek().is_some_and(|next| next.starts_with(b"\\"));
            self.at += usize::from(unended);
            hunk.lines
                .push((sign, [text, if unended { b"" } else { b"\n" }].concat()));
        }
        let signature = |line: &[u8]| line.trim_ascii_end() == b"--";
        match self.peek() {
            Some(line @ [b'+' | b'-', ..]) if !self.at_names() && !signature(line) => {
                Err(self.malformed("the hunk has more lines than its `@@` line counts"))
            }
            _ => Ok(hunk),
        }
    }
}

/// The start and length of each side in `@@ -1,2 +3 @@`.
fn ranges(header: &[u8]) -> Option<[(usize, usize); 2]> {
    let header = String::from_utf8_lossy(header);
    let (old, new) = header
        .strip_prefix("@@ -")?
        .split_once(" @@")?
        .0
        .split_once(" +")?;
    let range = |text: &str| {
        let (start, length) = text.split_once(',').unwrap_or((text, "1"));
        Some((start.parse::<u32>().ok()? as usize, length.parse().ok()?))
    };
    Some([range(old)?, range(new)?])
}

#[cfg(test)]
mod tests {
    use super::*;

    const BODY: &str = "@@ -1 +1 @@\n-a\n+b\n";

    fn paths(patch: &str) -> (Option<String>, Option<String>) {
        let file = parse(patch.as_bytes()).unwrap().remove(0);
        (file.old_path, file.new_path)
    }

    #[test]
    fn every_style_of_header_names_the_same_file() {
        for header in [
            "--- a/my é.py\t\n+++ b/my é.py\t\n",
            "--- my é.py.orig\t2024-01-01 10:00\n+++ my é.py\t2024-01-02 10:00\n",
            "--- old/my é.py\n+++ new/my é.py\n",
            "diff --git i/my é.py w/my é.py\nindex 1..2 100644\n--- i/my é.py\n+++ w/my é.py\n",
            "diff --git my é.py my é.py\n--- my é.py\n+++ my é.py\n",
            "diff --git \"a/my \\303\\251.py\" \"b/my \\303\\251.py\"\n--- \"a/my \\303\\251.py\"\n+++ \"b/my \\303\\251.py\"\n",
        ] {
            let name = Some("my é.py".to_owned());
            assert_eq!(
                paths(&format!("{header}{BODY}")),
                (name.clone(), name),
                "{header}"
            );
        }
    }

    #[test]
    fn a_patch_means_the_same_however_it_was_saved() {
        let plain = format!("diff --git a/x b/x\n--- a/x\n+++ b/x\n{BODY}");
        let mail = format!(
            "From 1 Mon\nSubject: [PATCH] x\n\n- why\n---\n x | 2 +-\n\n{plain}-- \n2.39.5\n\n"
        );
        let utf16 = format!("\u{feff}{plain}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let saved = [
            mail.replace('\n', "\r\n"),
            mail,
            format!("\u{feff}{plain}"),
            plain.trim_end().into(),
        ];
        for bytes in saved.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(
                parse(&bytes),
                parse(plain.as_bytes()),
                "{}",
                String::from_utf8_lossy(&bytes)
            );
        }
    }

    #[test]
    fn a_broken_patch_is_refused_with_its_fault() {
        for (patch, fault) in [
            (" \n", "is empty"),
            ("hello\n", "no unified diff"),
            (BODY, "follows no `---`"),
            (
                "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@\n-a\n",
                "ends inside a hunk",
            ),
            (
                "--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n+c\n",
                "line 6: the hunk has more lines",
            ),
            ("--- a/x\n+++ b/x\n@@ nonsense\n", "cannot be read"),
            (
                "diff --git a/x b/x\nindex 1..2\nBinary files a/x and b/x differ\n",
                "data is missing",
            ),
            (
                "diff --git a/x b/x\n--- a/tests/y\n+++ b/tests/y\n@@ -1 +1 @@\n-a\n+b\n",
                "disagree",
            ),
            ("diff --git a/x b/x\nindex 1..2 100644\n", "no change"),
        ] {
            let error = parse(patch.as_bytes()).unwrap_err();
            assert!(error.cause().contains(fault), "{patch}: {error}");
        }
    }
}
