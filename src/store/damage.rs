//! Sets a damaged database aside, and carries what the user stored in it over to a new one.

use std::fs::{self, File};
use std::path::Path;

use rusqlite::types::Value;
use rusqlite::{Connection, ErrorCode, params_from_iter};

use super::{FILE, Store};
use crate::error::{IoContext, Result};
use crate::events::Events;

/// The cache holds where an agent's turn began, without which the hook would not judge its commits.
const KEPT_TABLES: [&str; 3] = ["memory", "dismissals", "cache"];

pub(super) fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(
        error.sqlite_error_code(),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
    )
}

pub(crate) fn set_aside_if_damaged(state_dir: &Path, events: &Events) {
    let path = state_dir.join(FILE);
    if !is_damaged(&path) {
        return;
    }
    match replace(state_dir, &path) {
        Ok(Some(news)) => events.warn(format!("{} was damaged. {news}", path.display())),
        Ok(None) => {}
        Err(error) => events.warn(format!("{} is damaged: {error}", path.display())),
    }
}

fn is_damaged(path: &Path) -> bool {
    let check = || {
        Connection::open(path)?
            .query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))
    };
    path.exists() && check().map_or_else(|error| is_damage(&error), |answer| answer != "ok")
}

/// `None` if another run was first.
fn replace(state_dir: &Path, path: &Path) -> Result<Option<String>> {
    let turn = File::open(state_dir).and_then(|folder| folder.lock().map(|()| folder));
    let _turn = turn.when(|| format!("lock {}", state_dir.display()))?;
    if !is_damaged(path) {
        return Ok(None);
    }
    let aside = format!("{FILE}.damaged-{}", jiff::Timestamp::now().as_millisecond());
    fs::rename(path, state_dir.join(&aside)).when(|| "set it aside")?;
    let [memories, dismissals, _] = Store::open(state_dir)?.with(|new| {
        let old = Connection::open(state_dir.join(&aside))?;
        let batch = new.transaction()?;
        let copied = KEPT_TABLES.map(|table| copy_what_is_readable(&old, &batch, table));
        batch.commit().map(|()| copied)
    })?;
    Ok(Some(format!(
        "It is kept as {aside}. Carried over from it: {memories} memories and {dismissals} dismissals; \
         `sqlite3 {aside} .recover` may find more"
    )))
}

/// Reads from both ends, since a bad page stops the reading. Returns how many rows were copied.
fn copy_what_is_readable(old: &Connection, new: &Connection, table: &str) -> usize {
    let mut copied = 0;
    for order in ["ASC", "DESC"] {
        let Ok(mut query) = old.prepare(&format!("SELECT * FROM {table} ORDER BY rowid {order}"))
        else {
            break;
        };
        let columns = query.column_count();
        let insert = format!(
            "INSERT OR IGNORE INTO {table} VALUES ({})",
            vec!["?"; columns].join(",")
        );
        let rows = query.query_map([], |row| (0..columns).map(|at| row.get(at)).collect());
        for values in rows
            .into_iter()
            .flatten()
            .map_while(rusqlite::Result::<Vec<Value>>::ok)
        {
            copied += new.execute(&insert, params_from_iter(values)).unwrap_or(0);
        }
    }
    copied
}
