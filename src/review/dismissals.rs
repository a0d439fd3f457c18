//! Findings that someone has silenced: in this clone's store, or for the team in a committed file.

use std::collections::HashMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::identity::FINGERPRINT_DIGITS;
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::events::Events;
use crate::git::{Blob, Repo, Snapshot};
use crate::report::{Finding, Severity};
use crate::secrets::Masker;
use crate::store::{Dismissal, Store};

pub(crate) const SHARED_FILE: &str = ".regreen/dismissed.toml";
const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Shared {
    version: u32,
    #[serde(default)]
    dismissed: Vec<Dismissal>,
}

pub(super) struct Dismissals(HashMap<String, Option<Severity>>);

impl Dismissals {
    /// The team's come from the base, so that a change cannot dismiss its own findings.
    pub fn load(
        repo: &Repo,
        state_dir: &Path,
        events: &Events,
        base: &Snapshot,
        with_local: bool,
    ) -> Result<Self> {
        let mut all = parse(repo.read(base, SHARED_FILE)?)?.dismissed;
        if with_local {
            all.extend(
                local(state_dir)
                    .inspect_err(|error| events.warn(format!("no dismissals: {error}")))
                    .unwrap_or_default(),
            );
        }
        Ok(Self(
            all.into_iter()
                .map(|it| (it.fingerprint, it.severity))
                .collect(),
        ))
    }

    /// Dismissing a small point about a line does not hide a critical one later.
    pub fn silence(&self, finding: &Finding) -> bool {
        self.0.get(&finding.fingerprint).is_some_and(|then| {
            finding.severity < Severity::Critical || then.is_none_or(|it| it >= Severity::Major)
        })
    }
}

fn local(state_dir: &Path) -> Result<Vec<Dismissal>> {
    Store::open_existing(state_dir)?.map_or(Ok(Vec::new()), |store| store.dismissals())
}

fn parse(blob: Option<Blob>) -> Result<Shared> {
    let Some(blob) = blob else {
        return Ok(Shared::default());
    };
    let invalid =
        |why: &str, remedy| Error::new(ErrorKind::Config, format!("{SHARED_FILE} {why}"), remedy);
    let text = blob
        .read_only_text()
        .ok_or_else(|| invalid("is not a text file", "Save it as UTF-8 TOML."))?;
    let unreadable = |error: toml::de::Error| {
        invalid(
            &format!("cannot be read: {}", error.message()),
            "Correct it, or delete it.",
        )
    };
    let table: toml::Table = toml::from_str(&text).map_err(unreadable)?;
    if table
        .get("version")
        .and_then(toml::Value::as_integer)
        .is_some_and(|version| version > VERSION.into())
    {
        return Err(invalid(
            "was written by a newer regreen",
            "Upgrade regreen.",
        ));
    }
    if table.is_empty() {
        Ok(Shared::default())
    } else {
        table.try_into().map_err(unreadable)
    }
}

/// This clone's dismissals and those in the working tree's file.
pub(crate) fn list(repo: &Repo, state_dir: &Path) -> Result<Vec<Dismissal>> {
    let mut all = parse(repo.read(&Snapshot::WorkTree, SHARED_FILE)?)?.dismissed;
    let own: Vec<_> = local(state_dir)?
        .into_iter()
        .filter(|it| all.iter().all(|other| other.fingerprint != it.fingerprint))
        .collect();
    all.extend(own);
    Ok(all)
}

pub(crate) fn dismiss(
    repo: &Repo,
    state_dir: &Path,
    events: &Events,
    masker: &Masker,
    fingerprint: &str,
    reason: &str,
    share: bool,
) -> Result<Dismissal> {
    let fingerprint = fingerprint.trim().to_lowercase();
    if fingerprint.len() != FINGERPRINT_DIGITS
        || !fingerprint.bytes().all(|byte| byte.is_ascii_hexdigit())
    {
        return Err(Error::input(
            format!("`{fingerprint}` is not a fingerprint"),
            "Copy the 16 digits from the finding.",
        ));
    }
    if reason.trim().is_empty() {
        return Err(Error::input(
            "the reason is empty",
            "Say why the finding does not apply.",
        ));
    }
    let store = Store::open(state_dir)?;
    let dismissal = store.draft_dismissal(&fingerprint, &masker.mask(reason.trim()))?;
    if dismissal.finding.is_none() {
        events.warn(format!(
            "no review in this clone has reported {fingerprint}; it is dismissed all the same"
        ));
    }
    if share {
        rewrite_shared(repo, &fingerprint, Some(dismissal.clone()))?;
    }
    store.dismiss(&dismissal).map(|()| dismissal)
}

pub(crate) fn restore(repo: &Repo, state_dir: &Path, fingerprint: &str) -> Result<Dismissal> {
    let dismissal = list(repo, state_dir)?
        .into_iter()
        .find(|it| it.fingerprint == fingerprint)
        .ok_or_else(|| {
            Error::input(
                format!("`{fingerprint}` is not dismissed"),
                "`regreen dismiss --list` shows what is.",
            )
        })?;
    rewrite_shared(repo, fingerprint, None)?;
    Store::open(state_dir)?
        .undismiss(fingerprint)
        .map(|()| dismissal)
}

fn rewrite_shared(repo: &Repo, fingerprint: &str, entry: Option<Dismissal>) -> Result<()> {
    let name = crate::patch::resolve(repo, &Snapshot::WorkTree, SHARED_FILE)?;
    let mut dismissed = parse(repo.read(&Snapshot::WorkTree, &name)?)?.dismissed;
    if dismissed
        .extract_if(.., |it| it.fingerprint == fingerprint)
        .count()
        == 0
        && entry.is_none()
    {
        return Ok(());
    }
    dismissed.extend(entry);
    // In this order, two people's additions seldom touch the same lines.
    dismissed.sort_by(|a, b| a.fingerprint.cmp(&b.fingerprint));
    let text = toml::to_string(&Shared {
        version: VERSION,
        dismissed,
    })
    .expect("dismissals are plain data");
    let (target, draft) = (
        repo.absolute(&name),
        repo.absolute(&format!("{name}.{}", uuid::Uuid::new_v4())),
    );
    let written = std::fs::create_dir_all(repo.absolute(crate::git::path::parent(&name)))
        .and_then(|()| std::fs::write(&draft, text))
        .and_then(|()| std::fs::rename(&draft, target));
    written
        .inspect_err(|_| drop(std::fs::remove_file(&draft)))
        .when(|| format!("write {SHARED_FILE}"))
}
