//! Makes an edit of one version of a file in another version of it.

use super::{Hunk, hunk, lines};

/// `onto` with the edit that turns `from` into `to`. `None` if `onto` differs from `from` in those lines.
pub(crate) fn carry(from: &[u8], to: &[u8], onto: &[u8]) -> Option<Vec<u8>> {
    let (from, to, onto) = (lines(from), lines(to), lines(onto));
    let drift = hunk::between(&from, &onto);
    let (mut result, mut copied) = (Vec::new(), 0);
    for edit in hunk::between(&from, &to) {
        let clashes = |other: &Hunk| {
            let overlap = other.old.start < edit.old.end && edit.old.start < other.old.end;
            // An insertion has no lines to hold on to, so anything that touches its place is too near.
            let touch = other.old.start <= edit.old.end && edit.old.start <= other.old.end;
            overlap || (touch && edit.old.is_empty())
        };
        if drift.iter().any(clashes) {
            return None;
        }
        let earlier = drift.iter().rfind(|other| other.old.end <= edit.old.start);
        let start = earlier.map_or(edit.old.start, |other| {
            other.new.end + (edit.old.start - other.old.end)
        });
        result.extend(onto[copied..start].concat());
        result.extend(to[edit.new].concat());
        copied = start + edit.old.len();
    }
    result.extend(onto[copied..].concat());
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_follows_its_lines_and_leaves_other_changes_alone() {
        let carried = carry(b"a\nb\nc\n", b"a\nB\nc\n", b"new\na\nb\nC\r\nend");
        assert_eq!(carried.as_deref(), Some(&b"new\na\nB\nC\r\nend"[..]));
    }

    #[test]
    fn an_edit_of_lines_that_have_changed_is_refused() {
        assert_eq!(carry(b"a\nb\nc\n", b"a\nB\nc\n", b"a\nb2\nc\n"), None);
        assert_eq!(carry(b"a\nc\n", b"a\nb\nc\n", b"a\nx\nc\n"), None);
    }
}
