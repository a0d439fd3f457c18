//! What must change in a copy that runs at another path, so that it does not reach back to the original.

use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use crate::git::path;
use crate::sandbox::policy::SandboxPolicy;
use crate::sandbox::scratch::remove;

pub(super) struct Relocation {
    repo: PathBuf,
    git_dir: PathBuf,
    files: PathBuf,
}

/// `bytes` with each mention of the folder `from` turned into `to`.
pub(in crate::sandbox) fn repoint(bytes: &[u8], from: &Path, to: &Path) -> Vec<u8> {
    let (from, to) = (from.as_os_str().as_bytes(), to.as_os_str().as_bytes());
    let in_name =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte) || !byte.is_ascii();
    let (mut result, mut at) = (Vec::with_capacity(bytes.len()), 0);
    while at < bytes.len() {
        let whole = bytes[at..].starts_with(from)
            && !bytes[..at].last().is_some_and(in_name)
            && !bytes.get(at + from.len()).is_some_and(in_name);
        result.extend(if whole { to } else { &bytes[at..=at] });
        at += if whole { from.len() } else { 1 };
    }
    result
}

impl Relocation {
    pub fn new(policy: &SandboxPolicy, files: &Path) -> Self {
        Self {
            repo: policy.repo.clone(),
            git_dir: policy.git_dir.clone(),
            files: files.into(),
        }
    }

    /// pytest's bytecode names the file that it was compiled from.
    pub fn can_move(&self, folder: &str) -> bool {
        path::file_name(folder) != "__pycache__" || folder.contains("/site-packages/")
    }

    /// A link into the repository leads into the copy, and a link out of it still leads to the same place.
    pub fn link_target(&self, link: &Path, target: PathBuf) -> PathBuf {
        let mut absolute = link.parent().unwrap_or(link).to_owned();
        for part in target.components() {
            match part {
                Component::ParentDir => drop(absolute.pop()),
                part => absolute.push(part),
            }
        }
        match absolute.strip_prefix(&self.repo) {
            Ok(_) if target.is_relative() => target,
            Ok(inside) => self.files.join(inside),
            Err(_) => absolute,
        }
    }

    /// Points a virtual environment's scripts and editable installs at the copy. Returns whether the file
    /// may keep its old time: Rust sources may not, as their build output holds the old path.
    pub fn adapt(&self, name: &str, place: &Path) -> io::Result<bool> {
        let (folder, file) = (path::parent(name), path::file_name(name));
        let is_script = path::file_name(folder) == "bin"
            && self
                .repo
                .join(path::to_os(folder))
                .with_file_name("pyvenv.cfg")
                .exists();
        let is_pointer = path::file_name(folder) == "site-packages"
            && (file.ends_with(".pth") || file.ends_with(".egg-link") || file.contains("editable"));
        if (is_script || is_pointer) && place.metadata()?.len() < 1 << 20 {
            let bytes = fs::read(place)?;
            if !bytes.contains(&0) {
                fs::remove_file(place)?;
                fs::write(place, repoint(&bytes, &self.repo, &self.files))?;
                return Ok(false);
            }
        }
        Ok(!file.ends_with(".rs") || name.split('/').any(|part| part == "target"))
    }

    /// Gives the copy a git directory of its own, which borrows the original's objects.
    pub fn lend_history(&self) -> io::Result<()> {
        let own = self.files.join(".git");
        remove(&own)?;
        fs::create_dir_all(own.join("objects/info"))?;
        fs::write(
            own.join("objects/info/alternates"),
            self.git_dir.join("objects").as_os_str().as_bytes(),
        )?;
        // In a linked worktree, `.git` is a file that names the folder with its HEAD and index.
        let pointer = fs::read_to_string(self.repo.join(".git")).unwrap_or_default();
        let private = pointer
            .strip_prefix("gitdir:")
            .map(|folder| self.repo.join(folder.trim()));
        let private = private.as_ref().unwrap_or(&self.git_dir);
        for name in ["HEAD", "index"] {
            copy_tree(&private.join(name), &own.join(name))?;
        }
        for name in ["refs", "packed-refs", "reftable", "shallow", "info"] {
            copy_tree(&self.git_dir.join(name), &own.join(name))?;
        }
        // Only what says how to read the rest: remotes and their credentials stay behind.
        let config = fs::read_to_string(self.git_dir.join("config")).unwrap_or_default();
        let format = [
            "[core]",
            "[extensions]",
            "repositoryformatversion",
            "objectformat",
            "refstorage",
        ];
        let lines = config
            .lines()
            .filter(|line| format.iter().any(|key| line.trim_start().starts_with(key)));
        fs::write(
            own.join("config"),
            lines.flat_map(|line| [line, "\n"]).collect::<String>(),
        )
    }
}

fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        fs::create_dir(to)?;
        return fs::read_dir(from)?
            .flatten()
            .try_for_each(|e| copy_tree(&e.path(), &to.join(e.file_name())));
    }
    match fs::copy(from, to) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_paths_are_repointed() {
        let moved = repoint(
            b"/app/src:/apple:/srv/app:'/app'",
            "/app".as_ref(),
            "/copy".as_ref(),
        );
        assert_eq!(moved, b"/copy/src:/apple:/srv/app:'/copy'");
    }
}
