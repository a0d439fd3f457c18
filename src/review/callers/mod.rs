//! Finds the calls and imports that a change breaks, in files that it may never have touched.

mod search;
mod sites;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

pub(super) use self::search::CallerSearch;
use self::search::same_family;
use crate::error::Result;
use crate::git::{ChangeSet, path};
use crate::lang::spec::files::FILES;
use crate::lang::spec::modules::{Definitions, Outline};
use crate::lang::spec::signature::Signature;
use crate::lang::{Call, line_of, matches_any, uses_of, words};
use crate::report::{Finding, Severity};
pub(super) use crate::rules::modules::handle;
use crate::rules::modules::{self, rules_for, spans_folder};
use crate::rules::{Check, Document, Rule, RuleId, Versions};
pub(super) use sites::call_sites;

const RULE: &Rule = &Rule {
    id: RuleId::BrokenCaller,
    severity: Severity::Major,
    summary: "A use of a name or a signature that the change took away.",
    advice: "Update this use, or keep the old form working.",
    check: Check::InStage,
};

/// What a change takes away from a file's users.
#[derive(Clone)]
pub(super) struct Interface {
    /// The file's old path.
    module: String,
    /// The file is no longer at that path.
    vanished: bool,
    breaks: BTreeMap<String, Break>,
}

#[derive(Clone)]
enum Break {
    Removed,
    Reshaped {
        old: Vec<Signature>,
        new: Vec<Signature>,
    },
}

pub(super) fn interface_change(versions: &Versions<'_>) -> Option<Interface> {
    let old = versions.old.as_ref()?;
    let rules = rules_for(&old.path).filter(|it| !it.is_stub(&old.path))?;
    let stays = |new: &&Document| {
        new.path == old.path
            || rules.spans_folder() && path::parent(&new.path) == path::parent(&old.path)
    };
    let new = versions.new.as_ref().filter(stays);
    if let Some(new) = new
        && (!rules.has_overloads() && only_adds_statements(versions, new)
            || new.source()?.root().has_error())
    {
        return None;
    }
    let now = new.map(definitions).unwrap_or_default();
    let mut breaks = BTreeMap::new();
    for (name, before) in definitions(old) {
        let found = match now.get(&name) {
            None if new.is_some_and(|new| may_still_offer(new, &name, &now)) => continue,
            None => Break::Removed,
            Some(after) if keeps_each_shape(&before, after) => continue,
            Some(after) => Break::Reshaped {
                old: before,
                new: after.clone(),
            },
        };
        breaks.insert(name, found);
    }
    (new.is_none() || !breaks.is_empty()).then(|| Interface {
        module: old.path.clone(),
        vanished: new.is_none(),
        breaks,
    })
}

fn definitions(document: &Document) -> Definitions {
    document.source().map(Outline::of).unwrap_or_default()
}

/// True as well where the new signatures cannot be told.
fn keeps_each_shape(old: &[Signature], new: &[Signature]) -> bool {
    new.is_empty()
        || old
            .iter()
            .all(|old| new.iter().any(|it| it.same_shape(old)))
}

/// Spares a parse of the old version: whole statements that are only added take nothing away.
fn only_adds_statements(versions: &Versions<'_>, new: &Document) -> bool {
    let lines: Vec<&str> = new.text.lines().collect();
    let continues_a_list = |line: usize| line > 0 && lines[line - 1].contains([',', '(']);
    versions
        .change
        .hunks
        .iter()
        .all(|hunk| hunk.old.is_empty() && !continues_a_list(hunk.new.start))
}

/// A name that is no longer defined may be imported, inherited, generated or defined under a condition.
fn may_still_offer(new: &Document, name: &str, now: &Definitions) -> bool {
    let Some(source) = new.source() else {
        return false;
    };
    let rules = source.language.spec().modules;
    let Some((class, member)) = name.split_once('.') else {
        return rules.may_still_offer(source, name, now);
    };
    let mentions = |word: &str| uses_of(word, &new.text).next().is_some();
    let may_inherit = !rules.shows_inheritance()
        || ["extends", "implements", "__getattr__", "lombok"]
            .into_iter()
            .any(mentions)
        || new.text.contains(&format!("class {class}("));
    !now.contains_key(class)
        || may_inherit
        || member.starts_with("__")
        || new.text.contains(&format!(".{member} ="))
}

