//! The source of a project's installed dependencies, for reading.

use std::fs;
use std::path::{Path, PathBuf};

use super::Environment;
use crate::git::path;
use crate::testing::Host;
use crate::testing::stack::library_of;

const MAX_FILES: usize = 20_000;

#[derive(Debug, Default)]
pub(crate) struct Libraries {
    root: PathBuf,
    /// Each package's name and its folder. A folder of many packages has no name.
    folders: Vec<(String, PathBuf)>,
}

impl Libraries {
    /// Adds those of a step that runs in `folder`.
    pub fn add(&mut self, host: &Host, folder: &str, environment: &Environment) {
        self.root.clone_from(&host.root);
        let prefixes = environment
            .interpreter()
            .into_iter()
            .flat_map(|python| &python.needs);
        let versions = prefixes.flat_map(|prefix| children(&prefix.join("lib")));
        let sites =
            versions.flat_map(|it| ["site-packages", "dist-packages"].map(|name| it.join(name)));
        let shared = sites
            .chain(environment.package.node_modules.iter().cloned())
            .map(|it| (String::new(), it));
        // The caches of cargo and go hold other projects' packages too.
        for entry in shared
            .chain(crates(host, folder))
            .chain(go_modules(host, folder))
        {
            if entry.1.is_dir() && !self.folders.contains(&entry) {
                self.folders.push(entry);
            }
        }
    }

    /// The file or folder that a path means: one from the repository's root, a whole one, or one that starts
    /// with a package's name. Links are followed, but never out of the installed packages.
    pub fn find(&self, written: &str) -> Option<PathBuf> {
        let by_name = self
            .folders
            .iter()
            .filter(|(name, _)| path::is_under(written, name));
        let by_name = by_name
            .map(|(name, folder)| folder.join(written[name.len()..].trim_start_matches('/')));
        let candidates = [self.root.join(written)].into_iter().chain(by_name);
        candidates
            .filter_map(|it| it.canonicalize().ok())
            .find(|real| self.holds(real))
    }

    fn holds(&self, real: &Path) -> bool {
        let is_under = |folder: &PathBuf| {
            folder
                .canonicalize()
                .is_ok_and(|folder| real.starts_with(folder))
        };
        let mut roots = self.folders.iter().map(|(_, folder)| folder);
        // A workspace's packages keep dependencies in folders of their own.
        let is_nested = is_under(&self.root)
            && real
                .strip_prefix(&self.root)
                .is_ok_and(|it| it.iter().any(|part| part == "node_modules"));
        library_of(&format!("{}/", real.display())).is_some() && (is_nested || roots.any(is_under))
    }

    /// The paths below a folder that [`Self::find`] gave, sorted. Links and compiled Python are left out.
    pub fn files_under(folder: &Path) -> Vec<String> {
        let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
        while let Some(next) = pending.pop().filter(|_| files.len() < MAX_FILES) {
            for child in
                children(&next).filter(|it| !it.is_symlink() && !it.ends_with("__pycache__"))
            {
                if child.is_dir() {
                    pending.push(child);
                } else {
                    files.extend(path::relative_to(folder, &child));
                }
            }
        }
        files.sort();
        files
    }
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}

/// The nearest file of this name, which git may ignore.
fn read_nearest(host: &Host, folder: &str, name: &str) -> String {
    let read = |above| fs::read_to_string(host.absolute(&path::join(above, name))).ok();
    path::ancestors(folder).find_map(read).unwrap_or_default()
}

fn crates(host: &Host, folder: &str) -> Vec<(String, PathBuf)> {
    let lock: serde_json::Value =
        toml::from_str(&read_nearest(host, folder, "Cargo.lock")).unwrap_or_default();
    let home = host
        .env
        .path("CARGO_HOME")
        .or_else(|| Some(host.env.path("HOME")?.join(".cargo")));
    let mut found = Vec::new();
    for registry in home
        .iter()
        .flat_map(|home| children(&home.join("registry/src")))
    {
        for package in lock["package"].as_array().into_iter().flatten() {
            let [name, version] =
                ["name", "version"].map(|key| package[key].as_str().unwrap_or_default());
            let folder = registry.join(format!("{name}-{version}").replace('/', ""));
            found.extend(
                [name.to_owned(), name.replace('-', "_")].map(|name| (name, folder.clone())),
            );
        }
    }
    found
}

fn go_modules(host: &Host, folder: &str) -> Vec<(String, PathBuf)> {
    let go_path = host
        .env
        .path("GOPATH")
        .or_else(|| Some(host.env.path("HOME")?.join("go")));
    let cache = host
        .env
        .path("GOMODCACHE")
        .or(go_path.map(|it| it.join("pkg/mod")));
    let required = |line: &str| {
        let mut words = line
            .trim_start()
            .trim_start_matches("require ")
            .split_whitespace();
        let (module, version) = (words.next()?, words.next()?);
        // The cache spells a capital as `!` and the small letter.
        let escape = |c: char| match c.is_ascii_uppercase() {
            true => format!("!{}", c.to_ascii_lowercase()),
            false => c.into(),
        };
        let name: String = format!("{module}@{version}").chars().map(escape).collect();
        Some((
            module.to_owned(),
            cache.as_ref()?.join(path::normalize(&name)?),
        ))
    };
    read_nearest(host, folder, "go.mod")
        .lines()
        .filter_map(required)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_lies_in_an_installed_package_is_found() {
        let dir = tempfile::tempdir().unwrap();
        let top = dir.path().canonicalize().unwrap();
        let (site, serde) = (
            "env/lib/python3/site-packages",
            "cargo/registry/src/index/serde-1.0.2",
        );
        for file in [
            &format!("{site}/yaml/parser.py"),
            &format!("{serde}/src/de.rs"),
            "cargo/registry/src/index/other-1.0.0/src/lib.rs",
            "repo/web/node_modules/coins/index.js",
            "repo/private/notes.txt",
        ] {
            fs::create_dir_all(top.join(path::parent(file))).unwrap();
            fs::write(top.join(file), "").unwrap();
        }
        std::os::unix::fs::symlink("../../private", top.join("repo/web/node_modules/linked"))
            .unwrap();
        let folders = vec![
            (String::new(), top.join(site)),
            ("serde".into(), top.join(serde)),
        ];
        let libraries = Libraries {
            root: top.join("repo"),
            folders,
        };
        let whole = format!("{}/{site}/yaml", top.display());
        for written in [
            "yaml/parser.py",
            &whole,
            "serde",
            "serde/src/de.rs",
            "web/node_modules/coins/index.js",
        ] {
            assert!(libraries.find(written).is_some(), "{written}");
        }
        for written in [
            "",
            "private/notes.txt",
            "web/node_modules/linked/notes.txt",
            "yaml/../../../../../repo/private/notes.txt",
            "serde/../other-1.0.0/src/lib.rs",
        ] {
            assert_eq!(libraries.find(written), None, "{written}");
        }
    }
}
