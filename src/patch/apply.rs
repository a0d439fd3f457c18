//! Applies a patch's files to a snapshot, confined to the repository.

use super::splice::splice;
use super::{FilePatch, binary};
use crate::error::{Error, Result};
use crate::git::{Blob, Mode, Overlay, Repo, Snapshot, path};

const MAX_LINKS: usize = 40;

/// The files that the patch changes in `snapshot`, under their real paths.
pub(crate) fn apply(repo: &Repo, snapshot: &Snapshot, files: &[FilePatch]) -> Result<Overlay> {
    let mut tree = PatchedTree {
        repo,
        snapshot,
        changed: Overlay::new(),
    };
    for file in files {
        tree.apply(file)?;
    }
    for (path, _) in tree.changed.iter().filter(|(_, blob)| blob.is_some()) {
        for folder in path::ancestors(path::parent(path)).filter(|folder| !folder.is_empty()) {
            if tree
                .read(folder)?
                .is_some_and(|blob| blob.mode != Mode::Submodule)
            {
                return Err(misfit(format!("{path} would lie inside the file {folder}")));
            }
        }
    }
    Ok(tree.changed)
}

/// The file that writing to `path` would change, after `..` and links. An error if that is outside the
/// repository or inside `.git`.
pub(crate) fn resolve(repo: &Repo, snapshot: &Snapshot, path: &str) -> Result<String> {
    PatchedTree {
        repo,
        snapshot,
        changed: Overlay::new(),
    }
    .resolve(path, true)
}

struct PatchedTree<'a> {
    repo: &'a Repo,
    snapshot: &'a Snapshot,
    changed: Overlay,
}

impl PatchedTree<'_> {
    fn read(&self, path: &str) -> Result<Option<Blob>> {
        self.changed
            .get(path)
            .cloned()
            .map_or_else(|| self.repo.read(self.snapshot, path), Ok)
    }

    fn resolve(&self, given: &str, follow_last: bool) -> Result<String> {
        let outside = || {
            let cause = format!("{given} is outside the repository's files");
            Error::input(
                cause,
                "Name paths from the repository's root, and stay out of .git.",
            )
        };
        if given.starts_with('/') {
            return Err(outside());
        }
        let mut pending: Vec<String> = given.rsplit('/').map(str::to_owned).collect();
        let (mut real, mut links) = (String::new(), 0);
        while let Some(part) = pending.pop() {
            let next = path::normalize(&path::join(&real, &part)).ok_or_else(outside)?;
            let follow = !next.is_empty() && (follow_last || !pending.is_empty());
            let blob = if follow { self.read(&next)? } else { None };
            let Some(link) = blob.filter(|blob| blob.mode == Mode::Symlink) else {
                real = next;
                continue;
            };
            let mut target = path::from_bytes(&link.bytes);
            if target.starts_with('/') {
                target = path::relative_to(&self.repo.root, &path::to_os(&target))
                    .ok_or_else(outside)?;
                real.clear();
            }
            pending.extend(target.rsplit('/').map(str::to_owned));
            links += 1;
            if links > MAX_LINKS {
                return Err(outside());
            }
        }
        if real.is_empty() {
            Err(outside())
        } else {
            Ok(real)
        }
    }

    fn apply(&mut self, file: &FilePatch) -> Result<()> {
        // An edit goes through a link, unless the patch is about the link itself.
        let follow = file.old_path == file.new_path && file.old_mode != Some(Mode::Symlink);
        let real = |path: &Option<String>| {
            path.as_deref()
                .map(|path| self.resolve(path, follow))
                .transpose()
        };
        let (from, to) = (real(&file.old_path)?, real(&file.new_path)?);
        let name = to.as_deref().or(from.as_deref()).unwrap_or_default();
        let old = from
            .as_deref()
            .map(|from| self.read(from))
            .transpose()?
            .flatten();
        let only_adds = || {
            file.hunks
                .iter()
                .flat_map(|hunk| &hunk.lines)
                .all(|(sign, _)| *sign == b'+')
        };
        if let (Some(from), None) = (&from, &old)
            && (file.hunks.is_empty() || !only_adds())
        {
            return Err(misfit(format!("{from} does not exist")));
        }
        if old
            .as_ref()
            .is_some_and(|blob| blob.oversized.is_some() || blob.mode == Mode::Submodule)
            || file.new_mode == Some(Mode::Submodule)
        {
            let cause = format!("{name} is a submodule or too large to patch");
            return Err(Error::input(
                cause,
                "Apply the patch on a branch and use --base.",
            ));
        }
        if to.is_some() && (to != from || old.is_none()) && self.exists(name)? {
            return Err(misfit(format!("{name} already exists")));
        }
        let old_bytes = old.as_ref().map(|blob| &*blob.bytes);
        let bytes = match &file.binary {
            Some(_) if to.is_none() => Vec::new(),
            Some(data) => binary::decode(self.repo, old_bytes, data)?
                .ok_or_else(|| misfit(format!("its binary data does not fit {name}")))?,
            None => splice(old_bytes.unwrap_or_default(), &file.hunks).map_err(|index| {
                let line = file.hunks[index].at + 1;
                misfit(format!(
                    "{name} does not have the lines that hunk {} expects near line {line}",
                    index + 1
                ))
            })?,
        };
        if to.is_none() && !file.hunks.is_empty() && !bytes.is_empty() {
            return Err(misfit(format!(
                "{name} holds more than the lines that the patch deletes"
            )));
        }
        let mode = file
            .new_mode
            .or(old.map(|blob| blob.mode))
            .unwrap_or(Mode::File);
        if let Some(from) = from.filter(|_| !file.copy) {
            self.changed.insert(from, None);
        }
        if let Some(to) = to {
            self.changed.insert(to, Some(Blob::new(bytes, mode)));
        }
        Ok(())
    }

    /// A folder counts while files are left in it.
    fn exists(&self, name: &str) -> Result<bool> {
        if self.read(name)?.is_some() {
            return Ok(true);
        }
        let remains = |file: &String| {
            path::is_under(file, name) && !matches!(self.changed.get(file), Some(None))
        };
        Ok(
            self.repo.absolute(name).is_dir()
                && self.repo.files(self.snapshot)?.iter().any(remains),
        )
    }
}