/// One finding for each file and each definition that it can no longer use. `parsed` spares parsing those files again.
pub(super) fn broken(
    search: &CallerSearch<'_>,
    change: &ChangeSet,
    mut interfaces: Vec<Interface>,
    parsed: Vec<Document>,
) -> Result<Vec<Finding>> {
    if interfaces.is_empty() {
        return Ok(Vec::new());
    }
    let listing = search.repo.files(&change.new)?;
    let exists = |path: &&str| change.file(path).is_none_or(|file| file.new.is_some());
    let renamed: HashSet<&str> = change
        .files
        .iter()
        .filter_map(|file| file.renamed_from.as_deref())
        .collect();
    let files: HashSet<&str> = listing
        .iter()
        .map(String::as_str)
        .filter(exists)
        .filter(|it| !renamed.contains(it))
        .collect();
    let has_successor =
        |module: &str| rules_for(module).is_some_and(|it| it.has_successor(module, &files));
    interfaces.retain(|it| !it.vanished || !has_successor(&it.module));
    let names: HashSet<&str> = interfaces
        .iter()
        .flat_map(Interface::clues)
        .map(|(word, _)| word)
        .collect();
    let mut users = Vec::new();
    let modules: Vec<&str> = interfaces.iter().map(|it| &*it.module).collect();
    search.each_user(&change.new, &listing, &modules, |user| {
        let clues: BTreeSet<String> = words(&user.text)
            .filter(|word| names.contains(word))
            .map(String::from)
            .collect();
        if !clues.is_empty() {
            users.push((user.path, user.text, clues));
        }
    })?;
    let is_package_root = |path: &str| matches_any(FILES.package_roots, path::file_name(path));
    users.sort_by_key(|(path, ..)| (!is_package_root(path), usize::MAX - path.len()));
    forget_what_moved(&mut interfaces, &users);
    let mut parsed: HashMap<String, Document> =
        parsed.into_iter().map(|it| (it.path.clone(), it)).collect();
    let mut findings = Vec::new();
    for (path, text, clues) in users {
        search.cancel.check()?;
        let user = parsed
            .remove(&path)
            .unwrap_or_else(|| Document::new(&path, text));
        let calls = LazyCell::new(|| {
            user.nodes()
                .filter_map(|node| user.call(node))
                .collect::<Vec<_>>()
        });
        let mut passed_on = Vec::new();
        for interface in interfaces.iter().filter(|it| it.may_concern(&user, &clues)) {
            findings.extend(interface.findings_in(&user, &calls, &files));
            passed_on.extend(is_package_root(&path).then(|| interface.passed_on_by(&user, &files)));
        }
        interfaces.extend(passed_on);
    }
    Ok(findings)
}

/// Where a module spans a folder, a definition may live in any of its files, or in several.
fn forget_what_moved(interfaces: &mut [Interface], users: &[(String, String, BTreeSet<String>)]) {
    for interface in interfaces.iter_mut().filter(|it| spans_folder(&it.module)) {
        let siblings = users.iter().filter(|(path, ..)| {
            *path != interface.module && path::parent(path) == path::parent(&interface.module)
        });
        for (path, text, clues) in siblings {
            if interface.breaks.keys().any(|name| clues.contains(name)) {
                let defined = definitions(&Document::new(path, text));
                interface
                    .breaks
                    .retain(|name, _| !defined.contains_key(name));
            }
        }
    }
}

impl Interface {
    /// Words of which a broken user must contain one, each with its class, through which alone it is found.
    fn clues(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let names = self
            .breaks
            .keys()
            .map(|name| name.trim_end_matches(".__init__"));
        let names = names.chain(
            words(handle(&self.module))
                .filter(|_| self.vanished)
                .take(1),
        );
        names.map(|name| {
            name.rsplit_once('.')
                .map_or((name, None), |(class, member)| (member, Some(class)))
        })
    }

