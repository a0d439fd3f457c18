//! Settings that now let more through.

use std::collections::BTreeSet;

use super::{Loosened, added_lines, removed_lines};
use crate::git::path;
use crate::judge::tool_settings::{Setting, read};
use crate::lang::matches_any;
use crate::rules::Versions;
use crate::text::clip;

// Keys are in lower case, without `-` and `_`.
#[rustfmt::skip]
const FLOORS: &[&str] = &[
    "failunder", "lines", "branches", "functions", "statements", "target", "mincoverage",
];
const CEILINGS: &[&str] = &["max*", "linelength", "*threshold"];
#[rustfmt::skip]
const EXCLUSIONS: &[&str] = &[
    "ignore", "ignores", "*ignorepatterns", "extendignore", "*perfileignores", "exclude",
    "extendexclude", "excludelines", "excludealso", "excluderules", "exclusions", "omit", "disable",
    "disableerrorcode", "skip", "skipglob", "extendskip*", "norecursedirs",
];
const SELECTIONS: &[&str] = &["select", "extendselect", "enable", "enableerrorcode"];
#[rustfmt::skip]
const STRICT_WHEN_TRUE: &[&str] = &[
    "strict*", "*strict", "disallow*", "warn*", "check*", "noimplicit*", "nounused*", "nounchecked*",
    "nofallthrough*", "noemitonerror", "report*", "overflowchecks", "debugassertions", "enableall",
];
#[rustfmt::skip]
const LENIENT_WHEN_TRUE: &[&str] = &[
    "ignoreerrors", "ignoreoutcome", "ignoremissingimports", "allowuntyped*", "passwithnotests",
    "continueonerror", "allowfailure", "disableall", "informational", "exitzero",
];
/// Tables in which each key is a rule, and each value how grave it is.
const RULE_TABLES: &[&str] = &["rules", "lints"];
/// Where a manifest configures checks. The rest of it is about the package.
#[rustfmt::skip]
const CHECK_SECTIONS: &[&str] = &[
    "ruff", "mypy*", "flake8", "pylint*", "pyright", "isort", "black", "coverage*", "pytest",
    "tool:pytest", "testenv*", "eslintconfig", "xo", "standard", "jest", "nyc", "c8", "lints", "profile",
];
const MANIFESTS: &[&str] = &["pyproject.toml", "setup.cfg", "package.json", "Cargo.toml"];

pub(super) fn loosened(file: &Versions<'_>) -> Vec<Loosened> {
    let [old, new] = [&file.old, &file.new].map(|side| side.as_ref().map(read).unwrap_or_default());
    // A file that goes may have moved, and one that no longer parses fails its tool.
    if new.is_empty() {
        return Vec::new();
    }
    let is_manifest = MANIFESTS.contains(&path::file_name(&file.change.path));
    let is_workflow =
        file.change.path.starts_with(".github/") || file.change.path == ".gitlab-ci.yml";
    let is_of_a_check = |setting: &&Setting| match () {
        () if is_workflow => is_named(setting, LENIENT_WHEN_TRUE),
        () if is_manifest => has_key(setting, CHECK_SECTIONS),
        () => true,
    };
    let (added, removed) = (added_lines(file), removed_lines(file));
    let mut found = Vec::new();
    for setting in new.difference(&old).filter(is_of_a_check) {
        let how = on_being_set(setting, &old);
        found.extend(how.map(|how| (line_with(setting, &added), sentence(setting, &how))));
    }
    for setting in old.difference(&new).filter(is_of_a_check) {
        let how = on_being_removed(setting, &new);
        found.extend(how.map(|how| (line_with(setting, &removed), sentence(setting, &how))));
    }
    found
}

/// What a new value loosens, as the rest of a sentence about its key.
fn on_being_set(setting: &Setting, old: &BTreeSet<Setting>) -> Option<String> {
    let value = clip(&setting.value, 60);
    let before = old.iter().find(|it| it.keys == setting.keys);
    let from = before.map(|it| &*it.value);
    if let Some((now, was)) = number(&setting.value).zip(from.and_then(number)) {
        let is_looser = now < was
            && (is_named(setting, FLOORS) || has_key(setting, RULE_TABLES) && was <= 2.0)
            || now > was && is_named(setting, CEILINGS);
        return is_looser.then(|| format!("goes from {was} to {now}"));
    }
    let is_looser = match setting.value.to_lowercase().as_str() {
        "true" => is_named(setting, LENIENT_WHEN_TRUE),
        "false" => is_named(setting, STRICT_WHEN_TRUE),
        "off" | "allow" | "0" if has_key(setting, RULE_TABLES) => true,
        "warn" if has_key(setting, RULE_TABLES) => {
            matches!(from, Some("error" | "deny" | "forbid"))
        }
        text if is_named(setting, &["filterwarnings"]) => text.starts_with("ignore"),
        _ if has_key(setting, EXCLUSIONS) => return Some(format!("now has `{value}`")),
        _ => false,
    };
    is_looser.then(|| format!("is now `{value}`"))
}

fn on_being_removed(setting: &Setting, new: &BTreeSet<Setting>) -> Option<String> {
    let value = setting.value.to_lowercase();
    let has_moved = || {
        let mut others = new.iter();
        others.any(|it| it.keys.last() == setting.keys.last() && it.value == setting.value)
    };
    let is_replaced = new.iter().any(|it| it.keys == setting.keys);
    let is_selected =
        is_named(setting, SELECTIONS) || is_named(setting, &["filterwarnings"]) && value == "error";
    let was_a_demand = is_named(setting, FLOORS) && number(&value).is_some()
        || is_named(setting, STRICT_WHEN_TRUE) && value == "true"
        || has_key(setting, RULE_TABLES) && matches!(&*value, "error" | "deny" | "forbid");
    match () {
        () if has_moved() => None,
        () if is_selected => Some(format!("no longer has `{}`", clip(&setting.value, 60))),
        () if was_a_demand && !is_replaced => Some("is removed".into()),
        () => None,
    }
}

fn plain(key: &str) -> String {
    key.to_lowercase().replace(['-', '_'], "")
}

fn is_named(setting: &Setting, names: &[&str]) -> bool {
    setting
        .keys
        .last()
        .is_some_and(|key| matches_any(names, &plain(key)))
}

fn has_key(setting: &Setting, names: &[&str]) -> bool {
    setting
        .keys
        .iter()
        .any(|key| matches_any(names, &plain(key)))
}

fn number(text: &str) -> Option<f64> {
    text.trim_end_matches('%').parse().ok()
}

fn sentence(setting: &Setting, how: &str) -> String {
    let key = clip(&setting.keys.join("."), 100).into_owned();
    format!("`{key}` {how}, which loosens a check.")
}

/// The likeliest of these lines to hold the setting.
fn line_with(setting: &Setting, lines: &[(usize, &str)]) -> usize {
    let key = setting.keys.last().map_or("", String::as_str);
    let likeness = |(_, text): &&(usize, &str)| (text.contains(&setting.value), text.contains(key));
    let best = lines.iter().rev().max_by_key(likeness);
    best.map_or(1, |(line, _)| *line)
}
