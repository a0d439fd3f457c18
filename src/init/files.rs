//! The files that `init` means to write, held in memory until all of them are ready.

use std::fs::{self, Permissions};
use std::io::{ErrorKind as IoKind, Write};
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::formats;
use crate::git::{Blob, ChangeSet, FileChange, Mode, Repo, Snapshot};
use crate::text::Text;

#[derive(Clone)]
pub(super) struct Files<'a> {
    pub repo: &'a Repo,
    /// Each that was looked at, in that order.
    files: Vec<File>,
    pub next_steps: Vec<String>,
}

#[derive(Clone)]
struct File {
    name: String,
    on_disk: Option<Blob>,
    wanted: Option<Blob>,
}

impl<'a> Files<'a> {
    pub fn new(repo: &'a Repo) -> Self {
        Self {
            repo,
            files: Vec::new(),
            next_steps: Vec::new(),
        }
    }

    pub fn exists(&self, name: &str) -> bool {
        self.repo.absolute(name).exists()
    }

    /// Leaves a file that is there alone. Returns whether it is new.
    pub fn create(&mut self, name: &str, content: &str) -> Result<bool> {
        let file = self.file(name)?;
        let is_new = file.wanted.is_none();
        file.wanted
            .get_or_insert_with(|| Blob::file(content.as_bytes()));
        Ok(is_new)
    }

    /// `edit` gets the text with plain line ends, empty for a missing file, and gives `None` to keep it.
    /// Its error is a clause that names the file. Returns whether the file changed.
    pub fn edit(
        &mut self,
        name: &str,
        edit: impl FnOnce(&str) -> Result<Option<String>, String>,
    ) -> Result<bool> {
        let unusable = |cause| {
            Error::new(
                ErrorKind::Config,
                cause,
                "Correct it, or add regreen by hand.",
            )
        };
        let file = self.file(name)?;
        let bytes = file.wanted.as_ref().map_or(&[][..], |it| &it.bytes);
        let text = Text::decode(bytes).ok_or_else(|| unusable(format!("{name} is not text")))?;
        let Some(edited) = edit(&text.content.replace("\r\n", "\n")).map_err(unusable)? else {
            return Ok(false);
        };
        let bytes = text.encode(&edited.replace('\n', text.newline()));
        let bytes = bytes.ok_or_else(|| unusable(format!("{name} is not in UTF-8")))?;
        let mode = if edited.starts_with("#!") {
            Mode::Executable
        } else {
            Mode::File
        };
        file.wanted = Some(Blob::new(
            bytes,
            file.wanted.as_ref().map_or(mode, |it| it.mode),
        ));
        Ok(true)
    }

    /// `edit` gives `None` if the settings have another shape than it knows.
    pub fn edit_json(
        &mut self,
        name: &str,
        edit: impl FnOnce(&mut Value) -> Option<()>,
    ) -> Result<bool> {
        self.edit(name, |text| {
            let before = match text.trim() {
                "" => json!({}),
                _ => formats::parse(name, text)?,
            };
            let mut settings = before.clone();
            edit(&mut settings).ok_or_else(|| format!("{name} has settings in another shape"))?;
            Ok((settings != before).then(|| super::json::laid_out(&settings)))
        })
    }

    /// Puts `item` first in the YAML list under the top-level `key`, and keeps the file's comments and layout.
    /// Does nothing if the list already mentions `sign`.
    pub fn add_to_list(&mut self, name: &str, key: &str, item: &str, sign: &str) -> Result<bool> {
        self.edit(name, |text| {
            let before = formats::parse(name, text)?;
            if before[key].to_string().contains(sign) {
                return Ok(None);
            }
            let edited = with_item(text, key, item);
            let length = |all: &Value| all[key].as_array().map_or(0, Vec::len);
            match formats::parse(name, &edited) {
                Ok(after) if length(&after) == length(&before) + 1 => Ok(Some(edited)),
                _ => Err(format!(
                    "`{key}` in {name} is not a list with an item a line"
                )),
            }
        })
    }

    fn file(&mut self, name: &str) -> Result<&mut File> {
        if self.files.iter().all(|it| it.name != name) {
            let on_disk = self.read(name)?;
            self.files.push(File {
                name: name.into(),
                wanted: on_disk.clone(),
                on_disk,
            });
        }
        let found = self.files.iter_mut().find(|it| it.name == name);
        Ok(found.expect("it was just added"))
    }

