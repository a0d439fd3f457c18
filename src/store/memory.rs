//! Past decisions and notes, with full-text search.

use rusqlite::{Row, TransactionBehavior, params};

use super::Store;
use crate::error::Result;
use crate::report::Memory;

pub(super) const TABLES: &str = "
    CREATE TABLE memory (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, time TEXT NOT NULL, type TEXT NOT NULL,
        content TEXT NOT NULL, tags TEXT NOT NULL, detail TEXT NOT NULL);
    CREATE VIRTUAL TABLE memory_words USING fts5(
        content, type, tags, detail,
        content = memory, content_rowid = number, tokenize = 'porter unicode61 remove_diacritics 2');
    CREATE TRIGGER memory_indexed AFTER INSERT ON memory BEGIN
        INSERT INTO memory_words (rowid, content, type, tags, detail)
        VALUES (new.number, new.content, new.type, new.tags, new.detail);
    END;";

const COLUMNS: &str = "SELECT m.id, m.time, m.type, m.content, m.tags, m.detail FROM memory m";

impl Store {
    /// Stores all of `entries` or none, and returns how many were new.
    pub fn remember(&self, entries: &[Memory]) -> Result<usize> {
        self.with(|db| {
            let batch = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let mut added = 0;
            for Memory { id, time, kind, content, tags, detail } in entries {
                let tags = serde_json::json!(tags).to_string();
                added += batch.execute(
                    "INSERT OR IGNORE INTO memory (id, time, type, content, tags, detail) VALUES (?, ?, ?, ?, ?, ?)",
                    params![id, time, kind, content, tags, detail],
                )?;
            }
            batch.commit().map(|()| added)
        })
    }

    /// Oldest first.
    pub fn memories(&self) -> Result<Vec<Memory>> {
        self.select("ORDER BY m.time, m.number", [])
    }

    /// Entries that hold every word of `text`, the best match first. No word is an operator.
    pub fn search_memory(&self, text: &str) -> Result<Vec<Memory>> {
        let found = self.matching(text.split_whitespace(), " AND ")?;
        // Punctuation, and scripts that leave no space between words, are not split into words.
        if found.is_empty() && !text.bytes().any(|byte| byte.is_ascii_alphanumeric()) {
            return self.select(
                "WHERE instr(m.content, ?) ORDER BY m.time DESC",
                [text.trim()],
            );
        }
        Ok(found)
    }

    /// Entries that hold any of `phrases`, the best match first.
    pub fn related_memories<'a>(
        &self,
        phrases: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<Memory>> {
        self.matching(phrases, " OR ")
    }

    fn matching<'a>(
        &self,
        phrases: impl Iterator<Item = &'a str>,
        joint: &str,
    ) -> Result<Vec<Memory>> {
        let phrases = phrases.filter(|phrase| phrase.chars().any(char::is_alphanumeric));
        let quoted: Vec<String> = phrases
            .map(|phrase| format!("\"{}\"", phrase.replace(['"', '\0'], " ")))
            .collect();
        if quoted.is_empty() {
            return Ok(Vec::new());
        }
        let clause = "JOIN memory_words ON memory_words.rowid = m.number WHERE memory_words MATCH ? ORDER BY rank, m.time DESC";
        self.select(clause, [quoted.join(joint)])
    }

    fn select(&self, clause: &str, values: impl rusqlite::Params) -> Result<Vec<Memory>> {
        let entry = |row: &Row<'_>| {
            Ok(Memory {
                id: row.get(0)?,
                time: row.get(1)?,
                kind: row.get(2)?,
                content: row.get(3)?,
                tags: serde_json::from_str(&row.get::<_, String>(4)?).unwrap_or_default(),
                detail: row.get(5)?,
            })
        };
        self.with(|db| {
            db.prepare(&format!("{COLUMNS} {clause}"))?
                .query_map(values, entry)?
                .collect()
        })
    }
}
