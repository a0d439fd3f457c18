//! A folder of test results, one file for each, that keeps to a size by dropping what was used longest ago.
//!
//! Nothing here fails: a result that cannot be written or read costs a run, and no more.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::digest;

const MAX_BYTES: u64 = 64 << 20;
const MAX_FILES: usize = 200;

pub(crate) struct ResultFiles {
    folder: PathBuf,
    max_bytes: u64,
}

struct Entry {
    name: String,
    bytes: u64,
    used: SystemTime,
}

impl ResultFiles {
    pub fn new(state_dir: &Path) -> Self {
        Self {
            folder: state_dir.join("results"),
            max_bytes: MAX_BYTES,
        }
    }

    /// The most recently used first.
    pub fn names(&self) -> Vec<String> {
        self.entries().into_iter().map(|it| it.name).collect()
    }

    /// `None` unless the file is as it was written, and under the name that it was written for.
    pub fn read(&self, name: &str) -> Option<String> {
        let path = self.folder.join(name);
        let meta = path.symlink_metadata().ok()?;
        let text = (meta.is_file() && meta.len() <= self.max_bytes)
            .then(|| fs::read_to_string(path).ok())??;
        let (checksum, content) = text.split_once('\n')?;
        (checksum == digest::of([name, content])).then(|| content.to_owned())
    }

    pub fn mark_used(&self, name: &str) {
        let _ =
            File::open(self.folder.join(name)).and_then(|it| it.set_modified(SystemTime::now()));
    }

    pub fn write(&self, name: &str, content: &str) {
        if content.len() as u64 <= self.max_bytes / 2 && self.replace(name, content).is_ok() {
            self.prune();
        }
    }

    fn replace(&self, name: &str, content: &str) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        write!(file, "{}\n{content}", digest::of([name, content]))?;
        file.as_file().set_modified(SystemTime::now())?;
        file.persist(self.folder.join(name))?;
        Ok(())
    }

    fn prune(&self) {
        let mut bytes = 0;
        for (position, entry) in self.entries().iter().enumerate() {
            bytes += entry.bytes;
            if bytes > self.max_bytes || position >= MAX_FILES {
                let _ = fs::remove_file(self.folder.join(&entry.name));
            }
        }
    }

    fn entries(&self) -> Vec<Entry> {
        let describe = |entry: fs::DirEntry| {
            let meta = entry.metadata().ok()?;
            Some(Entry {
                name: entry.file_name().into_string().ok()?,
                bytes: meta.len(),
                used: meta.modified().ok()?,
            })
        };
        let listing = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut entries: Vec<Entry> = listing.filter_map(describe).collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.used));
        entries
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edited_or_renamed_file_is_ignored() {
        let state = tempfile::tempdir().unwrap();
        let files = ResultFiles::new(state.path());
        files.write("a", "failed");
        assert_eq!(files.read("a").as_deref(), Some("failed"));
        let text = fs::read_to_string(files.folder.join("a")).unwrap();
        fs::write(files.folder.join("b"), &text).unwrap();
        fs::write(files.folder.join("a"), text.replace("failed", "passed")).unwrap();
        assert_eq!((files.read("a"), files.read("b")), (None, None));
    }

    #[test]
    fn what_was_used_longest_ago_makes_room() {
        let state = tempfile::tempdir().unwrap();
        let files = ResultFiles {
            max_bytes: 300,
            ..ResultFiles::new(state.path())
        };
        let content = "x".repeat(100);
        files.write("a", &content);
        files.write("b", &content);
        files.mark_used("a");
        files.write("c", &content);
        files.write("too large", &content.repeat(2));
        assert_eq!(files.names(), ["c", "a"]);
    }
}
