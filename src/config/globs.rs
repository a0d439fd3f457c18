//! Lists of path patterns in settings.

use globset::{GlobBuilder, GlobSet};

use crate::error::{Error, ErrorKind, Result};

/// A pattern matches at any depth unless it starts with `/`, covers all that is in a folder that it
/// matches, and ignores letter case.
#[derive(Debug, Clone, Default)]
pub(crate) struct Globs(GlobSet);

impl Globs {
    pub fn new(patterns: &[String]) -> Result<Self> {
        let invalid = |error: globset::Error| {
            Error::new(
                ErrorKind::Config,
                error.to_string(),
                "Correct that pattern.",
            )
        };
        let mut set = GlobSet::builder();
        for pattern in patterns {
            let pattern = pattern.trim_end_matches('/');
            let rooted = pattern
                .strip_prefix('/')
                .or_else(|| pattern.strip_prefix("./"));
            let glob = rooted.map_or_else(|| format!("**/{pattern}"), str::to_owned);
            for glob in [format!("{glob}/**"), glob] {
                set.add(
                    GlobBuilder::new(&glob)
                        .literal_separator(true)
                        .case_insensitive(true)
                        .build()
                        .map_err(invalid)?,
                );
            }
        }
        set.build().map(Self).map_err(invalid)
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.is_match(path)
    }
}

#[test]
fn a_pattern_floats_unless_it_starts_with_a_slash() {
    let globs = Globs::new(&["migrations/".into(), "/schema/*.sql".into()]).unwrap();
    assert!(globs.matches("app/Migrations/deep/1.py") && globs.matches("schema/a.sql"));
    assert!(!globs.matches("app/schema/a.sql") && !globs.matches("app/migrations.py"));
}
