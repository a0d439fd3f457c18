//! Shrinks a set to a smaller one that has the same effect.

use crate::error::Result;

/// A subset of `set` that still works, from which no one member can go. `set` itself is known to work.
///
/// `first_that_works` tries sets in order. Once it has no trials left, it answers `None`.
pub(crate) fn minimise(
    mut set: Vec<usize>,
    mut first_that_works: impl FnMut(&[Vec<usize>]) -> Result<Option<Vec<usize>>>,
) -> Result<Vec<usize>> {
    let mut pieces = 2;
    while set.len() > 1 {
        let size = set.len().div_ceil(pieces);
        let chunks: Vec<Vec<usize>> = set.chunks(size).map(<[usize]>::to_vec).collect();
        let complement = |at: usize| [&chunks[..at], &chunks[at + 1..]].concat().concat();
        if let Some(chunk) = first_that_works(&chunks)? {
            (set, pieces) = (chunk, 2);
        } else if pieces > MAX_PIECES {
            break;
        } else if let Some(rest) =
            first_that_works(&Vec::from_iter((0..chunks.len()).map(complement)))?
        {
            (set, pieces) = (rest, (pieces - 1).max(2));
        } else if pieces < set.len() {
            pieces = (2 * pieces).min(set.len());
        } else {
            break;
        }
    }
    Ok(set)
}

/// No caller has the trials for more.
const MAX_PIECES: usize = 128;

#[test]
fn the_members_that_matter_are_found_wherever_they_stand() {
    for needed in [vec![0], vec![9], vec![2, 7], vec![3, 4, 5]] {
        let works = |set: &&Vec<usize>| needed.iter().all(|it| set.contains(it));
        let found = minimise((0..10).collect(), |sets| {
            Ok(sets.iter().find(works).cloned())
        });
        assert_eq!(found.unwrap(), needed);
    }
}
