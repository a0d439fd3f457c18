//! The findings that this clone's reviews reported, and those that its user dismissed.

use rusqlite::OptionalExtension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::error::Result;
use crate::report::{Finding, Severity};

pub(super) const TABLES: &str = "
    CREATE TABLE reported (
        fingerprint TEXT PRIMARY KEY, severity TEXT NOT NULL, finding TEXT NOT NULL, stored INTEGER NOT NULL);
    CREATE TABLE dismissals (fingerprint TEXT PRIMARY KEY, severity TEXT, finding TEXT, reason TEXT NOT NULL);";

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Dismissal {
    pub fingerprint: String,
    /// What the finding was, if this clone had reported it.
    pub severity: Option<Severity>,
    pub finding: Option<String>,
    pub reason: String,
}

impl Store {
    pub fn note_reported(&self, findings: &[Finding]) -> Result<()> {
        self.with(|db| {
            let batch = db.transaction()?;
            for finding in findings {
                let about = format!(
                    "{}: {}",
                    finding.file,
                    finding.message.lines().next().unwrap_or_default()
                );
                let row = [&*finding.fingerprint, finding.severity.name(), &about];
                batch.execute("REPLACE INTO reported VALUES (?, ?, ?, unixepoch())", row)?;
            }
            batch.execute(
                "DELETE FROM reported WHERE stored < unixepoch('now', '-60 days')",
                [],
            )?;
            batch.commit()
        })
    }

    /// A dismissal of this fingerprint, with what is known of its finding.
    pub fn draft_dismissal(&self, fingerprint: &str, reason: &str) -> Result<Dismissal> {
        let query =
            "SELECT fingerprint, severity, finding, ?2 FROM reported WHERE fingerprint = ?1";
        let known = self.with(|db| db.query_row(query, [fingerprint, reason], read).optional())?;
        Ok(known.unwrap_or(Dismissal {
            fingerprint: fingerprint.into(),
            severity: None,
            finding: None,
            reason: reason.into(),
        }))
    }

    pub fn dismiss(&self, it: &Dismissal) -> Result<()> {
        let row = (
            &it.fingerprint,
            it.severity.map(Severity::name),
            &it.finding,
            &it.reason,
        );
        self.with(|db| {
            db.execute("REPLACE INTO dismissals VALUES (?, ?, ?, ?)", row)
                .map(drop)
        })
    }

    pub fn undismiss(&self, fingerprint: &str) -> Result<()> {
        self.with(|db| {
            db.execute(
                "DELETE FROM dismissals WHERE fingerprint = ?",
                [fingerprint],
            )
            .map(drop)
        })
    }

    pub fn dismissals(&self) -> Result<Vec<Dismissal>> {
        self.with(|db| {
            db.prepare("SELECT * FROM dismissals ORDER BY rowid")?
                .query_map([], read)?
                .collect()
        })
    }
}

fn read(row: &rusqlite::Row<'_>) -> rusqlite::Result<Dismissal> {
    let severity = row
        .get::<_, Option<String>>(1)?
        .and_then(|name| name.parse().ok());
    Ok(Dismissal {
        fingerprint: row.get(0)?,
        severity,
        finding: row.get(2)?,
        reason: row.get(3)?,
    })
}
