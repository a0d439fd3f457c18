//! Reads blobs from git's object store, many with each process.

use std::collections::{HashMap, HashSet};

use super::blob::MAX_BLOB_BYTES;
use super::{Blob, Mode, Repo};
use crate::error::{Error, ErrorKind, Result};

/// The stages of a job read the same few files, and each reading starts git twice.
const KEPT_BYTES: usize = 1 << 20;

/// Blobs that have been read, by their ids.
#[derive(Debug, Default)]
pub(super) struct KeptObjects {
    blobs: HashMap<String, Blob>,
    bytes: usize,
}

impl KeptObjects {
    fn keep(&mut self, id: &str, blob: &Blob) {
        if self.bytes + blob.bytes.len() <= KEPT_BYTES {
            self.bytes += blob.bytes.len();
            self.blobs.insert(id.into(), blob.clone());
        }
    }
}

impl Repo {
    /// The blob for each mode and object id.
    pub(super) fn read_objects(
        &self,
        entries: &[Option<&(Mode, String)>],
    ) -> Result<Vec<Option<Blob>>> {
        let mut kept = self.objects.lock().expect("no holder panics");
        let files = entries
            .iter()
            .flatten()
            .filter(|(mode, _)| *mode != Mode::Submodule);
        let missing: HashSet<&str> = files
            .map(|(_, id)| &**id)
            .filter(|id| !kept.blobs.contains_key(*id))
            .collect();
        let read = self.cat_files(&Vec::from_iter(missing))?;
        read.iter().for_each(|(id, blob)| kept.keep(id, blob));
        let blob = |(mode, id): &(Mode, String)| match mode {
            Mode::Submodule => Blob::new(id.as_bytes(), *mode),
            _ => Blob {
                mode: *mode,
                ..read.get(&**id).unwrap_or_else(|| &kept.blobs[id]).clone()
            },
        };
        Ok(entries.iter().map(|entry| entry.map(blob)).collect())
    }

    /// Sizes are asked first, so that nothing too large is loaded.
    fn cat_files<'i>(&self, ids: &[&'i str]) -> Result<HashMap<&'i str, Blob>> {
        let batch = |option: &str, ids: &[&str]| match ids {
            [] => Ok(Vec::new()),
            _ => self.git_with_input(&["cat-file", option], (ids.join("\n") + "\n").as_bytes()),
        };
        let sizes = batch("--batch-check=%(objectsize)", ids)?;
        let sizes = String::from_utf8_lossy(&sizes)
            .lines()
            .map(str::parse)
            .collect::<Result<Vec<u64>, _>>();
        let sizes = sizes.map_err(|_| {
            Error::new(
                ErrorKind::Repository,
                "git is missing an object",
                "Run `git fetch`, then `git fsck`.",
            )
        })?;
        let sized = || ids.iter().copied().zip(sizes.iter().copied());
        let small = sized().filter(|(_, size)| *size <= MAX_BLOB_BYTES);
        // With an empty format each object is a newline, its bytes and a newline.
        let contents = batch("--batch=", &Vec::from_iter(small.map(|(id, _)| id)))?;
        let mut at = 0;
        let blobs = sized().map(|(id, size)| {
            if size > MAX_BLOB_BYTES {
                return (id, Blob::too_large(size, Mode::File));
            }
            let start = at + 1;
            at = start + size as usize + 1;
            (id, Blob::file(&contents[start..at - 1]))
        });
        Ok(blobs.collect())
    }
}
