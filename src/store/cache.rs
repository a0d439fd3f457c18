//! Values by key, kept for 60 days: a model's answers, and the stop hook's state.

use rusqlite::OptionalExtension;

use super::Store;
use crate::error::Result;

pub(super) const TABLES: &str = "
    CREATE TABLE cache (key TEXT PRIMARY KEY, value TEXT NOT NULL, stored INTEGER NOT NULL);
    CREATE INDEX cache_by_age ON cache (stored);";

impl Store {
    pub fn cached(&self, key: &str) -> Result<Option<String>> {
        self.with(|db| {
            db.query_row("SELECT value FROM cache WHERE key = ?", [key], |row| {
                row.get(0)
            })
            .optional()
        })
    }

    /// Stores keys with their values, all or none, and forgets what is older than 60 days.
    pub fn cache(&self, entries: &[(String, String)]) -> Result<()> {
        self.with(|db| {
            let batch = db.transaction()?;
            for (key, value) in entries {
                batch.execute(
                    "REPLACE INTO cache VALUES (?, ?, unixepoch())",
                    [key, value],
                )?;
            }
            batch.execute(
                "DELETE FROM cache WHERE stored < unixepoch('now', '-60 days')",
                [],
            )?;
            batch.commit()
        })
    }
}
