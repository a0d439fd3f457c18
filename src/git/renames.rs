//! Pairs deleted files with added ones that are the same file under a new name.

use std::collections::{HashMap, HashSet};

use super::{Blob, FileChange, lines, path};

/// Beyond this many pairs of deleted and added files, a file is compared only with those of its own name.
const MAX_COMPARISONS: usize = 250_000;
const MIN_SIMILARITY: f64 = 0.5;

pub(super) fn pair_up(files: Vec<FileChange>) -> Vec<FileChange> {
    let sources = pairs(&files);
    let moved: HashSet<usize> = sources.values().copied().collect();
    let renamed = |index: usize, file: &FileChange| {
        let source = &files[*sources.get(&index)?];
        let change = FileChange::new(file.path.clone(), source.old.clone(), file.new.clone());
        Some(FileChange {
            renamed_from: Some(source.path.clone()),
            ..change
        })
    };
    let kept = files
        .iter()
        .enumerate()
        .filter(|(index, _)| !moved.contains(index));
    kept.map(|(index, file)| renamed(index, file).unwrap_or_else(|| file.clone()))
        .collect()
}

/// For each added file that has one, the deleted file that it came from, as indices.
fn pairs(files: &[FileChange]) -> HashMap<usize, usize> {
    fn only<'a>(side: &'a Option<Blob>, other: &Option<Blob>) -> Option<&'a [u8]> {
        side.as_ref()
            .filter(|blob| other.is_none() && blob.is_regular() && !blob.bytes.is_empty())
            .map(|b| &*b.bytes)
    }
    let indexed = || files.iter().enumerate();
    let mut deleted: HashMap<&[u8], Vec<usize>> = HashMap::new();
    for (index, bytes) in
        indexed().filter_map(|(index, file)| Some((index, only(&file.old, &file.new)?)))
    {
        deleted.entry(bytes).or_default().push(index);
    }
    let mut sources = HashMap::new();
    let mut added = Vec::new();
    for (index, bytes) in
        indexed().filter_map(|(index, file)| Some((index, only(&file.new, &file.old)?)))
    {
        match deleted.get_mut(bytes).and_then(Vec::pop) {
            Some(source) => drop(sources.insert(index, source)),
            None => added.push((index, bytes)),
        }
    }
    let deleted: Vec<_> = deleted
        .iter()
        .flat_map(|(bytes, left)| left.iter().map(|&index| (index, *bytes)))
        .collect();
    if deleted.is_empty() {
        return sources;
    }
    let are_few = deleted.len() * added.len() <= MAX_COMPARISONS;
    let group_of = |index: usize| {
        if are_few {
            ""
        } else {
            path::file_name(&files[index].path)
        }
    };
    let mut groups: HashMap<&str, Vec<_>> = HashMap::new();
    for (source, old) in line_sets(&deleted) {
        groups
            .entry(group_of(source))
            .or_default()
            .push((source, old));
    }
    let added = line_sets(&added);
    let comparisons = added.iter().flat_map(|(target, new)| {
        let group = groups.get(group_of(*target)).into_iter().flatten();
        group.map(move |(source, old)| (*target, new, *source, old))
    });
    let mut scored = Vec::new();
    for (target, new, source, old) in comparisons.take(4 * MAX_COMPARISONS) {
        let similarity = old.intersection(new).count() as f64 / old.len().max(new.len()) as f64;
        if similarity >= MIN_SIMILARITY {
            scored.push((similarity, target, source));
        }
    }
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
    let mut taken = HashSet::new();
    for (_, target, source) in scored {
        if !sources.contains_key(&target) && taken.insert(source) {
            sources.insert(target, source);
        }
    }
    sources
}

fn line_sets<'a>(files: &[(usize, &'a [u8])]) -> Vec<(usize, HashSet<&'a [u8]>)> {
    let distinct = |bytes| {
        lines(bytes)
            .into_iter()
            .map(<[u8]>::trim_ascii)
            .filter(|line| !line.is_empty())
            .collect()
    };
    files
        .iter()
        .map(|&(index, bytes)| (index, distinct(bytes)))
        .collect()
}
