//! The file names in a patch's headers.

use crate::git::path;

/// The name on a `---`, `+++` or `rename` line, without a time stamp. `None` for `/dev/null`.
pub(super) fn on_line(text: &[u8]) -> Option<String> {
    let (name, stamp) = match unquote(text) {
        Some(quoted) => quoted,
        None => {
            let end = text
                .iter()
                .position(|&byte| byte == b'\t')
                .unwrap_or(text.len());
            (path::from_bytes(&text[..end]), &text[end..])
        }
    };
    // `diff -N` marks a missing file with the epoch, in local time.
    let missing = [b"1970-01-01 ", b"1969-12-31 "]
        .iter()
        .any(|day| stamp.trim_ascii().starts_with(*day));
    (name != "/dev/null" && !missing).then_some(name)
}

/// The one path that a `diff --git` line names twice. A rename has its names on lines of their own.
pub(super) fn on_git_line(text: &[u8]) -> Option<String> {
    let same = |old: &str, new: &str| {
        if old == new {
            Some(new.to_owned())
        } else {
            without_prefixes(old, new).map(str::to_owned)
        }
    };
    if let Some((old, rest)) = unquote(text) {
        return same(&old, &unquote(rest.trim_ascii())?.0);
    }
    let line = path::from_bytes(text);
    line.match_indices(' ')
        .find_map(|(at, _)| same(&line[..at], &line[at + 1..]))
}

/// The file that a patch without git's headers is about.
pub(super) fn of_plain_patch(old: Option<&str>, new: Option<&str>) -> Option<String> {
    let shared = old
        .zip(new)
        .and_then(|(old, new)| without_prefixes(old, new));
    let name = new.or(old)?;
    let bare = || {
        name.strip_prefix("a/")
            .or_else(|| name.strip_prefix("b/"))
            .filter(|_| old != new)
    };
    Some(shared.or_else(bare).unwrap_or(name).to_owned())
}

/// `x` for `a/x` and `b/x`, or any other pair of differing first folders.
fn without_prefixes<'a>(old: &str, new: &'a str) -> Option<&'a str> {
    let ((old_prefix, old), (new_prefix, new)) = (old.split_once('/')?, new.split_once('/')?);
    (old == new && old_prefix != new_prefix).then_some(new)
}

/// A name in C quotes, and what follows it.
fn unquote(text: &[u8]) -> Option<(String, &[u8])> {
    let mut rest = text.strip_prefix(b"\"")?;
    let mut name = Vec::new();
    loop {
        let (byte, length) = match rest {
            [b'"', after @ ..] => return Some((path::from_bytes(&name), after)),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), 4)
            }
            [b'\\', letter, ..] => {
                let control = b"abtnvfr".iter().position(|known| known == letter);
                (control.map_or(*letter, |index| 7 + index as u8), 2)
            }
            [byte, ..] => (*byte, 1),
            [] => return None,
        };
        name.push(byte);
        rest = &rest[length..];
    }
}