fn misfit(why: String) -> Error {
    Error::input(
        format!("the patch does not apply: {why}"),
        "Make it again against the present files. If it is applied already, use --base.",
    )
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use proptest::prelude::*;
    use proptest::test_runner::{RngSeed, TestRunner};
    use tempfile::TempDir;

    use super::*;
    use crate::environment::Env;
    use crate::patch::parse;
    use crate::process;

    fn project() -> (TempDir, Repo) {
        let dir = tempfile::tempdir().unwrap();
        let env: Env = std::env::vars_os()
            .filter(|(name, _)| name == "PATH")
            .collect();
        process::capture(
            process::command("git", &env)
                .args(["init", "-q"])
                .arg(dir.path()),
            b"",
        )
        .unwrap();
        fs::create_dir_all(dir.path().join("tests/deep")).unwrap();
        fs::write(dir.path().join("tests/a.py"), "a\n").unwrap();
        fs::write(dir.path().join("logo.png"), [0, 1, 2].repeat(500)).unwrap();
        for (link, target) in [
            ("in", "tests/deep"),
            ("out", ".."),
            ("alias.py", "tests/a.py"),
            ("loop", "loop"),
        ] {
            symlink(target, dir.path().join(link)).unwrap();
        }
        let repo = Repo::discover(dir.path(), &env).unwrap();
        (dir, repo)
    }

    fn applied(repo: &Repo, patch: &str) -> Result<Overlay> {
        apply(repo, &Snapshot::WorkTree, &parse(patch.as_bytes())?)
    }

    #[test]
    fn an_edit_through_a_link_is_an_edit_of_its_target() {
        let (_dir, repo) = project();
        for name in ["alias.py", "in/../a.py", "x/../tests/./a.py"] {
            let overlay = applied(
                &repo,
                &format!("--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-a\n+b\n"),
            )
            .unwrap();
            assert_eq!(
                overlay,
                Overlay::from([("tests/a.py".into(), Some(Blob::file(*b"b\n")))]),
                "{name}"
            );
        }
    }

    #[test]
    fn a_link_that_the_patch_makes_cannot_lead_it_outside() {
        let link = "diff --git a/up b/up\nnew file mode 120000\n--- /dev/null\n+++ b/up\n@@ -0,0 +1 @@\n+..\n\\ No\n";
        let file = "--- /dev/null\n+++ b/up/x\n@@ -0,0 +1 @@\n+x\n";
        let (_dir, repo) = project();
        assert!(
            applied(&repo, &format!("{link}{file}"))
                .unwrap_err()
                .cause()
                .contains("up/x is outside")
        );
        assert!(
            applied(&repo, &format!("{file}{link}"))
                .unwrap_err()
                .cause()
                .contains("inside the file up")
        );
    }

    #[test]
    fn what_git_wrote_gives_the_tree_that_git_saw() {
        let (dir, repo) = project();
        repo.git(&["add", "-A"]).unwrap();
        let tree = repo.ask(&["write-tree"]).unwrap();
        fs::rename(dir.path().join("tests/a.py"), dir.path().join("b c.py")).unwrap();
        fs::remove_file(dir.path().join("out")).unwrap();
        fs::write(dir.path().join("logo.png"), [0, 1, 2].repeat(501)).unwrap();
        fs::write(dir.path().join("new.bin"), [0, 9]).unwrap();
        fs::write(dir.path().join("empty"), "").unwrap();
        repo.git(&["add", "-A"]).unwrap();
        let patch = parse(&repo.git(&["diff", "--cached", "--binary", &tree]).unwrap()).unwrap();
        let overlay = apply(&repo, &Snapshot::Commit(tree), &patch).unwrap();
        assert_eq!(overlay.len(), 6);
        for (path, blob) in overlay {
            assert_eq!(
                blob,
                repo.read(&Snapshot::WorkTree, &path).unwrap(),
                "{path}"
            );
        }
    }

    #[test]
    fn a_resolved_path_is_inside_the_repository_and_passes_no_link() {
        let (_dir, repo) = project();
        let part = prop::sample::select(vec![
            "..", ".", "", "tests", "in", "out", "alias.py", "loop", ".Git", "x",
        ]);
        let config = ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::default()
        };
        let property = |parts: Vec<&str>| {
            if let Ok(real) = resolve(&repo, &Snapshot::WorkTree, &parts.join("/")) {
                prop_assert_eq!(path::normalize(&real), Some(real.clone()));
                prop_assert!(path::ancestors(&real).all(|step| !repo.absolute(step).is_symlink()));
            }
            Ok(())
        };
        TestRunner::new(config)
            .run(&prop::collection::vec(part, 1..5), property)
            .unwrap();
    }
}
