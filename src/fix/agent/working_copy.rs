//! The agent's edits, held in memory over the working tree. Errors are answers for the model.

use super::Verifier;
use super::edit::{self, FileEdit, Intent};
use crate::error::{Error, ErrorKind};
use crate::git::{Blob, Overlay, Snapshot};
use crate::lang::{Language, Source, descendants, line_of};
use crate::llm::Llm;
use crate::patch;
use crate::secrets::Masker;
use crate::text::Text;

const MAX_FILE_BYTES: usize = 2 << 20;

type ToolResult<T> = Result<T, String>;

#[derive(Clone)]
pub(super) struct WorkingCopy<'a> {
    llm: &'a Llm,
    masker: &'a Masker,
    verifier: &'a Verifier<'a>,
    pub overlay: Overlay,
    /// Each file of the overlay as it was on disk when its edits began.
    originals: Overlay,
}

impl<'a> WorkingCopy<'a> {
    pub fn new(llm: &'a Llm, verifier: &'a Verifier<'a>, masker: &'a Masker) -> Self {
        Self {
            llm,
            masker,
            verifier,
            overlay: Overlay::new(),
            originals: Overlay::new(),
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot::Patched(self.verifier.with(&self.overlay))
    }

    /// `None` deletes the file. Each edit returns the real paths that it changed.
    pub fn write(&mut self, path: &str, content: Option<&str>) -> ToolResult<Vec<String>> {
        self.change(path, |old| match (old, content) {
            (None, None) => Err("There is no such file.".into()),
            _ => Ok(content.map(edit::plain)),
        })
    }

    pub fn replace(
        &mut self,
        path: &str,
        old_text: &str,
        new_text: &str,
    ) -> ToolResult<Vec<String>> {
        self.change(path, |old| {
            edit::replace(old.ok_or("There is no such file.")?, old_text, new_text).map(Some)
        })
    }

    /// All of the patch applies, or none of it.
    pub fn patch(&mut self, patch: &str) -> ToolResult<Vec<String>> {
        let (mut trial, mut changed) = (self.clone(), Vec::new());
        for FileEdit {
            path,
            intent,
            hunks,
        } in edit::parse(patch)?
        {
            let snapshot = trial.snapshot();
            let is_real = self.llm.reader(&snapshot).exists(&path)?;
            let bare = path
                .strip_prefix("a/")
                .or_else(|| path.strip_prefix("b/"))
                .filter(|_| !is_real);
            changed.extend(trial.change(bare.unwrap_or(&path), |old| {
                match (intent, old) {
                    (Intent::Create, Some(old)) if !old.is_empty() => {
                        Err("It exists already.".into())
                    }
                    (Intent::Delete, None) => Err("There is no such file.".into()),
                    (Intent::Delete, _) => Ok(None),
                    (_, Some(old)) => edit::apply_hunks(old, &hunks).map(Some),
                    (_, None) => edit::apply_hunks("", &hunks)
                        .map(Some)
                        .map_err(|_| "There is no such file.".into()),
                }
            })?);
        }
        *self = trial;
        Ok(changed)
    }

    /// `edit` gets and gives content as the model sees it: masked, with plain newlines.
    fn change(
        &mut self,
        written: &str,
        edit: impl FnOnce(Option<&str>) -> ToolResult<Option<String>>,
    ) -> ToolResult<Vec<String>> {
        let (snapshot, repo) = (self.snapshot(), self.verifier.repo);
        let reader = self.llm.reader(&snapshot);
        let path = patch::resolve(repo, &snapshot, &reader.locate(written)?)
            .map_err(|error| error.to_string())?;
        if let Some(why) = self.verifier.forbids(&path) {
            return Err(why);
        }
        let read = |snapshot: &Snapshot, path: &str| {
            repo.read(snapshot, path).map_err(|error| error.to_string())
        };
        let old_blob = read(&snapshot, &path)?;
        let old = old_blob.as_ref().map(|_| reader.text(&path)).transpose()?;
        if old.is_none() {
            self.check_room_for(&path, &snapshot)?;
        }
        let real = old.as_ref().map(|text| edit::plain(&text.content));
        let shown = real.as_deref().map(|real| self.masker.mask(real));
        let new = edit(shown.as_deref())
            .map_err(|why| format!("{path}: {why}"))?
            .map(|edited| {
                if edited.len() > MAX_FILE_BYTES {
                    return Err(format!("{path} would be too large."));
                }
                let content = edit::unmask(
                    real.as_deref().unwrap_or_default(),
                    shown.as_deref().unwrap_or_default(),
                    &edited,
                )?;
                Ok(match (&old, &old_blob) {
                    (Some(text), Some(blob)) => {
                        Blob::new(edit::saved_like(text, &content)?, blob.mode)
                    }
                    _ => Blob::file(content.into_bytes()),
                })
            });
        let new = new.transpose()?;
        if !self.overlay.contains_key(&path) {
            self.originals.insert(path.clone(), old_blob);
        }
        if self.originals.get(&path) == Some(&new) {
            self.overlay.remove(&path);
        } else {
            self.overlay.insert(path.clone(), new);
        }
        Ok(vec![path])
    }

    fn check_room_for(&self, path: &str, snapshot: &Snapshot) -> ToolResult<()> {
        let repo = self.verifier.repo;
        let is_file = |folder: &str| {
            !folder.is_empty() && repo.read(snapshot, folder).is_ok_and(|blob| blob.is_some())
        };
        let holds_files = repo.absolute(path).is_dir()
            || self
                .overlay
                .keys()
                .any(|file| file != path && crate::git::path::is_under(file, path));
        if holds_files || crate::git::path::ancestors(crate::git::path::parent(path)).any(is_file) {
            return Err(format!("{path} is a folder, or lies inside a file."));
        }
        if repo.ignores(path) {
            return Err(format!(
                "git ignores {path}, so it cannot be part of a change."
            ));
        }
        Ok(())
    }

    /// A patch made from the draft would undo whatever the user has saved in these files meanwhile.
    pub fn require_unmoved(&self) -> crate::error::Result<()> {
        for (path, original) in self
            .originals
            .iter()
            .filter(|(path, _)| self.overlay.contains_key(*path))
        {
            if self
                .verifier
                .repo
                .read(&Snapshot::over_work_tree(self.verifier.start), path)?
                != *original
            {
                let cause = format!(
                    "{path} was edited while the agent worked on it, so nothing was written"
                );
                return Err(Error::new(
                    ErrorKind::Repository,
                    cause,
                    "Run the command again.",
                ));
            }
        }
        Ok(())
    }

    /// Where an edited file stops parsing, if it did parse before.
    pub fn syntax_error(&self, path: &str) -> Option<String> {
        let parse = |text: Text| Some(Source::parse(Language::of(path)?, text.content));
        let source = parse(self.overlay.get(path)?.as_ref()?.text()?)
            .filter(|source| source.root().has_error())?;
        let before = self
            .verifier
            .repo
            .read(&Snapshot::WorkTree, path)
            .ok()
            .flatten()
            .and_then(|blob| parse(blob.text()?));
        let error = descendants(source.root()).find(|node| node.is_error() || node.is_missing())?;
        before
            .is_none_or(|before| !before.root().has_error())
            .then(|| format!("{path} has a syntax error near line {}", line_of(error)))
    }
}
