//! The lines that differ between two versions of a file.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// One run of changed lines, without context. Ranges count lines from 0 and may be empty.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Each line, with its ending.
pub(crate) fn lines(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

/// CRLF and LF count as the same, since git's settings decide which of them a checkout has.
pub(crate) fn hunks(old: &[u8], new: &[u8]) -> Vec<Hunk> {
    fn bare(bytes: &[u8]) -> Vec<&[u8]> {
        let trim = |line| {
            <[u8]>::strip_suffix(line, b"\r\n")
                .or_else(|| line.strip_suffix(b"\n"))
                .unwrap_or(line)
        };
        lines(bytes).into_iter().map(trim).collect()
    }
    between(&bare(old), &bare(new))
}

pub(crate) fn between(old: &[&[u8]], new: &[&[u8]]) -> Vec<Hunk> {
    let mut input = InternedInput::<&[u8]>::default();
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    // Git's default, so that the changed lines are those that the author and the forge see.
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_lines(&input);
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    diff.hunks()
        .map(|hunk| Hunk {
            old: widen(hunk.before),
            new: widen(hunk.after),
        })
        .collect()
}
