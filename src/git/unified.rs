//! Writes a change as a patch that `git apply` takes at the repository's root.

use std::fmt::Write;
use std::ops::Range;

use super::{Blob, ChangeSet, FileChange, Hunk, hunk, lines, path};

/// Unchanged lines around each edit, as git has it.
pub(crate) const USUAL_CONTEXT: usize = 3;

impl ChangeSet {
    pub fn to_patch(&self) -> String {
        self.files.iter().map(FileChange::to_patch).collect()
    }
}

impl FileChange {
    pub fn to_patch(&self) -> String {
        self.to_patch_with_context(USUAL_CONTEXT)
    }

    pub fn to_patch_with_context(&self, context: usize) -> String {
        let (from, to) = (quoted("a/", self.old_path()), quoted("b/", &self.path));
        let mut patch = format!("diff --git {from} {to}\n");
        patch += &match (&self.old, &self.new) {
            (None, Some(new)) => format!("new file mode {}\n", new.mode.octal()),
            (Some(old), None) => format!("deleted file mode {}\n", old.mode.octal()),
            (Some(old), Some(new)) if old.mode != new.mode => {
                format!(
                    "old mode {}\nnew mode {}\n",
                    old.mode.octal(),
                    new.mode.octal()
                )
            }
            _ => String::new(),
        };
        if let Some(source) = &self.renamed_from {
            let _ = writeln!(
                patch,
                "rename from {}\nrename to {}",
                quoted("", source),
                quoted("", &self.path)
            );
        }
        let label = |side: &Option<Blob>, name: String| {
            if side.is_some() {
                name
            } else {
                "/dev/null".into()
            }
        };
        let (from, to) = (label(&self.old, from), label(&self.new, to));
        let [old, new] =
            [&self.old, &self.new].map(|side| side.as_ref().map_or(&[][..], |blob| &blob.bytes));
        if old == new {
            return patch;
        }
        if old.contains(&0) || new.contains(&0) {
            return patch + &format!("Binary files {from} and {to} differ\n");
        }
        let _ = writeln!(patch, "--- {from}\n+++ {to}");
        let (old, new) = (lines(old), lines(new));
        for group in
            hunk::between(&old, &new).chunk_by(|a, b| b.old.start - a.old.end <= 2 * context)
        {
            write_group(&mut patch, group, &old, &new, context);
        }
        patch
    }
}

fn write_group(patch: &mut String, group: &[Hunk], old: &[&[u8]], new: &[&[u8]], context: usize) {
    let (first, last) = (&group[0], &group[group.len() - 1]);
    // The patch is a string, so its context stops short of a line in another encoding.
    let printable = |line: &&&[u8]| str::from_utf8(line).is_ok();
    let before = old[..first.old.start]
        .iter()
        .rev()
        .take(context)
        .take_while(printable)
        .count();
    let after = old[last.old.end..]
        .iter()
        .take(context)
        .take_while(printable)
        .count();
    let span = |lines: Range<usize>| {
        format!(
            "{},{}",
            lines.start + usize::from(!lines.is_empty()),
            lines.len()
        )
    };
    let old_span = span(first.old.start - before..last.old.end + after);
    let _ = writeln!(
        patch,
        "@@ -{old_span} +{} @@",
        span(first.new.start - before..last.new.end + after)
    );
    let mut write = |sign: char, lines: &[&[u8]]| {
        for line in lines {
            patch.push(sign);
            patch.push_str(&String::from_utf8_lossy(line));
            if !line.ends_with(b"\n") {
                patch.push_str("\n\\ No newline at end of file\n");
            }
        }
    };
    let mut at = first.old.start - before;
    for hunk in group {
        write(' ', &old[at..hunk.old.start]);
        write('-', &old[hunk.old.clone()]);
        write('+', &new[hunk.new.clone()]);
        at = hunk.old.end;
    }
    write(' ', &old[at..at + after]);
}

/// A path as git writes it: in C quotes if it holds anything that a parser could trip on.
fn quoted(prefix: &str, name: &str) -> String {
    let bytes = path::to_bytes(name);
    let special = |byte: &u8| byte.is_ascii_control() || b"\"\\".contains(byte);
    if bytes == name.as_bytes() && !bytes.iter().any(special) {
        return format!("{prefix}{name}");
    }
    let escape = |byte: &u8| {
        if special(byte) || !byte.is_ascii() {
            format!("\\{byte:03o}")
        } else {
            char::from(*byte).to_string()
        }
    };
    format!(
        "\"{prefix}{}\"",
        bytes.iter().map(escape).collect::<String>()
    )
}
