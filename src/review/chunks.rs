//! Packs excerpts into requests. Code decides what the model covers, the same way on every machine.

use std::collections::HashMap;
use std::ops::Range;

use super::excerpt::Excerpt;
use crate::git::path;
use crate::lang::{Language, Role, role_of};

const MAX_ROWS: usize = 2000;
const MAX_FILES: usize = 50;

/// Some rows of one excerpt.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct ExcerptRows {
    pub excerpt: usize,
    pub rows: Range<usize>,
}

pub(super) type Chunk = Vec<ExcerptRows>;

/// Orders files so that a test follows its subject, neighbours stay together, and code comes before prose.
pub(super) fn arrange(excerpts: &mut [Excerpt<'_>]) {
    fn subject(file: &str) -> &str {
        let stem = path::file_name(file).split('.').next().unwrap_or_default();
        stem.trim_start_matches("test_")
            .trim_end_matches("_test")
            .trim_end_matches("Test")
    }
    let files = excerpts.iter().map(|excerpt| excerpt.file);
    let sources = files
        .filter(|file| Language::of(&file.path).is_some() && role_of(&file.path) != Role::Test);
    let sources: HashMap<&str, &str> = sources
        .map(|file| (subject(&file.path), &*file.path))
        .collect();
    excerpts.sort_by_cached_key(|excerpt| {
        let (path, is_test) = (
            &*excerpt.file.path,
            role_of(&excerpt.file.path) == Role::Test,
        );
        let anchor = sources
            .get(subject(path))
            .copied()
            .filter(|_| is_test)
            .unwrap_or(path);
        (Language::of(anchor).is_none(), anchor, is_test)
    });
}

/// Splits a file only when no chunk could hold it whole.
pub(super) fn pack(
    excerpts: &[Excerpt<'_>],
    chosen: impl IntoIterator<Item = usize>,
    max_bytes: usize,
) -> Vec<Chunk> {
    let mut chunks = vec![Chunk::new()];
    let (mut rows, mut bytes) = (0, 0);
    for index in chosen {
        let all = &excerpts[index].rows;
        let heading = excerpts[index].file.path.len() + 30;
        let mut start = 0;
        loop {
            let mut size = heading;
            let fitting = all[start..].iter().take(MAX_ROWS - rows).take_while(|row| {
                size += row.len() + 1;
                bytes + size <= max_bytes
            });
            let end = start + fitting.count();
            let chunk = chunks.last_mut().expect("there is always one");
            if chunk.is_empty() || end == all.len() && chunk.len() < MAX_FILES {
                let end = end.max(start + 1).min(all.len());
                chunk.push(ExcerptRows {
                    excerpt: index,
                    rows: start..end,
                });
                (rows, bytes, start) = (rows + end - start, bytes + size, end);
                if end == all.len() {
                    break;
                }
            }
            chunks.push(Chunk::new());
            (rows, bytes) = (0, 0);
        }
    }
    chunks.retain(|chunk| !chunk.is_empty());
    chunks
}

/// For a chunk that proved too large for the model. `None` if it is too small to be the cause.
pub(super) fn halve(chunk: &[ExcerptRows]) -> Option<[Chunk; 2]> {
    match chunk {
        [ExcerptRows { rows, .. }] if rows.len() < 20 => None,
        [ExcerptRows { excerpt, rows }] => {
            let middle = rows.start.midpoint(rows.end);
            Some([rows.start..middle, middle..rows.end].map(|rows| {
                vec![ExcerptRows {
                    excerpt: *excerpt,
                    rows,
                }]
            }))
        }
        _ => Some([
            chunk[..chunk.len() / 2].to_vec(),
            chunk[chunk.len() / 2..].to_vec(),
        ]),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::git::FileChange;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn chunks_hold_every_row_once_and_keep_their_limits(
            lengths in prop::collection::vec(prop_oneof![20 => 0..9usize, 1 => 0..4500usize], 0..130),
            max_bytes in 2000..40_000usize,
        ) {
            let file = FileChange::new("a".into(), None, None);
            let excerpt = |length: &usize| Excerpt { file: &file, rows: vec!["123456789".into(); *length], shown: Vec::new() };
            let excerpts: Vec<_> = lengths.iter().map(excerpt).collect();
            let mut covered = vec![None; lengths.len()];
            for chunk in pack(&excerpts, 0..lengths.len(), max_bytes) {
                let rows: usize = chunk.iter().map(|piece| piece.rows.len()).sum();
                prop_assert!(chunk.len() <= MAX_FILES && rows <= MAX_ROWS && rows * 10 <= max_bytes);
                for piece in chunk {
                    prop_assert_eq!(covered[piece.excerpt].replace(piece.rows.end).unwrap_or(0), piece.rows.start);
                }
            }
            prop_assert_eq!(covered, lengths.into_iter().map(Some).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_test_follows_its_subject_and_prose_comes_last() {
        let files = ["README.md", "src/a.py", "src/b.py", "tests/test_a.py"]
            .map(|it| FileChange::new(it.into(), None, None));
        let mut excerpts = files.each_ref().map(|file| Excerpt {
            file,
            rows: Vec::new(),
            shown: Vec::new(),
        });
        arrange(&mut excerpts);
        assert_eq!(
            excerpts.map(|it| &it.file.path),
            ["src/a.py", "tests/test_a.py", "src/b.py", "README.md"]
        );
    }
}