    fn may_concern(&self, user: &Document, clues: &BTreeSet<String>) -> bool {
        let near = path::is_under(&user.path, path::parent(&self.module));
        same_family(&user.path, &self.module)
            && self.clues().any(|(word, class)| {
                clues.contains(word) && class.is_none_or(|it| user.text.contains(it))
            })
            && (near || user.text.contains(handle(&self.module)) || handle(&self.module) == "src")
    }

    /// A package's root file offers what it imports, so its own users break too.
    fn passed_on_by(&self, front: &Document, files: &HashSet<&str>) -> Self {
        let mut breaks = BTreeMap::new();
        for import in &front.names().imports {
            let Some(name) = modules::within(front, &import.target, &self.module, files) else {
                continue;
            };
            for (key, found) in self
                .breaks
                .iter()
                .filter(|(_, it)| matches!(it, Break::Reshaped { .. }))
            {
                if let Some(member) = key
                    .strip_prefix(name)
                    .filter(|rest| rest.is_empty() || rest.starts_with('.'))
                {
                    breaks.insert(format!("{}{member}", import.local), found.clone());
                }
            }
        }
        Self {
            module: front.path.clone(),
            vanished: false,
            breaks,
        }
    }

    fn findings_in(
        &self,
        user: &Document,
        calls: &[Call<'_>],
        files: &HashSet<&str>,
    ) -> Vec<Finding> {
        let Some(source) = user.source() else {
            return Vec::new();
        };
        let (module, rules) = (&self.module, source.language.spec().modules);
        let mut found: BTreeMap<String, (usize, String)> = BTreeMap::new();
        let removed =
            |name: &str| format!("`{name}` is used here, but the change removes it from {module}.");
        let lines: Vec<&str> = user.text.lines().collect();
        // An import under `try` expects to fail.
        let optional = |line: usize| {
            lines[..line - 1]
                .iter()
                .rev()
                .take(2)
                .any(|it| it.trim().starts_with("try"))
        };
        for import in user.names().imports.iter().filter(|it| !optional(it.line)) {
            let Some(name) = modules::within(user, &import.target, module, files) else {
                continue;
            };
            if self.vanished && rules.import_needs_file(module) {
                let message = format!("This imports {module}, which the change moves or deletes.");
                found.entry(String::new()).or_insert((import.line, message));
            } else if let Some(Break::Removed) = self.breaks.get(name) {
                found.insert(name.into(), (import.line, removed(name)));
            }
        }
        let calls = if found.contains_key("") { &[] } else { calls };
        for call in calls {
            let Some((name, broken)) = self.callee(user, call, files) else {
                continue;
            };
            let message = match broken {
                Break::Removed if rules.may_be_local(source, call, name) => continue,
                Break::Removed => removed(name),
                Break::Reshaped { old, new } => {
                    if call.spreads()
                        || !old.iter().any(|it| it.accepts(call))
                        || new.iter().any(|it| it.accepts(call))
                    {
                        continue;
                    }
                    format!(
                        "This call no longer fits `{name}{}`, as the change defines it in {module}.",
                        new[0].shown
                    )
                }
            };
            found
                .entry(name.into())
                .or_insert((line_of(call.node), message));
        }
        let finding = |(name, (line, message))| Finding {
            fingerprint: name,
            ..RULE.finding(&user.path, Some(line), message)
        };
        found.into_iter().map(finding).collect()
    }

    fn callee(
        &self,
        user: &Document,
        call: &Call<'_>,
        files: &HashSet<&str>,
    ) -> Option<(&str, &Break)> {
        // A variable that was given several things may hold any of them.
        if call.names.iter().filter(|name| name.contains("()")).count() > 1 {
            return None;
        }
        call.names.iter().find_map(|name| {
            let name = modules::within(user, name, &self.module, files)?;
            let (on_instance, name) = (name.contains("()."), name.replacen("().", ".", 1));
            let keys = user.spec()?.modules.keys_of_callee(name, on_instance);
            keys.iter()
                .find_map(|key| self.breaks.get_key_value(key))
                .map(|(key, found)| (key.as_str(), found))
        })
    }
}