    fn read(&self, name: &str) -> Result<Option<Blob>> {
        match fs::read(self.repo.absolute(name)) {
            Err(error) if error.kind() == IoKind::NotFound => Ok(None),
            read => Ok(Some(Blob::file(read.when(|| format!("read {name}"))?))),
        }
    }

    pub fn patch_since(&self, earlier: &Self) -> String {
        let change = |file: &File| {
            let same = earlier.files.iter().find(|it| it.name == file.name);
            let old = same.map_or(&file.on_disk, |it| &it.wanted);
            (*old != file.wanted)
                .then(|| FileChange::new(file.name.clone(), old.clone(), file.wanted.clone()))
        };
        let change = ChangeSet {
            old: Snapshot::WorkTree,
            new: Snapshot::WorkTree,
            files: self.files.iter().filter_map(change).collect(),
        };
        change.to_patch()
    }

    pub fn kept(&self) -> Vec<String> {
        let same = self.files.iter().filter(|it| it.wanted == it.on_disk);
        same.map(|it| it.name.clone()).collect()
    }

    /// Returns the names of those that changed.
    pub fn write(&self) -> Result<Vec<String>> {
        let changed = || self.files.iter().filter(|it| it.wanted != it.on_disk);
        for file in changed() {
            if self.read(&file.name)? != file.on_disk {
                return Err(Error::new(
                    ErrorKind::Repository,
                    format!(
                        "{} changed while `init` ran, so nothing was written",
                        file.name
                    ),
                    "Run it again.",
                ));
            }
        }
        let mut written = Vec::new();
        for file in changed() {
            let blob = file.wanted.as_ref().expect("nothing is removed");
            self.replace(&file.name, blob)?;
            written.push(file.name.clone());
        }
        Ok(written)
    }

    fn replace(&self, name: &str, blob: &Blob) -> Result<()> {
        let target = self.repo.absolute(name);
        // A link that came with the checkout must not lead the write out of it.
        let is_a_git_hook = target.starts_with(super::pre_commit::hooks_folder(self.repo));
        let target = match is_a_git_hook {
            true => target.canonicalize().unwrap_or(target),
            false => self.repo.absolute(&crate::patch::resolve(
                self.repo,
                &Snapshot::WorkTree,
                name,
            )?),
        };
        let write = || -> std::io::Result<()> {
            let folder = target.parent().unwrap_or(&target);
            fs::create_dir_all(folder)?;
            let mode = if blob.mode == Mode::Executable {
                0o777
            } else {
                0o666
            };
            let mut draft = tempfile::Builder::new()
                .permissions(Permissions::from_mode(mode))
                .tempfile_in(folder)?;
            draft.write_all(&blob.bytes)?;
            if let Ok(old) = target.metadata() {
                draft.as_file().set_permissions(old.permissions())?;
            }
            Ok(draft.persist(&target).map(drop)?)
        };
        write().when(|| format!("write {name}"))
    }
}

fn with_item(text: &str, key: &str, item: &str) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let header = format!("{key}:");
    let at = lines.iter().position(|line| line.starts_with(&header));
    let at = at.unwrap_or_else(|| {
        lines.push(header);
        lines.len() - 1
    });
    let first = lines[at..]
        .iter()
        .find(|line| line.trim_start().starts_with('-'));
    let margin = first
        .and_then(|line| line.split('-').next())
        .unwrap_or("  ");
    let indented = Vec::from_iter(item.lines().map(|line| format!("{margin}{line}")));
    lines.splice(at + 1..at + 1, indented);
    lines.join("\n") + "\n"
}

#[test]
fn a_file_that_is_edited_meanwhile_is_not_overwritten() {
    let (folder, env) = (tempfile::tempdir().unwrap(), std::env::vars_os().collect());
    let mut init = crate::process::command("git", &env);
    crate::process::capture(init.args(["init", "-q"]).arg(folder.path()), b"").unwrap();
    let repo = Repo::discover(folder.path(), &env).unwrap();
    let mut files = Files::new(&repo);
    files.create("a.toml", "ours").unwrap();
    files.create("b.json", "ours").unwrap();
    fs::write(repo.absolute("b.json"), "theirs").unwrap();
    assert!(files.write().unwrap_err().cause().contains("b.json"));
    assert_eq!(fs::read(repo.absolute("b.json")).unwrap(), b"theirs");
    assert!(!files.exists("a.toml"));
}
