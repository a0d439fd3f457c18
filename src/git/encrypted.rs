//! Files that git stores encrypted, and that lie in the working tree as plain text.

use std::collections::HashSet;

use super::{Repo, path};

/// In the name or the command of a filter that encrypts, as with git-crypt, transcrypt, sops and age.
const SIGNS: [&str; 8] = [
    "crypt",
    "sops",
    "secret",
    "vault",
    "gpg",
    "openssl",
    "agebox",
    "strongbox",
];

impl Repo {
    /// Only a filter that is set up in this clone can have decrypted anything.
    pub fn encrypted_files(&self) -> HashSet<String> {
        let settings = self
            .ask(&["config", "--get-regexp", r"^filter\..*\.(clean|process)$"])
            .unwrap_or_default();
        let encrypts = |setting: &&str| {
            let setting = setting.to_lowercase();
            let mut words = setting.split(|c: char| !c.is_alphanumeric());
            SIGNS.iter().any(|sign| setting.contains(sign)) || words.any(|word| word == "age")
        };
        let name_of = |setting: &str| {
            Some(
                setting
                    .split(' ')
                    .next()?
                    .strip_prefix("filter.")?
                    .rsplit_once('.')?
                    .0
                    .to_owned(),
            )
        };
        let filters: HashSet<String> = settings
            .lines()
            .filter(encrypts)
            .filter_map(name_of)
            .collect();
        if filters.is_empty() {
            return HashSet::new();
        }
        let files = self
            .git(&[
                "ls-files",
                "-z",
                "--cached",
                "--others",
                "--exclude-standard",
            ])
            .unwrap_or_default();
        // With no answer, any file may be one of them.
        let Ok(attributes) =
            self.git_with_input(&["check-attr", "-z", "--stdin", "filter"], &files)
        else {
            return path::from_bytes(&files)
                .split('\0')
                .map(Into::into)
                .collect();
        };
        let attributes = path::from_bytes(&attributes);
        let fields: Vec<&str> = attributes.split('\0').collect();
        let filtered = fields
            .chunks_exact(3)
            .filter(|record| filters.contains(record[2]));
        filtered.map(|record| record[0].to_owned()).collect()
    }
}
