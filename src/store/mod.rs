//! The state folder: runs and results as files, and an SQLite database whose queries each feature keeps in a file of its own.

mod cache;
mod damage;
mod dismissals;
mod memory;
mod pruning;
mod results;
mod runs;
mod stats;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

use crate::error::{Error, ErrorKind, IoContext, Result};
pub(crate) use damage::set_aside_if_damaged;
pub(crate) use dismissals::Dismissal;
pub(crate) use pruning::prune;
pub(crate) use results::ResultFiles;
pub(crate) use runs::{Landed, Runs, StoredRun, write_whole};
pub(crate) use stats::{Rejection, Stats, name_of};

const FILE: &str = "state.db";

/// `user_version` counts those that have run. Add to the end; never edit one that was released.
const MIGRATIONS: &[&str] = &[cache::TABLES, dismissals::TABLES, memory::TABLES];

pub(crate) struct Store {
    path: PathBuf,
    connection: Mutex<Connection>,
}

impl Store {
    /// Creates the database or brings it up to date. One from a newer regreen is refused.
    pub fn open(state_dir: &Path) -> Result<Self> {
        std::fs::create_dir_all(state_dir).when(|| format!("create {}", state_dir.display()))?;
        let path = state_dir.join(FILE);
        let connection = Connection::open(&path).map_err(|error| failure(&path, &error))?;
        let store = Self {
            path,
            connection: Mutex::new(connection),
        };
        let version = store.with(migrate)?;
        if version > MIGRATIONS.len() {
            return Err(Error::new(
                ErrorKind::Config,
                format!(
                    "{} was written by a newer regreen (format {version})",
                    store.path.display()
                ),
                "Upgrade regreen, or point REGREEN_STATE at another folder.",
            ));
        }
        Ok(store)
    }

    /// For reading: `None`, with nothing created, if nothing was ever stored.
    pub fn open_existing(state_dir: &Path) -> Result<Option<Self>> {
        state_dir
            .join(FILE)
            .exists()
            .then(|| Self::open(state_dir))
            .transpose()
    }

    pub fn require_writable(&self) -> Result<()> {
        self.with(|db| db.pragma_update(None, "user_version", MIGRATIONS.len() as u32))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&mut self.connection.lock().expect("no query panics"))
            .map_err(|error| failure(&self.path, &error))
    }
}

/// Returns the version that the database had.
fn migrate(connection: &mut Connection) -> rusqlite::Result<usize> {
    connection.busy_timeout(Duration::from_secs(20))?;
    let version_of = |connection: &Connection| {
        connection
            .pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))
            .map(|it| it as usize)
    };
    let version = version_of(connection)?;
    if version >= MIGRATIONS.len() {
        return Ok(version);
    }
    // Another process may migrate first, so the version is read again under the lock.
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let version = version_of(&transaction)?;
    for (number, migration) in (1u32..).zip(MIGRATIONS).skip(version) {
        transaction.execute_batch(migration)?;
        transaction.pragma_update(None, "user_version", number)?;
    }
    transaction.commit().map(|()| version)
}

fn failure(path: &Path, error: &rusqlite::Error) -> Error {
    let remedy = match damage::is_damage(error) {
        true => "The file is damaged: move it away, and regreen starts a new one.",
        false => "Check the folder's permissions and free space; REGREEN_STATE moves it elsewhere.",
    };
    Error::new(
        ErrorKind::Io,
        format!("could not use {}: {error}", path.display()),
        remedy,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_database_from_a_newer_version_is_refused_and_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        Store::open(folder.path())
            .unwrap()
            .with(|db| db.pragma_update(None, "user_version", 900))
            .unwrap();
        for _ in 0..2 {
            assert!(
                Store::open(folder.path())
                    .err()
                    .unwrap()
                    .cause()
                    .contains("newer regreen (format 900)")
            );
        }
    }

    #[test]
    fn several_first_users_at_once_all_get_the_tables() {
        let folder = tempfile::tempdir().unwrap();
        std::thread::scope(|scope| {
            for key in ["a", "b", "c", "d"] {
                let folder = folder.path();
                scope.spawn(move || {
                    Store::open(folder)
                        .unwrap()
                        .cache(&[(key.into(), key.into())])
                        .unwrap()
                });
            }
        });
        assert_eq!(
            Store::open(folder.path())
                .unwrap()
                .cached("c")
                .unwrap()
                .as_deref(),
            Some("c")
        );
    }
}
