//! Reads a model's patch: a unified diff whose counts are ignored, or the `*** Begin Patch` format.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Create,
    Change,
    Delete,
}

#[derive(Debug)]
pub struct FileEdit {
    /// As written, perhaps with git's `a/` or `b/`.
    pub path: String,
    pub intent: Intent,
    pub hunks: Vec<LooseHunk>,
}

#[derive(Debug, Default)]
pub struct LooseHunk {
    /// The old file's line that the header names, counted from 1.
    pub line: Option<usize>,
    /// What follows `@@`: the line that opens the enclosing function.
    pub heading: String,
    /// Each line after its sign: ` `, `-` or `+`.
    pub lines: Vec<(char, String)>,
}

const NO_MOVES: &str = "A patch cannot move a file. Create the new one and delete the old one.";

pub fn parse(patch: &str) -> Result<Vec<FileEdit>, String> {
    let patch = super::plain(patch);
    let lines: Vec<&str> = patch.trim_end_matches('\n').lines().collect();
    let mut files: Vec<FileEdit> = Vec::new();
    let (mut index, mut in_body) = (0, false);
    while let Some(&line) = lines.get(index) {
        index += 1;
        let unified = line
            .strip_prefix("--- ")
            .zip(lines.get(index).and_then(|next| next.strip_prefix("+++ ")));
        if line.starts_with("rename from ") || line.starts_with("*** Move to:") {
            return Err(NO_MOVES.into());
        } else if let Some((path, intent)) = unified
            .map(|(old, new)| unified_header(old, new))
            .or_else(|| starred_header(line))
        {
            index += usize::from(unified.is_some());
            files.push(FileEdit {
                path,
                intent,
                hunks: vec![LooseHunk::default()],
            });
            in_body = true;
        } else if ["diff ", "*** End", "```"]
            .iter()
            .any(|end| line.starts_with(end))
        {
            in_body = false;
        } else if let Some(file) = files.last_mut() {
            if let Some(header) = line.strip_prefix("@@") {
                file.hunks.push(hunk_header(header));
                in_body = true;
            } else if in_body && !line.starts_with("\\ ") {
                let mut characters = line.chars();
                let signed = match characters.next() {
                    Some(sign @ (' ' | '-' | '+')) => (sign, characters.as_str().to_owned()),
                    // The space before a context line is often lost.
                    _ => (' ', line.to_owned()),
                };
                file.hunks
                    .last_mut()
                    .expect("a file starts with a hunk")
                    .lines
                    .push(signed);
            }
        }
    }
    for file in &mut files {
        file.hunks
            .retain(|hunk| hunk.lines.iter().any(|(sign, _)| *sign != ' '));
        if file.hunks.is_empty() && file.intent == Intent::Change {
            return Err(format!(
                "The patch has no `+` or `-` line for {}.",
                file.path
            ));
        }
    }
    if files.is_empty() {
        return Err(
            "The patch names no file. Start each file with a `--- a/PATH` and a `+++ b/PATH` line."
                .into(),
        );
    }
    Ok(files)
}

fn unified_header(old: &str, new: &str) -> (String, Intent) {
    let name = |text: &str| {
        text.split('\t')
            .next()
            .unwrap_or(text)
            .trim()
            .trim_matches('"')
            .to_owned()
    };
    match (name(old), name(new)) {
        (old, new) if old == "/dev/null" => (new, Intent::Create),
        (old, new) if new == "/dev/null" => (old, Intent::Delete),
        (_, new) => (new, Intent::Change),
    }
}

fn starred_header(line: &str) -> Option<(String, Intent)> {
    let (verb, path) = line.strip_prefix("*** ")?.split_once(" File:")?;
    let intent = match verb {
        "Add" => Intent::Create,
        "Delete" => Intent::Delete,
        _ => Intent::Change,
    };
    Some((path.trim().to_owned(), intent))
}

fn hunk_header(header: &str) -> LooseHunk {
    let (ranges, heading) = header
        .split_once("@@")
        .unwrap_or(if header.starts_with(" -") {
            (header, "")
        } else {
            ("", header)
        });
    let line = ranges
        .trim()
        .strip_prefix('-')
        .and_then(|old| old.split([',', ' ']).next()?.parse().ok());
    LooseHunk {
        line,
        heading: heading.trim().to_owned(),
        lines: Vec::new(),
    }
}
